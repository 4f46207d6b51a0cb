"""Keras's models."""

from typing import Any

from frameworks.tensorflow.keras import _Layer


class Sequential(_Layer):
    def __init__(self, layers: Any = None, *, name: Any = None) -> None:
        self.layers: list[Any] = []
        for layer in layers or ():
            self.add(layer)

    def add(self, layer: _Layer) -> None:
        self.layers.append(layer)

    @property
    def weights(self) -> list[Any]:
        return [weight for layer in self.layers for weight in layer.weights]

    def _apply(self, x: Any, training: Any) -> Any:
        for layer in self.layers:
            x = layer(x, training=training)
        return x
