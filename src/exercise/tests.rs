use std::collections::BTreeSet;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::marking::Verdict;
use super::*;
use crate::explain::CellRef;
use crate::explain::{Colouring, Window};
use crate::ops::Op;
use crate::scene::json;
use crate::testing::{ALL_TYPES, FLOATS, check, check_accepted, scenes, test};

const ASKS: [Ask; 4] = [Ask::Output, Ask::Gradient, Ask::Shape, Ask::Layout];

fn task(ask: Ask) -> Task {
    Task { ask, decimals: 2 }
}

fn explain(scene: Value) -> Result<Explainer> {
    Ok(Explainer::new(run(&json::scene(scene, Default::default())?)?))
}

impl Explainer {
    fn exercise(&self) -> Exercise<'_> {
        Exercise { scene: self }
    }
}

fn reflected() -> Explainer {
    let input = json!({"dtype": "float32", "shape": [3], "data": [1, 2, 3]});
    explain(json!({"input": input, "steps": [{"op": "pad", "pads": [[2, 1]], "mode": "reflect"}]}))
        .unwrap()
}

fn verdict(problem: &Explainer, ask: Ask, answer: &str) -> Verdict {
    problem.exercise().mark_answers(task(ask), &[answer.into()]).unwrap().remove(0)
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
        .exercise()
        .hint(task(Ask::Gradient), &CellRef { tensor: "dx".into(), index: vec![1] })
        .unwrap();
    assert_eq!(hint.lines, ["dx[1] comes from dy[1], dy[3], dy[5]"]);
    assert_eq!(hint.lit.iter().map(|lit| &lit.tensor[..]).collect::<Vec<_>>(), ["x", "y", "dy"]);
}

#[test]
fn a_question_tells_nothing_of_its_answer() {
    let question = reflected().exercise().question(task(Ask::Gradient)).unwrap();
    assert_eq!(
        question.setting,
        ["y is x padded in reflect mode, by 2 before and 1 after on axis 0."]
    );
    assert_eq!(question.request, "Fill in dx, the gradient of x.");
    // dx reaches 3, which a shared scale would give away.
    assert_eq!((question.given[2].scale.limit, question.blank[0].scale.limit), (1.0, 0.0));
    assert!(reflected().exercise().question(task(Ask::Shape)).unwrap().blank.is_empty());
}

#[test]
fn any_scene_is_refused_or_can_be_solved_and_drawn_again() {
    let ops = &["pad", "slice", "subsample", "one_hot", "dropout", "softmax"];
    check_accepted(60, 30, scenes(ops, ALL_TYPES), |scene| {
        let problem = explain(scene).ok()?;
        for ask in ASKS.into_iter().filter(|&ask| problem.exercise().question(task(ask)).is_ok()) {
            check_key(&problem, task(ask), None).unwrap();
            if let Ok(drawn) = another(&problem, task(ask), 1) {
                explain(drawn).unwrap().exercise().question(task(ask)).unwrap();
            }
        }
        Some(())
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
fn other_problems_keep_the_edge_case_of_the_first() {
    let input = json!({"dtype": "int32", "shape": [4], "data": [1, 3, 0, 2]});
    let outside =
        explain(json!({"input": input, "steps": [{"op": "one_hot", "depth": 3}]})).unwrap();
    for draw in 1..=12 {
        let drawn = another(&outside, task(Ask::Output), draw).unwrap();
        assert!(drawn["input"]["data"].as_array().unwrap().contains(&json!(3)), "{drawn}");
    }
}

/// The numbers that the page prints in a tensor's cells.
fn shown(problem: &Explainer, name: &str, task: Task) -> Vec<String> {
    let ranges = problem.tensor(name).unwrap().shape().iter().map(|&len| [0, len]).collect();
    let (tensor, colouring) = (name.into(), Colouring::Value);
    let window = Window {
        tensor,
        ranges,
        colouring,
        limit: None,
        tile: None,
        alone: true,
        plane: None,
        letters: None,
    };
    let mut cells = problem.cells(&window).unwrap();
    problem.exercise().with_digits(task, name, &window.ranges, &mut cells).unwrap();
    cells.into_iter().map(|cell| cell.text).collect()
}

/// A student's answer: the same step in float64 on the numbers shown, rounded as asked.
fn worked(problem: &Explainer, scene: &Value, task: Task) -> Vec<String> {
    let numbers = |name| {
        shown(problem, name, task).iter().map(|text| notation::read_back(text)).collect::<Vec<_>>()
    };
    let given = |name| json!({"dtype": "float64", "shape": problem.tensor(name).unwrap().shape(), "data": shown(problem, name, task)});
    let (step, is_output) = (&scene["steps"][0], task.ask == Ask::Output);
    let cells: Vec<f64> = match &problem.run.ops()[0] {
        Op::Dropout(op) if op.drops() => {
            let scale = if op.ratio == 1.0 { 0.0 } else { 1.0 / (1.0 - op.ratio) };
            let cells = numbers(if is_output { "x" } else { "dy" });
            cells.iter().zip(numbers("mask")).map(|(cell, keep)| cell * keep * scale).collect()
        }
        Op::Softmax(op) if !is_output => {
            let (y, dy, lanes) = (numbers("y"), numbers("dy"), op.lanes);
            let mean = |lane| {
                (0..lanes.len).map(|i| lanes.offset(lane, i)).map(|i| y[i] * dy[i]).sum::<f64>()
            };
            (0..y.len()).map(|i| y[i] * (dy[i] - mean(lanes.locate(i).0))).collect()
        }
        _ => {
            let mut again = json!({"input": given("x"), "steps": [step]});
            if !is_output {
                again["upstream"] = given("dy");
            }
            explain(again)
                .unwrap()
                .tensor(if is_output { "y" } else { "dx" })
                .unwrap()
                .to_vec()
                .unwrap()
        }
    };
    cells.iter().map(|cell| format!("{cell:.0$}", usize::from(task.decimals))).collect()
}

#[test]
fn the_shown_key_passes_and_so_does_work_from_the_shown_givens() {
    let checked = std::cell::Cell::new(0);
    let asks = prop::sample::select(&[Ask::Output, Ask::Gradient][..]);
    let cases =
        (scenes(&["pad", "slice", "dropout", "softmax"], FLOATS), asks, 0..=6_u8, any::<bool>());
    check(250, cases, |(mut scene, ask, decimals, has_loss)| {
        let task = Task { ask, decimals };
        let is_loss = has_loss && scene["steps"][0]["op"] == "softmax";
        scene["upstream"] = if is_loss {
            json!({"kind": "cross_entropy", "label": 0})
        } else {
            json!({"kind": "count"})
        };
        let Ok(problem) = explain(scene.clone()) else { return };
        let Ok(question) = problem.exercise().question(task) else { return };
        for answers in [shown(&problem, &question.tensor, task), worked(&problem, &scene, task)] {
            let verdicts = problem.exercise().mark_answers(task, &answers).unwrap();
            assert!(verdicts.iter().all(|verdict| *verdict == Verdict::Right), "{answers:?}");
        }
        checked.update(|count| count + 1);
    });
    assert!(checked.get() > 120, "only {} exercises were checked", checked.get());
}

#[test]
fn cells_show_the_digits_that_an_exercise_needs() {
    let input = json!({"dtype": "float32", "shape": [3], "data": [10, 36.75, 101.125]});
    let step = json!({"op": "dropout", "ratio": 0.25, "shape": [1], "seed": 1});
    let problem = explain(json!({"input": input, "steps": [step]})).unwrap();
    assert_eq!(shown(&problem, "x", task(Ask::Output)), ["10", "36.75", "101.125"]);
    assert_eq!(shown(&problem, "y", task(Ask::Output)), ["13.33", "49", "134.83"]);
    let hint =
        problem.exercise().hint(task(Ask::Output), &CellRef { tensor: "y".into(), index: vec![2] });
    assert_eq!(
        hint.unwrap().lines,
        ["y[2] comes from x[2]", "Dropout multiplies by mask[0] and by the scale, 1/(1 − 0.25)"]
    );
}

#[test]
fn an_overflow_is_not_excused() {
    let input = json!({"dtype": "float16", "shape": [2], "data": [11, 11]});
    let problem =
        explain(json!({"input": input, "steps": [{"op": "softmax", "stable": false}]})).unwrap();
    let numpy =
        Explainer::new(run(&problem.run.scene().clone().rules(crate::Rules::Numpy)).unwrap());
    assert_eq!(verdict(&numpy, Ask::Output, "0"), Verdict::Right);
    assert_eq!(verdict(&numpy, Ask::Output, "0.5"), Verdict::Wrong { remark: None });
}

#[test]
fn a_puzzle_takes_any_line_that_works_on_other_numbers_too() {
    let input = json!({"dtype": "float32", "shape": [2, 2], "data": [1, 2, 3, 4]});
    let scene = crate::scene::json::scene(
        json!({"input": input, "code": "y = x.sum(1)", "rules": "numpy"}),
        Default::default(),
    )
    .unwrap();
    let scene = Explainer::new(crate::run(&scene).unwrap());
    let puzzle = super::Puzzle { scene: &scene, calls: Some(vec!["sum".into(), "array".into()]) };
    let cases = [
        ("np.sum(x, axis=-1)", "Right"),
        ("y = x[:, 0] + x[:, 1]", "Right"),
        ("-(-x.T[0] - x.T[1])", "Right"),
        ("x.sum(0)", "y[0] should be 3, and you get 4"),
        ("x", "shape 2×2"),
        ("np.array([3, 7])", "not for others"),
        ("2 * x[:, 0] + 1", "not for others"),
        ("x.mean(1) * 2", "without mean"),
        ("mean = np.mean; mean(x, 1) * 2", "without mean"),
        ("sum = np.prod; sum(x, 1)", "without prod"),
        ("np.exp(x).sum(1)", "without exp"),
        ("add = lambda a, b: a + b; add(x[:, 0], x[:, 1])", "Right"),
        ("y", "is not defined"),
    ];
    for (line, verdict) in cases {
        assert!(
            format!("{:?}", puzzle.mark(line)).contains(verdict),
            "{line}: {:?}",
            puzzle.mark(line)
        );
    }
    assert_eq!(puzzle.solution().unwrap(), "y = x.sum(1)");
}

#[test]
fn a_puzzle_that_makes_its_own_inputs_sorts_and_masks_the_other_numbers_afresh() {
    let cases = [
        ("x.sort(dim=1).values", "x[[[0], [1]], [[1, 2, 0], [2, 0, 1]]]"),
        ("x[x > 0]", "x.flatten()[[0, 2, 3, 4]]"),
    ];
    for (key, fixed) in cases {
        let code = format!("x = torch.tensor([[1.5, -2., 0.25], [0.5, 7., -1.]])\ny = {key}");
        let scene =
            Explainer::new(crate::run(&crate::Scene::from_code(&code, &[]).unwrap()).unwrap());
        let puzzle = super::Puzzle { scene: &scene, calls: None };
        assert_eq!(format!("{:?}", puzzle.mark(key)), "Right");
        assert!(format!("{:?}", puzzle.mark(fixed)).contains("not for others"), "{fixed}");
    }
}

#[test]
fn a_puzzle_with_blocks_has_a_key_of_one_line_or_says_that_it_has_none() {
    let start = "x = torch.tensor([[1., -2.], [0.5, 7.]])  # rows\n";
    let keyed = |code: &str| {
        let scene = crate::Scene::from_code(&format!("{start}{code}"), &[]).unwrap();
        let scene = Explainer::new(crate::run(&scene).unwrap());
        let puzzle = super::Puzzle { scene: &scene, calls: None };
        let key = puzzle.solution().unwrap();
        puzzle.check_fair(&key).map(|()| (puzzle.mark(&key), puzzle.mark("x * 4")))
    };
    for code in [
        "y = x\nfor i in range(2):\n    y = y * 2  # twice",
        "def double(t):\n    return t * 2\ny = double(double(x))",
        "with torch.no_grad():\n    y = x * 4",
        "if True:\n    print('#')\nmark = '#'; y = x * (3 +  # four\n    len(mark))",
    ] {
        assert_eq!(keyed(code), Ok((super::Verdict::Right, super::Verdict::Right)), "{code}");
    }
    let branch = keyed("if x.sum() > 0:\n    y = x[x > 0] * 2\nelse:\n    y = -x").unwrap_err();
    assert!(branch.reason().contains("does not fit on a line"), "{branch}");
}

#[test]
fn quoted_code_keeps_its_blocks_apart() {
    let quoted = super::puzzle_code::quoted;
    assert_eq!(quoted("import torch\na = f(1,  # one\n  '#')\nb = a"), "a = f(1, '#'); b = a");
    assert_eq!(quoted("for i in x:\n    a = i\nb = a"), "for i in x:\n    a = i\nb = a");
}

fn floats(shape: &[usize], data: &[f64]) -> Value {
    json!({"dtype": "float32", "shape": shape, "data": data})
}

/// Code that is typed over a scene's steps, which leaves the scene's x behind it.
fn typed_over_x(code: &str) -> Explainer {
    explain(json!({"input": floats(&[2, 2], &[1.0, 2.0, 3.0, 5.0]), "code": code})).unwrap()
}

#[test]
fn a_puzzle_is_marked_against_the_inputs_that_it_shows() {
    // The code, the tensors on show, its key, and another line that is right.
    let cases = [
        ("x = torch.arange(6.).reshape(2, 3)\ny = x.sum(0)", "x y", "y = x.sum(0)", "x[0] + x[1]"),
        ("a = torch.tensor([1., 4.])\ny = a * 2", "a y", "y = a * 2", "a + a"),
        ("w = torch.randn(2, 3)\ny = x @ w", "x w y", "y = x @ w", "torch.matmul(x, w)"),
        (
            "import torch\nh = x + 1\nprint(h)\ny = h * h",
            "x y",
            "h = x + 1; y = h * h",
            "(x + 1) ** 2",
        ),
        (
            "n = 2\ni = np.arange(n)\ny = x[i, i]",
            "x y",
            "n = 2; i = np.arange(n); y = x[i, i]",
            "x[[0, 1], [0, 1]]",
        ),
        (
            "x = x * 2\ny = np.sum(x, 0)",
            "x_1 y",
            "x = x_1; x = x * 2; y = np.sum(x, 0)",
            "2 * x_1.sum(0)",
        ),
        ("a, b = np.ones(2), np.arange(2.)\ny = a - b", "a b y", "y = a - b", "c = -b; a + c"),
        ("y = np.sum(\n  x,  # all of it\n  0)", "x y", "y = np.sum( x, 0)", "x[0] + x[1]"),
    ];
    for (code, shown, key, other) in cases {
        let scene = &typed_over_x(code);
        let puzzle = Puzzle { scene, calls: None };
        let names: Vec<_> =
            puzzle.question().unwrap().given.into_iter().map(|info| info.name).collect();
        assert_eq!((&names.join(" ")[..], &puzzle.solution().unwrap()[..]), (shown, key));
        assert_eq!(puzzle.mark(other), Verdict::Right, "{code}");
        assert_eq!(check_key(scene, task(Ask::Code), None), Ok(()), "{code}");
    }
}

#[test]
fn an_exercise_that_cannot_be_solved_or_needs_no_work_is_refused() {
    let counting = json!({"dtype": "float32", "shape": [4, 2], "fill": {"kind": "count"}});
    let stepped = |step: Value| explain(json!({"input": counting, "steps": [step]})).unwrap();
    let by_rows = explain(json!({
        "input": counting, "steps": [{"op": "relu"}], "placement": {"x": {"split": [4, 1]}},
        "target": {"tiles": 4, "grain": 1, "minElements": 1},
    }));
    let cases = [
        (typed_over_x("y = np.sum(x, 0)"), Ask::Code, "to be solved without sum"),
        (typed_over_x("y = x * 1"), Ask::Code, "y is just x"),
        (typed_over_x("y = x + torch.randn(2)"), Ask::Code, "random numbers"),
        (stepped(json!({"op": "reshape", "shape": [2, 4]})), Ask::Shape, "states the shape"),
        (by_rows.unwrap(), Ask::Placement, "with no placement"),
    ];
    for (scene, ask, reason) in cases {
        let refusal = check_key(&scene, task(ask), Some(vec![])).expect_err(reason);
        assert!(refusal.reason().contains(reason), "{refusal}");
    }
    let inferred = stepped(json!({"op": "reshape", "shape": [2, -1]}));
    assert_eq!(check_key(&inferred, task(Ask::Shape), None), Ok(()));
}

#[test]
fn a_shape_may_be_copied_from_a_title_or_a_print() {
    for answer in ["6 float32", "torch.Size([6])"] {
        assert_eq!(verdict(&reflected(), Ask::Shape, answer), Verdict::Right, "{answer}");
    }
    for answer in ["6 int32", "5 float32"] {
        assert!(matches!(verdict(&reflected(), Ask::Shape, answer), Verdict::Wrong { .. }));
    }
}

#[test]
fn a_gradients_hint_has_the_weights_of_every_step_on_the_way() {
    let w = floats(&[2, 2], &[1.0, 2.0, 3.0, 4.0]);
    let scene = explain(json!({
        "input": floats(&[1, 2], &[1.0, 2.0]),
        "tensors": {"w": w, "v": floats(&[2, 1], &[5.0, 6.0])},
        "steps": [{"op": "matmul", "inputs": ["x", "w"]}, {"op": "matmul", "inputs": ["h1", "v"]}],
    }))
    .unwrap();
    let cell = CellRef { tensor: "dx".into(), index: vec![0, 1] };
    let hint = scene.exercise().hint(task(Ask::Gradient), &cell).unwrap();
    assert_eq!(
        hint.lines,
        [
            "dx[0,1] comes from dy[0,0]",
            "The weights on the way come from w[1,0], w[1,1] and v[0,0], v[1,0]"
        ]
    );
    let lit = |name| &hint.lit.iter().find(|lit| lit.tensor == name).unwrap().blocks;
    assert_eq!([lit("w"), lit("v")], [&[[[[1, 2]], [[0, 2]]]], &[[[[0, 2]], [[0, 1]]]]]);
}

#[test]
fn code_is_asked_about_in_its_own_words() {
    let coded = |code: &str| {
        let input = json!({"dtype": "float32", "shape": [2, 3], "data": [3, 1, 2, 4, 6, 5]});
        let written = json!({"input": input, "code": format!("import torch\n{code}")});
        Explainer::new(run(&json::scene(written, Default::default()).unwrap()).unwrap())
    };
    for code in ["y = x[0]", "y = x.unsqueeze(1)", "y = x.reshape(3, -1)"] {
        assert_eq!(check_key(&coded(code), task(Ask::Shape), None), Ok(()), "{code}");
    }
    assert!(check_key(&coded("y = x.reshape(3, 2)"), task(Ask::Shape), None).is_err());
    for code in ["y = x.argmax(dim=1)", "y = torch.sort(x).values"] {
        let question = Exercise { scene: &coded(code) }.question(task(Ask::Output)).unwrap();
        assert_eq!(question.setting[0], format!("The code is “{code}”."));
        let shown = question.given.iter().chain(&question.blank).map(|info| info.name.as_str());
        assert_eq!(shown.collect::<Vec<_>>(), ["x", "y"], "{code}");
    }
    let (scene, cell) =
        (coded("y = x.argmax(dim=1)"), CellRef { tensor: "y".into(), index: vec![0] });
    let hint = Exercise { scene: &scene }.hint(task(Ask::Output), &cell).unwrap();
    assert_eq!(hint.lines, ["y[0] comes from x[0,0], x[0,1], x[0,2]"]);
}
