//! The primitives of autograd.

use super::arguments::{array_of, like};
use super::{STEP_WORK, runtime};
use crate::error::Result;
use crate::python::{Machine, Native, Outcome, Value, fail};
use crate::script::arrays::Content;
use crate::script::autograd::EntryKind;
use crate::script::backward::backward;
use crate::script::graph::NodeOrigin;
use crate::script::runtime::Runtime;

pub static GRADIENTS: &[Native] = &[
    Native("mode", 1..=2, |m, [name, on, ..]| {
        let (name, on) = (m.text_of(name)?, on.bound().map(|on| m.truth(on)).transpose()?);
        let runtime = runtime(m)?;
        let mode = match &*name {
            "grad" => &mut runtime.has_grad_mode,
            "tape" => &mut runtime.is_taping,
            "x64" => &mut runtime.has_wide_jax,
            "own" => return Ok(runtime.graph.conditions.has_own_random.into()),
            "strict" => return Ok(runtime.graph.conditions.is_strict.into()),
            other => fail!(ValueError, "there is no mode {other:.20}"),
        };
        Ok(std::mem::replace(mode, on.unwrap_or(*mode)).into())
    }),
    Native("history", 1..=2, |m, [x, of_root, ..]| {
        let x = array_of(m, x)?;
        let runtime = runtime(m)?;
        let x = if of_root.is(true.into()) { runtime.root(x) } else { x };
        let Some(id) = runtime.read(x)?.history else { return Ok(Value::None) };
        let (is_required, maker) = (runtime.tape[id.0].is_required, runtime.maker(id));
        let parts = vec![is_required.into(), m.literal_text(maker), id.0.into()];
        Ok(m.new_tuple(parts))
    }),
    Native("tape_length", 0..=0, |m, _| Ok(runtime(m)?.tape.end().into())),
    Native("require_gradient", 2..=2, |m, [x, is_on, ..]| {
        let (array, is_on) = (array_of(m, x)?, m.truth(is_on)?);
        m.spend(STEP_WORK)?;
        Ok(runtime(m)?.require_gradient(array, is_on.then_some(x)).map(|()| x)?)
    }),
    Native("retain_gradient", 1..=1, |m, [x, ..]| {
        let array = array_of(m, x)?;
        let runtime = runtime(m)?;
        runtime
            .read(array)?
            .history
            .into_iter()
            .for_each(|entry| runtime.tape[entry.0].keeper = Some(x));
        Ok(Value::None)
    }),
    Native("hook", 2..=2, |m, [x, hook, ..]| {
        let array = array_of(m, x)?;
        // Setting a hook searches the earlier arrays, which counts as work.
        let count = Runtime::of(m).arrays.count();
        m.spend(count as u64 / 32)?;
        runtime(m)?.set_hook(array, hook).map(|()| Value::None)
    }),
    Native("customised", 4..=4, |m, [y, inputs, saved, backward, ..]| {
        customised(m, y, inputs, saved, backward)
    }),
    Native("backward", 6..=6, backward),
];

fn customised(m: &mut Machine, y: Value, inputs: Value, saved: Value, backward: Value) -> Outcome {
    let [inputs, saved] = [inputs, saved].map(|tensors| {
        m.items(tensors)?.into_iter().map(|tensor| array_of(m, tensor)).collect::<Outcome<Vec<_>>>()
    });
    let (own, inputs, saved) = (array_of(m, y)?, inputs?, saved?);
    let runtime = runtime(m)?;
    let contents =
        inputs.iter().map(|&input| runtime.operand(input)).collect::<Result<Vec<_>>>()?;
    let node = runtime.read(own).and_then(|content| runtime.stop(own, vec![content.node]))?;
    if let NodeOrigin::Step(computed) = &mut runtime.graph.nodes[node.0].origin {
        computed.hidden = contents.iter().map(|content| content.node).collect();
    }
    let (histories, saved): (Vec<_>, _) = (
        contents.iter().map(|content| content.history).collect(),
        saved.iter().map(|&array| runtime.saved(array)).collect(),
    );
    let history = histories
        .iter()
        .any(Option::is_some)
        .then(|| runtime.add_entry(EntryKind::Custom(node, backward), histories, saved));
    let result =
        runtime.add_array(runtime[own].library, Content { node, history, is_cut: false })?;
    like(m, y, result)
}
