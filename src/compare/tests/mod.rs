mod causes;
mod verdicts;

use itertools::Itertools;
use serde_json::{Value, json};

use super::tolerance::Tolerance;
use super::*;
use crate::scene::{json, run};
use crate::testing::{ALL_TYPES, check_accepted, scenes, test};

fn explain(dtype: &str, shape: &[usize], data: Value, step: Value, rules: &str) -> Explainer {
    let input = json!({"dtype": dtype, "shape": shape, "data": data});
    let scene =
        json::scene(json!({"input": input, "steps": [step], "rules": rules}), Default::default());
    Explainer::new(run(&scene.unwrap()).unwrap())
}

impl Explainer {
    fn compared(&self) -> Comparer<'_> {
        Comparer { scene: self }
    }
}

fn crop_and_reflect(rules: &str) -> Explainer {
    let step = json!({"op": "pad", "pads": [[-3, 3]], "mode": "reflect"});
    explain("float32", &[5], json!([1, 2, 3, 4, 5]), step, rules)
}

fn names(members: &[Member]) -> String {
    members.iter().map(|member| &member.name).join(", ")
}

fn observe(explainer: &Explainer, cells: &[f64], absolute: f64) -> observed::Finding {
    let observed = Tensor::from_vec(&[cells.len()], cells.to_vec()).unwrap();
    let tolerance = Tolerance { absolute: Some(absolute.into()), ..Tolerance::default() };
    explainer.compared().observe(0, &Observation::of_cells(observed), tolerance).unwrap()
}

#[test]
fn equal_results_are_grouped_and_differing_cells_marked() {
    let Comparison { why, groups, refusals, .. } =
        crop_and_reflect("pytorch").compared().comparison(0).unwrap();
    assert_eq!(groups.iter().map(|group| names(&group.members)).collect_vec(), ["PyTorch", "ONNX"]);
    assert_eq!(groups[1].excerpt.as_ref().unwrap().differs, [false, false, false, true, true]);
    assert_eq!(names(&refusals), "NumPy, JAX, TensorFlow, ONNX Runtime, PopART");
    assert!(why.contains("in PyTorch, the border is laid before cropping"), "{why}");
}

fn not_modelled(explainer: &Explainer) -> Vec<String> {
    let refusals = explainer.compared().comparison(0).unwrap().refusals;
    refusals.into_iter().filter(|who| who.unmodelled).map(|who| who.name).collect()
}

#[test]
fn agreement_on_extreme_values_is_claimed_only_where_it_was_seen() {
    let unknown = |dtype, data, step: Value, name: &str| {
        not_modelled(&explain(dtype, &[2], data, step, "default")).contains(&name.into())
    };
    let [max, sum, log] = ["max", "sum", "log"].map(|op| move || json!({"op": op}));
    assert!(!unknown("float32", json!([1, 2]), max(), "ONNX Runtime"));
    assert!(unknown("float32", json!([1, "nan"]), max(), "ONNX Runtime"));
    assert!(!unknown("float32", json!([1, "nan"]), max(), "NumPy"));
    assert!(!unknown("float32", json!([1, "-inf"]), sum(), "ONNX Runtime"));
    assert!(unknown("int64", json!([1, "9007199254740993"]), sum(), "ONNX Runtime"));
    assert!(unknown("float32", json!([1, 1e-40]), log(), "JAX"));
    let times = |number: f64| json!({"op": "mul", "inputs": ["x", number]});
    assert!(unknown("float16", json!([1, 3]), times(0.1), "PyTorch"));
    assert!(!unknown("float16", json!([1, 3]), times(0.5), "PyTorch"));
}

#[test]
fn a_scenes_own_framework_can_be_the_one_that_is_not_modelled() {
    let explainer = explain("float32", &[2], json!([1, 1e-40]), json!({"op": "log"}), "jax");
    let Comparison { groups, why, .. } = explainer.compared().comparison(0).unwrap();
    assert!(names(&groups[0].members).starts_with("Tilescope, NumPy"));
    assert!(why.contains("Not modelled: JAX"), "{why}");
}

#[test]
fn a_framework_whose_type_fails_on_the_cells_has_no_result() {
    let step = json!({"op": "div", "inputs": ["x", "x"]});
    let explainer = explain("int32", &[2], json!([1, 0]), step, "numpy");
    assert!(not_modelled(&explainer).contains(&"ONNX Runtime".into()));
}

#[test]
fn the_same_pad_amounts_mean_three_shapes() {
    let step = json!({"op": "pad", "pads": [[1, 2], [3, 4]]});
    let explainer = explain("float32", &[2, 3], json!([1, 2, 3, 4, 5, 6]), step, "numpy");
    let Elsewhere { title, readings } =
        explainer.compared().comparison(0).unwrap().elsewhere.unwrap();
    assert_eq!(title, "Pads 1, 2, 3, 4 on a 2×3 tensor");
    assert_eq!(readings.iter().map(|read| &read.outcome).collect_vec(), ["5×10", "6×9", "9×6"]);
    assert!(explainer.compared().dissenters(0).unwrap().is_empty());
}

#[test]
fn a_group_holds_exactly_the_frameworks_with_its_result() {
    check_accepted(
        400,
        200,
        scenes(&["pad", "slice", "subsample", "one_hot"], ALL_TYPES),
        |written| {
            let scene = json::scene(written, Default::default()).unwrap();
            let own = run(&scene).ok()?;
            let comparison = Explainer::new(own).compared().comparison(0).unwrap();
            let result = |member: &Member| {
                run(&scene.clone().rules(member.rules)).map(|run| {
                    let y = run.value(1).unwrap();
                    let cells = y.cells().unwrap();
                    format!("{y:?} {}", (0..y.size()).map(|i| cells.get(i)).join(" "))
                })
            };
            assert!(comparison.refusals.iter().all(|member| result(member).is_err()));
            let results = comparison.groups.iter().map(|group| {
                group
                    .members
                    .iter()
                    .map(|member| result(member).unwrap())
                    .all_equal_value()
                    .unwrap()
            });
            assert!(results.collect_vec().iter().all_unique());
            Some(())
        },
    );
}

#[test]
fn an_observed_output_is_counted_located_and_explained() {
    let finding = observe(&crop_and_reflect("onnx"), &[4.0, 5.0, 4.0, 3.0, 2.0], 0.0);
    let lines = [
        "2 mismatches in 5 cells",
        "The largest error is 2, at y[3]: 3 for 5",
        "It is what PyTorch would give",
    ];
    assert_eq!(finding.lines, lines);
    assert!(observe(&crop_and_reflect("onnx"), &[4.0, 5.0, 4.0, 3.0, 2.0], 2.0).matches);
    assert!(!observe(&crop_and_reflect("onnx"), &[4.0, 5.0, 4.0, 5.0, f64::NAN], 1e30).matches);
    assert_eq!(
        observe(&crop_and_reflect("onnx"), &[4.0], 0.0).lines[0],
        "Its shape is 1, but that of y is 5"
    );
}

#[test]
fn an_output_that_no_framework_gives_is_traced_to_a_near_miss() {
    let step = json!({"op": "pad", "pads": [[2, 0]], "mode": "reflect"});
    let explainer = explain("float32", &[3], json!([1, 2, 3]), step, "numpy");
    let finding = observe(&explainer, &[2.0, 1.0, 1.0, 2.0, 3.0], 0.0);
    assert_eq!(finding.reproducers.iter().map(|one| &one.name).collect_vec(), ["Mode symmetric"]);
}

#[test]
fn any_mask_matches_if_the_rest_is_scaled() {
    let explainer =
        explain("float32", &[3], json!([1, 2, 3]), json!({"op": "dropout", "seed": 1}), "pytorch");
    assert!(observe(&explainer, &[2.0, 0.0, 6.0], 0.0).matches);
    assert!(observe(&explainer, &[0.0, 4.0, 0.0], 0.0).matches);
    assert!(!observe(&explainer, &[1.0, 0.0, 3.0], 0.0).matches);
}

#[test]
fn a_pasted_call_stands_beside_the_step() {
    let pasted =
        crop_and_reflect("pytorch").compared().pasted(0, "np.pad(x, (0, 3), 'reflect')").unwrap();
    let differing = pasted.options.iter().filter(|row| row.current != row.pasted);
    assert_eq!(differing.map(|row| &row.name).collect_vec(), ["rules", "axis 0"]);
}

#[test]
fn a_call_that_pytorch_takes_only_with_more_axes_says_so() {
    let cases = [
        ("F.pad(x, (1, 1), 'reflect')", true),
        ("nn.ReflectionPad1d(1)(x)", true),
        ("F.pad(x[None], (1, 1), 'reflect')[0]", false),
        ("nn.ReflectionPad1d(1)(x[None])", false),
        ("F.pad(x, (1, 1))", false),
        ("np.pad(x, 1, 'reflect')", false),
    ];
    for (text, is_refused) in cases {
        let pasted = crop_and_reflect("pytorch").compared().pasted(0, text).unwrap();
        assert_eq!(pasted.caveat.is_some(), is_refused, "{text}");
    }
}

fn counting(shape: &[usize], step: Value, rules: &str) -> Explainer {
    explain(
        "float32",
        shape,
        json!((1..=shape.iter().product()).collect::<Vec<usize>>()),
        step,
        rules,
    )
}

/// At the tolerance that the page starts with.
fn got(explainer: &Explainer, observed: &Tensor) -> observed::Finding {
    let observed = Observation::of_cells(observed.clone());
    explainer.compared().observe(0, &observed, Tolerance::default()).unwrap()
}

fn pasted(explainer: &Explainer, text: &str) -> observed::Finding {
    explainer
        .compared()
        .observe(0, &Observation::of_text(text).unwrap(), Tolerance::default())
        .unwrap()
}

fn causes(finding: &observed::Finding) -> Vec<&str> {
    assert!(!finding.matches, "{:?}", finding.lines);
    finding.reproducers.iter().map(|one| &one.name[..]).collect()
}

#[test]
fn a_token_id_that_is_off_by_one_is_wrong() {
    for dtype in ["int64", "float32"] {
        let step = json!({"op": "pad", "pads": [[0, 1]], "value": 50256});
        let padded = explain(dtype, &[1], json!([464]), step, "numpy");
        assert!(pasted(&padded, "464 50256").matches);
        assert_eq!(causes(&pasted(&padded, "464 50257")), ["The constant 50257"]);
    }
    let whole =
        explain("int32", &[1], json!([5]), json!({"op": "subsample", "strides": []}), "numpy");
    assert!(!observe(&whole, &[6.0], 10.0).matches);
}

#[test]
fn the_usual_tolerance_takes_prints_and_no_more() {
    let vocabulary =
        explain("float32", &[30_522], json!(vec![0; 30_522]), json!({"op": "softmax"}), "pytorch");
    let all = |cell: f64| format!("{cell:e} ").repeat(30_522);
    assert_eq!(
        [0.0, 3.2763e-5, 3.2766e-5, 3.3e-5, 1e-4]
            .map(|cell| pasted(&vocabulary, &all(cell)).matches),
        [false, true, false, true, false]
    );

    let peaked = explain("float32", &[3], json!([0, 1, -12]), json!({"op": "softmax"}), "pytorch");
    let cases = [
        ("0.2689 0.7311 0.0000", true),
        ("2.6894e-01 7.3106e-01 1.6524e-06", true),
        ("0.26894098 0.73105735 1.6524304e-06", true),
        ("0.269 0.731 0", false),
        ("0.2690 0.7311 0", false),
        ("0.26890001 0.73105735 0", false),
    ];
    for (text, is_right) in cases {
        assert_eq!(pasted(&peaked, text).matches, is_right, "{text}");
    }
}

#[test]
fn a_mask_has_its_shape_and_its_ratio() {
    let shape = [2, 4, 4, 4];
    let dropout = |mask: Value, seed| {
        counting(&shape, json!({"op": "dropout", "shape": mask, "seed": seed}), "pytorch")
    };
    let (channels, cells) =
        (|seed| dropout(json!([2, 4, 1, 1]), seed), |seed| dropout(json!(shape), seed));
    let y = |explainer: Explainer| explainer.tensor("y").unwrap();
    for seed in 2..12 {
        assert!(got(&channels(1), &y(channels(seed))).matches);
        assert!(got(&cells(1), &y(cells(seed))).matches);
    }
    assert_eq!(causes(&got(&channels(1), &y(cells(2)))), ["A mask for every cell"]);
    assert_eq!(causes(&got(&cells(1), &y(channels(3)))), ["A mask of shape 2×4×1×1"]);
    let zeros = got(&cells(1), &Tensor::from_vec(&shape, vec![0.0; 128]).unwrap());
    assert!(!zeros.matches && zeros.lines[0].contains("drops 128 of 128"), "{:?}", zeros.lines);
}

#[test]
fn amounts_in_another_order_and_an_old_default_axis_are_named() {
    let shape = [1, 2, 3, 4];
    let padded = |h: [i64; 2], w: [i64; 2]| {
        counting(&shape, json!({"op": "pad", "pads": [[0, 0], [0, 0], h, w]}), "pytorch")
    };
    let own = padded([3, 4], [1, 2]);
    let cause = |other: Explainer| causes(&got(&own, &other.tensor("y").unwrap())).join("; ");
    assert_eq!(cause(padded([1, 3], [2, 4])), "1, 2, 3, 4 in the order of ONNX");
    assert_eq!(cause(padded([1, 2], [3, 4])), "1, 2, 3, 4 in the order of NumPy, JAX, TensorFlow");
    assert_eq!(
        own.compared().comparison(0).unwrap().elsewhere.unwrap().title,
        "Pads 1, 2, 3, 4 on a 1×2×3×4 tensor"
    );

    let last = counting(&[2, 2, 3], json!({"op": "softmax"}), "pytorch");
    let old = last.run.scene().clone();
    let old =
        crate::Scene { steps: vec![crate::Step::Softmax(crate::Softmax::new().axis(1))], ..old };
    let y = run(&old.rules(Rules::Onnx).opset(11)).unwrap().value(1).unwrap();
    assert_eq!(
        causes(&got(&last, &y)),
        ["ONNX at opset 11 with axis 1, its default, and all after it"]
    );
}

#[test]
fn each_framework_is_given_its_own_reason_to_refuse() {
    let step = json!({"op": "pad", "pads": [[4, -1]], "mode": "reflect"});
    assert_eq!(
        counting(&[3], step, "default").compared().comparison(0).unwrap().why,
        "They differ: NumPy, JAX and TensorFlow refuse to crop; PyTorch, ONNX Runtime and PopART refuse a border this wide."
    );
}

#[test]
fn a_ratio_that_has_been_through_float32_is_the_same_ratio() {
    let step = json!({"op": "dropout", "ratio": f64::from(0.1_f32), "seed": 1});
    let pasted = counting(&[3], step, "pytorch").compared().pasted(0, "F.dropout(x, 0.1)").unwrap();
    assert!(pasted.options.iter().all(|row| row.current == row.pasted));
}

#[test]
fn copied_code_says_where_it_parts_from_the_page() {
    let labels =
        explain("int64", &[2], json!([-1, 0]), json!({"op": "one_hot", "depth": 3}), "default");
    let code = |library| crate::code::code(labels.run.scene(), library).unwrap();
    let raises = "# PyTorch raises an error at y: F.one_hot takes indices from 0 to 2, not -1.\n";
    assert!(code(Rules::Pytorch).text.starts_with(raises));
    assert_eq!(
        code(Rules::Numpy).warnings,
        ["NumPy gives another y than the page, which follows Tilescope."]
    );
    assert!(code(Rules::Jax).warnings.is_empty());
}

/// What "What I got" says of the last step, when it is given these cells.
fn said_of(scene: serde_json::Value, shape: &[usize], cells: &[f32]) -> String {
    let scene = Explainer::new(
        crate::run(&crate::scene::json::scene(scene, Default::default()).unwrap()).unwrap(),
    );
    let observed = Tensor::from_vec(shape, cells.to_vec()).unwrap();
    Comparer { scene: &scene }
        .observe(
            scene.last() - 1,
            &Observation::of_printed(observed, "").unwrap(),
            Default::default(),
        )
        .unwrap()
        .lines
        .join(". ")
}

#[test]
fn a_convention_of_another_library_is_named_as_the_cause() {
    let floats = |shape: &[usize], data: serde_json::Value| json!({"dtype": "float32", "shape": shape, "data": data});
    let row = |data: serde_json::Value| floats(&[data.as_array().unwrap().len()], data);
    let on = |data, step: serde_json::Value| json!({"input": row(data), "steps": [step]});
    let convolved = |steps| json!({"input": row(json!([1, 2, 3, 4])), "tensors": {"w": row(json!([1, 10, 100]))}, "steps": steps});
    let strided = json!({"op": "conv", "inputs": ["x", "w"], "strides": [2], "pads": [[1, 1]]});
    let masked = || on(json!(["-inf", "-inf"]), json!({"op": "softmax"}));
    let cases: [(_, &[usize], &[f32], &str); 13] = [
        (
            convolved(json!([strided])),
            &[2],
            &[321.0, 43.0],
            "SAME padding, 0 before and 1 after (TensorFlow",
        ),
        (
            convolved(json!([strided, {"op": "mul", "inputs": ["h1", 2]}])),
            &[2],
            &[642.0, 86.0],
            "1 after at h1",
        ),
        (convolved(json!([strided])), &[2], &[12.0, 234.0], "a flipped kernel"),
        (
            on(json!([1, 2]), json!({"op": "pad", "pads": [[1, 1]]})),
            &[3],
            &[1.0, 2.0, 0.0],
            "SAME padding",
        ),
        (
            json!({"input": floats(&[1, 2, 2], json!([1, 2, 3, 4])), "steps": [{"op": "relu"}]}),
            &[1, 2, 2],
            &[1.0, 3.0, 2.0, 4.0],
            "channels last",
        ),
        (
            on(
                json!([6, 6, 6]),
                json!({"op": "avg_pool", "window": [3], "strides": [1], "pads": "same"}),
            ),
            &[3],
            &[4.0, 6.0, 4.0],
            "pads counted",
        ),
        (on(json!([1, 2, 3]), json!({"op": "max_pool", "window": [2]})), &[2], &[2.0, 3.0], "ceil"),
        (
            on(json!([0, 12]), json!({"op": "resize", "shape": [4], "mode": "linear"})),
            &[4],
            &[0.0, 4.0, 8.0, 12.0],
            "align_corners",
        ),
        (
            on(json!([5, 5, 1]), json!({"op": "max"})),
            &[3],
            &[1.0, 0.0, 0.0],
            "gradient with ties broken for the first",
        ),
        (
            on(json!([0, 0.01]), json!({"op": "normalize"})),
            &[2],
            &[-0.156174, 0.156174],
            "1e-3 (Keras)",
        ),
        (masked(), &[2], &[0.0, 0.0], "zeros for a fully masked row"),
        (masked(), &[2], &[0.5, 0.5], "equal shares"),
        (
            json!({"input": floats(&[2, 2], json!([1, 2, 3, 3])), "steps": [{"op": "softmax"}]}),
            &[2, 2],
            &[1.0, 0.0, 0.5, 0.5],
            "a causal mask",
        ),
    ];
    for (scene, shape, cells, cause) in cases {
        let said = said_of(scene, shape, cells);
        assert!(said.contains(cause) && !said.contains("No framework"), "{cause}: {said}");
    }
}

#[test]
fn dissenters_are_found_at_any_step_of_a_scene_that_is_not_run() {
    let tensor = json!({"dtype": "float32", "shape": [4], "fill": {"kind": "count"}});
    let found = |last: Value| {
        let steps = json!([{"op": "add", "inputs": ["x", "w"]}, last]);
        let scene = json!({"input": tensor, "tensors": {"w": tensor}, "steps": steps});
        dissenters(&json::scene(scene, Default::default()).unwrap()).unwrap()
    };
    let slice = |step: i64| json!({"op": "slice", "starts": [3], "ends": [0], "steps": [step]});
    assert_eq!(found(slice(1)), [""; 0]);
    assert_eq!(found(slice(-1)), ["PyTorch"]);
}
