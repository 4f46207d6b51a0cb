//! The primitives that make a step, or ask about a tensor.

use super::arguments::{array_of, failure, instance, json, library_of, like, read, terms};
use super::{STEP_WORK, runtime};
use crate::kernels::along::Extreme;
use crate::ops::Step;
use crate::python::{Failure, Machine, Native, Outcome, Value, fail};
use crate::script::arrays::ArrayId;
use crate::script::graph::{Argument, NodeOrigin};
use crate::script::resolving::step_of;
use crate::script::runtime::Runtime;
use crate::tensor::DType;

pub static STEPS: &[Native] = &[
    Native("step", 2..=3, |m, [op, operands, options, ..]| step(m, op, operands, options, false)),
    Native("view", 2..=3, |m, [op, operands, options, ..]| step(m, op, operands, options, true)),
    Native("shape", 1..=1, |m, [x, ..]| {
        let x = array_of(m, x)?;
        let sizes =
            m.host::<Runtime>()?.signature(x).shape.iter().map(|&size| size.into()).collect();
        Ok(m.new_tuple(sizes))
    }),
    Native("rank", 1..=1, |m, [x, ..]| {
        array_of(m, x).and_then(|x| Ok(m.host::<Runtime>()?.signature(x).rank().into()))
    }),
    Native("dtype", 1..=1, |m, [x, ..]| {
        let dtype = array_of(m, x).and_then(|x| Ok(m.host::<Runtime>()?.signature(x).dtype))?;
        Ok(m.literal_text(dtype.name()))
    }),
    Native("common_type", 2..=2, |m, [class, operands, ..]| {
        let (library, operands) = (library_of(m, class)?, terms(m, operands)?);
        let runtime = runtime(m)?;
        let operand = |term: &Argument<ArrayId>| match *term {
            Argument::Tensor(array) => runtime.signature(array).clone().into(),
            Argument::Number(number) => crate::ops::Operand::number(number),
        };
        let dtype = (runtime.dialect(library).typing().common)(
            &operands.iter().map(operand).collect::<Vec<_>>(),
        );
        dtype
            .map(|dtype| m.literal_text(dtype.name()))
            .map_err(|error| Failure::failed("TypeError", error))
    }),
    Native("cells", 1..=1, |m, [x, ..]| {
        let x = array_of(m, x)?;
        let runtime = runtime(m)?;
        let (tensor, node) = (runtime.cells(x)?, runtime[x].content.node);
        if runtime.graph[node].lying.is_some() {
            runtime.graph.peeked = Some((node, runtime.graph.now));
        }
        let size = tensor.size();
        m.make_room(size as u64)?;
        let cells = tensor.cells()?;
        let numbers = (0..size).map(|offset| m.new_number(cells.get(offset))).collect();
        Ok(m.new_list(numbers))
    }),
    Native("extremes", 1..=1, |m, [x, ..]| {
        let (array, runtime) = (array_of(m, x)?, runtime(m)?);
        let node = runtime.read(array)?.node;
        if !runtime.graph.is_known(node) || runtime.graph[node].signature.size() == 0 {
            return Ok(m.new_tuple(vec![]));
        }
        let tensor = runtime.graph.cells(node)?;
        m.spend(tensor.size() as u64)?;
        let cells = tensor.cells()?;
        let [mut least, mut greatest] = [cells.get(0); 2];
        for cell in (1..tensor.size()).map(|offset| cells.get(offset)) {
            least = if Extreme::Least.prefers(cell, least) { cell } else { least };
            greatest = if Extreme::Greatest.prefers(cell, greatest) { cell } else { greatest };
        }
        let both = vec![m.new_number(least), m.new_number(greatest)];
        Ok(m.new_tuple(both))
    }),
    Native("rounded", 2..=2, |m, [dtype, number, ..]| {
        Ok(Value::Float(read::<DType>(m, dtype)?.round(m.float(number)?)))
    }),
    Native("label", 2..=2, |m, [x, label, ..]| {
        let (array, label) = (array_of(m, x)?, m.text_of(label)?);
        let runtime = runtime(m)?;
        let node = runtime[array].content.node;
        if runtime.graph[node].moment.statement == runtime.graph.now.statement
            && !matches!(runtime.graph[node].origin, NodeOrigin::Given(_))
        {
            runtime.graph.nodes[node.0].label = format!("{label:.40}");
        }
        Ok(x)
    }),
    Native("title", 2..=2, |m, [x, term, ..]| {
        let (array, term) = (array_of(m, x)?, m.text_of(term)?);
        let runtime = runtime(m)?;
        let (node, now) = (runtime[array].content.node, runtime.graph.now);
        let made = runtime.graph[node].moment;
        if (made.statement, made.span) == (now.statement, now.span) {
            runtime.graph.nodes[node.0].term.get_or_insert_with(|| format!("{term:.40}"));
        }
        Ok(x)
    }),
    Native("keep", 1..=1, |m, [x, ..]| {
        let array = array_of(m, x)?;
        let runtime = runtime(m)?;
        let node = runtime[array].content.node;
        runtime.graph.nodes[node.0].moment.statement = 0;
        Ok(x)
    }),
];

fn read_step(m: &mut Machine, op: Value, options: Value) -> Outcome<Step> {
    let op = m.text_of(op)?;
    let options =
        options.given().map_or(Ok(serde_json::json!({})), |options| json(m, options, 0))?;
    match Step::read(&op, options) {
        Some(Ok(step)) => Ok(step),
        Some(Err(error)) => fail!(TypeError, "{op} cannot take these arguments: {error}"),
        None => fail!(ValueError, "there is no operator {op:.40}"),
    }
}

fn step(m: &mut Machine, op: Value, given: Value, options: Value, is_view: bool) -> Outcome {
    let operands = terms(m, given)?;
    let mut items = m.sequence(given).into_iter().flatten().copied();
    let Some(model) = items.find(|&operand| m.foreign(operand).is_some()) else {
        fail!(TypeError, "{} needs a tensor, and not only numbers", m.text_of(op)?)
    };
    let (first, step) =
        (array_of(m, model)?, step_of(m, [op, options], |m| read_step(m, op, options))?);
    m.spend(STEP_WORK)?;
    let runtime = runtime(m)?;
    let of_view = is_view.then(|| step.clone());
    let result = runtime.apply(first, step, &operands);
    if let (&Ok(view), Some(step), Argument::Tensor(_)) = (&result, of_view, operands[0]) {
        runtime.make_view(view, first, step, &operands[1..]);
        let class = m.special(model, "_plain").unwrap_or(Value::None);
        return instance(m, class, view);
    }
    result.map_err(|error| failure(m, model, error)).and_then(|result| like(m, model, result))
}
