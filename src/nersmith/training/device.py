"""Use the GPU that was asked for, or say why that cannot be."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from thinc import util
from thinc.api import require_cpu, require_gpu
from thinc.compat import has_cupy, has_cupy_gpu

from nersmith.errors import NersmithError


def select_device(gpu_id: int) -> None:
    if gpu_id < 0:
        return
    if torch.version.cuda is None:
        cause = f"torch {torch.__version__} was built without CUDA; install a CUDA build"
    elif not torch.cuda.is_available():
        cause = "no NVIDIA GPU with a working driver is visible; see what `nvidia-smi` says"
    elif gpu_id >= torch.cuda.device_count():
        cause = f"there are {torch.cuda.device_count()} GPU(s), counted from 0"
    elif not (has_cupy and has_cupy_gpu):
        extra = f"cuda{torch.version.cuda.partition('.')[0]}"
        cause = f'spaCy needs CuPy, which is missing or finds no GPU; pip install ".[{extra}]"'
    else:
        require_gpu(gpu_id)
        return
    raise NersmithError(f"GPU {gpu_id} cannot be used: {cause}. Without --gpu-id, the CPU is used.")


def uses_gpu() -> bool:
    return util.get_torch_default_device().type != "cpu"


@contextmanager
def on_cpu(gpu_id: int) -> Iterator[None]:
    """A model is tuned and scored as it will ship. Afterwards that GPU, if any, is in use again."""
    require_cpu()
    try:
        yield
    finally:
        select_device(gpu_id)


@cache
def fast_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that the hardware computes in, if any."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16
    is_native = device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
    return torch.bfloat16 if is_native else None
