use itertools::{Itertools, izip};
use serde_json::{Value, json};

use super::*;
use crate::ops::testing::{for_each_operator, try_run};
use crate::testing::{check_accepted, scenes, test};

/// The last result of a run whose inputs have these bounds.
fn bounded(run: &Run, given: &dyn Fn(&Tensor) -> Bounded) -> Bounded {
    let (k, usual) = (run.ops().len() - 1, Precision::default());
    let all = before_step(run, k, usual, &|id| Ok(given(&run.values()[id]))).unwrap();
    let (inputs, y) = (run.topology().of_inputs(k, &all), run.value(k + 1).unwrap());
    of_step(&run.scene().steps[k], &run.ops()[k], &inputs, y, usual).unwrap()
}

fn is_inside(expected: &Bounded, other: &Tensor) -> bool {
    let (ours, theirs) = (numbers(&expected.cells).unwrap(), numbers(other).unwrap());
    izip!(ours, expected.bounds_or_zeros().unwrap(), theirs).all(|(ours, bound, theirs)| {
        is_within(expected.cells.dtype(), ours.into(), bound, theirs.into())
    })
}

/// The same scene with each float input changed.
fn rerun(run: &Run, changed: impl Fn(&Tensor) -> Tensor) -> Option<Tensor> {
    let floats = run.topology().given().filter(|&id| run.values()[id].dtype().is_float());
    let inputs = floats.map(|id| (id, changed(&run.values()[id]))).collect();
    run.with_inputs(inputs).ok()?.value(run.ops().len()).ok()
}

/// An input that moves by a quarter of its bound must leave the result within its own.
fn check_carrying(run: &Run, scene: &Value) {
    let given = |cells: &Tensor| {
        let bound = if cells.dtype().is_float() { 4e-3 } else { 0.0 };
        Bounded::exact(cells.clone()).rebounded(&|_, _| bound).unwrap()
    };
    let moved = |tensor: &Tensor| {
        let cells = numbers(tensor).unwrap();
        let mut cell = |i: usize| (cells[i] + [1e-3, -1e-3, -1e-3][i % 3]).into();
        Tensor::from_fn(&tensor.signature(), &mut cell).unwrap()
    };
    if let Some(other) = rerun(run, moved) {
        assert!(is_inside(&bounded(run, &given), &other), "{scene}");
    }
}

#[test]
fn the_first_six_operators_carry_the_bounds_of_their_inputs() {
    let first_six = &["pad", "slice", "subsample", "one_hot", "dropout", "softmax"];
    check_accepted(150, 75, scenes(first_six, &["float32"]), |scene| {
        check_carrying(&try_run(&scene)?, &scene);
        Some(())
    });
}

#[test]
fn every_operator_allows_for_its_inputs_and_its_own_rounding_and_no_more() {
    const TYPES: &[&str] = &["float32", "float32", "float64", "float16", "bfloat16", "int32"];
    for_each_operator(TYPES, |run, scene| {
        if run.values().iter().all(|one| {
            one.dtype().is_float() && one.dtype().width() > 2 || one.dtype() == DType::Int64
        }) {
            check_carrying(run, scene);
        }
        let expected = bounded(run, &|cells| Bounded::exact(cells.clone()));
        let dtype = expected.cells.dtype();
        assert!(dtype.is_float() || expected.bounds.is_none(), "{scene}");
        let has_one_type = run.topology().tensors().all(|id| run.values()[id].dtype() == dtype);
        if let Some(exact) = rerun(run, |cells| cells.in_type(DType::Float64).unwrap())
            && has_one_type
            && run.operands(0).iter().all(|operand| operand.number.is_none())
        {
            assert!(is_inside(&expected, &exact), "{scene}");
        }
        if dtype == DType::Float32 {
            let cells =
                numbers(&expected.cells).unwrap().into_iter().zip(expected.bound_list().unwrap());
            let is_tight = |(cell, bound): &(f64, f64)| *bound < 2e-2 * cell.abs().max(0.1);
            assert!(
                cells.filter(|(cell, _)| cell.is_finite()).all(|pair| is_tight(&pair)),
                "{scene}"
            );
        }
    });
}

#[test]
fn a_sum_is_right_in_any_order() {
    let patterns: [fn(usize) -> f32; 4] = [
        |_| 0.1,
        |i| (i as f32 / 637.0).sin(),
        |i| (i * i) as f32,
        |i| (i as f32 * 12.9898).sin() + 3.0,
    ];
    for (pattern, len) in patterns.into_iter().cartesian_product([7, 300, 4000]) {
        let cells = (0..len).map(pattern).collect_vec();
        let input = json!({"dtype": "float32", "shape": [len], "data": cells});
        let run = try_run(&json!({"input": input, "steps": [{"op": "sum"}]})).unwrap();
        let expected = bounded(&run, &|cells| Bounded::exact(cells.clone()));
        let sorted = cells.iter().copied().sorted_by(f32::total_cmp).sum();
        let in_pairs = cells.iter().copied().tree_reduce(|a, b| a + b).unwrap();
        for sum in [cells.iter().sum(), cells.iter().rev().sum(), sorted, in_pairs] {
            assert!(
                is_inside(&expected, &Tensor::from_vec::<f32>(&[], vec![sum]).unwrap()),
                "{len}: {sum}"
            );
        }
    }
}

#[test]
fn bounds_stay_tight_through_a_deep_graph() {
    let random = |shape: [usize; 2], high: f64| json!({"dtype": "float32", "shape": shape, "fill": {"kind": "uniform", "seed": 1, "low": -high, "high": high}});
    let layer = |i: usize| {
        let x = if i == 0 { "x".into() } else { format!("h{}", 2 * i) };
        [json!({"op": "matmul", "inputs": [x, "w"]}), json!({"op": "tanh"})]
    };
    let steps = (0..12).flat_map(layer).collect_vec();
    let scene = json!({"input": random([2, 64], 1.0), "tensors": {"w": random([64, 64], 0.25)}, "steps": steps});
    let expected = bounded(&try_run(&scene).unwrap(), &|cells| Bounded::exact(cells.clone()));
    assert!(expected.bound_list().unwrap().iter().all(|bound| (1e-7..1e-4).contains(bound)));
}
