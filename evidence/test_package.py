"""The Python package with the real libraries' tensors and modules."""

import io
from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
import onnx
import onnxruntime
import pytest
import tensorflow as tf
import tilescope
import torch
import transformers
from torch import nn

CELLS = [[1.5, -2.0], [0.25, 3.0]]


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_each_library_gives_the_same_scene(dtype):
    tensors = [
        torch.tensor(CELLS, dtype=getattr(torch, dtype), requires_grad=True).T.contiguous().T,
        jnp.array(CELLS, dtype),
        tf.constant(CELLS, dtype),
        tf.Variable(CELLS, dtype=dtype),
    ]
    wanted = {"dtype": dtype, "shape": [2, 2], "data": [1.5, -2, 0.25, 3]}
    assert [tilescope.show(one).scene["input"] for one in tensors] == [wanted] * 4


@pytest.mark.parametrize(
    ("tensor", "cause"),
    [
        (torch.eye(2).to_sparse(), "(?i)sparse"),
        (torch.empty(2, device="meta"), "meta"),
        (torch.ones(2, dtype=torch.complex64), "complex64"),
        (tf.sparse.eye(2), "SparseTensor"),
    ],
)
def test_a_tensor_that_cannot_be_shown_says_why(tensor, cause):
    with pytest.raises(TypeError, match=cause):
        tilescope.show(tensor)


def files_of(view):
    return view.get_state("_files")["_files"]


def exported_results(module, *inputs, **named):
    """What ONNX Runtime makes of the files that the page gets. It refuses a missing input."""
    model, feeds = files_of(tilescope.show(module, *inputs, **named)).values()
    return onnxruntime.InferenceSession(model).run(None, dict(np.load(io.BytesIO(feeds))))


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.body = torch.nn.Sequential(
            torch.nn.Conv2d(1, 1, 3, padding=1), torch.nn.BatchNorm2d(1)
        )
        self.act = torch.nn.ReLU(inplace=True)

    def forward(self, image, shift=None):
        return self.act(self.act(self.body(image)) + shift)


def test_the_export_gives_what_was_recorded_and_the_module_is_left_as_it_was(tmp_path):
    torch.manual_seed(1)
    module, image, shift = Block(), torch.randn(1, 1, 4, 4), np.float32([-0.5])
    module.act.eval()
    tilescope.record(module, image, shift=shift, path=tmp_path / "saved.npz")
    [result] = exported_results(module, image, shift=shift)

    saved = np.load(tmp_path / "saved.npz")
    assert list(saved) == ["body.0", "body.1", "act", "act_1"]
    assert saved["body.1"].min() < 0, "the activation that follows works in place"
    np.testing.assert_allclose(result, saved["act_1"], atol=1e-6)
    assert (module.training, module.act.training) == (True, False)
    assert module.body[1].num_batches_tracked == 0


def test_a_module_that_cannot_be_exported_says_why():
    class Spectrum(torch.nn.Module):
        def forward(self, x):
            return torch.linalg.eigvalsh(x)

    with pytest.raises(ValueError, match=r"cannot export Spectrum.*linalg_eig"):
        tilescope.show(Spectrum(), torch.eye(2))


SMALL = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "vocab_size": 20}
TOKENS = {"attention_mask": torch.tensor([[1, 1, 0]]), "input_ids": torch.tensor([[4, 9, 2]])}
ROWS = torch.linspace(-2, 3, 24).reshape(1, 3, 8)


@pytest.mark.parametrize(
    ("make", "inputs", "named"),
    [
        (lambda: nn.TransformerEncoderLayer(8, 2, 16, batch_first=True), [ROWS], {}),
        (lambda: nn.RMSNorm(8), [ROWS], {}),
        (lambda: nn.MultiheadAttention(8, 2), [ROWS] * 3, {"need_weights": False}),
        (lambda: nn.LSTM(8, 4), [ROWS, (ROWS[..., :4], ROWS[..., 4:])], {}),
        (lambda: transformers.BertModel(transformers.BertConfig(**SMALL)), [], TOKENS),
        (lambda: transformers.LlamaForCausalLM(transformers.LlamaConfig(**SMALL)), [], TOKENS),
    ],
    ids=["encoder", "rms", "attention", "lstm", "bert", "llama"],
)
def test_real_modules_export_quietly_to_what_they_give(make, inputs, named, capfd):
    torch.manual_seed(1)
    module = make()
    result = exported_results(module, *inputs, **named)[0]
    assert capfd.readouterr() == ("", "")
    wanted = module.eval()(*inputs, **named)
    wanted = wanted if isinstance(wanted, torch.Tensor) else wanted[0]
    np.testing.assert_allclose(result, wanted.detach(), atol=1e-5)


class Options(nn.Module):
    def forward(self, x, flag, mask, scale=2.0, unused=None, **more):
        return (x if flag else -x) * mask * scale + more["b"] - 2 * more["a"]["cells"]


@pytest.mark.parametrize(
    ("flag", "named", "wanted"),
    [(True, {}, [-13, -20]), (False, {"unused": ROWS, "scale": 3}, [-28, -20])],
)
def test_arguments_that_are_no_tensors_keep_their_values(flag, named, wanted):
    x, mask = torch.tensor([1.0, 2.0]), np.float32([3, 0])
    more = {"b": torch.tensor([1.0, 0.0]), "a": {"title": "ten", "cells": torch.tensor(10.0)}}
    [result] = exported_results(Options(), x, flag, mask, **more, **named)
    assert result.tolist() == wanted


class InPlace(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("calls", torch.zeros(()))

    def forward(self, x, others):
        x /= 255
        self.calls += 1
        return x + others.pop().mul_(2) + self.calls


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_a_forward_that_works_in_place_changes_nothing_outside(mode):
    module = InPlace()
    with mode():
        x, others = torch.tensor([255.0, 510.0]), [torch.tensor([1.0, 2.0])]
        assert tilescope.record(module, x, others)["output"].tolist() == [4, 7]
        assert exported_results(module, x, others)[0].tolist() == [4, 7]
    assert (x.tolist(), others[0].tolist(), module.calls.item()) == ([255, 510], [1, 2], 0)


def test_a_tensor_inside_an_object_is_copied_too():
    @dataclass
    class Batch:
        image: torch.Tensor

    class Scaling(nn.Module):
        def forward(self, batch):
            return batch.image.div_(2)

    batch = Batch(torch.ones(1, requires_grad=True) * 4)
    assert (tilescope.record(Scaling(), batch)["output"].item(), batch.image.item()) == (2, 4)


def test_a_branch_on_values_takes_the_inputs_path_and_says_so():
    class Branching(nn.Module):
        def forward(self, x):
            return x * 2 if x.sum() > 0 else x * 3

    with pytest.warns(UserWarning, match="only the path"):
        assert exported_results(Branching(), -torch.ones(1))[0].tolist() == [-3]


def test_layers_are_not_fused_and_are_named_by_their_modules():
    model = files_of(tilescope.show(Block(), torch.ones(1, 1, 4, 4), torch.ones(1)))["Block.onnx"]
    names = [node.name for node in onnx.load_from_string(model).graph.node]
    assert names == [
        "/body.0/Conv",
        "/body.1/BatchNormalization",
        "/act/Relu",
        "/Add",
        "/act/Relu_1",
    ]
    assert __file__.encode() not in model


def test_record_writes_only_where_it_is_told_to(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "activations.npz").write_text("mine")
    tilescope.record(nn.ReLU(), ROWS)
    assert [one.read_text() for one in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("location", ["weights.bin", "long " * 40, None])
def test_the_weights_that_onnx_saves_apart_are_found(tmp_path, location):
    model = files_of(tilescope.show(nn.Linear(8, 2), ROWS))["Linear.onnx"]
    options = {"location": location, "all_tensors_to_one_file": bool(location), "size_threshold": 0}
    path = tmp_path / "model.onnx"
    onnx.save(onnx.load_from_string(model), path, save_as_external_data=True, **options)
    written = {one.name: one.read_bytes() for one in tmp_path.iterdir()}
    assert len(written) > 1
    assert files_of(tilescope.show(path)) == written
