"""`tf.errors`."""

from frameworks.tensorflow import core

InvalidArgumentError = core.InvalidArgumentError
