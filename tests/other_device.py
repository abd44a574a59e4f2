"""A stand-in for a GPU. Its tensors say "meta", hold real numbers, and mix with no others."""

import torch
from torch.utils._python_dispatch import TorchDispatchMode, return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only

OTHER = torch.device("meta")
_TAKE_CPU_TENSORS = ("copy_", "index", "index_put", "index_put_", "_index_put_impl_")  # as in CUDA


class Elsewhere(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, real):
        layout = {"strides": real.stride(), "storage_offset": real.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, real.shape, dtype=real.dtype, device=OTHER, **layout
        )
        tensor.real_numbers = real
        return tensor

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _on_real_numbers(operation, args, kwargs or {})


class Mode(TorchDispatchMode):
    """Within this, tensors can be made on the other device."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        return _on_real_numbers(operation, args, kwargs or {})


def _on_real_numbers(operation, args, kwargs):
    given = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
    places = {isinstance(tensor, Elsewhere) for tensor in given if tensor.dim()}
    reads_there = any(isinstance(tensor, Elsewhere) for tensor in given)
    if (
        reads_there
        and False in places
        and operation.overloadpacket.__name__ not in _TAKE_CPU_TENSORS
    ):
        raise RuntimeError(f"{operation} got tensors on two devices")
    target = kwargs.get("device") or (OTHER if reads_there else None)
    real_args, real_kwargs = tree_map_only(Elsewhere, lambda one: one.real_numbers, (args, kwargs))
    if kwargs.get("device") == OTHER:
        real_kwargs["device"] = torch.device("cpu")
    result = operation(*real_args, **real_kwargs)
    schema = operation._schema
    if target != OTHER or not schema.returns:
        return result
    if schema.is_mutable and torch.Tag.inplace_view not in operation.tags:
        return kwargs.get("out", args[0])
    result = tree_map_only(torch.Tensor, Elsewhere, result)
    return return_and_correct_aliasing(operation, args, kwargs, result) if reads_there else result
