use itertools::Itertools;
use serde_json::{Value, json};

use super::excerpt::Tolerance;
use super::*;
use crate::scene::{json, run};
use crate::testing::{ALL_TYPES, check, scenes, test};

fn explain(dtype: &str, shape: &[usize], data: Value, step: Value, rules: &str) -> Explainer {
    let input = json!({"dtype": dtype, "shape": shape, "data": data});
    let scene = json::scene(json!({"input": input, "steps": [step], "rules": rules}), None, None);
    Explainer::new(run(&scene.unwrap()).unwrap())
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
    let tolerance = Tolerance { absolute: absolute.into(), relative: 0.into() };
    explainer.observe(0, &observed, tolerance).unwrap()
}

#[test]
fn equal_results_are_grouped_and_differing_cells_marked() {
    let Comparison { why, groups, refusals, .. } =
        crop_and_reflect("pytorch").comparison(0).unwrap();
    assert_eq!(groups.iter().map(|group| names(&group.members)).collect_vec(), ["PyTorch", "ONNX"]);
    assert_eq!(groups[1].excerpt.as_ref().unwrap().differs, [false, false, false, true, true]);
    assert_eq!(names(&refusals), "NumPy, JAX, ONNX Runtime, PopART");
    assert!(why.contains("in PyTorch, the border is laid before cropping"), "{why}");
}

#[test]
fn the_same_pad_amounts_mean_three_shapes() {
    let step = json!({"op": "pad", "pads": [[1, 2], [3, 4]]});
    let explainer = explain("float32", &[2, 3], json!([1, 2, 3, 4, 5, 6]), step, "numpy");
    let Elsewhere { title, readings } = explainer.comparison(0).unwrap().elsewhere.unwrap();
    assert_eq!(title, "Pads 1, 2, 3, 4 on a 2×3 tensor");
    assert_eq!(readings.iter().map(|read| &read.outcome).collect_vec(), ["5×10", "6×9", "9×6"]);
    assert!(explainer.dissenters(0).unwrap().is_empty());
}

#[test]
fn a_group_holds_exactly_the_frameworks_with_its_result() {
    check(400, scenes(&["pad", "slice", "subsample", "one_hot"], ALL_TYPES), |written| {
        let scene = json::scene(written, None, None).unwrap();
        let Ok(own) = run(&scene) else { return };
        let comparison = Explainer::new(own).comparison(0).unwrap();
        let result = |member: &Member| {
            run(&scene.clone().rules(member.rules)).map(|run| {
                let y = run.value(1).unwrap();
                let cells = y.cells().unwrap();
                format!("{y:?} {}", (0..y.size()).map(|i| cells.get(i)).join(" "))
            })
        };
        assert!(comparison.refusals.iter().all(|member| result(member).is_err()));
        let results = comparison.groups.iter().map(|group| {
            group.members.iter().map(|member| result(member).unwrap()).all_equal_value().unwrap()
        });
        assert!(results.collect_vec().iter().all_unique());
    });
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
    let pasted = crop_and_reflect("pytorch").pasted(0, "np.pad(x, (0, 3), 'reflect')").unwrap();
    let differing = pasted.options.iter().filter(|row| row.current != row.pasted);
    assert_eq!(differing.map(|row| &row.name).collect_vec(), ["rules", "axis 0"]);
}

#[test]
fn a_call_that_pytorch_takes_only_with_more_axes_says_so() {
    let cases = [
        ("F.pad(x, (1, 1), 'reflect')", true),
        ("nn.ReflectionPad1d(1)(x)", true),
        ("F.pad(x[None, None, None], (1, 1), 'circular')", true),
        ("F.pad(x[None], (1, 1), 'reflect')[0]", false),
        ("nn.ReflectionPad1d(1)(x[None])", false),
        ("F.pad(x, (1, 1))", false),
        ("np.pad(x, 1, 'reflect')", false),
    ];
    for (text, is_refused) in cases {
        let pasted = crop_and_reflect("pytorch").pasted(0, text).unwrap();
        assert_eq!(pasted.caveat.is_some(), is_refused, "{text}");
    }
}
