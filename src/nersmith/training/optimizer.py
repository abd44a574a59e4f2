"""Carry out a thinc optimizer's settings with torch, which is five times as fast here."""

from collections.abc import Iterable

import torch
from thinc.api import Optimizer
from torch import Tensor

from nersmith.errors import NersmithError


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
    """Adam, over groups of weights that each have a multiple of the learning rate."""

    def __init__(
        self, groups: list[tuple[Iterable[Tensor], float]], scaler: torch.GradScaler | None = None
    ) -> None:
        listed = [
            {"params": [weight for weight in weights if weight.requires_grad], "scale": scale}
            for weights, scale in groups
        ]
        self._adam = torch.optim.Adam(listed, fused=True)
        self._weights = [weight for group in self._adam.param_groups for weight in group["params"]]
        self._scaler = scaler or torch.GradScaler(enabled=False)

    def step(self, settings: Optimizer, rate_share: float) -> None:
        check_optimizer(settings)
        self._scaler.unscale_(self._adam)
        if settings.grad_clip:
            torch.nn.utils.clip_grad_norm_(self._weights, settings.grad_clip)
        for group in self._adam.param_groups:
            group.update(
                lr=settings.learn_rate * rate_share * group["scale"],
                betas=(settings.b1, settings.b2),
                eps=settings.eps,
                weight_decay=settings.L2,
                decoupled_weight_decay=settings.L2_is_weight_decay,
            )
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()
