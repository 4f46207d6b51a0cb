//! Executing each lowering gives what the fast kernels give.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Run, json, run};
use crate::lowering::{Aspect, Evaluator};
use crate::ops::testing::for_each_operator;
use crate::tensor::Tensor;
use crate::testing::{ALL_TYPES, FLOATS, agree, check, rounding_of, scenes, test};

const RULES: [&str; 7] = ["default", "popart", "onnx", "numpy", "pytorch", "jax", "onnxruntime"];

fn numbers(tensor: &Tensor) -> Vec<f64> {
    let cells = tensor.cells().unwrap();
    (0..tensor.size()).map(|offset| cells.number(offset)).collect()
}

/// Feeds the lowered program only the inputs and the upstream gradient.
fn assert_lowering_agrees(result: &Run, tolerance: f64, scene: &Value) {
    let (program, last) = (result.full_program().unwrap(), result.ops().len());
    let upstream = program.gradients[last].map(|view| (view, result.backward(last).unwrap()));
    let given = result.topology().given().map(|id| (program.values[id], result.value(id).unwrap()));
    let evaluator = Evaluator::new(&program.graph, Aspect::Values).knowing(given.chain(upstream));
    let values = (1..=last).map(|k| (program.values[k], result.value(k).unwrap()));
    let reached = result.topology().tensors().filter(|&id| result.reach(id).is_reached);
    let gradients =
        reached.filter_map(|id| Some((program.gradients[id]?, result.backward(id).unwrap())));
    for (view, fast) in values.chain(gradients) {
        let lowered = evaluator.evaluate(view).unwrap();
        assert_eq!(lowered.signature(), fast.signature(), "{scene}");
        let (lowered, fast) = (numbers(&lowered), numbers(&fast));
        assert!(
            lowered.iter().zip(&fast).all(|(&a, &b)| agree(a, b, tolerance)),
            "{scene}\n{lowered:?}\n{fast:?}"
        );
    }
}

fn check_lowering(scenes: impl Strategy<Value = Value>, tolerance: fn(&str) -> f64) {
    let accepted = std::cell::Cell::new([0; RULES.len()]);
    check(400, scenes, |mut scene| {
        for (i, rules) in RULES.into_iter().enumerate() {
            scene["rules"] = json!(rules);
            scene["opset"] = json!(11);
            let Ok(mut parsed) = json::scene(scene.clone(), Default::default()) else { continue };
            let Ok(output) = run(&parsed).and_then(|result| result.value(parsed.steps.len()))
            else {
                continue;
            };
            let wave = |offset: usize| ((offset * 7 % 11) as f64 / 8.0 - 0.5).into();
            if let Ok(upstream) = Tensor::from_fn(&output.signature(), &mut { wave }) {
                parsed = parsed.upstream(upstream);
            }
            assert_lowering_agrees(
                &run(&parsed).unwrap(),
                tolerance(&output.dtype().to_string()),
                &scene,
            );
            accepted.update(|mut counts| {
                counts[i] += 1;
                counts
            });
        }
    });
    assert!(accepted.get().iter().all(|&count| count >= 25), "too few scenes ran: {accepted:?}");
}

#[test]
fn data_movement_is_exact() {
    check_lowering(scenes(&["pad"], ALL_TYPES), |_| 0.0);
    check_lowering(scenes(&["slice", "subsample"], ALL_TYPES), |_| 0.0);
}

#[test]
fn padding_an_aliased_tensor_is_exact() {
    let after_edge_pad = scenes(&["pad"], FLOATS).prop_map(|mut scene| {
        let rank = scene["input"]["shape"].as_array().unwrap().len();
        let pads: Vec<_> = (0..rank).map(|axis| [usize::from(axis == 0), 0]).collect();
        scene["steps"] = json!([{"op": "pad", "mode": "edge", "pads": pads}, scene["steps"][0]]);
        scene
    });
    check_lowering(after_edge_pad, |_| 0.0);
}

#[test]
fn dropout_is_exact() {
    check_lowering(scenes(&["dropout"], FLOATS), |_| 0.0);
}

#[test]
fn one_hot_agrees_even_on_infinite_values() {
    let with_values = (scenes(&["one_hot"], &["int32", "uint32", "int64", "float32"]), 0..3, 0..4)
        .prop_map(|(mut scene, which, luck)| {
            // PyTorch takes only int64 indices that are all in range, which chance seldom gives.
            if luck == 0 {
                let fill = json!({"kind": "uniform", "low": 0, "high": scene["steps"][0]["depth"]});
                scene["input"] =
                    json!({"dtype": "int64", "shape": scene["input"]["shape"], "fill": fill});
            }
            if let Some(key) = ["off", "on"].get(which as usize) {
                scene["steps"][0][key] = json!("-inf");
            }
            scene
        });
    check_lowering(with_values, rounding_of);
}

#[test]
fn softmax_agrees_within_rounding() {
    check_lowering(scenes(&["softmax"], FLOATS), rounding_of);
    check_lowering(scenes(&["softmax"], &["int32", "float32"]), rounding_of);
}

#[test]
fn every_array_operator_is_lowered_to_what_its_kernel_gives() {
    for_each_operator(&["float32", "int32"], |result, scene| {
        assert_lowering_agrees(result, rounding_of("float32"), scene)
    });
}
