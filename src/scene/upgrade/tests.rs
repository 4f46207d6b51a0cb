//! The old names and numbers here are those that the release of version 1 gave.

use serde_json::{Value, json};

use super::Upgrade;
use crate::scene::{json, run};
use crate::testing::test;

const START: &str = "x = torch.ones(2, 2)\n";

/// Also checks that the scene runs, and that its new form needs no further change.
fn upgrade(mut scene: Value) -> (Value, Vec<String>) {
    let (Upgrade { changes, notices }, read) = json::opened(scene.clone(), Default::default());
    run(&read.unwrap()).unwrap();
    scene.as_object_mut().unwrap().extend(changes);
    let (again, read) = json::opened(scene.clone(), Default::default());
    run(&read.unwrap()).unwrap();
    assert_eq!((Value::from(again.changes), again.notices), (json!({"version": 2}), vec![]));
    (scene, notices)
}

fn view_after(line: &str, view: Value) -> (Value, Vec<String>) {
    let (scene, notices) =
        upgrade(json!({"version": 1, "code": format!("{START}{line}"), "view": view}));
    (scene["view"].clone(), notices)
}

#[test]
fn only_code_of_version_1_gains_the_old_ways() {
    let input = json!({"dtype": "int8", "shape": [], "data": [1]});
    let view = json!({"step": 9, "tilesOf": "gone"});
    let cases = [
        (json!({"version": 1, "input": input, "view": view}), json!({})),
        (json!({"code": START, "view": view}), json!({})),
        (json!({"version": 2, "code": START}), json!({})),
        (json!({"version": 1, "code": START}), json!({"random": "own", "strict": false})),
        (json!({"version": 1, "code": START, "strict": true}), json!({"random": "own"})),
    ];
    for (mut scene, gained) in cases {
        let upgraded = upgrade(scene.clone());
        scene["version"] = 2.into();
        scene.as_object_mut().unwrap().extend(gained.as_object().unwrap().clone());
        assert_eq!(upgraded, (scene, vec![]));
    }
}

#[test]
fn an_objection_stops_only_new_code() {
    let code = format!("{START}y = x.t().view(4)");
    upgrade(json!({"version": 1, "code": code}));
    assert!(json::scene(json!({"code": code}), Default::default()).is_err());
}

#[test]
fn code_that_fails_is_upgraded_all_the_same() {
    let (upgrade, scene) = json::opened(json!({"version": 1, "code": "y = ("}), Default::default());
    assert_eq!(scene.unwrap_err().path(), "code");
    assert_eq!(
        Value::from(upgrade.changes),
        json!({"version": 2, "random": "own", "strict": false})
    );
}

#[test]
fn a_generated_name_goes_to_the_same_expression() {
    let cases = [
        ("y = (x @ x) * 2 + 1", "mul", Some("mul")),
        ("y = -x + x * 2", "mul", Some("neg")),
        ("y = -x + x * 2", "mul_1", Some("mul")),
        ("y = -x + x * 2", "dmul_1", Some("dmul")),
        ("y = x.flip(0) + F.pad(x, (0, 0))", "pad_1", Some("pad")),
        ("y = x.abs() + x * 2", "maximum", Some("abs")),
        ("y = x.abs() + x * 2", "mul", None),
        ("mul = -x * 2", "mul", Some("mul")),
        ("x = x + 1\nx = -x", "x_2", Some("x_2")),
        ("y = F.dropout(F.silu(x)) + 1", "mask3", Some("mask2")),
        ("y = x.cumsum(0) @ x + 1", "matmul", Some("matmul")),
        ("y = x.cumsum(0).sum() + 1", "sum_1", None),
        // Each of these was the first of its name, which is now another expression's.
        ("y = torch.tensor([x[0, 0] * 2]) * 3 + 1", "mul", None),
        ("y = x[x.long()[0, 0]] + x[0]", "slice", None),
        ("y = torch.zeros_like(x @ x) + x @ x", "matmul", None),
        (
            "def twice(f): return lambda q: f(f(q))\n@twice\ndef g(q): return q * 3\ny = g(x) * 2 + 1",
            "mul_1",
            None,
        ),
    ];
    for (line, old, now) in cases {
        let (view, notices) = view_after(line, json!({"tilesOf": old}));
        assert_eq!((view["tilesOf"].as_str(), notices.is_empty()), (now, now.is_some()), "{line}");
    }
}

#[test]
fn a_steps_number_goes_to_the_same_expression() {
    let cases = [
        ("y = x.log_softmax(0) @ x + 1", 3, Some(0)),
        ("y = x.log_softmax(0) @ x + 1", 6, Some(1)),
        ("y = x.detach() * x + 1", 0, Some(1)),
        ("fc = nn.Linear(2, 2)\ny = fc(x).relu() * 2", 3, Some(3)),
        ("net = nn.Sequential(nn.Linear(2, 2), nn.ReLU())\ny = net(x) * 2", 2, Some(3)),
        ("y = (x * 2).cumsum(0) + 1", 1, Some(1)),
        ("y = (x * 2).cumsum(0) + 1", 5, None),
        ("y = (x * 2).clone() * 3 + 1", 1, Some(1)),
        ("y = (x if x.sum() > 0 else x) * 3 + 1", 0, None),
        ("y = (x * 2).cumsum(0) + 1", 255, Some(2)),
    ];
    for (line, old, now) in cases {
        let (view, notices) = view_after(line, json!({"step": old}));
        assert_eq!((view["step"].as_u64(), notices.is_empty()), (now, now.is_some()), "{line}");
    }
}

#[test]
fn all_of_a_view_follows() {
    let view = |name: &str, step: usize, sliders: Value| {
        json!({
            "step": step, "selection": {"tensor": name, "index": [1, 0]}, "labels": {name: [["a", "b"]]},
            "pinned": {name: {"tile": 1}}, "spotlight": format!("steps[{step}].op"), "sliders": sliders,
            "unknown": "mul_1",
        })
    };
    assert_eq!(
        view_after("y = F.silu(x) * 2 + 1", view("mul_1", 2, json!([[], [], [], [1]]))),
        (view("mul", 1, json!([[], [], [1]])), vec![])
    );
}

#[test]
fn a_placement_that_has_no_tensor_now_is_dropped_and_named() {
    let code = format!("{START}y = F.silu(x) * 2 + 1");
    let placement = json!({"x": {"tile": 1}, "sigmoid": {"tile": 2}, "mul_1": {"tile": 3}});
    let (scene, notices) = upgrade(json!({"version": 1, "code": code, "placement": placement}));
    assert_eq!(scene["placement"], json!({"x": {"tile": 1}, "mul": {"tile": 3}}));
    assert!(notices[0].ends_with("without the placement of sigmoid."), "{notices:?}");
}
