"""The widget. Its other half is `www/notebook.ts`."""

import base64
import gzip
import html
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from ._scenes import Scene, as_text, carried_over, pack, unpack, with_specs

FOLDER = Path(__file__).parent
# A view carries only its small loader. The first on a page asks for these, when it needs them.
ASSETS = {
    "script": ["notebook.js"],
    "runtime": ["site/runtime/onnxruntime.js", "site/runtime/onnxruntime.wasm"],
}
MAX_SAVED_BYTES = 32 << 20
# As text, much more would not fit in one of a browser's strings.
MAX_SAVED_MODEL_BYTES = 256 << 20


class View(anywidget.AnyWidget):
    """A playground in a notebook. `show` and `diff` make one, and so does `View(scene)`."""

    _esm = (FOLDER / "loader.js").read_text(encoding="utf-8")

    height = traitlets.Int(600, help="In pixels.").tag(sync=True)
    # The scene is "null" while a model is open and none of its nodes is.
    _scene = traitlets.Unicode("null").tag(sync=True)
    _scene_buffers = traitlets.Dict().tag(sync=True)
    # What the scene is compared with, as `Carried` in www/compare/outputs.ts.
    _observed = traitlets.Unicode("{}").tag(sync=True)
    _observed_buffers = traitlets.Dict().tag(sync=True)
    # A model and what goes with it, by file name.
    _files = traitlets.Dict().tag(sync=True)

    def __init__(self, scene: Mapping[str, Any] | None = None, **traits: Any) -> None:
        if scene is not None:
            traits["_scene"], traits["_scene_buffers"] = pack(with_specs(scene))
        super().__init__(**traits)
        self.on_msg(self._answer)

    @property
    def scene(self) -> Scene | None:
        """A copy of the scene as it stands on the page. Assign to it to show another.

        Any library's tensor can stand for an input. The cells of a long one come back as a flat
        NumPy array. A model has no scene until one of its nodes is opened.
        """
        scene: Scene | None = unpack(self._scene, self._scene_buffers)
        return scene

    @scene.setter
    def scene(self, scene: Mapping[str, Any]) -> None:
        written = with_specs(scene)
        text, buffers = pack(written)
        outputs = carried_over(self._outputs, self.scene or {}, written)
        with self.hold_sync():
            self._observed, self._observed_buffers = pack(outputs)
            self._scene_buffers, self._scene = buffers, text

    @property
    def _outputs(self) -> dict[str, Any]:
        outputs: dict[str, Any] = unpack(self._observed, self._observed_buffers)
        return outputs

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one HTML file that opens on this view, and needs no network or Python."""
        size = sum(len(one) for one in (self._scene_buffers | self._observed_buffers).values())
        if size > MAX_SAVED_BYTES:
            raise ValueError(f"its tensors take {size >> 20} MiB, past the limit of 32 MiB")
        attributes = self._model_attributes()
        if self.scene is not None:
            attributes["scene"] = as_text(self.scene)
        if observed := self._outputs:
            attributes["observed"] = as_text(observed)
        written = "".join(f' {name}="{html.escape(text)}"' for name, text in attributes.items())
        page = (FOLDER / "site" / "tilescope.html").read_text(encoding="utf-8")
        before, tag, after = page.rpartition("<tilescope-page")
        Path(path).write_text(before + tag + written + after, encoding="utf-8")

    def _model_attributes(self) -> dict[str, str]:
        """The model's files, and ONNX Runtime to run and compare it with."""
        size = sum(len(one) for one in self._files.values())
        if size > MAX_SAVED_MODEL_BYTES:
            reason = f"the model's files take {size >> 20} MiB, past the limit of 256 MiB"
            if self.scene is None:
                raise ValueError(f"{reason}; open a node, and save that")
            warnings.warn(f"only the node on show is saved, since {reason}", stacklevel=3)
        if not 0 < size <= MAX_SAVED_MODEL_BYTES:
            return {}
        runtime = [gzip.compress((FOLDER / one).read_bytes(), 4) for one in ASSETS["runtime"]]
        return {
            "files": json.dumps({name: _address(one) for name, one in self._files.items()}),
            "runtime": " ".join(map(_address, runtime)),
        }

    def __repr__(self) -> str:
        # A notebook stores this beside the view, and the usual one would hold every cell.
        return "<tilescope.View>"

    def _answer(self, _view: object, message: Any, _buffers: object) -> None:
        wanted = message.get("wanted")
        self.send(
            {"given": wanted}, [(FOLDER / one).read_bytes() for one in ASSETS.get(wanted, [])]
        )


def _address(data: bytes) -> str:
    return f"data:;base64,{base64.b64encode(data).decode()}"
