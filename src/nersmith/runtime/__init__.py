"""All that a trained model needs in order to run.

This package is copied into every model wheel, so it uses relative imports and none of them
leaves it. Only `docs`, `component`, `tokenizer`, `token_patterns` and `registry` import spaCy,
which takes seconds where torch is installed.
"""

import os

# Otherwise onnxruntime reports to its makers. It reads this once, when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
