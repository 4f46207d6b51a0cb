import html
import json
import re

import numpy as np
import pytest
import tilescope
from tilescope import View, diff, show


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float64"])
def test_any_layout_of_an_array_is_shown_in_row_major_order(dtype):
    x = np.arange(6).reshape(2, 3).astype(dtype)
    swapped = x.astype(x.dtype.newbyteorder())
    for one in [x, np.asfortranarray(x), x[::-1].copy()[::-1], swapped]:
        spec = {"dtype": dtype, "shape": [2, 3], "data": x.ravel().tolist()}
        assert show(one).scene["input"] == spec


def test_cells_that_json_lacks_are_spelled_out():
    assert show([np.nan, np.inf, -np.inf, -0.0]).scene["input"]["data"] == [
        "nan",
        "inf",
        "-inf",
        "-0",
    ]
    assert show([2**53 + 1, 3]).scene["input"]["data"] == ["9007199254740993", 3]


def test_a_scalar_and_an_empty_tensor_keep_their_shapes():
    assert show(np.float32(2)).scene["input"] == {"dtype": "float32", "shape": [], "data": [2]}
    assert show(np.zeros((0, 3))).scene["input"]["shape"] == [0, 3]


def test_a_long_array_travels_as_bytes_and_comes_back_whole():
    w = np.arange(1 << 16, dtype="int64").reshape(256, 256) << 40
    view = show(code="y = w.T", w=w)
    w[0, 1] = 0
    assert len(json.dumps(view.get_state("_scene"))) < 300
    assert view.scene["tensors"]["w"]["data"][:3].tolist() == [0, 1 << 40, 2 << 40]
    assert View(view.scene).get_state("_scene_buffers") == view.get_state("_scene_buffers")


def test_the_scene_can_be_set_with_arrays_in_it():
    view = show([1.0])
    view.scene = {"input": np.ones(2, "float32"), "steps": [{"op": "softmax", "axis": np.int64(0)}]}
    assert view.scene == {
        "version": 2,
        "input": {"dtype": "float32", "shape": [2], "data": [1, 1]},
        "steps": [{"op": "softmax", "axis": 0}],
    }


def test_a_view_does_not_carry_the_script():
    view = show([1.0, 2.0], code="y = x + 1")
    assert len(json.dumps(view.get_state())) + len(str(view._repr_mimebundle_())) < 4000


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: show(np.ones(2, complex)), "x holds complex128"),
        (lambda: show([1], w=["a"]), "w holds text"),
        (lambda: show([[1], [1, 2]]), "the cells of x cannot be read"),
        (lambda: show({"a": 1}), "x is a dict"),
        (lambda: show(np.ma.masked_equal([1, 2], 2)), "masked array"),
        (lambda: show(np.ones([1] * 9)), "9 axes"),
        (lambda: show(np.broadcast_to(0.0, (1 << 20, 1 << 20))), "past the limit of 67,108,864"),
        (lambda: show([1], [2]), "need names"),
        (lambda: show([1], x=[2]), "given twice"),
        (lambda: show([1], code=len), "code is text"),
        (lambda: show([1], steps=[{"op": {1}}]), "cannot hold a set"),
        (lambda: show("y = x + 1"), "code="),
        (lambda: show("absent.onnx"), "absent.onnx is not a file"),
        (lambda: show(), "needs a tensor"),
        (lambda: View({"steps": []}), 'needs an "input"'),
        (lambda: diff({"a": [1]}, show([1])), "a view of a model"),
        (lambda: tilescope.record(len, [1]), "takes a PyTorch module"),
    ],
)
def test_what_cannot_be_shown_names_its_cause(call, cause):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=re.escape(cause)):
        call()


def test_a_saved_page_holds_code_as_text(tmp_path):
    code = 'y = x  # "><script>alert(1)</script> é'
    show([1.0], code=code).save(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    [scene] = re.findall(r'<tilescope-page scene="([^"]*)"></tilescope-page>', page)
    assert json.loads(html.unescape(scene))["code"] == code


def test_a_comparison_lasts_through_new_steps_and_is_set_aside_by_new_inputs(tmp_path):
    def saved():
        view.save(tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        [observed] = re.findall(r'<tilescope-page scene="[^"]*" observed="([^"]*)"', page)
        given = json.loads(html.unescape(observed))["given"]
        return given["cells"]["data"], given.get("isSetAside", False)

    view = diff([3.0], show([-3.0], code="y = x + 1"))
    view.scene = view.scene | {"code": "y = -x"}
    assert saved() == ([3], False)
    view.scene = view.scene | {"input": [5.0]}
    assert saved() == ([3], True)
