//! Gradients against the identities that define them.

use serde_json::{Value, json};
use tilescope::{Run, Tensor};

use crate::support::{counting, numbers, try_run};
use crate::testing::{agree, check_accepted, scenes, test};

/// Runs a scene with a random upstream gradient.
fn with_upstream(scene: &mut Value) -> Option<Run> {
    let shape = try_run(scene).ok()?.value(1).unwrap().shape().to_vec();
    scene["upstream"] = json!({"dtype": "float64", "shape": shape, "fill": {"kind": "uniform", "seed": 9, "low": -1}});
    Some(try_run(scene).unwrap())
}

fn dot(a: &Tensor, b: &Tensor) -> f64 {
    numbers(a).iter().zip(numbers(b)).map(|(a, b)| a * b).sum()
}

/// The loss whose gradient the upstream tensor is.
fn loss(result: &Run) -> f64 {
    dot(&result.value(1).unwrap(), &result.gradient(1).unwrap().unwrap())
}

#[test]
fn linear_operators_are_adjoint_to_their_gradients() {
    check_accepted(
        800,
        500,
        scenes(&["pad", "slice", "subsample", "dropout"], &["float64"]),
        |mut scene| {
            scene["steps"][0].as_object_mut().unwrap().remove("value");
            let result = with_upstream(&mut scene)?;
            let pulled_back = dot(&result.value(0).unwrap(), &result.gradient(0).unwrap().unwrap());
            assert!(agree(loss(&result), pulled_back, 1e-10), "{scene}");
            Some(())
        },
    );
}

#[test]
fn gradients_match_finite_differences() {
    const NUDGE: f64 = 1e-6;
    check_accepted(
        150,
        100,
        scenes(&["softmax", "softmax", "pad", "dropout"], &["float64"]),
        |mut scene| {
            let result = with_upstream(&mut scene)?;
            let (x, dx) =
                (result.value(0).unwrap(), numbers(&result.gradient(0).unwrap().unwrap()));
            for cell in (0..x.size()).step_by(x.size() / 4 + 1) {
                let mut nudged = |by: f64| {
                    let mut data = numbers(&x);
                    data[cell] += by;
                    scene["input"] = json!({"dtype": "float64", "shape": x.shape(), "data": data});
                    loss(&try_run(&scene).unwrap())
                };
                let slope = (nudged(NUDGE) - nudged(-NUDGE)) / (2.0 * NUDGE);
                assert!(agree(dx[cell], slope, 1e-5), "{scene}: cell {cell}");
            }
            Some(())
        },
    );
}

#[test]
fn one_hot_is_linear_in_its_two_values() {
    check_accepted(200, 150, scenes(&["one_hot"], &["int32", "float32"]), |mut scene| {
        scene["steps"][0]["dtype"] = json!("float64");
        let result = with_upstream(&mut scene)?;
        let sums = numbers(&result.parameter_gradient(1).unwrap().unwrap());
        for (sum, [off, on]) in sums.into_iter().zip([[1, 0], [0, 1]]) {
            (scene["steps"][0]["off"], scene["steps"][0]["on"]) = (json!(off), json!(on));
            assert!(agree(sum, loss(&try_run(&scene).unwrap()), 1e-10), "{scene}");
        }
        Some(())
    });
}

#[test]
fn gradients_stop_at_integers_and_at_one_hot() {
    let steps = json!([{"op": "subsample", "strides": []}, {"op": "one_hot", "depth": 3}, {"op": "softmax"}]);
    let result = try_run(&json!({"input": counting("float32", &[2]), "steps": steps})).unwrap();
    assert_eq!(
        [0, 1, 2, 3].map(|k| result.gradient(k).unwrap().is_some()),
        [false, false, true, true]
    );
    assert_eq!(
        [0, 1, 2, 3].map(|k| result.parameter_gradient(k).unwrap().is_some()),
        [false, false, true, false]
    );
    let integers = try_run(&json!({"input": counting("int32", &[2])})).unwrap();
    assert!(
        integers.gradient(0).unwrap().is_none() && integers.gradient_layout(0).unwrap().is_none()
    );
}

#[test]
fn picked_upstreams_follow_the_result() {
    let gradient = |k, upstream: Value| {
        let input = json!({"dtype": "float64", "shape": [4, 1], "fill": {"kind": "constant"}});
        let scene =
            json!({"input": input, "steps": [{"op": "softmax", "axis": 0}], "upstream": upstream});
        numbers(&try_run(&scene).unwrap().gradient(k).unwrap().unwrap())
    };
    assert_eq!(gradient(0, json!({"kind": "ones"})), [0.0; 4]);
    assert_eq!(gradient(1, json!({"kind": "count"})), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(gradient(1, json!({"kind": "cell", "index": [2, 0]})), [0.0, 0.0, 1.0, 0.0]);
    assert_eq!(
        gradient(0, json!({"kind": "cross_entropy", "label": 1})),
        [0.25, -0.75, 0.25, 0.25]
    );
}
