"""The settings under [components.ner.model] of the transformer and layout configs."""

from dataclasses import dataclass
from typing import ClassVar

from nersmith.errors import NersmithError


@dataclass(frozen=True, kw_only=True)
class TransformerSettings:
    name: str
    window: int = 256
    mixed_precision: bool = True
    quantise: bool = True
    output_learn_scale: float = 20.0
    threads: int = 0
    entity_swap: ClassVar[float] = 0.0
    recase: ClassVar[float] = 0.0

    def __post_init__(self) -> None:
        for name, least in (("window", 32), ("threads", 0), ("output_learn_scale", 0)):
            if (value := getattr(self, name)) < least:
                raise NersmithError(f"{name} must be at least {least}, not {value}.")
