use serde_json::{Value, json};

use super::*;
use crate::scene::json;
use crate::tensor::DType;
use crate::testing::test;

fn step(options: Value) -> Step {
    let input = json!({"dtype": "float32", "shape": [], "data": [0]});
    json::scene(json!({"input": input, "steps": [options]}), Default::default())
        .unwrap()
        .steps
        .remove(0)
}

#[test]
fn refusals_name_what_they_hold_for() {
    let refusal = |rules: Rules, opset, dtype, options| {
        let (input, target) = ([Signature::new(dtype, [3]).into()], Target::default());
        rules.resolve(&step(options), Setting::new(&input, opset, &target)).err()
    };
    let brain_float = || json!({"op": "one_hot", "depth": 2, "dtype": "bfloat16"});
    assert!(
        refusal(Rules::Onnx, 27, DType::Int64, brain_float())
            .unwrap()
            .reason()
            .contains("opset 28")
    );
    assert_eq!(refusal(Rules::Onnx, 28, DType::Int64, brain_float()), None);
    let error = refusal(Rules::Popart, 21, DType::Float32, json!({"op": "softmax"})).unwrap();
    assert!(error.reason().starts_with("PopART's SoftmaxV3"));
}
