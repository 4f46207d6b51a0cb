"""Random nodes of the operators that are a network's layers."""

import numpy as np
from arrays import makes
from dice import Dice, Node
from onnx import TensorProto, helper


@makes("MatMul")
def matmul(d: Dice) -> Node:
    shape = d.shape(1)
    other = [shape[-1]] if d.chance(0.2) else [*d.stretchable(shape[:-2]), shape[-1], 2]
    return Node([d.tensor(shape), d.plain(other)])


@makes("Einsum")
def einsum(d: Dice) -> Node:
    equation = d.choice(
        ["ij,jk", "ij, kj -> ik", "ii->i", "ij->j", "bij,bjk->bik", "...i,...i->..."]
    )
    sizes = {letter: d.randint(1, 3) for letter in "ijkb."}
    terms = equation.replace(" ", "").split("->")[0].replace("...", ".").split(",")
    tensors = [d.plain([sizes[letter] for letter in term]) for term in terms]
    return Node(list(tensors), {"equation": equation})


@makes("Gemm")
def gemm(d: Dice) -> Node:
    rows, inner, columns = d.sizes(3)
    attributes = d.some(transA=[0, 1], transB=[0, 1], alpha=[0.001, 1.0, 2.0], beta=[0.0, 0.5, 1.0])
    a = d.tensor([inner, rows] if attributes.get("transA") else [rows, inner], kind="plain")
    b = d.plain([columns, inner] if attributes.get("transB") else [inner, columns])
    if d.cells == "large" and "float" in d.dtype and attributes.get("alpha") == 0.001:
        a, b = a * 200, b * 200
    a = np.stack([a, a + a]) if d.opset >= 29 and d.chance() else a
    c = d.tensor(d.stretchable([rows, columns]))
    return Node([a, b, d.maybe(c) if d.opset >= 11 else c], attributes | d.known(broadcast=1))


def padding(d: Dice, rank: int) -> dict:
    if d.chance(0.3):
        return {"auto_pad": d.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    return d.some(pads=[d.sizes(2 * rank, 0, 1)])


@makes("Conv ConvTranspose")
def convolution(d: Dice) -> Node:
    rank, groups, (inner, outer) = d.randint(1, 2), d.choice([1, 1, 2]), d.sizes(2, 1, 2)
    x, taps = d.plain([1, groups * inner, *d.sizes(rank, 3, 4)]), d.sizes(rank, 1, 3)
    attributes = {"group": groups} | padding(d, rank) | d.some(kernel_shape=[taps])
    attributes |= d.some(strides=[d.sizes(rank, 1, 2)])
    if "auto_pad" not in attributes:
        attributes |= d.some(dilations=[d.sizes(rank, 1, 2)])
    if d.op == "ConvTranspose":
        strides = attributes.get("strides", [1] * rank)
        if "pads" not in attributes and d.chance(0.4):
            attributes["output_shape"] = [
                own * by for own, by in zip(x.shape[2:], strides, strict=True)
            ]
        elif "auto_pad" not in attributes:
            attributes |= d.some(output_padding=[[by - 1 for by in strides]])
    channels = [groups * outer, inner] if d.op == "Conv" else [groups * inner, outer]
    return Node([x, d.plain([*channels, *taps]), d.maybe(d.plain([groups * outer]))], attributes)


@makes("MaxPool AveragePool GlobalMaxPool GlobalAveragePool")
def pool(d: Dice) -> Node:
    rank = d.randint(1, 2)
    attributes = d.some(strides=[d.sizes(rank, 1, 2)], count_include_pad=[0, 1], storage_order=[0])
    attributes |= d.known(kernel_shape=d.sizes(rank, 2, 3), **padding(d, rank))
    attributes |= {} if "auto_pad" in attributes else d.some(ceil_mode=[0, 1])
    return Node([d.tensor([1, d.randint(1, 2), *d.sizes(rank, 3, 5)])], attributes)


@makes("Resize Upsample")
def resize(d: Dice) -> Node:
    is_linear = "float" in d.dtype and d.chance(0.4)
    x = d.plain([1, 1, *d.sizes(2, 2, 5)])
    factors = [1, 1.5, 2, 2.5] + [0.5, 0.6, 0.75] * (d.op == "Resize")
    scales = [1.0, 1.0, float(d.choice(factors)), float(d.choice(factors))]
    attributes = {"mode": "linear" if is_linear else "nearest"} | d.some(
        coordinate_transformation_mode=[
            "half_pixel",
            "pytorch_half_pixel",
            "asymmetric",
            "align_corners",
        ],
        nearest_mode=["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"],
        cubic_coeff_a=[-0.75],
    )
    if d.opset < 9:
        return Node([x], attributes | {"scales": scales})
    if d.opset < 11:
        return Node([x, np.array(scales, "float32")], attributes)
    attributes |= d.some(axes=[[2, 3], [3, 2]])
    first, empty = 2 * ("axes" in attributes), np.zeros(0, "float32") if d.opset < 13 else None
    if d.chance():
        return Node([x, empty, np.array(scales[first:], "float32")], attributes)
    return Node([x, empty, empty, np.array([1, 1, *d.sizes(2, 1, 6)][first:])], attributes)


@makes("LayerNormalization RMSNormalization")
def layer_norm(d: Dice) -> Node:
    x = d.tensor(d.sizes(d.randint(1, 3), 2, 3))
    attributes = d.some(axis=[d.axis(x.ndim)], epsilon=[1e-12, 0.1], stash_type=[1])
    lane = x.shape[attributes.get("axis", -1) :]
    bias = [d.maybe(d.plain(lane))] if d.op == "LayerNormalization" else []
    return Node([x, d.plain(lane), *bias], attributes)


@makes("InstanceNormalization GroupNormalization BatchNormalization")
def channel_norm(d: Dice) -> Node:
    x = d.tensor([2, d.choice([2, 4]), *d.sizes(d.randint(1, 2), 2, 2)])
    attributes = d.some(epsilon=[1e-9, 0.1], momentum=[0.5], training_mode=[0, 0, 1], spatial=[1])
    attributes |= d.known(num_groups=2, is_test=1)
    count = 2 if d.op == "GroupNormalization" and d.opset < 21 else x.shape[1]
    vectors = [d.plain([count]) for _ in range(2)]
    if d.op == "BatchNormalization":
        vectors += [d.tensor([count]), abs(d.plain([count]))]
    return Node([x, *vectors], attributes, 3 if attributes.get("training_mode") else 1)


@makes("SoftmaxCrossEntropyLoss NegativeLogLikelihoodLoss")
def loss(d: Dice) -> Node:
    scores = d.tensor([d.randint(1, 3), 3, *d.sizes(d.randint(0, 2), 1, 2)])
    attributes = d.some(reduction=["none", "sum", "mean"])
    attributes |= d.some(ignore_index=[-100, 1, 7]) if d.chance() else {}
    labels = d.between(0, 2, [scores.shape[0], *scores.shape[2:]], d.type_of(1))
    labels[labels == 1] = attributes.get("ignore_index", 1)
    weights = abs(d.plain([3])) if d.chance() else None
    outputs = 2 if d.op == "SoftmaxCrossEntropyLoss" and d.chance(0.3) else 1
    return Node([scores, labels, weights], attributes, outputs)


@makes("QuantizeLinear DequantizeLinear")
def quantization(d: Dice) -> Node:
    shape, attributes, each = d.sizes(d.randint(2, 3), 2, 4), {}, []
    if d.opset >= 13 and d.chance(0.7):
        attributes = {"axis": d.axis(len(shape))}
        each = [shape[attributes["axis"]]]
        if d.opset >= 21 and d.chance():
            attributes["block_size"], each = 2, list(shape)
            each[attributes["axis"]] = -(-shape[attributes["axis"]] // 2)
    level = d.choice(["int8", "uint8"] + ["int16", "uint16"] * (d.opset >= 21))
    real = d.choice(["float32"] + ["float16"] * (d.opset >= 19))
    scale = np.array(d.between(1, 4, each) * d.choice([0.1, 0.25, 1]), real)
    zero = d.maybe(d.between(0, 120, each, level))
    if d.op == "QuantizeLinear":
        if zero is None:
            attributes |= d.some(output_dtype=[helper.np_dtype_to_tensor_dtype(np.dtype(level))])
        return Node([d.tensor(shape, real), scale, zero], attributes | d.some(saturate=[0, 1]))
    x = d.between(np.iinfo(level).min, np.iinfo(level).max, shape, level)
    return Node([x, scale, zero], attributes)


@makes("Attention")
def attention(d: Dice) -> Node:
    batch, shared, each, width = d.sizes(4, 1, 2)
    (queries, new), past = d.sizes(2), d.choice([0, 0, 2])
    heads, keys = shared * each, past + new
    sizes = [(heads, queries, width), (shared, new, width), (shared, new, 2)]
    tensors = [d.plain([batch, *own]) for own in sizes]
    attributes = d.some(is_causal=[0, 1], scale=[0.3, 1.0], softcap=[0.0, 2.0])
    if d.chance(0.3):
        attributes |= d.some(left_window_size=[0, 1], right_window_size=[0, 1])
        attributes |= d.some(softmax_precision=[TensorProto.FLOAT])
    if d.chance(0.4):
        tensors = [one.transpose(0, 2, 1, 3).reshape(batch, one.shape[2], -1) for one in tensors]
        attributes |= {"q_num_heads": heads, "kv_num_heads": shared}
    covered = d.randint(1, keys) if d.opset >= 24 and d.chance(0.2) else keys
    mask = d.plain([*d.stretchable([batch, heads]), queries, covered], d.choice(["bool", d.dtype]))
    if mask.dtype != bool:
        mask[mask < 0] = -np.inf
    caches = [d.plain([batch, shared, past, own]) if past else None for own in (width, 2)]
    is_padded = d.opset >= 24 and not past and d.chance(0.3)
    lengths = d.between(1, covered, [batch]) if is_padded else None
    outputs = d.choice([3, 4]) if past else 1
    attributes |= d.some(qk_matmul_output_mode=[0, 1, 2, 3]) if outputs == 4 else {}
    return Node([*tensors, d.maybe(mask), *caches, lengths], attributes, outputs)


@makes("RotaryEmbedding")
def rotary(d: Dice) -> Node:
    (batch, heads, length), width = d.sizes(3, 1, 2), d.choice([2, 4, 6])
    attributes = d.some(interleaved=[0, 1], rotary_embedding_dim=[0, 2, width])
    pairs = (attributes.get("rotary_embedding_dim") or width) // 2
    x = d.tensor([batch, heads, length, width])
    if d.chance():
        x, attributes["num_heads"] = x.reshape(batch, length, -1), heads
    ids = d.maybe(d.between(0, 2, [batch, length]))
    caches = [d.plain([batch, length, pairs] if ids is None else [3, pairs]) for _ in range(2)]
    return Node([x, *caches, ids], attributes)
