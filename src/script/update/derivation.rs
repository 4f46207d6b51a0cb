//! Follows one cell of a weight's new value back through the steps that made it.

use itertools::Itertools;

use super::expression::{Expression, Operation};
use super::formula::FormulaUse;
use super::spelling::{OperandNames, Spelt, enclosed};
use crate::error::{Result, refuse};
use crate::ops::{Bits, Family, Step, Tensors, Way};
use crate::script::graph::{Argument, Computed, Id, RunGraph, RunPoint};
use crate::tensor::{DType, shape};
use crate::writing::Named;

/// A derivation with more steps would be too long to read.
const MAX_STEPS: usize = 200;

/// A tensor of the run, and an index into it.
type RunCell = (Id, Vec<usize>);

#[derive(Clone)]
pub struct Quantity {
    /// Empty for a number that is only written out.
    pub name: String,
    pub value: f64,
    pub dtype: DType,
    pub role: QuantityRole,
    /// None for a number.
    pub cell: Option<RunCell>,
}

#[derive(Clone)]
pub enum QuantityRole {
    Weight,
    Gradient,
    /// A number, or a tensor from before the update.
    Given,
    /// Worked out from other quantities. A stage of a library's optimiser also has a description.
    Stage(Expression, String),
    /// The result of a step that is not elementwise, with that step's title.
    Whole(&'static str),
}

#[derive(Clone)]
pub struct Derivation {
    /// The weight's old value comes first.
    pub quantities: Vec<Quantity>,
    /// The quantities that get a line, in the order in which they were worked out.
    pub lines: Vec<usize>,
    /// The index of the weight's new value. If nothing wrote to the cell, it is 0, that of the old
    /// value.
    pub result: usize,
    /// The indices of all the values that the weight has in turn.
    pub versions: Vec<usize>,
}

/// The tensors at which an update begins and ends.
pub struct UpdateEnds {
    pub before: Id,
    pub gradient: Option<Id>,
    pub after: Id,
    /// Tensors before this one count as given.
    pub first: Id,
}

impl Derivation {
    /// `symbol` is what the lines call the weight.
    pub fn new(
        graph: &mut RunGraph,
        code: &str,
        ends: &UpdateEnds,
        index: &[usize],
        symbol: &str,
    ) -> Result<Self> {
        if graph[ends.after].signature.shape != graph[ends.before].signature.shape {
            refuse!("the code gives this weight another shape");
        }
        let spelling = OperandNames::new(code)?;
        let (quantities, known) = (vec![], vec![]);
        let mut walk = Deriver {
            graph,
            spelling,
            first: ends.first,
            quantities,
            known,
            steps: 0,
            whole_call: None,
        };
        walk.begin_with((ends.before, index.into()), symbol.into(), QuantityRole::Weight)?;
        if let Some(gradient) = ends.gradient {
            walk.begin_with(
                (gradient, index.into()),
                format!("d{symbol}"),
                QuantityRole::Gradient,
            )?;
        }
        let own = Spelt { text: symbol.into(), is_place: true };
        let Expression::Symbol(result) =
            walk.tensor((ends.after, index.into()), Some(own), None)?
        else {
            unreachable!("what has a place is a quantity")
        };
        let value = walk.value(&(ends.after, index.into()))?;
        let (mut quantities, dtype) = (walk.quantities, graph[ends.after].signature.dtype);
        if result > 0 && !matches!(quantities[result].role, QuantityRole::Gradient) {
            // Earlier lines call the weight what the last line calls it.
            let alias = quantities[result].name.clone();
            let namesakes = quantities.iter_mut().filter(|own| own.name == alias);
            namesakes.for_each(|own| own.name = symbol.into());
            (quantities[result].value, quantities[result].dtype) = (value, dtype);
        }
        let versions = quantities.iter().positions(|own| own.name == symbol).collect();
        let is_line = |&i: &usize| {
            matches!(quantities[i].role, QuantityRole::Stage(..) | QuantityRole::Whole(_))
        };
        let (mut lines, given): (Vec<_>, Vec<_>) = (0..quantities.len()).partition(is_line);
        lines.sort_by_key(|&i| quantities[i].cell.as_ref().map(|(id, _)| *id));
        let mut taken: Vec<String> = vec![];
        for &i in given.iter().chain(&lines) {
            let name = &mut quantities[i].name;
            let earlier = taken.iter().filter(|own| *own == name && !own.is_empty()).count();
            taken.push(name.clone());
            *name += &["", "′", "″", "‴"]
                .get(earlier)
                .map_or("′".repeat(earlier), |own| (*own).into());
        }
        Ok(Self { quantities, lines, result, versions })
    }

    pub fn expression(&self, i: usize) -> Option<&Expression> {
        if let QuantityRole::Stage(expression, _) = &self.quantities[i].role {
            Some(expression)
        } else {
            None
        }
    }

    /// The quantities that the stages read and do not work out, in the order in which they are met.
    pub fn given(&self) -> Vec<usize> {
        let read =
            self.lines.iter().filter_map(|&i| self.expression(i)).flat_map(Expression::symbols);
        read.filter(|&i| self.expression(i).is_none()).unique().collect()
    }

    /// Works out the same update in float64, with `given` supplying the given quantities.
    pub fn reworked(&self, given: &dyn Fn(usize) -> f64) -> Self {
        let mut other = self.clone();
        for (i, own) in other.quantities.iter_mut().enumerate() {
            (own.value, own.dtype) = (self.worked_out(i, given), DType::Float64);
        }
        other
    }

    /// Works out one quantity, with `given` supplying the given quantities.
    pub fn worked_out(&self, wanted: usize, given: &dyn Fn(usize) -> f64) -> f64 {
        let mut values = (0..self.quantities.len()).map(given).collect_vec();
        for &i in &self.lines {
            if let Some(expression) = self.expression(i) {
                values[i] = expression.value(&|own| values[own]);
            }
        }
        values[wanted]
    }
}

struct Deriver<'a> {
    graph: &'a mut RunGraph,
    spelling: OperandNames<'a>,
    first: Id,
    quantities: Vec<Quantity>,
    /// The cells that are already quantities, each with its index.
    known: Vec<(RunCell, usize)>,
    steps: usize,
    /// If the current call has a step that is not elementwise, that step's title.
    whole_call: Option<&'static str>,
}

impl Deriver<'_> {
    /// Adds a quantity for a cell. Any cell that it was only moved from is the same quantity.
    fn begin_with(&mut self, cell: RunCell, name: String, role: QuantityRole) -> Result<()> {
        let own = self.add(cell.clone(), name, role)?;
        let (first, mut cell) = (std::mem::replace(&mut self.first, Id(0)), cell);
        while let Some(source) = self.moved_from(&cell)? {
            self.known.push((source.clone(), own));
            cell = source;
        }
        self.first = first;
        Ok(())
    }

    fn value(&mut self, (id, index): &RunCell) -> Result<f64> {
        Ok(self.graph.cells(*id)?.at(index).to_f64())
    }

    fn add(&mut self, cell: RunCell, name: String, role: QuantityRole) -> Result<usize> {
        let (value, dtype) = (self.value(&cell)?, self.graph[cell.0].signature.dtype);
        let name = enclosed(&name);
        self.known.push((cell.clone(), self.quantities.len()));
        self.quantities.push(Quantity { name, value, dtype, role, cell: Some(cell) });
        Ok(self.quantities.len() - 1)
    }

    fn number(&mut self, value: f64, name: &str) -> Expression {
        let name = enclosed(name);
        let is_same = |own: &Quantity| {
            own.cell.is_none() && own.name == name && own.value.to_bits() == value.to_bits()
        };
        Expression::Symbol(self.quantities.iter().position(is_same).unwrap_or_else(|| {
            let (dtype, role) = (DType::Float64, QuantityRole::Given);
            self.quantities.push(Quantity { name, value, dtype, role, cell: None });
            self.quantities.len() - 1
        }))
    }

    /// The step that made a tensor in the course of the update.
    fn maker(&self, id: Id) -> Option<Computed> {
        self.graph[id].computed().filter(|_| id >= self.first).cloned()
    }

    /// The cell of `operand` that an elementwise step reads for this cell of its result.
    fn read(&self, operand: Id, result: &[usize]) -> RunCell {
        let shape = &self.graph[operand].signature.shape;
        let index = result[result.len() - shape.len()..].iter().zip(shape);
        (operand, index.map(|(&i, &len)| if len == 1 { 0 } else { i }).collect())
    }

    /// The one cell that this is a copy of, if its step only moves cells.
    fn moved_from(&mut self, cell: &RunCell) -> Result<Option<RunCell>> {
        let (id, index) = cell;
        let Some(Computed { step, op, terms, formula, .. }) = self.maker(*id) else {
            return Ok(None);
        };
        let first = terms.first().and_then(Argument::tensor);
        if let Some(FormulaUse { formula, .. }) = formula {
            // A gradient that is added to the zeros of `zero_grad` has not been accumulated.
            let is_sum = matches!(&formula.expression, Expression::Apply(Operation::Add, parts)
                if parts.iter().all(|part| matches!(part, Expression::Symbol(_))));
            let (true, Some(first), Some(&Argument::Tensor(second))) =
                (is_sum, first, terms.get(1))
            else {
                return Ok(None);
            };
            let earlier = self.graph.cells(first)?;
            let cells = earlier.cells()?;
            let is_zeroed = (0..earlier.size()).all(|i| cells.number(i) == 0.0);
            return Ok(is_zeroed.then(|| self.read(second, index)));
        }
        let source = match (&step, step.about().family) {
            (Step::StopGradient | Step::Cast(_), _) => first.map(|first| (first, index.clone())),
            (Step::Slice(_) | Step::Pad(_) | Step::Subsample(_), _)
            | (_, Family::Rearranging | Family::Indexing) => {
                let named = |values| Named { name: String::new(), values, is_mentioned: false };
                let y = self.graph.cells(*id)?;
                for input in terms.iter().filter_map(Argument::tensor) {
                    self.graph.cells(input)?;
                }
                let only = Bits::at([shape::offset_of(index, y.shape())], y.size());
                let at = Tensors {
                    inputs: self.graph.known_cells(&terms)?.into_iter().map(named).collect(),
                    y: named(y),
                    mask: None,
                    worked_out: Default::default(),
                    links: Default::default(),
                };
                let mut sources = vec![];
                for (slot, term) in terms.iter().enumerate() {
                    let values = &at.inputs[slot].values;
                    if let Some(input) = term.tensor().filter(|_| values.dtype().is_float()) {
                        let read = op.paths(&at, slot)?.follow(Way::Back, only.clone());
                        let index = |offset| (input, shape::index_of(offset, values.shape()));
                        sources.extend(read.offsets().take(2).map(index));
                    }
                }
                sources.into_iter().exactly_one().ok()
            }
            _ => None,
        };
        let Some(source) = source else { return Ok(None) };
        let is_rounding =
            matches!(step, Step::Cast(_)) && self.graph[*id].signature.dtype.is_float();
        let is_same = self.value(&source)?.to_bits() == self.value(cell)?.to_bits();
        Ok((is_same || is_rounding).then_some(source))
    }

    /// Derives one cell. `spelt` is what the code that reads it calls it, and `reader` is when that
    /// code ran.
    fn tensor(
        &mut self,
        mut cell: RunCell,
        spelt: Option<Spelt>,
        reader: Option<RunPoint>,
    ) -> Result<Expression> {
        let mut variable = None;
        loop {
            if let Some(&(_, known)) = self.known.iter().find(|(own, _)| *own == cell) {
                return Ok(Expression::Symbol(known));
            }
            self.steps += 1;
            if self.steps > MAX_STEPS {
                refuse!(as Limit, "it takes more than {MAX_STEPS} steps");
            }
            variable = self.graph[cell.0].variable.as_deref().map(String::from).or(variable);
            let Some(source) = self.moved_from(&cell)? else { break };
            cell = source;
        }
        let (node, is_place) =
            (&self.graph[cell.0], spelt.as_ref().is_some_and(|own| own.is_place));
        let moment = node.moment;
        // In `mu * v + grad(f)(w)`, a part of the update comes before the backward pass.
        let is_inside =
            reader.is_some_and(|own| own.span.holds(moment.span) && own.span != moment.span);
        let is_early = is_inside && !is_place && variable.is_none();
        let maker = node.computed().filter(|_| cell.0 >= self.first || is_early).cloned();
        // A call's intermediate results are not among the arguments that the code passed to it.
        let is_working = maker.is_some()
            && reader
                .is_some_and(|own| (own.span, own.statement) == (moment.span, moment.statement));
        let spelt = spelt.filter(|_| !is_working).map(|own| own.text);
        let place = spelt.clone().filter(|_| is_place);
        let Some(computed) = maker else {
            let name =
                place.or(variable).or(spelt).unwrap_or_else(|| match node.signature.rank() {
                    0 => String::new(),
                    _ => self.spelling.text(moment.span).unwrap_or_else(|| node.label.to_string()),
                });
            return self.add(cell, name, QuantityRole::Given).map(Expression::Symbol);
        };
        if let Some(applied) = &computed.formula {
            let expression = self.of_formula(&applied.formula.expression, applied, Some(&cell))?;
            let role = QuantityRole::Stage(expression, applied.formula.about.clone());
            return self.add(cell, applied.formula.name.clone(), role).map(Expression::Symbol);
        }
        // The variable of an attribute is only the last word of its path.
        let name = match (variable, place) {
            (Some(variable), Some(place)) if place.ends_with(&format!(".{variable}")) => {
                Some(place)
            }
            (variable, place) => variable.or(place),
        };
        let (about, counts) = (computed.step.about(), (self.quantities.len(), self.known.len()));
        let function = computed.op.cell_function().filter(|_| about.family != Family::Logic);
        let operation = function.map(|function| Operation::of_step(&computed.step, function));
        let expression = operation.map(|own| self.of_step(&computed, own, &cell)).transpose()?;
        let (title, name) = match (expression, self.whole_call, name) {
            (Some(expression), None, None) => return Ok(expression),
            (Some(expression), None, Some(name)) => {
                let role = QuantityRole::Stage(expression, String::new());
                return self.add(cell, name, role).map(Expression::Symbol);
            }
            (_, title, name) => (title.unwrap_or(about.title), name),
        };
        // If any step of a call such as `std` is not elementwise, only the call's result is shown.
        self.whole_call = Some(title).filter(|_| is_working);
        if is_working {
            return Ok(Expression::Number(f64::NAN));
        }
        self.quantities.truncate(counts.0);
        self.known.truncate(counts.1);
        let name = name.or_else(|| self.spelling.text(moment.span));
        let name = name.unwrap_or_else(|| computed.step.name().into());
        self.add(cell, name, QuantityRole::Whole(title)).map(Expression::Symbol)
    }

    fn of_step(
        &mut self,
        of: &Computed,
        operation: Operation,
        cell: &RunCell,
    ) -> Result<Expression> {
        let moment = self.graph[cell.0].moment;
        let names = self.spelling.operands(moment.span, &of.step, of.terms.len());
        let mut operands = vec![];
        for (term, spelt) in of.terms.iter().zip(names) {
            operands.push(match (*term, spelt) {
                (Argument::Tensor(id), spelt) => {
                    self.tensor(self.read(id, &cell.1), spelt, Some(moment))?
                }
                (Argument::Number(number), Some(spelt)) => {
                    self.number(number.to_f64(), &spelt.text)
                }
                (Argument::Number(number), None) => match number.to_integer() {
                    Some(-9999..=9999) => Expression::Number(number.to_f64()),
                    _ => self.number(number.to_f64(), ""),
                },
            });
            if self.whole_call.is_some() {
                return Ok(Expression::Number(f64::NAN));
            }
        }
        if let (Step::Clamp, [x, least, most]) = (&of.step, &operands[..]) {
            let bounded = |x, operation, bound: &Expression| match bound
                .value(&|i| self.quantities[i].value)
            {
                open if open.is_infinite() && (open > 0.0) == (operation == Operation::Min) => x,
                _ => Expression::Apply(operation, vec![x, bound.clone()]),
            };
            return Ok(bounded(bounded(x.clone(), Operation::Max, least), Operation::Min, most));
        }
        let is_square = match (&operation, &operands[..]) {
            (Operation::Mul, [a, b]) => a == b,
            (Operation::Pow, [_, exponent]) => *exponent == Expression::Number(2.0),
            _ => false,
        };
        operands.truncate(if is_square { 1 } else { 3 });
        Ok(Expression::Apply(if is_square { Operation::Square } else { operation }, operands))
    }

    /// Walks a formula together with the steps that it made. A part without a cell was a plain
    /// number.
    fn of_formula(
        &mut self,
        part: &Expression,
        applied: &FormulaUse,
        cell: Option<&RunCell>,
    ) -> Result<Expression> {
        match (part, cell) {
            (Expression::Number(_), _) => Ok(part.clone()),
            (&Expression::Symbol(i), None) => {
                let number = applied.numbers[i].expect("an operand with no cell is a number");
                Ok(self.number(number, &applied.formula.operands[i]))
            }
            (&Expression::Symbol(i), Some(cell)) => {
                let text = applied.formula.operands[i].clone();
                self.tensor(cell.clone(), Some(Spelt { text, is_place: true }), None)
            }
            (Expression::Apply(operation, parts), _) => {
                let terms = match cell.map(|(id, _)| self.maker(*id)) {
                    Some(Some(computed)) => computed.terms.to_vec(),
                    Some(None) => refuse!("the run no longer has its steps"),
                    None => vec![],
                };
                let mut operands = vec![];
                for (slot, part) in parts.iter().enumerate() {
                    let operand = terms.get(slot).and_then(Argument::tensor).zip(cell);
                    let read = operand.map(|(id, (_, index))| self.read(id, index));
                    operands.push(self.of_formula(part, applied, read.as_ref())?);
                }
                Ok(Expression::Apply(operation.clone(), operands))
            }
        }
    }
}
