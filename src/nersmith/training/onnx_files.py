"""A graph that we write node by node, as the bytes of an ONNX file."""

from collections.abc import Mapping, Sequence

import numpy as np
from onnx import NodeProto, ValueInfoProto, helper, numpy_helper

ONNXRUNTIME = "com.microsoft"  # the domain of its own operators
_OPSET, _IR_VERSION = 17, 8


def serialised(
    nodes: Sequence[NodeProto],
    inputs: Sequence[ValueInfoProto],
    output: ValueInfoProto,
    constants: Mapping[str, np.ndarray],
) -> bytes:
    initializers = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, output.name, inputs, [output], initializers)
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(ONNXRUNTIME, 1)]
    return helper.make_model(
        graph, opset_imports=opsets, ir_version=_IR_VERSION
    ).SerializeToString()
