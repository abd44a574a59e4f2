"""All that a recogniser stores besides its weights: the file manifest.json."""

import json
from dataclasses import asdict, dataclass, field

from .confidence import DEFAULT_WEIGHTS
from .errors import TaggingError
from .recall import RecallTable
from .splitting import Splitter

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
# A pipeline's config may override these. Where it says null, the stored value holds.
OVERRIDABLE = ("document_pass", "threshold", "muted")


@dataclass(kw_only=True)
class Settings:
    labels: list[str] = field(default_factory=list)  # in the order of the network's outputs
    muted: list[str] = field(default_factory=list)  # learnt, but another component sets them
    splitter: Splitter | None = None  # formats 1 and 2 have none, and read a Doc's tokens
    document_pass: bool = True
    threshold: float = 0.0
    entity_bias: float = 0.0  # added to every entity's score, to balance precision and recall
    calibration: list[float] = field(default_factory=lambda: list(DEFAULT_WEIGHTS))
    nested: bool = False  # if so, the inner layer has a bias and a calibration of its own
    inner_bias: float = 0.0
    inner_calibration: list[float] = field(default_factory=lambda: list(DEFAULT_WEIGHTS))
    # Whether the spelling table has only ever learnt what several words and texts share.
    private_spelling: bool = False
    recall: RecallTable | None = None  # for redaction, if annotations were held out

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT_VERSION, **asdict(self)}).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Settings:
        stored = json.loads(data)
        if (version := stored.pop("format")) > FORMAT_VERSION:
            raise TaggingError(
                f"The model has format {version} and this code reads up to {FORMAT_VERSION}: "
                "upgrade nersmith."
            )
        splitter, recall = stored.pop("splitter", None), stored.pop("recall", None)
        return cls(
            **stored,
            splitter=splitter and Splitter(**splitter),
            recall=recall and RecallTable(**recall),
        )
