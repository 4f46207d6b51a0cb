//! Which slips "What I got" names, and what a pasted call is told of its layout.

use serde_json::{Value, json};

use super::verdicts::{finding, floats, random, scene};
use crate::compare::{Comparer, Observation};
use crate::testing::test;

/// What is said of the result of one scene, when it is held against another's.
fn said(written: impl Fn(Value) -> Value, ours: Value, theirs: Value) -> String {
    let y = scene(written(theirs)).tensor("y").unwrap();
    let found = finding(&scene(written(ours)), &Observation::of_cells(y));
    assert!(!found.matches, "{:?}", found.lines);
    found.lines.join(". ")
}

#[track_caller]
fn expect(said: String, cause: &str) {
    assert!(said.contains(cause) && !said.contains("No framework"), "{cause}: {said}");
}

#[test]
fn ids_that_are_off_by_one_are_named() {
    let ids = |data: Value| json!({"dtype": "int64", "shape": [3], "data": data});
    let embedded = |data| {
        let steps = json!([{"op": "gather", "inputs": ["x", "ids"]}, {"op": "normalize"}]);
        json!({"input": random(&[6, 4], 1), "tensors": {"ids": ids(data)}, "steps": steps})
    };
    expect(said(embedded, json!([1, 4, 2]), json!([2, 5, 3])), "off by one, each 1 higher at h1");
    let hot = |data| json!({"input": ids(data), "steps": [{"op": "one_hot", "depth": 5}]});
    expect(said(hot, json!([1, 4, 0]), json!([0, 3, -1])), "off by one, each 1 lower");
}

#[test]
fn the_order_of_a_pad_is_named_under_a_later_step() {
    for later in [json!({"op": "tanh"}), json!({"op": "conv", "inputs": ["h1", "w"]})] {
        let padded = |pads: Value| {
            let steps = json!([{"op": "pad", "pads": [[0, 0], [0, 0], pads[0], pads[1]]}, later]);
            json!({"input": random(&[1, 2, 4, 5], 1), "tensors": {"w": random(&[3, 2, 2, 2], 2)}, "steps": steps})
        };
        let cause = "at h1: 1, 2, 0, 1 in the order of PyTorch";
        expect(said(padded, json!([[1, 2], [0, 1]]), json!([[0, 1], [1, 2]])), cause);
    }
}

#[test]
fn any_epsilon_is_read_off_the_output() {
    let norm = |epsilon| {
        let steps = json!([{"op": "normalize", "epsilon": epsilon}, {"op": "tanh"}]);
        json!({"input": random(&[3, 8], 1), "steps": steps})
    };
    let by_hand = |epsilon| {
        let steps = json!([
            {"op": "mul", "inputs": ["x", "x"]},
            {"op": "mean", "axes": [1], "keepDims": true},
            {"op": "add", "inputs": ["h2", epsilon]},
            {"op": "sqrt"},
            {"op": "div", "inputs": ["x", "h4"]},
        ]);
        json!({"input": random(&[3, 8], 1), "steps": steps})
    };
    for epsilon in [2e-5, 3e-4, 1.25e-3, 5e-2, 7e-1] {
        expect(
            said(norm, json!(1e-5), json!(epsilon)),
            &format!("an epsilon of {epsilon:e} at h1"),
        );
        expect(
            said(by_hand, json!(1e-6), json!(epsilon)),
            &format!("an epsilon of {epsilon:e} at h3"),
        );
    }
}

#[test]
fn a_wrong_pad_on_a_max_pool_is_named() {
    let pool = |pads| json!({"op": "max_pool", "window": [3, 3], "strides": [2, 2], "pads": pads});
    let fill = json!({"kind": "uniform", "seed": 1, "low": -3, "high": 1});
    let input = json!({"dtype": "float32", "shape": [1, 4, 8, 8], "fill": fill});
    let pooled = |steps| json!({"input": input, "steps": steps});
    let own = || json!([pool(json!([[1, 1], [1, 1]]))]);
    let cases = [
        (
            json!([pool(json!("valid"))]),
            "pads of 0 before and 0 after, where this step has 1 before and 1 after",
        ),
        (json!([pool(json!([[2, 0], [2, 0]]))]), "pads of 2 before and 0 after"),
        (json!([pool(json!([[1, 1], [0, 0]]))]), "pads of (1, 1), (0, 0)"),
        (json!([pool(json!("same"))]), "SAME padding"),
        (
            json!([{"op": "pad", "pads": [[0, 0], [0, 0], [1, 1], [1, 1]]}, pool(json!("valid"))]),
            "pads of 0, which win",
        ),
    ];
    for (steps, cause) in cases {
        expect(said(pooled, own(), steps), cause);
    }
}

#[test]
fn a_wrong_pad_is_named_however_many_weights_there_are() {
    let convolved = |pads| {
        let step = json!({"op": "conv", "inputs": ["x", "w"], "strides": [2], "pads": [pads]});
        json!({"input": random(&[1, 600, 2], 1), "tensors": {"w": random(&[600, 600, 3], 2)}, "steps": [step]})
    };
    expect(said(convolved, json!([1, 1]), json!([0, 1])), "SAME padding, 0 before and 1 after");
}

#[test]
fn a_border_that_is_not_zeros_is_named() {
    let convolved = |steps| json!({"input": floats(&[3], json!([1, 2, 4])), "tensors": {"w": random(&[3], 2)}, "steps": steps});
    let ours = json!([{"op": "conv", "inputs": ["x", "w"], "pads": [[1, 1]]}]);
    let theirs = json!([{"op": "pad", "pads": [[1, 1]], "mode": "reflect"}, {"op": "conv", "inputs": ["h1", "w"]}]);
    expect(said(convolved, ours, theirs), "pads in reflect mode");
}

#[test]
fn a_call_for_the_other_layout_says_so() {
    let on = |x: &[usize], w: &[usize], step: Value| {
        scene(json!({"input": random(x, 1), "tensors": {"w": random(w, 2)}, "steps": [step]}))
    };
    let first = on(&[1, 3, 8, 8], &[4, 3, 3, 3], json!({"op": "conv", "inputs": ["x", "w"]}));
    let last = on(
        &[1, 8, 8, 3],
        &[3, 3, 3, 4],
        json!({"op": "conv", "inputs": ["x", "w"], "channels": "last"}),
    );
    let (relu, pool) = (json!({"op": "relu"}), json!({"op": "max_pool", "window": [2, 2]}));
    let cases = [
        (&first, "tf.nn.conv2d(x, w, strides=2, padding='SAME')", "1×4×4×4", true),
        (&first, "tf.nn.max_pool2d(x, 2, 2, 'VALID')", "1×3×4×4", true),
        (&first, "tf.image.resize(x, (5, 5))", "1×3×5×5", true),
        (&first, "tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]])", "1×5×10×8", true),
        (&first, "F.conv2d(x, w, stride=2)", "1×4×3×3", false),
        (&last, "F.conv2d(x, w, stride=2)", "1×3×3×4", true),
        (&last, "tf.nn.conv2d(x, w, 1, 'SAME')", "1×8×8×4", false),
        (&on(&[1, 2, 6, 6], &[1], relu), "tf.nn.avg_pool(x, 2, 2, 'SAME')", "1×2×3×3", true),
        (&on(&[2, 6, 6], &[1], pool), "tf.image.resize(x, (4, 4))", "4×4×6", true),
    ];
    for (scene, call, shape, is_told) in cases {
        let pasted = Comparer { scene }.pasted(0, call).unwrap();
        assert!(pasted.result.unwrap().caption.starts_with(shape), "{call}");
        assert_eq!(pasted.caveat.is_some_and(|note| note.contains("layout")), is_told, "{call}");
    }
}
