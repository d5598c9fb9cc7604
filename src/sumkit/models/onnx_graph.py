"""Writes a network's arithmetic as an ONNX graph, in which no row's result depends on another row."""

from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from sumkit.errors import require
from sumkit.jit import Floats

onnx = require("onnx", "models")

_OPSETS, _IR_VERSION = {"": 21, "com.microsoft": 1}, 10
# Without VNNI, x86 adds pairs of products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT, _LARGEST_INPUT, _INPUT_ZERO = 63, 127, np.uint8(128)
_ONE, _TINY = np.float32(1), np.float32(1e-12)


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, precision: str, **inputs: type) -> None:
        self._is_int8, self._numbers = precision == "int8", count()
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._quantized_rows: dict[str, tuple[str, str]] = {}
        element_type = onnx.helper.np_dtype_to_tensor_dtype
        self._inputs = [
            onnx.helper.make_tensor_value_info(name, element_type(np.dtype(kind)), None)
            for name, kind in inputs.items()
        ]

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of a value, or an array."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{next(self._numbers)}"
        self._nodes.append(onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def linear(self, rows: str, weight: Floats, bias: Floats) -> str:
        """`weight` is outputs × inputs. Each row gets its own scale, and sums of integers are exact."""
        if not self._is_int8:
            return self.node("Add", self.node("MatMul", rows, weight.T), bias)
        integers, weight_scales = _quantized(weight, _LARGEST_WEIGHT)
        if rows not in self._quantized_rows:
            self._quantized_rows[rows] = self._quantize(rows)
        inputs, scales = self._quantized_rows[rows]
        operands = inputs, integers.T, _ONE, weight_scales[:, 0], _INPUT_ZERO
        product = self.node("MatMulIntegerToFloat", *operands, domain="com.microsoft")
        return self.node("Add", self.node("Mul", product, scales), bias)

    def look_up(self, table: Floats, ids: str) -> str:
        if not self._is_int8:
            return self.node("Gather", table, ids)
        integers, scales = _quantized(table, _LARGEST_INPUT)
        rows = self.node("Cast", self.node("Gather", integers, ids), to=onnx.TensorProto.FLOAT)
        return self.node("Mul", rows, self.node("Gather", scales, ids))

    def save(self, file: Path, *outputs: str) -> None:
        results = list(map(onnx.helper.make_empty_tensor_value_info, outputs))
        graph = onnx.helper.make_graph(self._nodes, file.stem, self._inputs, results, self._constants)
        opsets = [onnx.helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        onnx.save(model, file, save_as_external_data=True, location=f"{file.stem}.bin")

    def _quantize(self, rows: str) -> tuple[str, str]:
        """Integers, and a column with each row's scale."""
        high, low = (self.node(operator, rows, np.array([-1])) for operator in ("ReduceMax", "ReduceMin"))
        largest = self.node("Max", high, self.node("Neg", low), _TINY)
        scales = self.node("Div", largest, np.float32(_LARGEST_INPUT))
        return self.node("QuantizeLinear", self.node("Div", rows, scales), _ONE, _INPUT_ZERO), scales

    def _constant(self, value: Any) -> str:
        name = f"constant{next(self._numbers)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def _quantized(table: Floats, largest: int) -> tuple[Any, Floats]:
    """Integers, and a column with each row's scale."""
    scales = (np.abs(table).max(axis=1, keepdims=True) + _TINY) / largest
    return np.rint(table / scales).astype(np.int8), scales
