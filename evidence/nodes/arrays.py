"""Random nodes of the operators that work cell by cell, reduce, or move cells."""

from collections.abc import Callable

import numpy as np
from dice import Dice, Node
from onnx import helper

MAKERS: dict[str, Callable[[Dice], Node]] = {}
Maker = Callable[[Dice], Node]


def makes(operators: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        MAKERS.update(dict.fromkeys(operators.split(), maker))
        return maker

    return register


@makes("""Neg Abs Sign Not BitwiseNot IsNaN IsInf Exp Expm1 Log Log1p Sqrt Reciprocal Floor Ceil Round Erf Sin
    Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Sigmoid Softplus Relu Gelu Swish Mish
    HardSwish HardSigmoid LeakyRelu Elu Selu Identity""")
def unary(d: Dice) -> Node:
    attributes = d.some(
        alpha=[0.1, 1.0, 2.5], beta=[0.3], gamma=[2.0], approximate=["none", "tanh"]
    )
    return Node(
        [d.tensor(d.shape())], attributes | d.some(detect_negative=[0], detect_positive=[0])
    )


@makes("""Add Sub Mul Div Mod Pow Less Greater Equal LessOrEqual GreaterOrEqual And Or Xor
    BitwiseAnd BitwiseOr BitwiseXor BitShift""")
def binary(d: Dice) -> Node:
    shape = d.shape(1)
    other, attributes = d.stretchable(shape), {}
    if d.opset < 7:
        # onnx's converter drops the axis wherever B would also fit A's last axes.
        shape = d.sample([2, 3, 4], len(shape))
        start = d.randint(0, len(shape) - 1)
        other = shape[start : d.randint(start + 1, len(shape))]
        attributes = {"broadcast": 1, "axis": start}
    a, b = d.tensor(shape), d.tensor(other, kind=d.choice([d.cells, "plain"]))
    if d.op in ("Div", "Mod") and "int" in d.dtype:
        b = np.where(b == 0, 3, b).astype(d.dtype)
    if d.op == "Mod":
        attributes["fmod"] = 1 if "float" in d.dtype else d.randint(0, 1)
    if d.op == "BitShift":
        b, attributes = d.between(0, 7, other, d.dtype), {"direction": d.choice(["LEFT", "RIGHT"])}
    if d.op == "Pow" and d.opset >= 12:
        b = d.plain(other, d.type_of(1))
    if d.op == "Pow" and "int" in d.dtype:
        # Large enough for float32 to round it, but not for the power to overflow.
        a, b = d.between(-9, 1200, shape, d.dtype), d.between(0, 3, other, str(b.dtype))
    return Node([a, b], attributes)


@makes("Max Min Sum Mean")
def variadic(d: Dice) -> Node:
    shape = d.shape()
    others = [d.stretchable(shape) if d.opset >= 8 else shape for _ in range(d.randint(0, 2))]
    return Node([d.tensor(own) for own in [shape, *others]])


@makes("Where")
def where(d: Dice) -> Node:
    shape, dtype = d.shape(), d.type_of(1)
    sides = [d.tensor(d.stretchable(shape), dtype) for _ in range(2)]
    return Node([d.tensor(shape), *sides])


@makes("Clip")
def clip(d: Dice) -> Node:
    bounds = [d.maybe(d.plain([])) for _ in range(2 * (d.opset >= 11))]
    return Node([d.tensor(d.shape()), *bounds], d.some(min=[-1.0, 0.1], max=[0.5, 2.0]))


@makes("PRelu")
def prelu(d: Dice) -> Node:
    shape = d.shape(1)
    return Node([d.tensor(shape), d.plain(d.stretchable(shape) if d.opset >= 7 else [1])])


@makes("Cast CastLike")
def cast(d: Dice) -> Node:
    x, dtype = d.tensor(d.shape()), np.dtype(d.type_of(0))
    if d.op == "CastLike":
        return Node([x, np.zeros(1, dtype)], d.some(saturate=[1]))
    return Node([x], {"to": helper.np_dtype_to_tensor_dtype(dtype)} | d.some(saturate=[1]))


@makes("""ReduceSum ReduceMean ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum
    ReduceLogSumExp ReduceSumSquare""")
def reduce(d: Dice) -> Node:
    x, attributes = d.tensor(d.shape(1)), d.some(keepdims=[0, 1], noop_with_empty_axes=[0, 1])
    return d.with_options(x, attributes, axes=d.axes(x.ndim) if d.chance(0.75) else None)


@makes("ArgMax ArgMin Softmax LogSoftmax LpNormalization Flatten")
def along_an_axis(d: Dice) -> Node:
    x = d.tensor(d.shape(2))
    return Node(
        [x], d.some(axis=[d.axis(x.ndim)], keepdims=[0, 1], select_last_index=[0, 1], p=[1])
    )


@makes("CumSum CumProd")
def running(d: Dice) -> Node:
    x = d.tensor(d.shape(1))
    return d.with_options(x, d.some(reverse=[0, 1], exclusive=[0, 1]), axis=d.axis(x.ndim))


@makes("TopK")
def top(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 2), 2, 5))
    count, attributes = d.randint(1, 2), d.some(axis=[d.axis(x.ndim)], largest=[0, 1])
    node = d.with_options(x, attributes, k=count, K=[count])
    return Node(node.inputs, node.attributes, 2)


@makes("Reshape")
def reshape(d: Dice) -> Node:
    x = d.tensor(d.shape(1))
    sizes = d.choice([[-1], [0, -1], [1, x.size], x.shape[::-1], [-1, 2]])
    return d.with_options(x, d.some(allowzero=[0, 0, 1]), shape=sizes)


@makes("Squeeze Unsqueeze")
def squeeze(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 3), 1, 2))
    if d.op == "Unsqueeze":
        return d.with_options(x, {}, axes=d.axes(x.ndim + 1)[:1])
    return d.with_options(x, {}, axes=d.axes(x.ndim)[:1] if d.chance(0.7) else None)


@makes("Transpose")
def transpose(d: Dice) -> Node:
    x = d.tensor(d.shape(1))
    return Node([x], d.some(perm=[d.sample(range(x.ndim), x.ndim)]))


@makes("Expand")
def expand(d: Dice) -> Node:
    shape = d.shape(1)
    return d.with_options(d.tensor(d.stretchable(shape)), {}, shape=d.stretchable(shape))


@makes("Tile")
def tile(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 2)))
    return d.with_options(x, {}, repeats=d.sizes(x.ndim, 0 if d.chance(0.2) else 1))


@makes("Concat")
def concat(d: Dice) -> Node:
    shape, parts = d.shape(1), []
    axis = d.axis(len(shape))
    for _ in range(d.randint(1, 3)):
        shape[axis] = d.randint(0 if parts else 1, 2)
        parts.append(d.tensor(shape))
    return Node(list(parts), {"axis": axis})


@makes("Split")
def split(d: Dice) -> Node:
    x, count = d.tensor(d.sizes(d.randint(1, 2), 3, 6)), d.randint(1, 3)
    axis = d.axis(x.ndim)
    sizes = [*[1] * (count - 1), x.shape[axis] - count + 1] if d.chance() else None
    even = {} if sizes else d.known(num_outputs=count)
    node = d.with_options(x, {"axis": axis} | even, split=sizes)
    return Node(node.inputs, node.attributes, count)


@makes("DepthToSpace")
def depth_to_space(d: Dice) -> Node:
    x = d.tensor([1, d.choice([4, 8]), *d.sizes(2, 1, 2)])
    return Node([x], {"blocksize": 2} | d.some(mode=["DCR", "CRD"]))


@makes("Pad")
def pad(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 2), 3, 4))
    axes = d.axes(x.ndim) if d.opset >= 18 and d.chance() else None
    modes = ["constant", "edge", "reflect"] + ["wrap"] * (d.opset >= 19)
    attributes = d.some(mode=modes, value=[1.5])
    least = -1 if attributes.get("mode", "constant") == "constant" else 0
    node = d.with_options(
        x, attributes, pads=d.sizes(2 * len(axes or x.shape), least, 2), axes=axes
    )
    if d.opset >= 11:
        node.inputs[2] = d.maybe(d.tensor([]))
    return node


@makes("Slice")
def slice_(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 2), 2, 4))
    axes = d.axes(x.ndim)
    starts, ends = (d.sizes(len(axes), -6, 5) for _ in range(2))
    steps = [d.choice([1, 2, -1, -1, -2]) for _ in axes] if d.chance(0.7) else None
    return d.with_options(x, {}, starts=starts, ends=ends, axes=axes, steps=steps)


@makes("OneHot")
def one_hot(d: Dice) -> Node:
    least = -4 if d.opset >= 11 else 0
    indices = d.between(least, 3, d.sizes(d.randint(1, 2)), d.choice(["int64", "float32"]))
    values = d.plain([2], d.choice(["int64", "float32"]))
    return Node([indices, np.array(3, indices.dtype), values], d.some(axis=[0, 1, -1]))


@makes("Dropout")
def dropout(d: Dice) -> Node:
    """Masks differ by nature, so nothing is dropped here."""
    is_training = d.chance()
    options = [np.array(0 if is_training else 0.3, "float32"), np.array(is_training)]
    attributes = d.some(ratio=[0.2], seed=[1]) | d.known(is_test=1)
    return Node([d.tensor(d.shape(1)), *options[: 2 * (d.opset >= 12)]], attributes)


@makes("Trilu")
def triangle(d: Dice) -> Node:
    offset = d.randint(-4, 4) if d.chance(0.8) else None
    return d.with_options(d.tensor(d.shape(2)), d.some(upper=[0, 0, 1]), k=offset)


@makes("Gather GatherElements Scatter ScatterElements")
def by_one_axis(d: Dice) -> Node:
    x = d.tensor(d.shape(1))
    axis = d.axis(x.ndim)
    size, shape = x.shape[axis], [d.randint(1, own) for own in x.shape]
    shape[axis] = d.randint(1, 3)
    shape = d.shape()[:2] if d.op == "Gather" else shape
    indices = d.between(-size if d.opset >= 11 else 0, size - 1, shape, d.type_of(1))
    updates = [d.tensor(shape)] if d.op.startswith("Scatter") else []
    return Node([x, indices, *updates], {"axis": axis} | reduction(d))


def reduction(d: Dice) -> dict:
    words = ["none", "add", "mul"] + ["max", "min"] * (d.opset >= 18)
    return d.some(reduction=words) if d.dtype != "bool" else {}


@makes("GatherND ScatterND")
def by_several_axes(d: Dice) -> Node:
    x = d.tensor(d.shape(1))
    attributes = d.some(batch_dims=[d.randint(0, x.ndim - 1)]) | reduction(d)
    batch = attributes.get("batch_dims", 0)
    end, lead = d.randint(batch + 1, x.ndim), [*x.shape[:batch], *d.sizes(d.randint(0, 2), 1, 2)]
    indices = np.stack([d.between(-size, size - 1, lead) for size in x.shape[batch:end]], -1)
    updates = [d.tensor([*lead, *x.shape[end:]])] if d.op == "ScatterND" else []
    return Node([x, indices, *updates], attributes)
