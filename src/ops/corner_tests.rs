//! What the properties do not reach: ties, zeros, NaN, wide integers and long lanes.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::scene::{Run, json, run};
use crate::tensor::Tensor;
use crate::testing::test;

/// `int8 1 2 3`, or `float32 2x2 1 2 3 4`.
fn tensor(text: &str) -> Value {
    let mut words = text.split(' ').collect_vec();
    let dtype = words.remove(0);
    let shape = match words.first().is_some_and(|word| word.contains('x')) {
        true => words.remove(0).split('x').map(|len| len.parse().unwrap()).collect(),
        false => vec![words.len()],
    };
    json!({"dtype": dtype, "shape": shape, "data": words})
}

/// An operand with no space in it is a number.
fn ran(rules: &str, step: &Value, operands: &[&str]) -> crate::error::Result<Run> {
    let (mut step, named) = (step.clone(), || ["x", "a", "b"].into_iter().zip(operands));
    let input = |(name, text): (&str, &&str)| match text.contains(' ') {
        true => json!(name),
        false => text.parse().unwrap(),
    };
    step["inputs"] = named().map(input).collect();
    let others = named().skip(1).filter(|(_, text)| text.contains(' '));
    let tensors: serde_json::Map<_, _> =
        others.map(|(name, text)| (name.into(), tensor(text))).collect();
    let scene = json!({
        "input": tensor(operands[0]), "tensors": tensors, "steps": [step], "rules": rules,
        "upstream": {"kind": "ones"},
    });
    run(&json::scene(scene, Default::default())?)
}

fn cells(tensor: &Tensor) -> String {
    let cells = tensor.cells().unwrap();
    (0..tensor.size()).map(|i| cells.get(i).written_as(tensor.dtype())).join(" ")
}

/// The result, and then each gradient. Or else the refusal.
fn outcome(rules: &str, step: &Value, operands: &[&str]) -> String {
    let run = match ran(rules, step, operands) {
        Ok(run) => run,
        Err(error) => return error.reason().into(),
    };
    let gradients = run.topology().given().filter_map(|id| run.gradient(id).unwrap());
    [run.value(1).unwrap()].into_iter().chain(gradients).map(|one| cells(&one)).join(" | ")
}

fn check(cases: &[(&str, Value, &[&str], &str)]) {
    let mut wrong = cases.iter().filter_map(|(rules, step, operands, wanted)| {
        let found = outcome(rules, step, operands);
        (found != *wanted).then(|| format!("{rules} {step} {operands:?}: {found}"))
    });
    assert_eq!(wrong.join("\n"), "");
}

fn op(name: &str) -> Value {
    json!({"op": name})
}

#[test]
#[rustfmt::skip]
fn values_and_gradients_at_corners() {
    let scatter = |combine| json!({"op": "scatter", "combine": combine});
    let falling = |name| json!({"op": name, "descending": true});
    const HUGE: &str = "int64 9007199254740993 -9007199254740992 9007199254740992";
    check(&[
        ("default", op("floor_div"), &["float64 1 -1", "0.1"], "9 -10 | 0 0"),
        ("default", op("trunc_div"), &["float32 1 -7", "0.1"], "10 -70 | 0 0"),
        ("default", op("mod"), &["int8 7 -7", "int8 -2 2"], "-1 1"),
        ("default", op("fmod"), &["int8 7 -7", "int8 -2 2"], "1 -1"),
        ("default", op("floor_div"), &[HUGE, "1"], &HUGE[6..]),
        ("default", op("mod"), &["int8 7", "0"], "the integer 7 cannot be divided by 0"),
        ("default", op("round"), &["float32 0.5 1.5 -2.5"], "0 2 -2 | 0 0 0"),
        ("default", op("abs"), &["int8 -128 -3"], "-128 3"),
        ("default", op("not"), &["uint8 5 0"], "250 255"),
        ("default", op("shift_right"), &["int8 64 -5 -5", "int8 -1 1 100"], "0 -3 -1"),
        ("default", op("and"), &["float32 1", "1"], "And works on bits, so it takes no float32; compare or cast first"),
        ("default", op("clamp"), &["float32 0 nan", "2", "1"], "1 nan | 0 0"),
        ("default", op("softplus"), &["float32 1000 -1000"], "1000 0 | 1 0"),
        ("default", op("norm"), &["float32 0 0"], "0 | 0 0"),
        ("default", op("norm"), &["float16 0 500"], "500 | 0 1"),
        ("default", op("prod"), &["float32 2 0 3"], "0 | 0 6 0"),
        ("default", op("prod"), &["float32 2 0 0"], "0 | 0 0 0"),
        ("default", op("cumprod"), &["float32 2 0 3 0"], "2 0 0 0 | 1 8 0 0"),
        ("default", op("logsumexp"), &["float32 -inf -inf"], "-inf | nan nan"),
        ("default", op("min"), &["float32 1 2 1"], "1 | 0.5 0 0.5"),
        ("default", op("argmin"), &["float32 1 nan 0 nan"], "1"),
        ("default", op("argmax"), &["int8 1 3 3"], "1"),
        ("default", op("argsort"), &[HUGE], "1 2 0"),
        ("default", op("argsort"), &["uint64 18446744073709551615 1"], "1 0"),
        ("default", op("argsort"), &["float32 0 nan -0 -inf"], "3 0 2 1"),
        ("default", falling("argsort"), &["float32 1 nan 1 2"], "1 3 0 2"),
        ("default", op("stop_gradient"), &["float32 1 2", "float32 inf 4"], "1 2 | 0 0 | 1 1"),
        ("default", op("index"), &["float32 2x2 1 2 3 4", "int8 2x1 -1 1", "int8 0 1"], "3 4 3 4 | 0 0 2 2"),
        ("default", op("take_along"), &["float32 1 2", "int8 -3"], "there is no index -3 on axis 0 of the input, which has 2 cells"),
        ("default", scatter("set"), &["float32 1 2", "int64 0 -1 0", "float32 7 8 9"], "9 2 | 0 1 | 0 0 1"),
        ("default", scatter("add"), &["float32 1 2", "int64 0 1 0", "float32 5"], "11 7 | 1 1 | 3"),
        ("default", scatter("mul"), &["float32 2 2", "int64 0 0", "float32 3 0"], "0 2 | 0 1 | 0 6"),
        ("default", scatter("max"), &["float32 1 2", "int64 0 1", "float32 1 0"], "1 2 | 0.5 1 | 0.5 0"),
        ("default", scatter("set"), &["float32 1 2", "int64 2", "0"], "there is no offset 2 in the input, which has 2 cells"),
    ]);
}

/// Each was measured in the real library.
#[test]
#[rustfmt::skip]
fn libraries_differ_at_corners() {
    const TWICE: &[&str] = &["float32 1 2", "int64 0 0", "float32 7 9"];
    const BOUNDED: &[&str] = &["float32 0 1 2", "0", "2"];
    check(&[
        ("pytorch", op("abs"), &["float32 0"], "0 | 0"),
        ("jax", op("abs"), &["float32 0"], "0 | 1"),
        ("pytorch", op("sign"), &["float32 nan"], "0 | 0"),
        ("pytorch", op("clamp"), BOUNDED, "0 1 2 | 0 1 0"),
        ("pytorch", op("clamp"), &["float32 0 2", "float32 0 0", "float32 2 2"], "0 2 | 0.5 0.5 | 0.5 0 | 0 0.5"),
        ("jax", op("clamp"), BOUNDED, "0 1 2 | 0.5 1 0.5"),
        ("tensorflow", op("clamp"), BOUNDED, "0 1 2 | 1 1 1"),
        ("tensorflow", op("clamp"), &["int32 0", "2", "1"], "2"),
        ("tensorflow", op("floor_div"), &["float32 1", "0.1"], "10 | 0"),
        ("numpy", op("floor_div"), &["int32 5", "0"], "0"),
        ("pytorch", op("floor_div"), &["int32 5", "0"], "the integer 5 cannot be divided by 0"),
        ("jax", op("norm"), &["float32 0 0"], "0 | nan nan"),
        ("pytorch", op("min"), &["float32 1 nan"], "nan | 0 1"),
        ("pytorch", json!({"op": "min", "axes": [0]}), &["float32 1 nan"], "nan | nan nan"),
        ("pytorch", op("scatter"), TWICE, "9 2 | 0 1 | 1 1"),
        ("jax", op("scatter"), TWICE, "9 2 | 0 1 | 0 1"),
    ]);
}

#[test]
fn long_lanes_are_scanned_and_sorted() {
    const LEN: usize = 100_000;
    let input = json!({"dtype": "float64", "shape": [LEN], "fill": {"kind": "count", "start": 1}});
    let steps = json!([{"op": "cumsum"}, {"op": "sort", "descending": true}]);
    let scene = json!({"input": input, "steps": steps, "upstream": {"kind": "ones"}});
    let run = run(&json::scene(scene, Default::default()).unwrap()).unwrap();
    assert_eq!(run.value(2).unwrap().at(&[0]).to_f64(), 5_000_050_000.0);
    assert_eq!(run.gradient(0).unwrap().unwrap().at(&[0]).to_f64(), LEN as f64);
}
