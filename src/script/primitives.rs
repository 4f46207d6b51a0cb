//! What the libraries' calls are made of. `frameworks/graph.pyi` describes each of these.

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::arrays::{ArrayId, Content, Sharing};
use super::autograd::Kind;
use super::backward::backward;
use super::graph::{Id, Moment, Origin, Term};
use super::output::{Plot, PlotScales};
use super::resolving::step_of;
use super::runtime::{CodeOptimizer, Runtime};
use crate::error::{Error, Result};
use crate::frameworks::Rules;
use crate::kernels::{along::Extreme, bits_as, from_bits};
use crate::limits::MAX_OPERANDS;
use crate::ops::{Scatter, Step};
use crate::python::{Machine, Native, Outcome, Stop, Underway, Value, fail};
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};

/// The cost of a step, in instructions.
const STEP_WORK: u64 = 400;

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
        let operand = |term: &Term<ArrayId>| match *term {
            Term::Tensor(array) => runtime.signature(array).clone().into(),
            Term::Number(number) => crate::ops::Operand::number(number),
        };
        let dtype = (runtime.dialect(library).typing().common)(
            &operands.iter().map(operand).collect::<Vec<_>>(),
        );
        dtype
            .map(|dtype| m.literal_text(dtype.name()))
            .map_err(|error| Stop::failed("TypeError", error))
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
            && !matches!(runtime.graph[node].origin, Origin::Given(_))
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

pub static INPUTS: &[Native] = &[
    Native("made", 5..=5, |m, [class, dtype, sizes, cells, label, ..]| {
        let cells =
            m.items(cells)?.into_iter().map(|cell| number(m, cell)).collect::<Outcome<Vec<_>>>()?;
        let made = Made::read(m, [class, dtype, sizes, label])?;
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
        Made::read(m, [class, dtype, sizes, label])?.with_cells(m, &mut |of| {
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

pub static STORAGE: &[Native] = &[
    Native("alias", 3..=3, |m, [x, class, sharing, ..]| {
        let (x, library) = (array_of(m, x)?, library_of(m, class)?);
        let sharing = match &*m.text_of(sharing)? {
            "copy" => None,
            "view" => Some(Sharing::View { is_recorded: true }),
            "detached" => Some(Sharing::Detached),
            "unnoticed" => Some(Sharing::Unnoticed),
            other => fail!(ValueError, "there is no sharing {other:.20}"),
        };
        m.spend(40)?;
        let alias = runtime(m)?.alias(x, library, sharing)?;
        m.new_foreign(class, alias.0)
    }),
    Native("rebind", 2..=2, |m, [x, other, ..]| {
        let (_, other) = (array_of(m, x)?, array_of(m, other)?);
        m.set_foreign(x, other.0);
        runtime(m)?.written = Some(runtime(m)?.root(other));
        Ok(x)
    }),
    Native("storage", 1..=1, |m, [x, ..]| {
        let x = array_of(m, x)?;
        let saved = runtime(m)?.saved(x);
        Ok(m.new_tuple(vec![
            Value::Int(saved.base.0.into()),
            Value::Int(saved.known_writes.into()),
        ]))
    }),
    Native("offsets", 1..=1, |m, [x, ..]| {
        let array = array_of(m, x)?;
        let offsets = runtime(m)?.offsets(array)?;
        let class = m.special(x, "_plain").unwrap_or(Value::None);
        m.new_foreign(class, offsets.0)
    }),
    Native("write", 2..=4, |m, [target, value, offsets, options, ..]| {
        let (array, value) = (array_of(m, target)?, term(m, value)?);
        let offsets = offsets.given().map(|offsets| array_of(m, offsets)).transpose()?;
        let how = options.given().map_or(Ok(Scatter::default()), |options| read(m, options))?;
        m.spend(STEP_WORK)?;
        runtime(m)?
            .write(array, value, offsets, how)
            .map(|()| target)
            .map_err(|error| failure(m, target, error))
    }),
];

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

pub static REMARKS: &[Native] = &[
    Native("objection", 1..=1, |m, [reason, ..]| {
        m.text_of(reason).and_then(|reason| runtime(m)?.object(&reason)).map(|()| Value::None)
    }),
    Native("warn", 1..=1, |m, [text, ..]| {
        let text = m.text_of(text)?;
        runtime(m)?.warn(&format!("{text:.300}"));
        Ok(Value::None)
    }),
    Native("chart", 2..=2, |m, [name, number, ..]| {
        let (name, number) = (m.text_of(name)?, m.float(number)?);
        super::training::chart(m.host()?, &name, number);
        Ok(Value::None)
    }),
    Native("note_optimizer", 2..=2, |m, [name, states, ..]| {
        let (name, states) = (format!("{:.40}", m.text_of(name)?), m.index(states)? as usize);
        runtime(m)?.record.optimizer.get_or_insert(CodeOptimizer { name, states });
        Ok(Value::None)
    }),
    Native("pass_over", 1..=1, |m, [name, ..]| {
        let name = format!("{:.60}", m.text_of(name)?);
        let names = &mut runtime(m)?.output.passed_over;
        names.extend((names.len() < 100 && !names.contains(&name)).then_some(name));
        Ok(Value::None)
    }),
    Native("scale_plot", 3..=3, |m, [least, greatest, rows_rise, ..]| {
        let [least, greatest] = [least, greatest].map(|end| match end {
            Value::None => Ok(None),
            _ => m.float(end).map(Some),
        });
        let scales =
            PlotScales { least: least?, greatest: greatest?, rows_rise: m.truth(rows_rise)? };
        if let Some(plot) = runtime(m)?.output.plots.last_mut() {
            plot.scales = scales;
        }
        Ok(Value::None)
    }),
    Native("plot", 6..=6, |m, [figure, kind, x, y, colours, label]| {
        const MAX_NUMBERS: usize = 1 << 20;
        let [x, y, colours] = [x, y, colours].map(|numbers| {
            m.items(numbers)?.into_iter().map(|number| m.float(number)).collect::<Outcome<Vec<_>>>()
        });
        let plot = Plot {
            figure: m.index(figure)? as usize,
            kind: read(m, kind)?,
            x: x?,
            y: y?,
            colours: colours?,
            label: format!("{:.80}", m.text_of(label)?),
            scales: PlotScales::default(),
        };
        let plots = &mut runtime(m)?.output.plots;
        plots.push(plot);
        if plots.len() > 1024
            || plots
                .iter()
                .map(|plot| plot.x.len() + plot.y.len() + plot.colours.len())
                .sum::<usize>()
                > MAX_NUMBERS
        {
            fail!(as Limit, "the code plots more than 1024 things or {MAX_NUMBERS} numbers, which is the limit");
        }
        Ok(Value::None)
    }),
];

/// Returns the runtime, after telling it where the user's code now is.
pub fn runtime(m: &mut Machine) -> Outcome<&mut Runtime> {
    let whereabouts = m.whereabouts();
    let now = match m.host::<Runtime>()?.latest {
        Some((then, moment)) if then == whereabouts => moment,
        _ => moment(m)?,
    };
    let runtime = m.host::<Runtime>()?;
    (runtime.graph.now, runtime.latest) = (now, Some((whereabouts, now)));
    Ok(runtime)
}

fn moment(m: &mut Machine) -> Outcome<Moment> {
    let (span, statement) = (m.user_spans().next().unwrap_or_default(), m.statements_begun());
    let underway = m.underway();
    let runtime = m.host::<Runtime>()?;
    let scope = runtime.scopes.enter(underway.iter().filter_map(Underway::layer));
    let occasion = runtime.occasions.enter(underway, runtime.graph.end().0);
    Ok(Moment { span, statement, scope, occasion })
}

pub fn array_of(m: &Machine, value: Value) -> Outcome<ArrayId> {
    match m.foreign(value) {
        Some(array) => Ok(ArrayId(array)),
        None => fail!(TypeError, "a tensor is needed here, not {}", m.type_name(value)),
    }
}

fn number(m: &mut Machine, value: Value) -> Outcome<Scalar> {
    m.scalar(value).map_or_else(|| m.float(value).map(Scalar::Float), Ok)
}

pub fn numbers<const N: usize>(m: &mut Machine, values: Value) -> Outcome<[Scalar; N]> {
    match m
        .items(values)?
        .into_iter()
        .map(|value| number(m, value))
        .collect::<Outcome<Vec<_>>>()?
        .try_into()
    {
        Ok(numbers) => Ok(numbers),
        Err(_) => fail!(TypeError, "{N} numbers are needed here"),
    }
}

/// The low 64 bits of a whole number.
pub fn bits(m: &mut Machine, value: Value) -> Outcome<u64> {
    match m.scalar(value) {
        Some(Scalar::Int(whole)) => Ok(whole as u64),
        _ => m.index(value).map(|whole| whole as u64),
    }
}

fn term(m: &mut Machine, value: Value) -> Outcome<Term<ArrayId>> {
    m.scalar(value)
        .map_or_else(|| array_of(m, value).map(Term::Tensor), |number| Ok(Term::Number(number)))
}

fn terms(m: &mut Machine, values: Value) -> Outcome<Vec<Term<ArrayId>>> {
    match m.items(values)? {
        values if values.is_empty() => fail!(ValueError, "at least one tensor is needed here"),
        values if values.len() > MAX_OPERANDS => {
            fail!(as Limit, "a step takes at most {MAX_OPERANDS} tensors, not {}", values.len())
        }
        values => values.into_iter().map(|value| term(m, value)).collect(),
    }
}

/// Converts options to JSON as a scene would write them. Those that are `None` are left out.
fn json(m: &mut Machine, value: Value, depth: usize) -> Outcome<Json> {
    if let Some(number) = m.scalar(value) {
        return Ok(serde_json::json!(number));
    }
    if let Ok(text) = m.text_of(value) {
        return Ok((*text).into());
    }
    match (m.sequence(value).map(<[Value]>::to_vec), depth) {
        (Some(items), ..4) if items.len() <= 64 => {
            items.into_iter().map(|item| json(m, item, depth + 1)).collect()
        }
        (None, 0) => {
            let entries =
                m.entries(value)?.into_iter().filter(|[_, value]| value.given().is_some());
            entries
                .map(|[key, value]| Ok((m.text_of(key)?.to_string(), json(m, value, 1)?)))
                .collect()
        }
        _ => m.index(value).map(|whole| serde_json::json!(Scalar::from(whole))),
    }
}

pub fn read<T: DeserializeOwned>(m: &mut Machine, value: Value) -> Outcome<T> {
    serde_json::from_value(json(m, value, 0)?)
        .map_err(|error| Stop::failed("TypeError", Error::new(error.to_string())))
}

fn library_of(m: &mut Machine, class: Value) -> Outcome<Rules> {
    m.attribute(class, "_library").and_then(|name| read(m, name))
}

/// Turns a step's refusal into the exception that this tensor's library would raise.
fn failure(m: &mut Machine, tensor: Value, error: Error) -> Box<Stop> {
    let library = array_of(m, tensor).and_then(|array| Ok(m.host::<Runtime>()?[array].library));
    let class = match library {
        Ok(Rules::Numpy | Rules::Tensorflow) => "ValueError",
        Ok(Rules::Jax) => "TypeError",
        _ => "RuntimeError",
    };
    Stop::failed(class, error)
}

pub fn instance(m: &mut Machine, class: Value, array: ArrayId) -> Outcome {
    m.new_foreign(class, array.0)
}

/// Wraps an array as a plain tensor of `model`'s library. NumPy has separate classes for scalars.
pub fn like(m: &mut Machine, model: Value, array: ArrayId) -> Outcome {
    let of = m.host::<Runtime>()?.signature(array);
    let dtype =
        (of.rank() == 0).then_some(of.dtype).filter(|_| m.special(model, "_scalar_bool").is_some());
    let scalar = dtype.and_then(|dtype| m.special_named(model, &format!("_scalar_{dtype}")));
    let class = scalar.or(m.special(model, "_plain"));
    instance(m, class.unwrap_or(Value::None), array)
}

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
    if let (&Ok(view), Some(step), Term::Tensor(_)) = (&result, of_view, operands[0]) {
        runtime.make_view(view, first, step, &operands[1..]);
        let class = m.special(model, "_plain").unwrap_or(Value::None);
        return instance(m, class, view);
    }
    result.map_err(|error| failure(m, model, error)).and_then(|result| like(m, model, result))
}

/// Reads an input's label. An input without one only serves a call.
fn labelled(m: &mut Machine, label: Value) -> Outcome<(Origin, Rc<str>)> {
    Ok(match label.given() {
        Some(label) => (Origin::Made, m.text_of(label)?),
        None => (Origin::Helper, "indices".into()),
    })
}

/// An input that is about to be made.
pub struct Made {
    class: Value,
    origin: Origin,
    pub label: Rc<str>,
    pub of: Signature,
}

impl Made {
    pub fn read(m: &mut Machine, [class, dtype, sizes, label]: [Value; 4]) -> Outcome<Self> {
        let (dtype, (origin, label)): (DType, _) = (read(m, dtype)?, labelled(m, label)?);
        let sizes = m
            .items(sizes)?
            .into_iter()
            .map(|size| m.index(size).map(i128::from))
            .collect::<Outcome<Vec<_>>>()?;
        let shape = shape::checked(sizes).map_err(|error| Stop::failed("ValueError", error))?;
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
        let (graph, now) = (&mut runtime.graph, |own: Moment| (own.statement, own.span));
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

fn customised(m: &mut Machine, y: Value, inputs: Value, saved: Value, backward: Value) -> Outcome {
    let [inputs, saved] = [inputs, saved].map(|tensors| {
        m.items(tensors)?.into_iter().map(|tensor| array_of(m, tensor)).collect::<Outcome<Vec<_>>>()
    });
    let (own, inputs, saved) = (array_of(m, y)?, inputs?, saved?);
    let runtime = runtime(m)?;
    let contents =
        inputs.iter().map(|&input| runtime.operand(input)).collect::<Result<Vec<_>>>()?;
    let node = runtime.read(own).and_then(|content| runtime.stop(own, vec![content.node]))?;
    if let Origin::Step(computed) = &mut runtime.graph.nodes[node.0].origin {
        computed.hidden = contents.iter().map(|content| content.node).collect();
    }
    let (histories, saved): (Vec<_>, _) = (
        contents.iter().map(|content| content.history).collect(),
        saved.iter().map(|&array| runtime.saved(array)).collect(),
    );
    let history = histories
        .iter()
        .any(Option::is_some)
        .then(|| runtime.add_entry(Kind::Custom(node, backward), histories, saved));
    let result =
        runtime.add_array(runtime[own].library, Content { node, history, is_cut: false })?;
    like(m, y, result)
}
