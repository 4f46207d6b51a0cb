//! The tiles that each lowering leaves its results on, on four tiles with a grain of one.

use serde_json::{Value, json};
use tilescope::Run;

use crate::support::{counting, digits, try_run};
use crate::testing::{FLOATS, check, scenes, test};

fn on_toy(shape: &[usize], steps: Value) -> Run {
    let target = json!({"tiles": 4, "grain": 1, "minElements": 1});
    try_run(&json!({"input": counting("float32", shape), "steps": steps, "target": target}))
        .unwrap()
}

#[test]
fn results_lie_where_their_lowering_puts_them() {
    let pad = |mode| json!({"op": "pad", "pads": [[1, 0], [0, 2]], "mode": mode});
    let cases: [(&[usize], Value, &str); 8] = [
        (&[2, 3], pad("constant"), "00111/00111/12222"),
        (&[2, 3], pad("edge"), "00111/00111/12222"),
        (&[2, 3], pad("reflect"), "12221/00100/12221"),
        (&[3], json!({"op": "pad", "pads": [[-3, 2]]}), "30"),
        (&[4, 4], json!({"op": "subsample", "strides": [2, 2]}), "00/22"),
        (&[2], json!({"op": "one_hot", "depth": 4, "axis": 0}), "00/11/22/33"),
        (&[5, 2], json!({"op": "softmax"}), "00/11/11/22/22"),
        (&[2, 5], json!({"op": "softmax", "axis": 0}), "01122/01122"),
    ];
    for (shape, step, wanted) in cases {
        assert_eq!(digits(&on_toy(shape, json!([step])).layout(1).unwrap()), wanted, "{step}");
    }
}

#[test]
fn gradients_lie_where_their_lowering_puts_them() {
    let (pad, subsample) =
        (json!({"op": "pad", "pads": [[4, 0]]}), json!({"op": "subsample", "strides": [2]}));
    let cases = [
        (json!([{"op": "slice", "starts": [2], "ends": [5]}]), 0, "00112233"),
        (json!([pad, subsample]), 1, "000111222333"),
        (json!([pad, subsample]), 0, "11222333"),
        (json!([{"op": "pad", "pads": [[-1, 4]]}, subsample]), 0, "00112233"),
    ];
    for (steps, level, wanted) in cases {
        assert_eq!(
            digits(&on_toy(&[8], steps.clone()).gradient_layout(level).unwrap().unwrap()),
            wanted,
            "{steps}"
        );
    }
}

#[test]
fn dropout_takes_the_better_spread_operand() {
    let after_slice = |mask| {
        on_toy(
            &[8],
            json!([{"op": "slice", "starts": [0], "ends": [4]}, {"op": "dropout", "shape": [mask]}]),
        )
    };
    assert_eq!(digits(&after_slice(4).layout(2).unwrap()), "0123");
    assert_eq!(digits(&after_slice(1).layout(2).unwrap()), "0011");
}

#[test]
fn in_place_never_changes_tiles() {
    check(200, scenes(&["pad", "slice", "subsample"], FLOATS), |mut scene| {
        let [shared, copied] = [true, false].map(|in_place| {
            scene["steps"][0]["inPlace"] = json!(in_place);
            let result = try_run(&scene).ok()?;
            Some(
                [result.layout(1).unwrap(), result.gradient_layout(0).unwrap()?]
                    .each_ref()
                    .map(digits),
            )
        });
        assert_eq!(shared, copied, "{scene}");
    });
}
