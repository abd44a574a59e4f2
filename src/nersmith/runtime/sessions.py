"""onnxruntime, set up for texts of ever different lengths."""

import os

import onnxruntime

# On Windows, and if the user has imported it first, the variable in `__init__` is not enough.
onnxruntime.disable_telemetry_events()


def start_session(graph: bytes, *, threads: int) -> onnxruntime.InferenceSession:
    """With 0 `threads`, as many as OMP_NUM_THREADS says, or else all cores."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads or (int(asked) if asked.isdecimal() else 0)
    options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan anew for each length of text
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
