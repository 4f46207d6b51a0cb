//! Scenes with named tensors, and steps that read several.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use tilescope::{ErrorKind, Run};

use crate::support::{counting, numbers, tensor, try_run};
use crate::testing::{agree, check, test};

fn gradient(run: &Run, name: &str) -> Option<Vec<f64>> {
    run.gradient(run.id(name).unwrap()).unwrap().as_ref().map(numbers)
}

#[test]
fn a_tensor_that_is_used_twice_gets_the_sum_and_an_unused_one_zeros() {
    let x = counting("float32", &[2]);
    let run = try_run(&json!({
        "input": x,
        "tensors": {"spare": x, "indices": counting("int32", &[2])},
        "steps": [{"op": "mul", "inputs": ["x", "x"], "name": "square"}, {"op": "add", "inputs": ["square", "x"]}],
    }))
    .unwrap();
    assert_eq!(gradient(&run, "x"), Some(vec![3.0, 5.0]));
    assert_eq!(gradient(&run, "spare"), Some(vec![0.0, 0.0]));
    assert_eq!(gradient(&run, "indices"), None);
}

#[test]
fn faults_in_the_wiring_are_refused_where_they_lie() {
    let add = |other: &str| json!({"op": "add", "inputs": ["x", other]});
    for (steps, path) in [
        (json!([add("nothing")]), "steps[0].inputs[1]"),
        (json!([add("y")]), "steps[0].inputs[1]"),
        (json!([add("y"), add("h1")]), "steps[0].inputs[1]"),
        (json!([{"op": "relu", "name": "x"}]), "steps[0].name"),
        (json!([{"op": "relu", "name": "two words"}]), "steps[0].name"),
        (json!([{"op": "add"}]), "steps[0].inputs"),
    ] {
        let error =
            try_run(&json!({"input": counting("float32", &[2]), "steps": steps})).err().unwrap();
        assert_eq!((error.path(), error.kind()), (path, ErrorKind::Invalid), "{error}");
    }
}

#[test]
fn too_many_multiplications_are_past_a_limit() {
    let steps = json!([{"op": "matmul", "inputs": ["x", "x"]}]);
    let error =
        try_run(&json!({"input": counting("float32", &[4700, 4700]), "steps": steps})).err();
    assert_eq!(error.unwrap().kind(), ErrorKind::Limit);
}

/// Steps on 2×2 matrices, each of which reads any earlier tensors.
fn graphs() -> impl Strategy<Value = Vec<Value>> {
    let ops =
        [("add", 2), ("mul", 2), ("matmul", 2), ("tanh", 1), ("transpose", 1), ("softmax", 1)];
    prop::collection::vec((select(ops.to_vec()), any::<[Index; 2]>()), 1..7).prop_map(|drawn| {
        let mut names = vec!["x".to_string(), "w".to_string()];
        let step = |((op, count), picks): ((&str, usize), [Index; 2])| {
            let inputs: Vec<_> =
                picks[..count].iter().map(|pick| pick.get(&names).clone()).collect();
            names.push(format!("t{}", names.len()));
            json!({"op": op, "inputs": inputs, "name": names.last()})
        };
        drawn.into_iter().map(step).collect()
    })
}

#[test]
fn the_gradients_of_a_whole_graph_match_finite_differences() {
    const NUDGE: f64 = 1e-6;
    check(48, (graphs(), prop::collection::vec(-1.0..1.0_f64, 8)), |(steps, cells)| {
        let run = |cells: &[f64]| {
            let [x, w] =
                [&cells[..4], &cells[4..]].map(|data| tensor("float64", &[2, 2], json!(data)));
            try_run(&json!({"input": x, "tensors": {"w": w}, "steps": steps, "upstream": {"kind": "count"}})).unwrap()
        };
        let gradients = ["x", "w"].map(|name| gradient(&run(&cells), name).unwrap()).concat();
        for (i, &gradient) in gradients.iter().enumerate() {
            let [above, below] = [NUDGE, -NUDGE].map(|by| {
                let mut nudged = cells.clone();
                nudged[i] += by;
                let y = numbers(&run(&nudged).value(steps.len()).unwrap());
                y.iter().zip(1..).map(|(cell, dy)| cell * f64::from(dy)).sum::<f64>()
            });
            assert!(agree(gradient, (above - below) / (2.0 * NUDGE), 1e-5), "{steps:?}: cell {i}");
        }
    });
}

#[test]
fn a_flat_kernel_filters_each_colour_of_a_picture_apart() {
    for op in ["conv", "conv_transpose"] {
        let filtered = |kernel: &[usize], mut step: Value| {
            (step["op"], step["inputs"]) = (json!(op), json!(["x", "w", "b"]));
            let run = try_run(&json!({
                "input": counting("float64", &[5, 6, 3]),
                "tensors": {"w": counting("float64", kernel), "b": counting("float64", &[1])},
                "steps": [step],
                "upstream": {"kind": "count"},
            }))
            .unwrap();
            let y = run.value(1).unwrap();
            (y.shape().to_vec(), numbers(&y), ["x", "w", "b"].map(|name| gradient(&run, name)))
        };
        let flat = json!({"channels": "last", "strides": [2], "pads": [[1, 0], [0, 1]]});
        let deep =
            json!({"channels": "none", "strides": [2, 2, 1], "pads": [[1, 0], [0, 1], [0, 0]]});
        assert_eq!(filtered(&[3, 2], flat), filtered(&[3, 2, 1], deep), "{op}");
    }
    // TensorFlow itself takes no such kernel.
    let code = "y = tf.nn.conv1d(tf.ones((5, 6, 3)), tf.ones((3, 3)), 1, 'VALID')";
    assert!(try_run(&json!({"code": code})).unwrap_err().reason().contains("as many axes"));
}
