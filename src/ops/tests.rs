//! What holds for every operator in the list.

use itertools::Itertools;
use serde_json::{Value, json};

use super::testing::{for_each_operator, try_run};
use super::*;
use crate::scene::Run;
use crate::tensor::{DType, Tensor, shape};
use crate::testing::{ALL_TYPES, agree, test};
use crate::writing::{Calculation, Factor, Named};

const WIDE: &[&str] = &["float64"];

fn indices(tensor: &Tensor) -> impl Iterator<Item = Vec<usize>> + use<> {
    all_cells(tensor.shape())
}

/// The other ends of the paths from or to one cell, over input `slot`.
fn ends(op: &Op, at: &Tensors, slot: usize, way: Way, cell: &[usize]) -> Vec<Vec<usize>> {
    let (input, result) = (at.inputs[slot].values.shape(), at.y.values.shape());
    let (from, to) = if way == Way::Forward { (input, result) } else { (result, input) };
    let bits =
        op.paths(at, slot).unwrap().follow(way, CellSet::of_cells([cell.to_vec()], from).bits);
    CellSet { bits, shape: to.to_vec() }.cells().collect()
}

/// A few cells, spread over the tensor.
fn some_indices(tensor: &Tensor) -> impl Iterator<Item = Vec<usize>> + use<> {
    indices(tensor).step_by(tensor.size() / 4 + 1)
}

fn numbers(tensor: &Tensor) -> Vec<f64> {
    indices(tensor).map(|index| tensor.at(&index).to_f64()).collect()
}

fn tensors(run: &Run) -> Tensors {
    let named = |&id: &usize| Named {
        is_mentioned: false,
        name: run.topology().names[id].clone(),
        values: run.values()[id].clone(),
    };
    Tensors {
        inputs: run.topology().inputs[0].iter().map(named).collect(),
        y: named(&1),
        mask: run.ops()[0].masking().map(|op| Named {
            is_mentioned: false,
            name: "mask".into(),
            values: crate::kernels::stretch(&op.indicator().unwrap(), &op.output().shape).unwrap(),
        }),
        worked_out: Default::default(),
        links: Default::default(),
    }
}

fn changed(tensor: &Tensor, change: impl Fn(&[usize], f64) -> f64) -> Tensor {
    let mut cell = |offset| {
        let index = shape::index_of(offset, tensor.shape());
        change(&index, tensor.at(&index).to_f64()).into()
    };
    Tensor::from_fn(&tensor.signature(), &mut cell).unwrap()
}

/// The inputs that a gradient flows to, by their place among the operands.
fn differentiated(run: &Run) -> impl Iterator<Item = usize> {
    let ids = run.topology().inputs[0].iter();
    ids.positions(|&id| run.reach(id).is_reached && run.values()[1].dtype() == DType::Float64)
}

#[test]
fn a_result_cell_needs_only_its_sources_and_is_one_of_their_readers() {
    for_each_operator(ALL_TYPES, |run, scene| {
        let (op, at) = (&run.ops()[0], tensors(run));
        for result in some_indices(&at.y.values) {
            let mut inputs = run.inputs(0);
            for (slot, input) in inputs.iter_mut().enumerate() {
                let sources = ends(op, &at, slot, Way::Back, &result);
                for source in some_indices(input).chain(sources.first().cloned()) {
                    let readers = ends(op, &at, slot, Way::Forward, &source);
                    assert_eq!(readers.contains(&result), sources.contains(&source), "{scene}");
                }
                if input.dtype().is_float() {
                    *input = changed(input, |index, cell| {
                        if sources.iter().any(|source| source == index) { cell } else { 1.0 }
                    });
                }
            }
            let [again, wanted] =
                [&op.forward(&inputs).unwrap(), &at.y.values].map(|y| y.at(&result).to_f64());
            assert!(agree(again, wanted, 0.0), "{scene}: {result:?}");
        }
    });
}

#[test]
fn the_written_rule_gives_what_the_kernel_gives() {
    for_each_operator(WIDE, |run, scene| {
        let (op, at) = (&run.ops()[0], tensors(run));
        for result in some_indices(&at.y.values).filter(|_| at.y.values.dtype() == DType::Float64) {
            let (working, wanted) = (op.value(&at, &result), at.y.number(&result));
            let sources = at.inputs.iter().enumerate().flat_map(|(slot, input)| {
                let cells = ends(op, &at, slot, Way::Back, &result);
                cells.into_iter().map(move |index| (input.cell(&index), input.number(&index)))
            });
            let sources = sources.collect_vec();
            let holds = match working.calculation {
                Some(Calculation::Sum { products, count }) if count > products.len() => continue,
                Some(Calculation::Sum { products, .. }) => agree(
                    products.iter().map(|factors| factors.iter().product::<f64>()).sum(),
                    wanted,
                    1e-12,
                ),
                Some(Calculation::Function { operands, evaluate, .. }) => {
                    agree(evaluate(&operands), wanted, 1e-12)
                }
                Some(Calculation::Quotient([above, below])) => agree(above / below, wanted, 1e-12),
                None if matches!(op, Op::OneHot(_)) => {
                    let Step::OneHot(options) = &run.scene().steps[0] else { unreachable!() };
                    [options.off, options.on].iter().any(|value| value.to_f64() == wanted)
                }
                // With nothing to calculate, the cell is one of its sources: the named one, if one is.
                None => match sources.iter().find(|(name, _)| *name == working.formula) {
                    Some(&(_, number)) => agree(number, wanted, 1e-12),
                    None => {
                        sources.is_empty()
                            || sources.iter().any(|&(_, number)| agree(number, wanted, 0.0))
                    }
                },
            };
            assert!(holds, "{scene}: {result:?}");
        }
    });
}

#[test]
fn the_written_slopes_add_up_to_the_gradient() {
    for_each_operator(WIDE, |run, scene| {
        let (op, at, inputs) = (&run.ops()[0], tensors(run), run.inputs(0));
        for slot in differentiated(run).filter(|&slot| inputs[slot].dtype() == DType::Float64) {
            let dy = run.backward(1).unwrap();
            let gradient = op.backward(slot, &inputs, &at.y.values, &dy).unwrap();
            for source in some_indices(&gradient) {
                let readers = ends(op, &at, slot, Way::Forward, &source);
                let terms = readers.into_iter().flat_map(|reader| {
                    let (terms, dy) =
                        (op.slope(&at, slot, &source, &reader).terms, dy.at(&reader).to_f64());
                    terms.into_iter().map(move |factors| {
                        dy * factors.iter().map(Factor::number).product::<f64>()
                    })
                });
                assert!(
                    agree(terms.sum(), gradient.at(&source).to_f64(), 1e-11),
                    "{scene}: {slot} {source:?}"
                );
            }
        }
    });
}

#[test]
fn gradients_match_finite_differences() {
    const NUDGE: f64 = 1e-7;
    for_each_operator(WIDE, |run, scene| {
        let (op, inputs) = (&run.ops()[0], run.inputs(0));
        // A gradient that goes straight through is no slope.
        if run.scene().steps()[0] == Step::StopGradient {
            return;
        }
        for slot in differentiated(run).filter(|&slot| inputs[slot].dtype() == DType::Float64) {
            let (dy, gradient) = (
                numbers(&run.backward(1).unwrap()),
                run.backward(run.topology().inputs[0][slot]).unwrap(),
            );
            for source in some_indices(&gradient) {
                let [above, below] = [NUDGE, -NUDGE].map(|by| {
                    let mut inputs = inputs.clone();
                    inputs[slot] =
                        changed(
                            &inputs[slot],
                            |index, cell| if index == source { cell + by } else { cell },
                        );
                    numbers(&op.forward(&inputs).unwrap())
                });
                let slope: f64 =
                    (0..dy.len()).map(|i| dy[i] * (above[i] - below[i]) / (2.0 * NUDGE)).sum();
                // The root or logarithm of a negative cell has no slope to measure.
                assert!(
                    slope.is_nan() || agree(gradient.at(&source).to_f64(), slope, 1e-4),
                    "{scene}: {slot} {source:?}"
                );
            }
        }
    });
}

#[test]
fn the_float32_loops_agree_with_float64() {
    for_each_operator(&["float32"], |run, scene| {
        // A mask is shared among the tiles by its bytes, so each type draws another.
        if run.ops()[0].masking().is_some() {
            return;
        }
        let widened = |tensor: Tensor| {
            let dtype = if tensor.dtype().is_float() { DType::Float64 } else { tensor.dtype() };
            json!({"dtype": dtype, "shape": tensor.shape(), "data": numbers(&tensor)})
        };
        let mut wide = scene.clone();
        wide["upstream"] = json!({"kind": "count"});
        let run = &try_run(&wide).unwrap();
        wide["input"] = widened(run.value(0).unwrap());
        for id in run.topology().given().skip(1) {
            wide["tensors"][&run.topology().names[id]] = widened(run.value(id).unwrap());
        }
        let wide = try_run(&wide).unwrap();
        let gradients = |id| Some([run.gradient(id).unwrap()?, wide.gradient(id).unwrap()?]);
        let values = [run, &wide].map(|run| run.value(1).unwrap());
        for [narrow, wide] in run.topology().given().filter_map(gradients).chain([values]) {
            assert!(
                numbers(&narrow).into_iter().zip(numbers(&wide)).all(|(a, b)| agree(a, b, 3e-5)),
                "{scene}"
            );
        }
    });
}

#[test]
fn every_example_runs_and_has_a_form_for_each_option() {
    for entry in catalog::catalog() {
        let run = try_run(&entry.example).unwrap_or_else(|| panic!("{}", entry.example));
        let Value::Object(options) = json!(run.scene().steps()[0]) else { unreachable!() };
        let has_field =
            |key: &String| key == "op" || entry.about.fields.iter().any(|field| field.key == key);
        assert!(options.keys().all(has_field), "{}", entry.op);
    }
}
