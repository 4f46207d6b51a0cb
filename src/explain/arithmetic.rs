//! Spells out how a cell got its value, and where the value goes.

use std::ops::Range;

use itertools::Itertools;

use super::notation::{self, LISTED, counted, list, operand, term};
use super::working::{self, Calculation, Working};
use super::{Explainer, Subject};
use crate::error::Result;
use crate::kernels::AxisRule;
use crate::ops::{Combine, DropoutOp, Indexed, OneHotOp, Op, Operator, Region, SoftmaxOp};
use crate::tensor::{DType, Tensor, shape};

/// A tensor with its name.
struct Named {
    name: String,
    values: Tensor,
}

impl Named {
    fn cell(&self, index: &[usize]) -> String {
        notation::cell(&self.name, index)
    }

    fn exact(&self, index: &[usize]) -> String {
        notation::exact(self.values.at(index), self.values.dtype())
    }

    fn number(&self, index: &[usize]) -> f64 {
        self.values.at(index).to_f64()
    }

    fn only(&self, index: &[usize]) -> Region {
        Region::cell(index, self.values.shape())
    }

    fn cells(&self, region: &Region) -> String {
        let count = region.len();
        let names = list(region.cells().map(|index| self.cell(&index)), count, ", ");
        if count > LISTED { format!("{names} ({})", counted(count as u64, "cell")) } else { names }
    }

    /// `x[0,:]`
    fn lane(&self, index: &[usize], axes: &Range<usize>) -> String {
        let part =
            |(a, i): (usize, &usize)| if axes.contains(&a) { ":".into() } else { i.to_string() };
        notation::cell(&self.name, &index.iter().enumerate().map(part).collect_vec())
    }

    /// `dy[0] + dy[2] = 1 + 3`, for the first few of `count` cells.
    fn sum(&self, cells: &[Vec<usize>], count: usize) -> Working {
        let names = list(cells.iter().map(|index| self.cell(index)), count, " + ");
        let terms = cells.iter().map(|index| vec![self.number(index)]);
        Working {
            calculation: (count > 1).then(|| Calculation::sum(terms, count)),
            ..Working::formula(if count == 0 { "an empty sum".into() } else { names })
        }
    }

    fn equation(&self, index: &[usize], working: Working) -> String {
        working.equation(self.cell(index), self.values.at(index), self.values.dtype())
    }
}

impl Explainer {
    pub(super) fn arithmetic(&self, subject: Subject, index: &[usize]) -> Result<Vec<String>> {
        let k = subject.level();
        match (subject, self.producer(k)) {
            (Subject::Gradient(_), _) => self.of_gradient(k, index),
            (Subject::Mask(_), Some(Op::Dropout(op))) => self.of_mask(k, op, index),
            (Subject::Parameters(_), Some(Op::OneHot(op))) => self.of_sum(k, op, index[0] == 1),
            _ => self.of_value(k, index),
        }
    }

    fn with_name(&self, subject: Subject) -> Result<Named> {
        Ok(Named { name: self.name(subject), values: self.values(subject)? })
    }

    fn of_value(&self, k: usize, index: &[usize]) -> Result<Vec<String>> {
        let own = self.with_name(Subject::Value(k))?;
        let mut lines = vec![];
        if let Some(op) = self.producer(k) {
            let x = self.with_name(Subject::Value(k - 1))?;
            let working = match op {
                Op::Pad(pad) => padded(&pad.indexed, &pad.mode.to_string(), &x, index),
                Op::Slice(slice) => strided(&slice.indexed, &x, index),
                Op::Subsample(subsample) => strided(&subsample.indexed, &x, index),
                Op::OneHot(op) => encoded(op, &x, index),
                Op::Dropout(op) => self.masked(k, op, &x, index)?,
                Op::Softmax(op) => normalised(op, &x, index),
            };
            lines.push(own.equation(index, working));
        }
        let reached = self.spread(k, own.only(index));
        if k > 1 && !reached[0].is_empty() {
            lines.push(format!(
                "It goes back to {}",
                self.with_name(Subject::Value(0))?.cells(&reached[0])
            ));
        }
        if let Some(op) = self.run.ops().get(k) {
            let y = self.with_name(Subject::Value(k + 1))?;
            let fate = match op {
                Op::OneHot(op) => lights(op, &own, &y, index),
                _ if reached[k + 1].is_empty() => format!("is read by no cell of {}", y.name),
                _ => format!("goes to {}", y.cells(&reached[k + 1])),
            };
            lines.push(if k == 0 {
                format!("{} = {} {fate}", own.cell(index), own.exact(index))
            } else {
                format!("It {fate}")
            });
        }
        if lines.is_empty() {
            lines.push(format!("{} = {}", own.cell(index), own.exact(index)));
        }
        Ok(lines)
    }

    fn of_gradient(&self, k: usize, index: &[usize]) -> Result<Vec<String>> {
        let own = self.with_name(Subject::Gradient(k))?;
        let mut lines = vec![];
        match self.run.ops().get(k) {
            None => lines.push(format!(
                "{} = {} arrives from upstream",
                own.cell(index),
                own.exact(index)
            )),
            Some(op) => {
                let (dy, y) = (
                    self.with_name(Subject::Gradient(k + 1))?,
                    self.with_name(Subject::Value(k + 1))?,
                );
                let x = self.with_name(Subject::Value(k))?;
                let readers = op.readers(&own.only(index));
                let working = match op {
                    Op::Dropout(op) => self.masked(k + 1, op, &dy, index)?,
                    Op::Softmax(op) => {
                        let (row, working) = jacobian_row(op, [&x, &y, &dy], index, &readers);
                        lines.push(row);
                        working
                    }
                    _ if readers.is_empty() => {
                        Working::reason(format!("no cell of {} reads {}", y.name, x.cell(index)))
                    }
                    _ => dy.sum(&readers.cells().take(LISTED).collect_vec(), readers.len()),
                };
                lines.insert(0, own.equation(index, working));
            }
        }
        if self.exists(Subject::Parameters(k)) {
            lines.push(format!(
                "It adds into d {}",
                if self.is_hot(k, index)? { "on" } else { "off" }
            ));
        } else if let Some(op) = self.producer(k).filter(|_| self.exists(Subject::Gradient(k - 1)))
        {
            let sources = op.sources(&own.only(index));
            lines.push(match sources.is_empty() {
                true => "It falls on constant padding, and goes no further".into(),
                false => format!(
                    "It adds into {}",
                    self.with_name(Subject::Gradient(k - 1))?.cells(&sources)
                ),
            });
        }
        Ok(lines)
    }

    fn of_mask(&self, k: usize, op: &DropoutOp, index: &[usize]) -> Result<Vec<String>> {
        let mask = self.with_name(Subject::Mask(k))?;
        let own = op.mask_index(index);
        let (verb, side) =
            if mask.number(index) == 1.0 { ("keeps", "below") } else { ("drops", "at or above") };
        let covered = counted((mask.values.size() / op.mask.mask.size()) as u64, "cell");
        let worker = op.mask.worker(shape::offset_of(&own, &op.mask.mask.shape));
        Ok(vec![
            format!(
                "{} = {} {verb} {covered} of {}",
                mask.cell(&own),
                mask.exact(index),
                self.name(Subject::Value(k - 1))
            ),
            format!(
                "Worker {worker} of its tile drew 16 bits {side} ⌊(1 − {}) × 65536⌋ = {}",
                working::ratio(op.ratio),
                op.mask.threshold
            ),
        ])
    }

    fn of_sum(&self, k: usize, op: &OneHotOp, hot: bool) -> Result<Vec<String>> {
        let (sums, dy) =
            (self.with_name(Subject::Parameters(k))?, self.with_name(Subject::Gradient(k))?);
        let indices = self.run.value(k - 1)?;
        let (indices, lanes) = (indices.cells()?, op.lanes);
        let hot_in = |lane| op.hot(indices.get(lane));
        let hot_count = (0..lanes.count()).filter_map(hot_in).count();
        let offsets = (0..lanes.size()).filter(|&offset| {
            let (lane, position) = lanes.locate(offset);
            (hot_in(lane) == Some(position)) == hot
        });
        let cells = offsets.take(LISTED).map(|offset| shape::index_of(offset, dy.values.shape()));
        let terms =
            dy.sum(&cells.collect_vec(), if hot { hot_count } else { lanes.size() - hot_count });
        let value = if hot { "on" } else { "off" };
        Ok(vec![
            terms.equation(
                format!("d {value}"),
                sums.values.at(&[hot.into()]),
                sums.values.dtype(),
            ),
            format!(
                "It sums {} over the cells that hold the {value} value. The indices get no gradient",
                dy.name
            ),
        ])
    }

    /// Dropout, in either direction.
    fn masked(&self, k: usize, op: &DropoutOp, input: &Named, index: &[usize]) -> Result<Working> {
        if !op.drops() {
            let why =
                if op.training { "this ratio keeps every cell" } else { "inference drops nothing" };
            return Ok(Working { reason: why.into(), ..Working::formula(input.cell(index)) });
        }
        let mask = self.with_name(Subject::Mask(k))?;
        let (cell, keep) = (input.cell(index), mask.cell(&op.mask_index(index)));
        let factors = vec![input.number(index), mask.number(index), op.exact_scale()];
        Ok(Working {
            calculation: Some(Calculation::Sum { products: vec![factors], count: 1 }),
            ..Working::formula(format!("{cell} × {keep} × {}", working::dropout_scale(op.ratio)))
        })
    }
}

fn padded(op: &Indexed, mode: &str, x: &Named, index: &[usize]) -> Working {
    let Some(source) = op.source(index) else { return Working::reason("the pad value".into()) };
    let outside = op.rules.iter().zip(index).zip(&source).enumerate();
    let outside = outside.filter(|(_, ((rule, i), _))| !rule.core().contains(i)).map(
        |(axis, ((rule, &i), source))| {
            let position = rule.first as isize + (i as isize - rule.lead) * rule.step;
            format!(
                "{} to {source} on axis {axis}",
                notation::exact((position as i64).into(), DType::Int64)
            )
        },
    );
    let reason = match outside.collect_vec() {
        turns if turns.is_empty() => "a core cell".into(),
        turns => format!("{mode} mode sends index {}", turns.join(", and ")),
    };
    Working { reason, ..Working::formula(x.cell(&source)) }
}

fn strided(op: &Indexed, x: &Named, index: &[usize]) -> Working {
    let sum = |(rule, i): (&AxisRule, &usize)| {
        let distance =
            if rule.step.abs() == 1 { i.to_string() } else { format!("{i}·{}", rule.step.abs()) };
        match rule.first {
            0 => distance,
            first => format!("{first} {} {distance}", if rule.step < 0 { "−" } else { "+" }),
        }
    };
    let source = x.cell(&op.source(index).unwrap_or_default());
    let worked = format!("{}[{}]", x.name, op.rules.iter().zip(index).map(sum).join(", "));
    let is_plain = op.rules.iter().all(|rule| rule.first == 0 && rule.step == 1);
    Working::formula(if is_plain { source } else { format!("{worked} = {source}") })
}

fn encoded(op: &OneHotOp, x: &Named, index: &[usize]) -> Working {
    let mut lane = index.to_vec();
    let position = lane.remove(op.axis);
    let hot = op.hot(x.values.at(&lane));
    let [off, on] = op.values.map(|bits| op.output().dtype.decode(bits).to_f64());
    let is_hot = hot == Some(position);
    let a = f64::from(u8::from(is_hot));
    let working = match op.combine {
        Combine::Select => Working::formula(if is_hot { "on" } else { "off" }.into()),
        Combine::Blend => Working {
            calculation: Some(Calculation::Sum {
                products: vec![vec![a, on], vec![1.0 - a, off]],
                count: 2,
            }),
            ..Working::formula("a × on + (1 − a) × off".into())
        },
    };
    let verdict = match hot {
        Some(hot) if hot == position => format!("lights position {hot} of axis {}", op.axis),
        Some(hot) => format!("lights position {hot} of axis {}, not {position}", op.axis),
        None => format!("lies outside depth {}", op.lanes.len),
    };
    Working { reason: format!("{} = {} {verdict}", x.cell(&lane), x.exact(&lane)), ..working }
}

fn lights(op: &OneHotOp, x: &Named, y: &Named, index: &[usize]) -> String {
    let hot = op.hot(x.values.at(index));
    let mut cell = index.to_vec();
    cell.insert(op.axis, hot.unwrap_or(0));
    let lane = y.lane(&cell, &(op.axis..op.axis + 1));
    match hot {
        Some(_) => format!("lights {}, and leaves the rest of {lane} off", y.cell(&cell)),
        None => format!("lies outside depth {}, so all of {lane} is off", op.lanes.len),
    }
}

fn normalised(op: &SoftmaxOp, x: &Named, index: &[usize]) -> Working {
    let (dtype, region) = (op.output().dtype, op.sources(&x.only(index)));
    let numbers = || region.cells().map(|index| x.number(&index));
    let shift = if op.stable { numbers().fold(f64::NEG_INFINITY, f64::max) } else { 0.0 };
    let exp = |value: f64| dtype.round(dtype.round(value - shift).exp());
    let sum = dtype.accumulator().round(numbers().map(exp).sum());
    let less = if op.stable {
        format!(" − {}", operand(&notation::exact(shift.into(), dtype)))
    } else {
        String::new()
    };
    let (cell, lane, own) = (x.cell(index), x.lane(index, &op.axes), exp(x.number(index)));
    let overflows = !op.stable && sum.is_infinite();
    Working {
        formula: format!("exp({cell}{less}) / Σ exp({lane}{less})"),
        calculation: Some(Calculation::Quotient([own, sum])),
        reason: if overflows {
            format!("the exponentials overflow {dtype}")
        } else {
            String::new()
        },
    }
}

/// The derivatives of a lane of `y` by one cell of `x`, and their products with `dy`.
fn jacobian_row(
    op: &SoftmaxOp,
    [x, y, dy]: [&Named; 3],
    index: &[usize],
    lane: &Region,
) -> (String, Working) {
    let entry =
        |other: &[usize]| y.number(other) * (f64::from(u8::from(other == index)) - y.number(index));
    let entries = list(lane.cells().map(|other| term(entry(&other))), lane.len(), ", ");
    let product = |other: Vec<usize>| vec![dy.number(&other), entry(&other)];
    let (outputs, own) = (y.lane(index, &op.axes), y.cell(index));
    let row = format!(
        "Jacobian row J = ∂{outputs}/∂{} = {outputs} × (δ − {own}) = [{entries}]",
        x.cell(index)
    );
    let calculation = Some(Calculation::sum(lane.cells().map(product), lane.len()));
    let underflowed =
        lane.cells().find(|other| y.number(other) == 0.0 && dy.number(other).is_infinite());
    let reason = underflowed.map_or(String::new(), |other| {
        format!("{} underflowed to 0, and ∞ × 0 is NaN. Frameworks fuse softmax with its loss to avoid this", y.cell(&other))
    });
    (row, Working { formula: format!("{} · J", dy.lane(index, &op.axes)), calculation, reason })
}
