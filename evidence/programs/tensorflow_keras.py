"""Keras's layers, with weights that are set, since TensorFlow's draws are not modelled."""

import keras
import tensorflow as tf
from keras import layers

tf.random.set_seed(0)
noise, whole = tf.random.normal([2, 3], 5.0, 0.01), tf.random.uniform([9], 2, 4, tf.int32)
print(noise.shape, noise.dtype, tf.round(noise), tf.reduce_all((whole >= 2) & (whole < 4)))


def counting(shape):
    return tf.reshape(tf.sin(tf.range(tf.reduce_prod(shape), dtype=tf.float32) + 1), shape)


def show(layer, shape, **options):
    x = counting(shape)
    layer(x)
    for weight in layer.trainable_weights:
        weight.assign(counting(list(weight.shape)))
    y = layer(x, **options)
    print(
        y.shape, tf.reshape(y, [-1]).numpy().tolist(), [tuple(own.shape) for own in layer.weights]
    )


show(layers.Dense(2, "relu"), [2, 3])
show(layers.Conv1D(2, 2, padding="same", dilation_rate=2), [1, 4, 2])
show(layers.Conv2D(2, 2, 2, "same", activation="tanh"), [1, 3, 3, 2])
for pool in (layers.MaxPool1D, layers.MaxPooling1D, layers.AveragePooling1D):
    show(pool(2, padding="same"), [1, 5, 2])
for pool in (layers.MaxPool2D, layers.MaxPooling2D, layers.AveragePooling2D):
    show(pool(2, 1), [1, 3, 3, 1])
show(layers.LayerNormalization(), [2, 3])
show(layers.BatchNormalization(), [3, 2])
show(layers.BatchNormalization(), [3, 2], training=True)
for model in (keras.Sequential, keras.models.Sequential):
    parts = [layers.Flatten(), layers.Dense(3), layers.Dropout(0.5), layers.Activation("softmax")]
    show(model(parts), [2, 2, 2])
