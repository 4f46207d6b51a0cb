use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::marking::Verdict;
use super::*;
use crate::explain::CellRef;
use crate::scene::json;
use crate::testing::{ALL_TYPES, check, scenes, test};

const ASKS: [Ask; 4] = [Ask::Output, Ask::Gradient, Ask::Shape, Ask::Layout];

fn task(ask: Ask) -> Task {
    Task { ask, decimals: 2 }
}

fn explain(scene: Value) -> Result<Explainer> {
    Ok(Explainer::new(run(&json::scene(scene, None, None)?)?))
}

fn reflected() -> Explainer {
    let input = json!({"dtype": "float32", "shape": [3], "data": [1, 2, 3]});
    explain(json!({"input": input, "steps": [{"op": "pad", "pads": [[2, 1]], "mode": "reflect"}]}))
        .unwrap()
}

fn verdict(problem: &Explainer, ask: Ask, answer: &str) -> Verdict {
    problem.mark_answers(task(ask), &[answer.into()]).unwrap().remove(0)
}

#[test]
fn numbers_are_right_within_the_stated_rounding() {
    let cases: [(&str, Value, &[&str], &[&str]); 7] = [
        (
            "float32",
            json!(1.0 / 3.0),
            &["1/3", " 2 / 6 ", "0.33", ".333", "0,33", "0,333"],
            &["0.3", "0.34", "-1/3"],
        ),
        ("float32", json!(-2.675), &["-2.67", "−2.68"], &["-2.66", "2.675"]),
        ("float32", json!(16_000_000), &["1.6e7"], &["16000001"]),
        ("float16", json!(171.43), &["171.43", "171.38"], &["171.5", "171"]),
        ("float32", json!("-inf"), &["-inf", "−∞"], &["inf", "nan", "-1e39"]),
        ("int64", json!("9007199254740993"), &["9007199254740993"], &["9007199254740992"]),
        ("bool", json!(true), &["T", "true", "1"], &["f", "2"]),
    ];
    for (dtype, cell, right, wrong) in cases {
        let input = json!({"dtype": dtype, "shape": [1], "data": [cell]});
        let problem =
            explain(json!({"input": input, "steps": [{"op": "subsample", "strides": []}]}))
                .unwrap();
        for answer in right {
            assert_eq!(verdict(&problem, Ask::Output, answer), Verdict::Right, "{answer}");
        }
        for answer in wrong {
            assert_eq!(
                verdict(&problem, Ask::Output, answer),
                Verdict::Wrong { remark: None },
                "{answer}"
            );
        }
    }
}

#[test]
fn what_cannot_be_read_is_not_called_wrong() {
    assert_eq!(verdict(&reflected(), Ask::Output, " "), Verdict::Blank);
    for (ask, answer) in
        [(Ask::Output, "three"), (Ask::Output, "3,000"), (Ask::Output, "1/"), (Ask::Shape, "2.5")]
    {
        assert!(
            matches!(verdict(&reflected(), ask, answer), Verdict::Unreadable { .. }),
            "{answer}"
        );
    }
}

#[test]
fn a_shape_is_read_as_people_write_it() {
    for answer in ["6", "(6,)", "[ 6 ]"] {
        assert_eq!(verdict(&reflected(), Ask::Shape, answer), Verdict::Right);
    }
    for (answer, remark) in [
        ("5", "Look again at axis 0"),
        ("6x1", "Count the axes again"),
        ("scalar", "Count the axes again"),
    ] {
        assert_eq!(
            verdict(&reflected(), Ask::Shape, answer),
            Verdict::Wrong { remark: Some(remark.into()) }
        );
    }
}

#[test]
fn a_hint_names_and_lights_only_what_is_given() {
    let hint = reflected()
        .hint(task(Ask::Gradient), &CellRef { tensor: "dx".into(), index: vec![1] })
        .unwrap();
    assert_eq!(hint.lines, ["dx[1] comes from dy[1], dy[3], dy[5]"]);
    assert_eq!(hint.lit.iter().map(|lit| &lit.tensor[..]).collect::<Vec<_>>(), ["x", "y", "dy"]);
}

#[test]
fn a_question_tells_nothing_of_its_answer() {
    let question = reflected().question(task(Ask::Gradient)).unwrap();
    assert_eq!(
        question.setting,
        ["y is x padded in reflect mode, by 2 before and 1 after on axis 0."]
    );
    assert_eq!(question.request, "Fill in dx, the gradient of x.");
    // dx reaches 3, which a shared scale would give away.
    assert_eq!((question.given[2].scale.limit, question.blank[0].scale.limit), (1.0, 0.0));
    assert!(reflected().question(task(Ask::Shape)).unwrap().blank.is_empty());
}

#[test]
fn any_scene_is_refused_or_can_be_solved_and_drawn_again() {
    let ops = &["pad", "slice", "subsample", "one_hot", "dropout", "softmax"];
    check(60, scenes(ops, ALL_TYPES), |scene| {
        let Ok(problem) = explain(scene) else { return };
        for ask in ASKS.into_iter().filter(|&ask| problem.question(task(ask)).is_ok()) {
            let mut key = variants::key(&problem, ask).unwrap();
            if ask == Ask::Shape {
                key = vec![format!("({})", key.join(", "))];
            }
            assert!(
                problem
                    .mark_answers(task(ask), &key)
                    .unwrap()
                    .iter()
                    .all(|verdict| *verdict == Verdict::Right)
            );
            if let Ok(drawn) = another(&problem, task(ask), 1) {
                explain(drawn).unwrap().question(task(ask)).unwrap();
            }
        }
    });
}

#[test]
fn other_problems_are_seeded_and_varied() {
    for ask in ASKS {
        let draw = |number| another(&reflected(), task(ask), number).unwrap().to_string();
        assert_eq!(draw(3), draw(3));
        assert!((1..=12).map(draw).collect::<BTreeSet<_>>().len() >= 6, "{ask:?}");
    }
}

#[test]
fn other_problems_keep_the_twist_of_the_first() {
    let input = json!({"dtype": "int32", "shape": [4], "data": [1, 3, 0, 2]});
    let outside =
        explain(json!({"input": input, "steps": [{"op": "one_hot", "depth": 3}]})).unwrap();
    for draw in 1..=12 {
        let drawn = another(&outside, task(Ask::Output), draw).unwrap();
        assert!(drawn["input"]["data"].as_array().unwrap().contains(&json!(3)), "{drawn}");
    }
}
