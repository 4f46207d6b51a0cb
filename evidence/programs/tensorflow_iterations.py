# Each tape's gradient closes an iteration.
import tensorflow as tf

w, losses = tf.Variable([1.0, -2.0]), []
for i in range(600):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.square(tf.tanh(w) - 0.25))
    slope = tape.gradient(loss, w)
    if i % 199 == 0:
        print("value", i, "w", f"{float(w[0]):.5f}")
        print("gradient", i, "w", f"{float(slope[0]):.5f}")
    w.assign_sub(0.01 * slope)
    losses.append(loss)
print("iterations", len(losses))
