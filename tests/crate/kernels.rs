//! Each fast kernel against its naive counterpart, on random scenes.

use serde_json::{Value, json};

use crate::naive::{self, Array};
use crate::support::{assert_numbers, numbers, try_run};
use crate::testing::{ALL_TYPES, FLOATS, check, rounding_of, scenes, test};

fn matches_naive(scene: &Value, tolerance: f64) {
    let input = try_run(&json!({"input": scene["input"]})).unwrap().value(0).unwrap();
    let wanted = naive::apply(
        &scene["steps"][0],
        &Array { shape: input.shape().to_vec(), cells: numbers(&input) },
    );
    match (try_run(scene), wanted) {
        (Ok(result), Some(wanted)) => {
            let output = result.value(1).unwrap();
            assert_eq!(output.shape(), wanted.shape, "{scene}");
            assert_numbers(&output, &wanted.cells, tolerance, scene);
        }
        (result, wanted) => assert!(result.is_err() && wanted.is_none(), "{scene}: {result:?}"),
    }
}

#[test]
fn pad_matches() {
    check(500, scenes(&["pad"], ALL_TYPES), |scene| matches_naive(&scene, 0.0));
}

#[test]
fn slice_and_subsample_match() {
    check(600, scenes(&["slice", "subsample"], ALL_TYPES), |scene| matches_naive(&scene, 0.0));
}

#[test]
fn one_hot_matches() {
    check(300, scenes(&["one_hot"], ALL_TYPES), |scene| matches_naive(&scene, 0.0));
}

#[test]
fn softmax_matches() {
    check(400, scenes(&["softmax"], FLOATS), |scene| {
        matches_naive(&scene, rounding_of(scene["input"]["dtype"].as_str().unwrap()));
    });
}

#[test]
fn a_long_softmax_lane_still_sums_to_one() {
    let input =
        json!({"dtype": "float32", "shape": [300_001], "fill": {"kind": "uniform", "high": 4}});
    let y =
        try_run(&json!({"input": input, "steps": [{"op": "softmax"}]})).unwrap().value(1).unwrap();
    assert!((numbers(&y).iter().sum::<f64>() - 1.0).abs() < 1e-5);
}
