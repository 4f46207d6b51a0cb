"""Calls of `torch.nn.functional` that stand for others."""

import types
from typing import Any

from frameworks.hints import Flag, Ints
from frameworks.shared.arrays import refuse
from frameworks.torch.core import Tensor
from frameworks.torch.windows import interpolate


def upsample(
    input: Tensor,
    size: Ints = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
) -> Any:
    return interpolate(input, size, scale_factor, mode, align_corners)


def multi_head_attention_forward(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    embed_dim_to_check: int,
    num_heads: int,
    in_proj_weight: Tensor | None,
    in_proj_bias: Tensor | None,
    bias_k: None,
    bias_v: None,
    add_zero_attn: Flag,
    dropout_p: float,
    out_proj_weight: Tensor,
    out_proj_bias: Tensor | None,
    training: Flag = True,
    key_padding_mask: Tensor | None = None,
    need_weights: Flag = True,
    attn_mask: Tensor | None = None,
    use_separate_proj_weight: Flag = False,
    q_proj_weight: Tensor | None = None,
    k_proj_weight: Tensor | None = None,
    v_proj_weight: Tensor | None = None,
    static_k: None = None,
    static_v: None = None,
    average_attn_weights: Flag = True,
    is_causal: Flag = False,
) -> Any:
    from torch.nn import Module, MultiheadAttention

    if add_zero_attn:
        refuse("Tilescope has no model of add_zero_attn")
    if query._shape[-1] != embed_dim_to_check or embed_dim_to_check % num_heads:
        raise AssertionError(
            f"{num_heads} heads of a width of {embed_dim_to_check} do not fit shape {query._shape}"
        )
    layer = object.__new__(MultiheadAttention)
    Module.__init__(layer)
    vars(layer).update(
        num_heads=num_heads,
        head_dim=embed_dim_to_check // num_heads,
        batch_first=False,
        training=training,
        dropout=dropout_p,
        in_proj_weight=None if use_separate_proj_weight else in_proj_weight,
        in_proj_bias=in_proj_bias,
        q_proj_weight=q_proj_weight,
        k_proj_weight=k_proj_weight,
        v_proj_weight=v_proj_weight,
        out_proj=types.SimpleNamespace(weight=out_proj_weight, bias=out_proj_bias),
    )
    return layer.forward(
        query,
        key,
        value,
        key_padding_mask,
        need_weights,
        attn_mask,
        average_attn_weights,
        is_causal,
    )
