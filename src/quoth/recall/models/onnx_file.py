"""Writing an ONNX graph to a file, with protobuf, which ONNX Runtime brings anyway.

The `onnx` package would add 19 MB to every install for this one use.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import Message
from numpy.typing import NDArray

RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's own operators
FLOAT, _INT64 = 1, 7
_ELEMENTS = {"float32": FLOAT, "int8": 3, "int64": _INT64, "float16": 10}
_LARGE_TABLE = 4 << 20  # bytes

# The fields of `onnx.proto` that are written here: each one's number, and its type. `*` repeats.
_MESSAGES = {
    "Model": {"ir_version": "1 int64", "graph": "7 Graph", "opset_import": "8 *OperatorSet"},
    "OperatorSet": {"domain": "1 string", "version": "2 int64"},
    "Graph": {
        "node": "1 *Node",
        "name": "2 string",
        "initializer": "5 *Tensor",
        "input": "11 *Value",
        "output": "12 *Value",
    },
    "Node": {
        "input": "1 *string",
        "output": "2 *string",
        "op_type": "4 string",
        "attribute": "5 *Attribute",
        "domain": "7 string",
    },
    "Attribute": {"name": "1 string", "f": "2 float", "i": "3 int64", "type": "20 int32"},
    "Tensor": {
        "dims": "1 *int64",
        "data_type": "2 int32",
        "name": "8 string",
        "raw_data": "9 bytes",
        "external_data": "13 *Entry",
        "data_location": "14 int32",
    },
    "Entry": {"key": "1 string", "value": "2 string"},
    "Value": {"name": "1 string", "type": "2 Type"},
    "Type": {"tensor_type": "1 TensorType"},
    "TensorType": {"elem_type": "1 int32", "shape": "2 Shape"},
    "Shape": {"dim": "1 *Dimension"},
    "Dimension": {"dim_value": "1 int64", "dim_param": "2 string"},
}

Fields = dict[str, object]  # of one of those messages


class Graph:
    """`constant` and `node` add to it, and return the name by which later nodes take the value."""

    def __init__(self) -> None:
        self._nodes: list[Fields] = []
        self._constants: dict[str, NDArray[np.generic]] = {}

    def constant(self, array: NDArray[np.generic]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = array
        return name

    def node(self, operator: str, *inputs: str, domain: str = "", **attributes: float) -> str:
        name = f"node{len(self._nodes)}"
        node: Fields = {"op_type": operator, "domain": domain, "input": inputs, "output": [name]}
        self._nodes.append(node | {"attribute": [_attribute(*one) for one in attributes.items()]})
        return name

    def save(self, target: Path, inputs: Sequence[str], output: str) -> None:
        """Each input is a row of integers, one for each token, and the output is rows of floats."""
        row: list[Fields] = [{"dim_value": 1}, {"dim_param": "tokens"}]
        graph = {
            "name": "model",
            "node": self._nodes,
            "initializer": [_tensor(*one, target) for one in self._constants.items()],
            "input": [_value(name, _INT64, row) for name in inputs],
            "output": [_value(output, FLOAT, [{"dim_value": 1}, {}, {}])],
        }
        operators = [{"domain": "", "version": 17}, {"domain": RUNTIME, "version": 1}]
        model = _model_class()(ir_version=8, graph=graph, opset_import=operators)
        target.write_bytes(model.SerializeToString())


def _attribute(name: str, value: float) -> Fields:
    if isinstance(value, int):
        return {"name": name, "type": 2, "i": value}
    return {"name": name, "type": 1, "f": value}


def _value(name: str, element: int, shape: list[Fields]) -> Fields:
    return {"name": name, "type": {"tensor_type": {"elem_type": element, "shape": {"dim": shape}}}}


def _tensor(name: str, array: NDArray[np.generic], target: Path) -> Fields:
    """A large table gets a file of its own, of which only the rows in use are ever in memory."""
    tensor: Fields = {"name": name, "dims": array.shape, "data_type": _ELEMENTS[array.dtype.name]}
    if array.nbytes < _LARGE_TABLE:
        return tensor | {"raw_data": array.tobytes()}
    array.tofile(table := target.with_suffix(f".{name}"))
    return tensor | {
        "data_location": 1,
        "external_data": [{"key": "location", "value": table.name}],
    }


def _model_class() -> type[Message]:
    schema = descriptor_pb2.FileDescriptorProto(name="onnx.proto")
    for message, fields in _MESSAGES.items():
        described = schema.message_type.add(name=message)
        for name, declaration in fields.items():
            number, kind = declaration.replace("*", "").split()
            label = "LABEL_REPEATED" if "*" in declaration else "LABEL_OPTIONAL"
            field = described.field.add(name=name, number=int(number), label=label)
            if kind in _MESSAGES:
                field.type, field.type_name = field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = field.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    found: type[Message] = message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
    return found
