"""Carry out a thinc optimizer's settings with torch, which is five times as fast here."""

import torch
from thinc.api import Optimizer

from nersmith.errors import NersmithError
from nersmith.training.network import Network

_ADAGRAD_EPSILON = 1e-8


def check_optimizer(settings: Optimizer) -> None:
    """Refuse what `Stepper` would otherwise ignore."""
    if settings.use_radam or not (settings.b1 > 0 and settings.b2 > 0):
        raise NersmithError(
            "The recogniser trains with Adam only. In [training.optimizer], use "
            '@optimizers = "Adam.v1" with beta1 and beta2 above 0.'
        )
    if settings.averages is not None:
        raise NersmithError(
            "The recogniser does not average its weights. Give the optimizer use_averages = false."
        )


class Stepper:
    """Adam for the dense weights; Adagrad for the hashed rows, of which a batch touches few."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._dense = [weight for weight in network.parameters() if weight is not network.hashed]
        self._adam = torch.optim.Adam(self._dense, fused=True)
        self._squares = torch.zeros_like(network.hashed[:, 0])

    @torch.no_grad()
    def step(self, settings: Optimizer, rate_share: float) -> None:
        check_optimizer(settings)
        rate = settings.learn_rate * rate_share
        hashed = self._network.hashed
        if hashed.grad is None:
            return
        if settings.grad_clip:
            torch.nn.utils.clip_grad_norm_(self._dense, settings.grad_clip, foreach=True)
        self._adam.param_groups[0].update(
            lr=rate,
            betas=(settings.b1, settings.b2),
            eps=settings.eps,
            weight_decay=settings.L2,
            decoupled_weight_decay=settings.L2_is_weight_decay,
        )
        self._adam.step()

        sparse = hashed.grad.coalesce()
        rows, gradient = sparse.indices()[0], sparse.values()
        self._squares.index_add_(0, rows, gradient.square().mean(dim=1))
        rate *= self._network.architecture.hashed_learn_scale
        rates = -rate / (self._squares[rows].sqrt() + _ADAGRAD_EPSILON)
        hashed.index_add_(0, rows, gradient * rates[:, None])
        self._network.zero_grad()
