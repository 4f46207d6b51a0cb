//! Bad input is refused with a path and a cause, and never panics.

use proptest::prelude::any;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::support::{counting, tensor, try_run};
use crate::testing::{ALL_TYPES, check, scenes, test};

#[track_caller]
fn assert_refused(scene: &Value, path: &str, cause: &str) {
    let error = try_run(scene).unwrap_err();
    assert!(error.path() == path && error.reason().contains(cause), "{scene}: {error}");
}

#[test]
fn bad_steps() {
    let pad = |mode, pads: [i64; 2]| json!({"op": "pad", "mode": mode, "pads": [[0, 0], pads]});
    let cases = [
        ("default", json!({"op": "fft"}), ".op", "no operator \"fft\""),
        ("default", json!({"op": "pad"}), ".pads", "missing key"),
        ("default", json!({"op": "softmax", "dim": 1}), ".dim", "unknown key \"dim\""),
        ("default", json!({"op": "pad", "pads": [[1, 1]]}), ".pads", "takes 2 pairs, not 1"),
        (
            "default",
            json!({"op": "pad", "pads": [[0, 0], [1.5, 0]]}),
            ".pads[1][0]",
            "1.5 is not a whole",
        ),
        ("default", json!({"op": "pad", "pads": [[0, 0], [1]]}), ".pads[1]", "a pair"),
        ("default", pad("constant", [-2, -2]), ".pads[1]", "would leave -1"),
        ("default", pad("edge", [-3, 1]), ".pads[1]", "no cells left"),
        ("default", pad("constant", [0, 1_000_000_000_000]), ".pads", "limit of 67108864"),
        ("default", json!({"op": "subsample", "strides": [1, 0]}), ".strides[1]", "at least 1"),
        (
            "default",
            json!({"op": "slice", "starts": [0], "ends": [1], "steps": [0]}),
            ".steps[0]",
            "never moves",
        ),
        (
            "default",
            json!({"op": "slice", "starts": [0, 0], "ends": [1, 1], "axes": [1, -1]}),
            ".axes[1]",
            "twice",
        ),
        (
            "default",
            json!({"op": "one_hot", "depth": 2, "on": 300, "dtype": "uint8"}),
            ".on",
            "0 to 255",
        ),
        ("default", json!({"op": "dropout", "ratio": "nan"}), ".ratio", "from 0 to 1"),
        ("default", json!({"op": "dropout", "shape": [2]}), ".shape[0]", "1 or 3, not 2"),
        ("default", json!({"op": "softmax", "axis": 2}), ".axis", "axes -2 to 1"),
        ("popart", pad("wrap", [1, 1]), ".mode", "not wrap"),
        ("popart", pad("reflect", [0, 3]), ".pads[1]", "at most 2 cells after"),
        ("popart", pad("reflect", [3, 0]), ".pads[1]", "at most 2 cells before"),
        ("popart", pad("constant", [-4, 4]), ".pads[1]", "cannot crop 4"),
        ("popart", json!({"op": "one_hot", "depth": 2}), "", "int32 or uint32"),
        ("popart", json!({"op": "dropout", "ratio": 1}), ".ratio", "not including 1"),
        ("popart", json!({"op": "softmax", "axis": 0}), ".axis", "last axis"),
    ];
    for (rules, step, path, cause) in cases {
        let scene = json!({"input": counting("float32", &[2, 3]), "steps": [step], "rules": rules});
        assert_refused(&scene, &format!("steps[0]{path}"), cause);
    }
}

#[test]
fn bad_scenes() {
    let vast = json!({"dtype": "float64", "shape": [1 << 26], "fill": {"kind": "constant"}});
    let softmaxes = |count| vec![json!({"op": "softmax"}); count];
    let cases = [
        (json!({"version": 3, "novel": 1}), "version", "version 3"),
        (json!({"colour": "red"}), "colour", "unknown key"),
        (json!({"target": "mk3"}), "target", "\"mk1\", \"mk2\""),
        (json!({"target": {"tiles": 65_536}}), "target.tiles", "limit of 65535"),
        (json!({"input": tensor("int8", &[2], json!([1]))}), "input.data", "takes 2 values"),
        (json!({"input": tensor("int8", &[2], json!([1, 128]))}), "input.data[1]", "-128 to 127"),
        (json!({"input": counting("int8", &[200])}), "input.fill", "128 does not fit"),
        (json!({"input": counting("int8", &[1; 9])}), "input.shape", "limit of 8"),
        (
            json!({"input": counting("int8", &[0, 1_000_000, 1_000_000])}),
            "input.shape",
            "1000000000000 cells",
        ),
        (
            json!({"upstream": counting("float32", &[3])}),
            "upstream.shape",
            "last result is 2 float32",
        ),
        (json!({"upstream": {"kind": "cross_entropy", "label": 2}}), "upstream.label", "0 to 1"),
        (json!({"steps": softmaxes(16_385)}), "steps", "limit of 16384"),
        (json!({"input": vast, "steps": softmaxes(2)}), "steps[1]", "1 GiB"),
    ];
    for (mut scene, path, cause) in cases {
        scene.as_object_mut().unwrap().entry("input").or_insert(counting("float32", &[2]));
        assert_refused(&scene, path, cause);
    }
}

#[test]
fn popart_runs_what_it_cannot_differentiate() {
    let steps = json!([{"op": "softmax"}, {"op": "subsample", "strides": [2]}]);
    let result =
        try_run(&json!({"input": counting("float32", &[2, 2]), "steps": steps, "rules": "popart"}))
            .unwrap();
    assert!(result.gradient(1).unwrap().is_some() && result.gradient_layout(1).unwrap().is_some());
    assert_eq!(result.gradient(0).unwrap_err().path(), "steps[0]");
    assert_eq!(result.gradient_layout(0).unwrap_err().path(), "steps[0]");
}

fn leaves(json: &mut Value) -> Vec<&mut Value> {
    match json {
        Value::Array(items) => items.iter_mut().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}

#[test]
fn any_one_value_may_be_wrong() {
    let odd = json!([
        i64::MIN,
        i64::MAX,
        u64::MAX,
        1_i64 << 32,
        -(1_i64 << 31),
        -1,
        0,
        0.5,
        1e300,
        "nan",
        "-inf",
        "",
        null,
        [],
        {},
        true
    ]);
    let all = scenes(&["pad", "slice", "subsample", "one_hot", "dropout", "softmax"], ALL_TYPES);
    check(
        2000,
        (all, any::<Index>(), select(odd.as_array().unwrap().clone()), any::<bool>()),
        |(mut scene, place, value, popart)| {
            **place.get_mut(&mut leaves(&mut scene)) = value;
            scene["rules"] = json!(if popart { "popart" } else { "default" });
            match try_run(&scene) {
                Ok(result) => {
                    assert_eq!(result.layout(1).unwrap().shape(), result.value(1).unwrap().shape());
                    let shape =
                        |gradient: Option<tilescope::Tensor>| Some(gradient?.shape().to_vec());
                    assert_eq!(result.gradient(0).map(shape), result.gradient_layout(0).map(shape));
                }
                Err(error) => assert!(!error.path().is_empty(), "{scene}: {error}"),
            }
        },
    );
}
