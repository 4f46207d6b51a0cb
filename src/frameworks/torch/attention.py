"""Attention and the transformer's layers. Inside them the tokens come first, as they do in PyTorch."""

import copy
import math
from typing import Any

import torch
import torch.nn.functional as F

from frameworks import graph
from frameworks.hints import Flag, Type
from frameworks.shared.arrays import cells_to_check, refuse
from frameworks.torch import init
from frameworks.torch.containers import ModuleList
from frameworks.torch.core import Tensor, named
from frameworks.torch.layers import calling, new_parameter
from frameworks.torch.module import Module
from frameworks.torch.nn import GELU, Dropout, Linear, ReLU
from frameworks.torch.norms import LayerNorm

_Projection = calling(Linear, "NonDynamicallyQuantizableLinear", None)


def _added(mask: Any, like: Any) -> Any:
    """A mask as what is added to the scores. True hides a key."""
    if mask.dtype is torch.bool:
        return like.new_zeros(mask.shape).masked_fill(mask, -math.inf)
    if not mask.is_floating_point():
        raise AssertionError(f"a mask holds truth values or floats, not {mask._type}")
    return mask


class MultiheadAttention(Module):
    bias_k, bias_v, add_zero_attn = None, None, False

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: Flag = True,
        add_bias_kv: Flag = False,
        add_zero_attn: Flag = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: Flag = False,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        if add_bias_kv or add_zero_attn:
            refuse("Tilescope has no model of add_bias_kv or add_zero_attn")
        if embed_dim % num_heads:
            raise AssertionError(f"{num_heads} heads do not divide a width of {embed_dim}")
        self.embed_dim, self.num_heads, self.head_dim = embed_dim, num_heads, embed_dim // num_heads
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.dropout, self.batch_first = dropout, batch_first
        is_packed = self.kdim == self.vdim == embed_dim
        for name, width in (("q", embed_dim), ("k", self.kdim), ("v", self.vdim)):
            setattr(
                self, f"{name}_proj_weight", new_parameter([embed_dim, width], dtype, not is_packed)
            )
        self.in_proj_weight = new_parameter([3 * embed_dim, embed_dim], dtype, is_packed)
        self.in_proj_bias = new_parameter([3 * embed_dim], dtype, bias)
        self.out_proj = _Projection(embed_dim, embed_dim, bias, dtype=dtype)
        self._reset_parameters()

    def _reset_parameters(self) -> None:
        for name, own in self.named_parameters():
            if name.endswith("proj_weight"):
                init.xavier_uniform_(own)
            elif name.endswith("bias"):
                init.zeros_(own)

    def _heads(self, query: Any, key: Any, value: Any) -> list[Any]:
        """Queries, keys and values, each by batch, head, token and feature."""
        if query is key is value and self.in_proj_weight is not None:
            parts = F.linear(query, self.in_proj_weight, self.in_proj_bias).chunk(3, -1)
        else:
            apart = self.q_proj_weight, self.k_proj_weight, self.v_proj_weight
            weights = apart if self.in_proj_weight is None else self.in_proj_weight.chunk(3)
            biases = [None] * 3 if self.in_proj_bias is None else self.in_proj_bias.chunk(3)
            parts = [
                F.linear(*each) for each in zip((query, key, value), weights, biases, strict=True)
            ]
        order = (0, 2, 1, 3) if self.batch_first and query.ndim == 3 else (1, 2, 0, 3)
        return [
            graph.title(
                graph.title(part, term)
                .reshape(len(part), -1, self.num_heads, self.head_dim)
                .permute(order),
                term[0],
            )
            for part, term in zip(parts, ("query", "key", "value"), strict=True)
        ]

    def _mask(self, attn_mask: Any, padding: Any, queries: Any, count: int) -> Any:
        batch, heads, length, _ = queries.shape
        mask = None
        if attn_mask is not None:
            if attn_mask.shape not in ((length, count), (batch * heads, length, count)):
                raise RuntimeError(
                    f"attn_mask has shape {attn_mask._shape}, but should have {(length, count)} or {(batch * heads, length, count)}"
                )
            mask = _added(
                attn_mask if attn_mask.ndim == 2 else attn_mask.unflatten(0, (batch, heads)),
                queries,
            )
        if padding is not None:
            if padding.shape not in ((batch, count), (count,) * (batch == 1)):
                raise AssertionError(
                    f"key_padding_mask has shape {padding._shape}, but should have {(batch, count)}"
                )
            hidden = _added(padding, queries).reshape(batch, 1, 1, count)
            mask = hidden if mask is None else mask + hidden
        return mask

    def forward(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: Flag = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: Flag = True,
        is_causal: Flag = False,
    ) -> Any:
        if query.ndim not in (2, 3) or not query.ndim == key.ndim == value.ndim:
            raise AssertionError("the query, the key and the value all have rank 2, or all rank 3")
        if is_causal and attn_mask is None:
            raise RuntimeError("is_causal is only a hint, so attn_mask is needed too")
        q, k, v = self._heads(query, key, value)
        if len(q) != len(k):
            raise RuntimeError(
                f"there are {len(q)} sequences of queries, but {len(k)} of keys. Is batch_first right?"
            )
        mask = self._mask(attn_mask, key_padding_mask, q, k.shape[2])
        if is_causal and any(cells_to_check((_added(attn_mask, q) != _causal(q, k)).any())):
            refuse(
                "is_causal says that the mask is causal, but it is not, and PyTorch might follow either one"
            )
        ratio, weights = self.dropout if self.training else 0.0, None
        if need_weights:
            scores = graph.title(q / math.sqrt(self.head_dim) @ k.mT, "scores")
            scores = scores if mask is None else graph.title(scores + mask, "masked")
            weights = graph.title(scores.softmax(-1), "weights")
            weights = F.dropout(weights, ratio) if ratio else weights
            mixed = weights @ v
            weights = weights.mean(1) if average_attn_weights else weights
        else:
            mixed = F.scaled_dot_product_attention(q, k, v, mask, ratio)
        joined = graph.title(graph.title(mixed, "heads").permute(2, 0, 1, 3).flatten(2), "joined")
        y = F.linear(joined, self.out_proj.weight, self.out_proj.bias)
        if query.ndim == 2:
            return y.squeeze(1), None if weights is None else weights.squeeze(0)
        return y.transpose(0, 1) if self.batch_first else named(y, "View"), weights


def _causal(q: Any, k: Any) -> Any:
    return q.new_full((q.shape[2], k.shape[2]), -math.inf).triu(1)


class _Layer(Module):
    _has_memory: bool

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = F.relu,
        layer_norm_eps: float = 1e-05,
        batch_first: Flag = False,
        norm_first: Flag = False,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()
        for name in ("self_attn", "multihead_attn")[: 1 + self._has_memory]:
            setattr(
                self,
                name,
                MultiheadAttention(
                    d_model, nhead, dropout, bias, batch_first=batch_first, dtype=dtype
                ),
            )
        self.linear1 = Linear(d_model, dim_feedforward, bias, dtype=dtype)
        self.dropout = Dropout(dropout)
        self.linear2 = Linear(dim_feedforward, d_model, bias, dtype=dtype)
        self.norm_first = norm_first
        for i in range(1, 3 + self._has_memory):
            setattr(self, f"norm{i}", LayerNorm(d_model, layer_norm_eps, bias=bias, dtype=dtype))
        for i in range(1, 3 + self._has_memory):
            setattr(self, f"dropout{i}", Dropout(dropout))
        if isinstance(activation, str) and activation not in ("relu", "gelu"):
            raise RuntimeError(f"an activation is relu, gelu or a function, not {activation}")
        self.activation = getattr(F, activation) if isinstance(activation, str) else activation

    def _feed_forward(self, x: Any) -> Any:
        return self.linear2(self.dropout(self.activation(self.linear1(x))))

    def _through(self, x: Any, *branches: Any) -> Any:
        """Adds each branch to the residual stream, with its norm before it or after the sum."""
        for i, branch in enumerate([*branches, self._feed_forward], 1):
            norm, dropout = getattr(self, f"norm{i}"), getattr(self, f"dropout{i}")
            x = x + dropout(branch(norm(x))) if self.norm_first else norm(x + dropout(branch(x)))
        return x


def _attending(attention: Any, memory: Any, mask: Any, padding: Any, is_causal: Any) -> Any:
    def branch(x: Any) -> Any:
        keys = x if memory is None else memory
        return attention(x, keys, keys, padding, False, mask, is_causal=is_causal)[0]

    return branch


class TransformerEncoderLayer(_Layer):
    _has_memory = False

    def forward(
        self,
        src: Tensor,
        src_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: Flag = False,
    ) -> Any:
        return self._through(
            src, _attending(self.self_attn, None, src_mask, src_key_padding_mask, is_causal)
        )


class TransformerDecoderLayer(_Layer):
    _has_memory = True

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: Flag = False,
        memory_is_causal: Flag = False,
    ) -> Any:
        return self._through(
            tgt,
            _attending(self.self_attn, None, tgt_mask, tgt_key_padding_mask, tgt_is_causal),
            _attending(
                self.multihead_attn, memory, memory_mask, memory_key_padding_mask, memory_is_causal
            ),
        )


class _Stack(Module):
    def _hold(self, layer: Any, count: int, norm: Any) -> None:
        Module.__init__(self)
        self.layers = ModuleList([copy.deepcopy(layer) for _ in range(count)])
        self.num_layers, self.norm = count, norm


class TransformerEncoder(_Stack):
    def __init__(
        self,
        encoder_layer: Module,
        num_layers: int,
        norm: Any = None,
        enable_nested_tensor: Flag = True,
        mask_check: Flag = True,
    ) -> None:
        self._hold(encoder_layer, num_layers, norm)
        self.enable_nested_tensor = enable_nested_tensor

    def _skips_padding(self, src: Any, padding: Any) -> bool:
        """Whether PyTorch takes its fast path, which leaves zeros where the padding is."""
        layer = self.layers[0]
        if (
            not (self.enable_nested_tensor and isinstance(layer, TransformerEncoderLayer))
            or layer.training
            or layer.norm_first
        ):
            return False
        attention, activation = layer.self_attn, layer.activation
        is_tracked = graph.mode("grad") and any(
            own.requires_grad for own in (src, *layer.parameters())
        )
        is_usual = activation in (F.relu, F.gelu) or isinstance(activation, (ReLU, GELU))
        is_plain = (
            attention.batch_first
            and attention.in_proj_bias is not None
            and attention.num_heads % 2 == 0
        )
        is_at_the_end = not any(cells_to_check((padding[..., :-1] & ~padding[..., 1:]).any()))
        return src.ndim == 3 and is_usual and is_plain and is_at_the_end and not is_tracked

    def forward(
        self,
        src: Tensor,
        mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        is_causal: Flag = None,
    ) -> Any:
        x: Any = src
        for layer in self.layers:
            x = layer(
                x,
                src_mask=mask,
                is_causal=bool(is_causal),
                src_key_padding_mask=src_key_padding_mask,
            )
        padding = (
            None
            if mask is not None or src_key_padding_mask is None
            else src_key_padding_mask.bool()
        )
        if padding is not None and self._skips_padding(src, padding):
            x = x.masked_fill(padding[..., None], 0)
        return x if self.norm is None else self.norm(x)


class TransformerDecoder(_Stack):
    def __init__(self, decoder_layer: Module, num_layers: int, norm: Any = None) -> None:
        self._hold(decoder_layer, num_layers, norm)

    def forward(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        tgt_is_causal: Flag = None,
        memory_is_causal: Flag = False,
    ) -> Any:
        for layer in self.layers:
            tgt = layer(
                tgt,
                memory,
                tgt_mask=tgt_mask,
                memory_mask=memory_mask,
                tgt_key_padding_mask=tgt_key_padding_mask,
                memory_key_padding_mask=memory_key_padding_mask,
                tgt_is_causal=bool(tgt_is_causal),
                memory_is_causal=memory_is_causal,
            )
        return tgt if self.norm is None else self.norm(tgt)


class Transformer(Module):
    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: Any = F.relu,
        custom_encoder: Any = None,
        custom_decoder: Any = None,
        layer_norm_eps: float = 1e-05,
        batch_first: Flag = False,
        norm_first: Flag = False,
        bias: Flag = True,
        device: Any = None,
        dtype: Type = None,
    ) -> None:
        super().__init__()

        def stack(cls: type, layer: type, count: int) -> Any:
            first = layer(
                d_model,
                nhead,
                dim_feedforward,
                dropout,
                activation,
                layer_norm_eps,
                batch_first,
                norm_first,
                bias,
                dtype=dtype,
            )
            return cls(first, count, LayerNorm(d_model, layer_norm_eps, bias=bias, dtype=dtype))

        self.encoder = custom_encoder or stack(
            TransformerEncoder, TransformerEncoderLayer, num_encoder_layers
        )
        self.decoder = custom_decoder or stack(
            TransformerDecoder, TransformerDecoderLayer, num_decoder_layers
        )
        for own in self.parameters():
            if own.ndim > 1:
                init.xavier_uniform_(own)
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first

    def forward(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Tensor | None = None,
        tgt_mask: Tensor | None = None,
        memory_mask: Tensor | None = None,
        src_key_padding_mask: Tensor | None = None,
        tgt_key_padding_mask: Tensor | None = None,
        memory_key_padding_mask: Tensor | None = None,
        src_is_causal: Flag = None,
        tgt_is_causal: Flag = None,
        memory_is_causal: Flag = False,
    ) -> Any:
        memory = self.encoder(
            src, mask=src_mask, src_key_padding_mask=src_key_padding_mask, is_causal=src_is_causal
        )
        return self.decoder(
            tgt,
            memory,
            tgt_mask,
            memory_mask,
            tgt_key_padding_mask,
            memory_key_padding_mask,
            tgt_is_causal,
            memory_is_causal,
        )

    @staticmethod
    def generate_square_subsequent_mask(sz: int, device: Any = None, dtype: Type = None) -> Any:
        return torch.full((sz, sz), -math.inf, dtype=dtype).triu(1)
