//! Single cases with known answers.

use serde_json::{Value, json};

use crate::support::{assert_numbers, counting, digits, numbers, tensor, try_run};
use crate::testing::test;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn output(rules: &str, input: Value, step: &Value) -> tilescope::Tensor {
    try_run(&json!({"input": input, "steps": [step], "rules": rules})).unwrap().value(1).unwrap()
}

#[test]
fn steps_on_one_two_three() {
    let pad = |mode, pads: [i64; 2]| json!({"op": "pad", "mode": mode, "pads": [pads]});
    let cases = [
        ("default", pad("constant", [2, 1]), "001230"),
        ("default", pad("constant", [-5, 4]), "00"),
        ("default", pad("constant", [i64::MIN + 1, i64::MAX]), "000"),
        ("default", pad("edge", [2, 1]), "111233"),
        ("default", pad("reflect", [5, 3]), "21232123212"),
        ("default", pad("symmetric", [4, 1]), "33211233"),
        ("default", pad("wrap", [4, 1]), "31231231"),
        ("default", pad("reflect", [2, -1]), "1212"),
        ("popart", pad("reflect", [2, -1]), "3212"),
        ("popart", pad("reflect", [2, 4]), "321232123"),
        ("default", json!({"op": "pad", "pads": [[1, -1]], "flips": [-1], "value": 9}), "932"),
        (
            "default",
            json!({"op": "slice", "starts": ["inf"], "ends": [-1e30], "steps": [-2]}),
            "31",
        ),
        ("default", json!({"op": "slice", "starts": [1], "ends": [9], "steps": [i64::MAX]}), "2"),
        ("default", json!({"op": "slice", "starts": [2], "ends": [1]}), ""),
        ("default", json!({"op": "subsample", "strides": [1_i64 << 32]}), "1"),
        ("default", json!({"op": "one_hot", "depth": 3}), "010/001/000"),
        ("default", json!({"op": "one_hot", "depth": 3, "axis": 0}), "000/100/010"),
        ("default", json!({"op": "dropout", "training": false}), "123"),
        ("default", json!({"op": "dropout", "ratio": 1}), "000"),
    ];
    for (rules, step, wanted) in cases {
        assert_eq!(
            digits(&output(rules, counting("float32", &[3]), &step)),
            wanted,
            "{rules} {step}"
        );
    }
}

#[test]
fn softmax_rounds_and_overflows_at_its_documented_points() {
    let cases: [(&str, Value, bool, &[f64]); 9] = [
        ("float16", json!([11, 11, 11]), false, &[0.331_787_109_375; 3]),
        ("float16", json!([11, 11, 11]), true, &[0.333_251_953_125; 3]),
        ("float16", json!([12, 0]), false, &[NAN, 0.0]),
        ("float16", json!([12, 0]), true, &[1.0, 103.0 / (1 << 24) as f64]),
        ("float16", json!([-12, -12]), false, &[INF, INF]),
        ("float32", json!([89, 0, 0, 0, 0]), false, &[NAN, 0.0, 0.0, 0.0, 0.0]),
        ("float32", json!([1000, "-inf", 1000]), true, &[0.5, 0.0, 0.5]),
        ("float32", json!([1, 2, 3, 4, "nan"]), true, &[NAN; 5]),
        ("float32", json!(["-inf", "-inf"]), true, &[NAN; 2]),
    ];
    for (dtype, row, stable, wanted) in cases {
        let y = output(
            "default",
            tensor(dtype, &[wanted.len()], row.clone()),
            &json!({"op": "softmax", "stable": stable}),
        );
        assert_numbers(&y, wanted, 0.0, &row);
    }
}

#[test]
fn one_hot_selects_by_default_and_blends_under_popart() {
    let step = json!({"op": "one_hot", "depth": 2, "off": "-inf", "on": 0});
    let index = || tensor("int32", &[], json!([1]));
    assert_numbers(&output("default", index(), &step), &[-INF, 0.0], 0.0, &step);
    assert_numbers(&output("popart", index(), &step), &[-INF, NAN], 0.0, &step);
}

#[test]
fn onnx_follows_its_specification_at_each_opset() {
    let at = |opset: i64, input: Value, step: Value| {
        try_run(&json!({"input": input, "steps": [step], "rules": "onnx", "opset": opset}))
            .map(|result| numbers(&result.value(1).unwrap()))
    };
    let (minus_one, one_hot) =
        (|| tensor("int64", &[], json!([-1])), || json!({"op": "one_hot", "depth": 2}));
    assert_eq!(at(9, minus_one(), one_hot()).unwrap(), [0.0, 0.0]);
    assert_eq!(at(11, minus_one(), one_hot()).unwrap(), [0.0, 1.0]);
    let (level, softmax) = (
        || tensor("float32", &[2, 2], json!([0, 0, 0, 0])),
        || json!({"op": "softmax", "axis": 0}),
    );
    assert_eq!(at(12, level(), softmax()).unwrap(), [0.25; 4]);
    assert_eq!(at(13, level(), softmax()).unwrap(), [0.5; 4]);
    let early = json!({"op": "slice", "starts": [-100], "ends": [i64::MIN], "steps": [-1]});
    assert_eq!(at(13, counting("int8", &[3]), early.clone()).unwrap(), [1.0]);
    assert_eq!(at(9, counting("int8", &[3]), early).unwrap_err().path(), "steps[0].steps");
    let wrap = json!({"op": "pad", "pads": [[1, 0]], "mode": "wrap"});
    assert_eq!(at(18, counting("int8", &[3]), wrap).unwrap_err().path(), "steps[0].mode");
}

#[test]
fn dropped_cells_are_multiplied_by_zero() {
    let step = json!({"op": "dropout", "ratio": 1});
    assert_numbers(
        &output("default", tensor("float32", &[2], json!([-1, "inf"])), &step),
        &[-0.0, NAN],
        0.0,
        &step,
    );
}

#[test]
fn wide_integers_stay_exact() {
    let step = json!({"op": "pad", "pads": [[1, 0]], "value": "18446744073709551615"});
    let y = output("default", tensor("uint64", &[1], json!(["9007199254740993"])), &step);
    assert_eq!(y.to_vec::<u64>().unwrap(), [u64::MAX, (1 << 53) + 1]);
}

#[test]
fn narrow_floats_are_rounded_once() {
    let read = |dtype, value: f64| {
        numbers(
            &try_run(&json!({"input": tensor(dtype, &[], json!([value]))}))
                .unwrap()
                .value(0)
                .unwrap(),
        )[0]
    };
    assert_eq!(read("float16", 2049.0), 2048.0);
    assert_eq!(read("float16", 2_049.000_000_001), 2050.0);
    assert_eq!(read("float16", 65_519.999_999_9), 65504.0);
    assert_eq!(read("float16", 65520.0), INF);
    assert_eq!(read("bfloat16", -257.000_000_001), -258.0);
}

#[test]
fn random_fills_stay_as_released() {
    let input = json!({"dtype": "int32", "shape": [4], "fill": {"kind": "uniform", "seed": 7, "high": 1000}});
    assert_eq!(
        numbers(&try_run(&json!({"input": input})).unwrap().value(0).unwrap()),
        [389.0, 16.0, 900.0, 582.0]
    );
}
