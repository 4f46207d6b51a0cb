//! Which outputs "What I got" takes for right.

use serde_json::{Value, json};

use crate::compare::observed::Finding;
use crate::compare::{Comparer, Observation};
use crate::explain::Explainer;
use crate::rounding::Bounded;
use crate::scene::{json, run};
use crate::tensor::{DType, Tensor};
use crate::testing::test;

pub fn scene(written: Value) -> Explainer {
    Explainer::new(run(&json::scene(written, Default::default()).unwrap()).unwrap())
}

pub fn floats(shape: &[usize], data: Value) -> Value {
    json!({"dtype": "float32", "shape": shape, "data": data})
}

pub fn random(shape: &[usize], seed: u32) -> Value {
    let fill = json!({"kind": "uniform", "seed": seed, "low": -1, "high": 1});
    json!({"dtype": "float32", "shape": shape, "fill": fill})
}

/// Of the last step.
pub fn finding(scene: &Explainer, observed: &Observation) -> Finding {
    Comparer { scene }.observe(scene.last() - 1, observed, Default::default()).unwrap()
}

fn passes(scene: &Explainer, text: &str) -> bool {
    finding(scene, &Observation::of_text(text).unwrap()).matches
}

fn cells(cells: &[f32]) -> Observation {
    Observation::of_cells(Tensor::from_vec(&[cells.len()], cells.into()).unwrap())
}

#[test]
fn a_mask_excuses_no_other_cell() {
    let masked = |further: &[Value]| {
        let tensors = json!({"w": floats(&[2, 2], json!([1.5, 0.3, 0.2, 0.7])), "mask": floats(&[2], json!([0, -1e9]))});
        let steps = [
            json!({"op": "matmul", "inputs": ["x", "w"]}),
            json!({"op": "add", "inputs": ["h1", "mask"]}),
        ];
        let steps = [&steps, further].concat();
        scene(json!({"input": floats(&[2], json!([2.2, 1.2])), "tensors": tensors, "steps": steps}))
    };
    assert!(passes(&masked(&[]), "3.54 -1e9"));
    assert!(!passes(&masked(&[]), "500 -1e9") && !passes(&masked(&[]), "3.5401 -1e9"));
    assert!(!finding(&masked(&[json!({"op": "softmax"})]), &cells(&[1.0, 1e-20])).matches);
}

#[test]
fn a_small_probability_is_held_to_its_own_size() {
    let steps = json!([{"op": "sum", "axes": [1]}, {"op": "softmax"}]);
    let shares =
        scene(json!({"input": floats(&[2, 2], json!([6.1, 5.9, 0.3, -0.3])), "steps": steps}));
    assert!(passes(&shares, "9.9999e-01 6.1442e-06"));
    assert!(!passes(&shares, "9.9999e-01 -3e-06") && !passes(&shares, "9.9999e-01 6.1452e-06"));
    assert!(!passes(&shares, "0.99999386 0"));
}

#[test]
fn whole_numbers_add_up_exactly() {
    let total = |each: i32| {
        let fill = json!({"kind": "constant", "value": each});
        let input = json!({"dtype": "float32", "shape": [if each == 1 { 128_001 } else { 1000 }], "fill": fill});
        scene(json!({"input": input, "steps": [{"op": "sum"}]}))
    };
    assert!(passes(&total(128), "128000") && !passes(&total(128), "128001"));
    // Only a print with an exponent can have dropped the last digit.
    assert!(passes(&total(1), "1.2800e+05") && !passes(&total(1), "128000"));
    assert!(!finding(&total(1), &cells(&[128_000.0])).matches);
}

#[test]
fn terms_that_cancel_leave_their_rounding_through_later_steps() {
    let input = floats(&[2, 3], json!([800.3, 0.125, -800.3, 0.1, 0.02, 0.005]));
    let summed = scene(
        json!({"input": input, "steps": [{"op": "sum", "axes": [1]}, {"op": "reshape", "shape": [1, 2]}]}),
    );
    assert!(finding(&summed, &cells(&[0.125_06, 0.125])).matches);
    assert!(!finding(&summed, &cells(&[0.125, 0.125_06])).matches);
}

#[test]
fn a_program_in_float64_matches_a_scene_in_float32() {
    let steps = json!([{"op": "mul", "inputs": ["x", 3]}, {"op": "sub", "inputs": ["h1", 0.3]}]);
    let near_zero = scene(json!({"input": floats(&[2], json!([0.1, 0.7])), "steps": steps}));
    assert!(passes(&near_zero, "5.551115123125783e-17 1.7999999999999996"));
}

#[test]
fn a_16_bit_print_keeps_its_digits() {
    let input = json!({"dtype": "float16", "shape": [2], "data": [0.012_345, 1]});
    let moved = scene(json!({"input": input, "steps": [{"op": "relu"}]}));
    assert!(passes(&moved, "tensor([0.0123, 1.0000], dtype=torch.float16)"));
    assert!(!passes(&moved, "tensor([0.0124, 1.0000], dtype=torch.float16)"));
}

#[test]
fn an_output_is_judged_on_the_inputs_that_it_was_made_from() {
    let steps = json!([{"op": "max_pool", "window": [2]}]);
    let pool = scene(json!({"input": floats(&[4], json!([1, 2, 3, 4])), "steps": steps}));
    let said = |output: &[f32], input: &[f32], bounds: Option<Tensor>| {
        let inputs = vec![("x".into(), Bounded { cells: cells(input).cells, bounds })];
        finding(&pool, &Observation { inputs, ..cells(output) }).lines.join(". ")
    };
    assert!(!finding(&pool, &cells(&[2.000_01, 4.0])).matches);
    let right = said(&[2.000_01, 4.0], &[1.0, 2.000_01, 3.0, 4.0], None);
    assert!(
        right.starts_with("No mismatch") && right.ends_with("x is off by up to 1e−5"),
        "{right}"
    );
    assert!(said(&[2.0, 4.000_01], &[1.0, 2.000_01, 3.0, 4.0], None).starts_with("2 mismatches"));
    let bounds = Tensor::from_vec(&[4], vec![1e-4, 1e-4, 1e-4, 0.0]).ok();
    assert!(said(&[2.000_01, 4.000_01], &[1.0, 2.0, 3.0, 4.0], bounds).starts_with("1 mismatch"));
}

#[test]
fn a_loss_of_precision_is_a_mismatch_with_a_likely_reason() {
    let product = |x: Value, steps: Value| {
        scene(json!({"input": x, "tensors": {"w": random(&[30, 20], 2)}, "steps": steps}))
    };
    let plain = json!([{"op": "matmul", "inputs": ["x", "w"]}]);
    let said = |ours: &Explainer, theirs: Tensor| {
        let found = finding(ours, &Observation::of_cells(theirs));
        (found.matches, found.lines.join(". "))
    };
    let ours = product(random(&[4, 30], 1), plain.clone());
    let [x, w] = ["x", "w"].map(|name| ours.tensor(name).unwrap());
    let through =
        |one: &Tensor, dtype| one.in_type(dtype).unwrap().in_type(DType::Float32).unwrap();

    let cut = through(&x, DType::Float16).matmul(&through(&w, DType::Float16)).unwrap();
    assert!(matches!(said(&ours, cut), (false, words) if words.contains("TF32")));
    let y = through(&x, DType::Bfloat16).matmul(&through(&w, DType::Bfloat16)).unwrap();
    let widened = said(&ours, through(&y, DType::Bfloat16));
    assert!(!widened.0 && widened.1.ends_with("the rounding of bfloat16"), "{widened:?}");
    let narrow = said(&ours, y.in_type(DType::Bfloat16).unwrap());
    assert!(narrow.0 && narrow.1.contains("worked out in bfloat16"), "{narrow:?}");

    let row = |cells: [f64; 3]| {
        scene(json!({"input": floats(&[3], json!(cells)), "steps": [{"op": "sum"}]}))
    };
    let unprinted = row([0.123_44, 0.234_54, -0.345_66]).tensor("y").unwrap();
    assert!(said(&row([0.1234, 0.2345, -0.3457]), unprinted).1.contains("a print with 4 decimals"));
}

#[test]
fn a_comparison_that_rounding_could_tip_may_go_either_way() {
    let steps = json!([{"op": "sum", "axes": [1]}, {"op": "greater", "inputs": ["h1", 0.3]}]);
    let tipped =
        scene(json!({"input": floats(&[2, 2], json!([0.1, 0.2, 0.1, 0.21])), "steps": steps}));
    assert!(passes(&tipped, "[True, True]") && passes(&tipped, "[False, True]"));
    assert!(!passes(&tipped, "[True, False]"));
}

#[test]
fn a_tensor_is_sure_to_equal_itself() {
    let steps = json!([{"op": "exp"}, {"op": "equal", "inputs": ["h1", "h1"]}, {"op": "where", "inputs": ["h2", "h1", 0]}]);
    let guarded = scene(json!({"input": floats(&[2], json!([0.5, "nan"])), "steps": steps}));
    assert!(passes(&guarded, "1.6487 0") && !passes(&guarded, "0 0"));
}

#[test]
fn an_output_is_held_against_the_result_that_it_can_be() {
    let code = "h = x * 2\ng = h + 1\ny = g.sum(0)";
    let scene = scene(json!({"input": floats(&[2, 2], json!([1, 2, 3, 4])), "code": code}));
    for (on_show, text, step, matches, line) in [
        (0, "3 5\n7 9", 1, true, "That is beside g, and not h, which is on show"),
        (0, "10 14", 2, true, "That is beside y, and not h, which is on show"),
        (0, "10 15", 2, false, "1 mismatch in 2 cells"),
        (1, "2 4\n6 8", 1, false, "It is h, which comes before g"),
        (1, "3 5\n7 8", 1, false, "1 mismatch in 4 cells"),
    ] {
        let observed = Observation::of_text(text).unwrap();
        let found = Comparer { scene: &scene }.observe(on_show, &observed, Default::default());
        let found = found.unwrap();
        assert_eq!((found.step, found.matches), (step, matches), "{text}");
        assert!(found.lines.iter().any(|own| own == line), "{:?}", found.lines);
    }
}

#[test]
fn a_verdict_on_a_print_speaks_of_its_digits() {
    let scene = scene(json!({"input": floats(&[2], json!([1, 2])), "code": "y = x / 3"}));
    let said = |text| finding(&scene, &Observation::of_text(text).unwrap()).lines.join(". ");
    assert!(said("0.3333 0.6667").contains("as near as its digits go"));
    assert!(said("0.33 0.67").contains("right to the 2 decimal places that it shows"));
    assert!(!said("0.33 0.66").contains("right to"));
}
