import tensorflow as tf
from keras import layers

x = tf.range(16.0)
print(layers.AvgPool1D(4)(tf.reshape(x, (1, 16, 1))).numpy().tolist())
print(layers.AvgPool2D(2)(tf.reshape(x, (1, 4, 4, 1))).numpy().tolist())
volume = tf.reshape(x, (1, 2, 2, 4, 1))
for pool in (layers.AvgPool3D, layers.AveragePooling3D, layers.MaxPool3D, layers.MaxPooling3D):
    print(pool(2)(volume).numpy().tolist())
print(layers.Conv3D(3, 2, strides=2)(volume).shape)
