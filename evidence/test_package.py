"""The Python package with the real libraries' tensors and modules."""

import io

import jax.numpy as jnp
import numpy as np
import onnxruntime
import pytest
import tensorflow as tf
import tilescope
import torch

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
    files = tilescope.show(module, image, shift=shift).get_state("_files")["_files"]

    saved = np.load(tmp_path / "saved.npz")
    assert list(saved) == ["body.0", "body.1", "act", "act_1"]
    assert saved["body.1"].min() < 0, "the activation that follows works in place"
    inputs = dict(np.load(io.BytesIO(files["inputs.npz"])))
    [result] = onnxruntime.InferenceSession(files["Block.onnx"]).run(None, inputs)
    np.testing.assert_allclose(result, saved["act_1"], atol=1e-6)
    assert (module.training, module.act.training) == (True, False)
    assert module.body[1].num_batches_tracked == 0


def test_a_module_that_cannot_be_exported_says_why():
    class Spectrum(torch.nn.Module):
        def forward(self, x):
            return torch.linalg.eigvalsh(x)

    with pytest.raises(ValueError, match=r"cannot export Spectrum.*linalg_eig"):
        tilescope.show(Spectrum(), torch.eye(2))
