"""The files from which `runtime.transformer` cuts a text into windows of word pieces."""

import json

from tokenizers import Tokenizer

# Which channels of an encoder get large is the same for any text, so none of the user's is used.
SAMPLE = (
    "On 3 May, Dr. Okafor of St Mary's in Leeds gave 2.5 mg of warfarin (INR 1.8) for atrial "
    "fibrillation. @sam lol that new film was SO good!!! Total: $14.20 - see page 7, or call us."
)


def windowing(splitter: Tokenizer, *, size: int, boxes: bool) -> tuple[bytes, bytes]:
    """The tokenizer, and the settings."""
    splitter.no_padding()
    splitter.no_truncation()
    framed = splitter.encode("a")
    inner = [at for at, word in enumerate(framed.word_ids) if word is not None]
    settings = {
        "size": size,
        "before": framed.ids[: inner[0]],
        "after": framed.ids[inner[-1] + 1 :],
        "unknown": splitter.token_to_id("[UNK]") or splitter.token_to_id("<unk>") or 0,
        "space_mark": splitter.token_to_id("▁"),
        "boxes": boxes,
    }
    return splitter.to_str().encode(), json.dumps(settings).encode()
