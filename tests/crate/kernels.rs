//! Each fast kernel against its naive counterpart, on random scenes.

use serde_json::{Value, json};
use tilescope::{Softmax, Tensor};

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

/// Random scenes are too small to reach the paths for long rows, long lanes and wide ranges.
#[test]
fn large_tensors_match() {
    let pad = |pads: Value, mode| json!({"op": "pad", "pads": pads, "mode": mode, "value": 1, "flips": []});
    let one_hot =
        |axis, off| json!({"op": "one_hot", "depth": 500, "axis": axis, "off": off, "on": 1});
    let cases = [
        (json!([3, 300]), 4, pad(json!([[1, 1], [2, 299]]), "reflect")),
        (json!([3, 300]), 4, pad(json!([[0, 0], [-7, 601]]), "wrap")),
        (json!([3, 301]), 4, json!({"op": "subsample", "strides": [2, 2]})),
        (json!([300]), 600, one_hot(1, 0)),
        (json!([300]), 600, one_hot(0, -1)),
        (json!([2, 70]), 4, json!({"op": "softmax", "axis": 1})),
        (json!([70, 2]), 200, json!({"op": "softmax", "axis": 0})),
    ];
    for (shape, high, step) in cases {
        let fill = json!({"kind": "uniform", "low": 0, "high": high});
        let tolerance = if step["op"] == "softmax" { rounding_of("float32") } else { 0.0 };
        let input = json!({"dtype": "float32", "shape": shape, "fill": fill});
        matches_naive(&json!({"input": input, "steps": [step]}), tolerance);
    }
}

#[test]
fn one_nan_of_any_payload_spoils_its_whole_softmax_lane() {
    for position in 0..21 {
        let mut cells = vec![1.0_f32; 21];
        cells[position] = f32::from_bits(0x7FC0_0155);
        let y = Tensor::from_vec(&[21], cells).unwrap().softmax(&Softmax::new()).unwrap();
        assert!(numbers(&y).iter().all(|cell| cell.is_nan()), "at {position}");
    }
}

#[test]
fn a_long_softmax_lane_loses_no_terms() {
    for high in [4, 200] {
        let fill = json!({"kind": "uniform", "high": high});
        let input = json!({"dtype": "float32", "shape": [300_001], "fill": fill});
        let result = try_run(&json!({"input": input, "steps": [{"op": "softmax"}]})).unwrap();
        let [x, y] = [0, 1].map(|k| numbers(&result.value(k).unwrap()));
        let sum: f64 = x.iter().map(|x| x.exp()).sum();
        assert!(x.iter().zip(&y).all(|(x, y)| (x.exp() / sum - y).abs() < 1e-5 * y + 1e-37));
    }
}
