//! How steps begin, and how they follow a change of shape.

use serde_json::{Value, json};

use super::catalog::{catalog, first_step};
use super::photo::on_each_colour;
use super::testing::try_run;
use super::{Family, Step};
use crate::scene::json;
use crate::testing::test;

const SHAPES: [&[usize]; 6] = [&[], &[5], &[3, 4], &[2, 3, 4], &[16, 20, 3], &[2, 1, 3, 2]];

fn step(written: &Value) -> Step {
    json::step(written.clone()).unwrap()
}

fn rank_after(written: &Value, shape: &[usize]) -> Option<usize> {
    let input = json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count"}});
    Some(try_run(&json!({"input": input, "steps": [written]}))?.result(0).shape().len())
}

#[test]
fn each_of_the_six_begins_on_any_shape_and_is_fitted_to_any_other() {
    for entry in catalog().into_iter().filter(|entry| entry.about.family == Family::Core) {
        for (old, new) in itertools::iproduct!(SHAPES, SHAPES) {
            let mut written = first_step(entry.op, "x", old, &[]).unwrap().step;
            assert!(step(&written).refit(old).is_none(), "{written} on {old:?}");
            if let Some(refit) = step(&written).refit(new) {
                for (key, value) in refit.changes.as_object().unwrap() {
                    written[key] = value.clone();
                }
            }
            let wanted = new.len() + entry.added_axes.unwrap();
            assert_eq!(rank_after(&written, new), Some(wanted), "{written} on {new:?}");
        }
    }
}

#[test]
fn a_first_step_on_a_photograph_keeps_its_colours_and_leaves_room() {
    let cases: [(&str, &[usize], &str, Value); 5] = [
        ("pad", &[16, 40, 3], "pads", json!([[4, 4], [10, 10], [0, 0]])),
        ("pad", &[3400, 4000, 3], "pads", json!([[16, 16], [16, 16], [0, 0]])),
        ("subsample", &[4, 4, 3], "strides", json!([1, 2, 2])),
        ("dropout", &[16, 16, 4], "shape", json!([4])),
        ("one_hot", &[4000, 4000], "depth", json!(2)),
    ];
    for (op, shape, key, wanted) in cases {
        assert_eq!(first_step(op, "x", shape, &[]).unwrap().step[key], wanted, "{op} {shape:?}");
    }
}

#[test]
fn a_refit_changes_only_the_options_that_do_not_suit() {
    let cases: [(Value, &[usize], Value); 6] = [
        (json!({"op": "pad", "pads": [[1, 2]]}), &[3, 3], json!({"pads": [[0, 0], [1, 2]]})),
        (
            json!({"op": "pad", "pads": [[1, 2], [3, 4]], "flips": [1, -1]}),
            &[3],
            json!({"pads": [[3, 4]], "flips": [-1]}),
        ),
        (
            json!({"op": "slice", "starts": [0, "-inf"], "ends": [1, "inf"], "axes": [2, 0]}),
            &[3],
            json!({"starts": ["-inf"], "ends": ["inf"], "axes": [0]}),
        ),
        (json!({"op": "dropout", "shape": [9, 5, 1]}), &[2, 3], json!({"shape": [2, 1]})),
        (json!({"op": "softmax", "axis": 2}), &[2, 3], json!({"axis": -1})),
        (json!({"op": "conv", "channels": "last"}), &[5, 5], json!({"channels": null})),
    ];
    for (written, shape, wanted) in cases {
        assert_eq!(step(&written).refit(shape).unwrap().changes, wanted, "{written}");
    }
}

#[test]
fn a_step_on_a_matrix_is_carried_over_to_each_colour() {
    let cases = [
        (json!({"op": "softmax"}), Some((json!({"axis": 1}), true))),
        (json!({"op": "transpose"}), Some((json!({"axes": [1, 0, 2]}), true))),
        (json!({"op": "max_pool", "window": [2]}), Some((json!({"axes": [1]}), true))),
        (json!({"op": "sum", "axes": [-1]}), Some((json!({"axes": [1]}), false))),
        (json!({"op": "relu"}), Some((json!({}), true))),
        (json!({"op": "reshape", "shape": [-1]}), None),
    ];
    for (written, wanted) in cases {
        let fitted = on_each_colour(&step(&written)).map(|one| (one.changes, one.is_picture));
        assert_eq!(fitted, wanted, "{written}");
    }
}

#[test]
fn a_default_that_a_form_shows_is_the_one_that_a_step_takes() {
    for entry in catalog() {
        let required = entry.about.fields.iter().filter(|field| field.default.is_none());
        let given = &entry.example["steps"][0];
        let mut bare: Value = required.map(|field| (field.key, given[field.key].clone())).collect();
        bare["op"] = entry.op.into();
        let taken = json!(step(&bare));
        for field in entry.about.fields {
            let Some(shown) = field.default else { continue };
            // The others are worked out from the input, and are described in words.
            match &taken[field.key] {
                Value::Number(number) => assert_eq!(shown.parse().ok(), number.as_f64(), "{bare}"),
                Value::Bool(flag) => assert_eq!(shown, flag.to_string(), "{bare}"),
                Value::String(word) => assert_eq!(shown, word, "{bare}"),
                Value::Null | Value::Array(_) | Value::Object(_) => {}
            }
        }
    }
}
