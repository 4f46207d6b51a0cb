"""Prints the versions, and then seeded one-node models with what ONNX Runtime and onnx make of each.

Its arguments are how many models each operator gets, and the operators.
"""

import base64
import json
import math
import sys
import warnings
from collections.abc import Callable

import layers  # noqa: F401 (it adds its makers)
import numpy as np
import onnx
import onnxruntime
from arrays import MAKERS
from dice import Dice, Node
from onnx import defs, helper, version_converter
from onnx.reference import ReferenceEvaluator

RUNTIME_OPSET = 28
WITHDRAWN_AT = {"Upsample": 10, "Scatter": 11}
# The runtime starts at opset 7, and onnx's converter can bring a model there from 6.
EARLIEST_OPSET = 6


def opsets_of(op: str) -> list[int]:
    """Each at which the operator changed."""
    schemas = defs.get_all_schemas_with_history()
    since = {one.since_version for one in schemas if (one.name, one.domain) == (op, "")}
    opsets = {max(opset, EARLIEST_OPSET) for opset in since}
    return sorted((opsets | ({7} if 6 in opsets else set())) - {WITHDRAWN_AT.get(op)})


def written(array: np.ndarray) -> dict:
    """As scenes write a tensor."""

    def cell(value: float) -> float | str:
        is_unsafe = isinstance(value, int) and abs(value) >= 2**53
        return str(value) if is_unsafe or not math.isfinite(value) else value

    data = [cell(value) for value in array.reshape(-1).tolist()]
    return {"dtype": str(array.dtype), "shape": list(array.shape), "data": data}


def model_of(op: str, opset: int, node: Node) -> tuple[onnx.ModelProto, dict[str, np.ndarray]]:
    feeds = {f"i{i}": np.asarray(one) for i, one in enumerate(node.inputs) if one is not None}
    names = [f"i{i}" if f"i{i}" in feeds else "" for i in range(int(max(feeds)[1:]) + 1)]
    outputs = [f"o{i}" for i in range(node.outputs)]
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(one.dtype), one.shape)
        for name, one in feeds.items()
    ]
    graph = helper.make_graph(
        [helper.make_node(op, names, outputs, f"/module/{op}", **node.attributes)],
        "g",
        inputs,
        [helper.make_empty_tensor_value_info(name) for name in outputs],
    )
    imports = [helper.make_opsetid("", opset)]
    return helper.make_model(graph, ir_version=10, opset_imports=imports), feeds


def at_opset_7(model: onnx.ModelProto) -> onnx.ModelProto:
    converted = version_converter.convert_version(onnx.shape_inference.infer_shapes(model), 7)
    # It records no type for the values that it adds.
    del converted.graph.value_info[:]
    return converted


def in_the_runtime(model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> list:
    if model.opset_import[0].version < 7:
        model = at_opset_7(model)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, feeds)


def in_the_reference(model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> list:
    if {"axis", "broadcast"} <= {attribute.name for attribute in model.graph.node[0].attribute}:
        model = at_opset_7(model)  # The evaluator passes over that axis.
    return list(
        ReferenceEvaluator(model).run(None, {name: one.copy() for name, one in feeds.items()})
    )


def answer(run: Callable[..., list], model: onnx.ModelProto, feeds: dict[str, np.ndarray]) -> dict:
    try:
        return {"outputs": [written(np.asarray(one)) for one in run(model, feeds)]}
    except onnxruntime.capi.onnxruntime_pybind11_state.NotImplemented:
        return {"hasNoKernel": True}
    except Exception as error:  # noqa: BLE001 (any error is the answer)
        return {"error": str(error).strip()[-140:]}


def main(count: int, operators: list[str]) -> None:
    warnings.simplefilter("ignore")
    print(json.dumps({"onnxruntime": onnxruntime.__version__, "onnx": onnx.__version__}))
    for op in operators:
        opsets = opsets_of(op)
        for number in range(count):
            dice = Dice(op, number, opsets)
            node = MAKERS[op](dice)
            model, feeds = model_of(op, dice.opset, node)
            case = {
                "op": op,
                "opset": dice.opset,
                "attributes": node.attributes,
                "model": base64.b64encode(model.SerializeToString()).decode(),
                "feeds": {name: written(one) for name, one in feeds.items()},
                "runtime": answer(in_the_runtime, model, feeds)
                if dice.opset <= RUNTIME_OPSET
                else {"hasNoKernel": True},
                "reference": answer(in_the_reference, model, feeds),
            }
            print(json.dumps(case), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
