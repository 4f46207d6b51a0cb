"""TensorFlow's variables, tapes and printing."""

import tensorflow as tf

x = tf.constant([[1.0, -2.5], [3.0, 0.0]])
w = tf.Variable([0.5, 2.0], name="w")
print(
    x,
    [x],
    w,
    tf.constant(3),
    [tf.constant(0.1)],
    tf.constant([True]),
    x.shape,
    [x.shape],
    x.dtype,
    [x.dtype],
    sep="\n",
)
print(
    isinstance(x, tf.Tensor),
    isinstance(x.dtype, tf.DType),
    tf.TensorShape([2, 3]).num_elements(),
    f"{x[0, 1]:.2f}",
    x.numpy(),
)
print(tf.math.top_k(x), w.shape, w.get_shape(), x.get_shape()[1:], w.assign([0.5, 2.0]))
for read in (lambda: w.ndim, lambda: w.cpu()):
    try:
        read()
    except AttributeError:
        print("only a tensor has it")
tf.print("standard error")
for _ in range(2):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(tf.linalg.matvec(x, w) - 1))
    dw, dx = tape.gradient(loss, [w, x])
    w.assign_sub(0.1 * dw)
    print(loss.numpy(), w.numpy(), dx)
with tf.GradientTape(persistent=True) as tape:
    tape.watch(x)
    y = tf.where(x > 0, tf.sqrt(x), x)
    z = tf.stop_gradient(y) * w
print(
    tape.gradient(y, x),
    tape.gradient(z, {"x": x, "w": w}),
    tape.gradient(y, w, unconnected_gradients="zero"),
)


@tf.function
def scaled(a, by):
    return a * by


print(scaled(x, 2.0), scaled(x, w))
try:
    x + tf.constant(1)
except tf.errors.InvalidArgumentError:
    print("no promotion")
