//! The primitives that make an input.

use std::rc::Rc;

use super::arguments::{array_of, instance, library_of, like, number, numbers, read};
use super::{STEP_WORK, runtime};
use crate::error::Result;
use crate::frameworks::Rules;
use crate::kernels::{bits_as, from_bits};
use crate::python::{Failure, Machine, Native, Outcome, Value};
use crate::script::graph::{Id, NodeOrigin, RunPoint};
use crate::script::runtime::Runtime;
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};

pub static INPUTS: &[Native] = &[
    Native("made", 5..=5, |m, [class, dtype, sizes, cells, label, ..]| {
        let cells =
            m.items(cells)?.into_iter().map(|cell| number(m, cell)).collect::<Outcome<Vec<_>>>()?;
        let made = NewInput::read(m, [class, dtype, sizes, label])?;
        if let [one] = cells[..] {
            let (bits, of) = (bits_as(made.of.dtype, one)?, made.of.clone());
            let node = runtime(m)?.graph.add_filled(made.origin.clone(), &made.label, of, bits)?;
            return made.holding(m, node);
        }
        crate::tensor::check_cell_count(&made.of.shape, cells.len())?;
        made.with_cells(m, &mut |of| from_bits(of, |i| bits_as(of.dtype, cells[i])))
    }),
    Native("counted", 5..=5, |m, [class, dtype, sizes, range, label, ..]| {
        let [start, step, end] = numbers(m, range)?;
        let exact =
            |i: usize| step.to_integer()?.checked_mul(i as i128)?.checked_add(start.to_integer()?);
        let is_whole = !matches!((start, step), (Scalar::Float(_), _) | (_, Scalar::Float(_)));
        NewInput::read(m, [class, dtype, sizes, label])?.with_cells(m, &mut |of| {
            from_bits(of, |i| match exact(i).filter(|_| is_whole) {
                _ if i + 1 == of.size() && end != false.into() => bits_as(of.dtype, end),
                Some(whole) => bits_as(of.dtype, Scalar::Int(whole)),
                None => bits_as(of.dtype, (start.to_f64() + i as f64 * step.to_f64()).into()),
            })
        })
    }),
    Native("frozen", 1..=2, |m, [x, label, ..]| {
        let (array, (origin, label)) = (array_of(m, x)?, labelled(m, label)?);
        m.spend(STEP_WORK)?;
        let runtime = runtime(m)?;
        let node = runtime
            .read(array)
            .and_then(|content| runtime.graph.add_copy(origin, &label, content.node))?;
        let frozen = runtime.add_array(runtime[array].library, node.into())?;
        like(m, x, frozen)
    }),
    Native("is_known", 1..=1, |m, [x, ..]| {
        let array = array_of(m, x)?;
        let runtime = runtime(m)?;
        Ok(runtime.read(array).map(|content| runtime.graph.is_known(content.node).into())?)
    }),
    Native("check_values", 0..=0, |m, _| {
        Ok(m.host::<Runtime>()?.graph.check_values().map(|()| Value::None)?)
    }),
    Native("given", 2..=2, |m, [class, name, ..]| {
        let (library, name) = (library_of(m, class)?, m.text_of(name)?);
        let runtime = runtime(m)?;
        let Some(i) = runtime.graph.given.iter().position(|given| *given.name == *name) else {
            return Ok(Value::None);
        };
        let array = runtime.add_array(library, Id(i).into())?;
        instance(m, class, array)
    }),
];

/// Reads an input's label. An input without one only serves a call.
fn labelled(m: &mut Machine, label: Value) -> Outcome<(NodeOrigin, Rc<str>)> {
    Ok(match label.given() {
        Some(label) => (NodeOrigin::Made, m.text_of(label)?),
        None => (NodeOrigin::Helper, "indices".into()),
    })
}

/// An input that is about to be made.
pub struct NewInput {
    class: Value,
    origin: NodeOrigin,
    pub label: Rc<str>,
    pub of: Signature,
}

impl NewInput {
    pub fn read(m: &mut Machine, [class, dtype, sizes, label]: [Value; 4]) -> Outcome<Self> {
        let (dtype, (origin, label)): (DType, _) = (read(m, dtype)?, labelled(m, label)?);
        let sizes = m
            .items(sizes)?
            .into_iter()
            .map(|size| m.index(size).map(i128::from))
            .collect::<Outcome<Vec<_>>>()?;
        let shape = shape::checked(sizes).map_err(|error| Failure::failed("ValueError", error))?;
        m.spend(STEP_WORK).map(|()| Self { class, origin, label, of: Signature::new(dtype, shape) })
    }

    fn with_cells(
        self,
        m: &mut Machine,
        cells: &mut dyn FnMut(&Signature) -> Result<Tensor>,
    ) -> Outcome {
        let work = if runtime(m)?.graph.can_know(&self.of) { self.of.size() } else { 0 };
        m.spend(work as u64)?;
        let node = runtime(m)?.graph.add_input(
            self.origin.clone(),
            &self.label,
            self.of.clone(),
            cells,
        )?;
        self.holding(m, node)
    }

    pub fn holding(self, m: &mut Machine, node: Id) -> Outcome {
        let library = library_of(m, self.class)?;
        let runtime = m.host::<Runtime>()?;
        let (graph, now) = (&mut runtime.graph, |own: RunPoint| (own.statement, own.span));
        if let Some((model, then)) = graph.peeked
            && (library, now(then)) == (Rules::Jax, now(graph.now))
            && graph.nodes.get(model.0).is_some()
        {
            graph.lay_like(node, model);
        }
        let array = runtime.add_array(library, node.into())?;
        instance(m, self.class, array)
    }
}
