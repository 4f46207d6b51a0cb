//! Spells out how a cell got its value or its gradient, and where that goes.

use std::cell::RefCell;

use itertools::Itertools;

use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::{CellSet, Region};
use crate::writing::notation::{self, LISTED, counted, list};
use crate::writing::{Factor, MAX_TERMS, SumOfProducts, Working};

/// Up to this many sources are asked one by one whether a gradient passes to them.
const MAX_ASKED_SOURCES: usize = 256;

#[derive(Default)]
pub struct Arithmetic {
    /// A sentence to a line.
    pub lines: Vec<String>,
    /// The cells that multiply the upstream gradient in the sum, by their tensor's name.
    pub factors: Vec<(String, Vec<usize>)>,
}

impl Explainer {
    /// `reached` holds, by id, the cells that the selection is connected to.
    pub fn arithmetic(
        &self,
        subject: Subject,
        index: &[usize],
        reached: &[CellSet],
    ) -> Result<Arithmetic> {
        let lines = match subject {
            Subject::Gradient(id) => return self.of_gradient(id, index),
            Subject::Value(id) => self.of_value(id, index, &reached[0])?,
            Subject::Mask(id) => self.mask_lines(id, index)?,
            Subject::Parameters(id) => self.parameter_lines(id, index[0] == 1)?,
        };
        Ok(Arithmetic { lines, factors: vec![] })
    }

    /// `x[0], x[1], … (12 cells)`
    pub fn listed(&self, subject: Subject, cells: &CellSet) -> String {
        let (name, count) = (self.mention(subject), cells.len());
        let names = list(cells.cells().map(|index| notation::cell(&name, &index)), count, ", ");
        match count > LISTED {
            _ if cells.is_widened => format!("cells of {name} that are too scattered to list"),
            true => format!("{names} ({})", counted(count as u64, "cell")),
            false => names,
        }
    }

    fn of_value(&self, id: usize, index: &[usize], in_x: &CellSet) -> Result<Vec<String>> {
        let (own, topology) = (self.with_name(Subject::Value(id))?, self.run.topology());
        let (only, mut lines) = (Region::cell(index, own.values.shape()), vec![]);
        if let Some(k) = topology.producer(id) {
            let (op, at) = (&self.run.ops()[k], self.tensors_of(k)?);
            lines.push(own.equation(index, op.value(&at, index)));
            lines.extend(op.remark(&at, index));
            if !topology.inputs[k].contains(&0) && !in_x.is_empty() {
                let sources =
                    || format!("It goes back to {}", self.listed(Subject::Value(0), in_x));
                lines.push(self.receptive_field(id, in_x).unwrap_or_else(sources));
            }
        }
        let mut fates = vec![];
        for (k, slot) in topology.uses(id) {
            let (op, at) = (&self.run.ops()[k], self.tensors_of(k)?);
            fates.push(match (op.fate(&at, index), op.readers(&at, slot, &only)?) {
                (Some(fate), _) => fate,
                (None, readers) if readers.is_empty() => {
                    format!("is read by no cell of {}", at.y)
                }
                (None, readers) => {
                    format!("goes to {}", self.listed(Subject::Value(self.result(k)), &readers))
                }
            });
        }
        let fate = fates.iter().unique().join(", and ");
        if lines.is_empty() {
            lines.push(
                format!("{} = {} {fate}", own.cell(index), own.exact(index)).trim_end().into(),
            );
        } else if !fate.is_empty() {
            lines.push(format!("It {fate}"));
        }
        Ok(lines)
    }

    /// Of a cell that comes after a window, how far its sources in x reach along the axes that the
    /// first window slides on.
    fn receptive_field(&self, id: usize, in_x: &CellSet) -> Option<String> {
        let sliding = self.run.ops()[..=self.run.topology().producer(id)?]
            .iter()
            .find_map(|op| op.sliding())?;
        let rank = self.run.values()[0].shape().len();
        let reach = |axis: usize| {
            let runs =
                in_x.regions().iter().filter(|_| axis < rank).flat_map(|region| region.runs(axis));
            runs.flat_map(|run| [run.start, run.end]).minmax().into_option()
        };
        let spans: Vec<_> =
            sliding.axes.iter().map(|along| reach(along.axis)).collect::<Option<_>>()?;
        let size = spans.iter().map(|(begin, end)| end - begin).join("×");
        let parts = (0..rank)
            .map(|axis| reach(axis).map(|(begin, end)| format!("{begin}:{end}")))
            .collect::<Option<Vec<_>>>()?;
        let (x, count) = (self.mention(Subject::Value(0)), counted(in_x.len() as u64, "cell"));
        (!in_x.is_widened).then(|| {
            format!(
                "Its receptive field spans {size}: it reads {count} of {x}[{}]",
                parts.join(", ")
            )
        })
    }

    fn of_gradient(&self, id: usize, index: &[usize]) -> Result<Arithmetic> {
        let own = self.with_name(Subject::Gradient(id))?;
        let mut arithmetic = match id == self.last() {
            true => Arithmetic {
                lines: vec![format!(
                    "{} = {} arrives from upstream",
                    own.cell(index),
                    own.exact(index)
                )],
                factors: vec![],
            },
            false => self.chain_rule(id, index)?,
        };
        if self.exists(Subject::Parameters(id)) {
            let value = if self.is_hot(id, index) { "on" } else { "off" };
            arithmetic.lines.push(format!("It adds into d {value}"));
        } else if let Some(k) = self.run.topology().producer(id) {
            arithmetic.lines.extend(self.onward(k, index)?);
        }
        Ok(arithmetic)
    }

    /// The sum, over every cell that reads this one, of that cell's gradient times the slope.
    fn chain_rule(&self, id: usize, index: &[usize]) -> Result<Arithmetic> {
        let (own, x) =
            (self.with_name(Subject::Gradient(id))?, self.with_name(Subject::Value(id))?);
        let mut uses = vec![];
        for &(k, slot) in self.run.reach(id).contributions.iter().rev() {
            let (op, at) = (&self.run.ops()[k], self.tensors_of(k)?);
            let readers = op.readers(&at, slot, &Region::cell(index, x.values.shape()))?;
            uses.push((op, slot, at, self.with_name(Subject::Gradient(self.result(k)))?, readers));
        }
        if let [(op, _, at, dy, _)] = &uses[..]
            && let Some((working, line)) = op.gradient(at, dy, index)
        {
            return Ok(Arithmetic {
                lines: vec![own.equation(index, working), line],
                factors: vec![],
            });
        }
        let reason = &RefCell::new(String::new());
        let sum = SumOfProducts::new(uses.iter().flat_map(|(op, slot, at, dy, readers)| {
            readers.cells().take(MAX_TERMS + 1).flat_map(move |reader| {
                let slope = op.slope(at, *slot, index, &reader);
                if !slope.reason.is_empty() {
                    reason.replace(slope.reason);
                }
                slope
                    .terms
                    .into_iter()
                    .map(move |factors| [vec![dy.factor(reader.clone())], factors].concat())
            })
        }));
        let working = match (sum.terms.len(), reason.take()) {
            _ if uses.is_empty() => Working::reason(format!(
                "no gradient flows from {} to {}",
                self.mention(Subject::Value(self.last())),
                x
            )),
            (0, reason) if reason.is_empty() => {
                let results =
                    uses.iter().map(|(_, _, at, ..)| at.y.to_string()).unique().join(" or ");
                Working::reason(format!("no cell of {results} reads {}", x.cell(index)))
            }
            (0, reason) => Working::reason(reason),
            (1, reason) => Working { reason, ..sum.working() },
            _ => sum.working(),
        };
        let factors = sum.terms.iter().flat_map(|term| &term[1..]).flat_map(Factor::cells);
        let factors = factors.map(|(tensor, index)| (tensor.name.clone(), index)).collect();
        Ok(Arithmetic { lines: vec![own.equation(index, working)], factors })
    }

    /// Where the gradient of a cell of step `k`'s result goes, if its inputs have gradients.
    fn onward(&self, k: usize, index: &[usize]) -> Result<Option<String>> {
        let (op, at) = (&self.run.ops()[k], self.tensors_of(k)?);
        let (mut targets, mut reason) = (vec![], None);
        for (slot, &input) in self.run.topology().inputs[k].iter().enumerate() {
            if !self.exists(Subject::Gradient(input))
                || !self.run.reach(input).contributions.contains(&(k, slot))
            {
                continue;
            }
            let mut sources = op.sources(&at, slot, &Region::cell(index, at.y.values.shape()))?;
            reason.get_or_insert_with(|| match op.mark_result(index) {
                Some(_) => "It falls on constant padding, and goes no further".into(),
                None => "It goes no further".to_string(),
            });
            if sources.len() <= MAX_ASKED_SOURCES {
                let passes =
                    |source: &Vec<usize>| !op.slope(&at, slot, source, index).terms.is_empty();
                sources = CellSet::of_cells(
                    sources.cells().filter(passes),
                    at.inputs[slot].values.shape(),
                );
            }
            targets.extend(
                (!sources.is_empty()).then(|| self.listed(Subject::Gradient(input), &sources)),
            );
        }
        Ok(if targets.is_empty() {
            reason
        } else {
            Some(format!("It adds into {}", targets.iter().unique().join(" and ")))
        })
    }
}
