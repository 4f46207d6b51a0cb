//! Spells out how a cell got its value or its gradient, and where that goes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::walk::{Following, Walk};
use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::{Bits, CellSet, Cut, Sliding, Way};
use crate::script::InputRole;
use crate::tensor::shape;
use crate::writing::notation::{self, LISTED, counted, list};
use crate::writing::{Factor, MAX_TERMS, SumOfProducts, Working};

/// Up to this many source cells are checked one by one for whether a gradient passes to them.
const MAX_ASKED_SOURCES: usize = 256;
/// If more cells than this are cut off, they are counted and not named.
const MAX_NAMED_CUTS: usize = 3;

#[derive(Default)]
pub struct Arithmetic {
    /// One sentence for each line.
    pub lines: Vec<String>,
    /// The cells that multiply the upstream gradient in the sum, by their tensor's name.
    pub factors: BTreeMap<String, CellSet>,
    pub terms_by_size: Vec<usize>,
}

impl Explainer {
    /// Spells out one cell. `back` is the walk to its sources, and `field` its receptive field.
    pub fn arithmetic(
        &self,
        subject: Subject,
        index: &[usize],
        back: &Walk,
        field: Option<&CellSet>,
    ) -> Result<Arithmetic> {
        let lines = match subject {
            Subject::Gradient(id) => return self.of_gradient(id, index),
            Subject::Value(id) => return self.of_value(id, index, back, field),
            Subject::Mask(id) => self.mask_lines(id, index)?,
            Subject::Parameters(id) => self.parameter_lines(id, index[0] == 1)?,
        };
        Ok(Arithmetic { lines, ..Default::default() })
    }

    /// `x[0], x[1], … (12 cells)`
    pub fn listed(&self, subject: Subject, cells: &CellSet) -> String {
        let (name, count) = (self.mention(subject), cells.len());
        let names = list(cells.cells().map(|index| notation::cell(&name, &index)), count, ", ");
        match count > LISTED {
            true => format!("{names} ({})", counted(count as u64, "cell")),
            false => names,
        }
    }

    fn of_value(
        &self,
        id: usize,
        index: &[usize],
        back: &Walk,
        field: Option<&CellSet>,
    ) -> Result<Arithmetic> {
        let (own, topology) = (self.with_name(Subject::Value(id))?, self.run.topology());
        let (mut lines, mut terms_by_size) = (vec![], vec![]);
        if let Some(k) = topology.producer(id) {
            let (op, at) = (&self.run.ops()[k], self.tensors_of(k)?);
            let working = op.value(&at, index);
            terms_by_size = working.terms_by_size();
            lines.push(own.equation(index, working));
            lines.extend(op.remark(&at, index));
            lines.extend(self.cut_off(k, index)?);
            lines.extend(self.data_line(k, back, field)?);
        }
        let fates = topology.uses(id).map(|(k, slot)| self.fate(k, slot, index));
        let fate = fates.collect::<Result<Vec<_>>>()?.iter().unique().join(", and ");
        if lines.is_empty() {
            lines.push(
                format!("{} = {} {fate}", own.cell(index), own.exact(index)).trim_end().into(),
            );
        } else if !fate.is_empty() {
            lines.push(format!("It {fate}"));
        }
        Ok(Arithmetic { lines, terms_by_size, ..Default::default() })
    }

    /// The inputs that are data, and not weights. There is at least one, and the main one is first.
    pub(super) fn data(&self) -> Vec<usize> {
        let (scene, topology) = (self.run.scene(), self.run.topology());
        let weights: BTreeSet<_> = scene.captions.weights.iter().collect();
        let is_fed =
            |&id: &usize| !topology.is_number(id) && !weights.contains(&topology.names[id]);
        let ids: BTreeSet<_> = match &scene.script {
            Some(script) => {
                let data = script.inputs.iter().filter(|input| input.role == InputRole::Data);
                data.filter_map(|input| topology.find(&input.name)).collect()
            }
            None if weights.is_empty() => BTreeSet::new(),
            None => topology.given().filter(is_fed).collect(),
        };
        if ids.is_empty() { vec![0] } else { ids.into_iter().collect() }
    }

    /// Says which cells of the data a result cell of step `k` comes from. None if the step reads
    /// that data directly.
    fn data_line(&self, k: usize, back: &Walk, field: Option<&CellSet>) -> Result<Option<String>> {
        for (place, id) in self.data().into_iter().enumerate() {
            if self.run.topology().inputs[k].contains(&id) {
                break;
            }
            let (data, sources) = (Subject::Value(id), back.cell_set(self, id)?);
            let field = field.filter(|_| place == 0);
            if let Some(line) = field.and_then(|field| self.field_line(k, data, field, &sources)) {
                return Ok(Some(line));
            }
            if !sources.is_empty() {
                let (name, cells) = (self.mention(data), self.listed(data, &sources));
                return Ok(Some(format!("In {name} it goes back to {cells}")));
            }
        }
        Ok(None)
    }

    /// The cells one step away from a cell, through input `slot` of step `k`. Returns those that
    /// its paths reach, and any that are cut off, with the cause.
    fn beside(
        &self,
        way: Way,
        (k, slot): (usize, usize),
        index: &[usize],
    ) -> Result<(CellSet, Option<(Cut, String)>)> {
        let (input, result) = (self.run.topology().inputs[k][slot], self.result(k));
        let (own, end) = if way == Way::Back { (result, input) } else { (input, result) };
        let read = self.all_paths(k, slot)?.follow(way, self.only(own, index));
        let Some(uncut) = self.uncut(k, slot, Following::Values)? else {
            return Ok((self.cell_set(end, read), None));
        };
        let reached = uncut.paths.follow(way, self.only(own, index));
        let cut = self.cell_set(end, read.without(&reached));
        let named = match cut.len() {
            0 => None,
            1..=MAX_NAMED_CUTS => Some(self.listed(Subject::Value(end), &cut)),
            count => Some(format!(
                "{} of {}",
                counted(count as u64, "cell"),
                self.mention(Subject::Value(end))
            )),
        };
        Ok((self.cell_set(end, reached), named.map(|named| (uncut.cut, named))))
    }

    /// Says which cells a result cell of step `k` reads without depending on them.
    fn cut_off(&self, k: usize, index: &[usize]) -> Result<Option<String>> {
        let (topology, mut cuts) = (self.run.topology(), vec![]);
        for slot in topology.inputs[k].iter().positions(|&input| !topology.is_number(input)) {
            let (sources, cut) = self.beside(Way::Back, (k, slot), index)?;
            if matches!(cut, Some((Cut::Underflow, _)))
                && sources.is_empty()
                && topology.inputs[k].len() == 1
            {
                return Ok(Some(
                    "It comes to exactly 0, which cuts it off from all that it reads".into(),
                ));
            }
            cuts.extend(cut);
        }
        let causes = cuts.iter().map(|(cut, _)| cut.cause()).dedup().join(" or ");
        let cells = cuts.iter().map(|(_, cells)| cells).dedup().join(" or ");
        Ok((!cuts.is_empty())
            .then(|| format!("It does not come from {cells}, because of {causes}")))
    }

    /// What becomes of a cell of input `slot` in step `k`.
    fn fate(&self, k: usize, slot: usize, index: &[usize]) -> Result<String> {
        let at = self.tensors_of(k)?;
        if let Some(fate) = self.run.ops()[k].fate(&at, index) {
            return Ok(fate);
        }
        let (readers, cut) = self.beside(Way::Forward, (k, slot), index)?;
        let reached = (!readers.is_empty())
            .then(|| format!("goes to {}", self.listed(Subject::Value(self.result(k)), &readers)));
        let not = if reached.is_some() { "not" } else { "does not go" };
        let cut = cut.map(|(cut, cells)| format!("{not} to {cells}, because of {}", cut.cause()));
        Ok(match reached.into_iter().chain(cut).join(", but ") {
            none if none.is_empty() => format!("is read by no cell of {}", at.y),
            fate => fate,
        })
    }

    /// The first sliding window before step `k`.
    fn first_sliding(&self, k: usize) -> Option<Sliding> {
        self.run.ops()[..=k].iter().find_map(|op| op.sliding())
    }

    /// The cells of the main data that a cell reads, whatever the numbers are. None unless it comes
    /// after a sliding window.
    pub fn receptive_field(&self, subject: Subject, index: &[usize]) -> Result<Option<CellSet>> {
        let Subject::Value(id) = subject else { return Ok(None) };
        if self.run.topology().producer(id).and_then(|k| self.first_sliding(k)).is_none() {
            return Ok(None);
        }
        self.walk(Way::Back, Following::Reads, id, self.only(id, index))?
            .cell_set(self, self.data()[0])
            .map(Some)
    }

    /// How far the field reaches along the axes that the first window slides on.
    fn field_line(
        &self,
        k: usize,
        data: Subject,
        field: &CellSet,
        sources: &CellSet,
    ) -> Option<String> {
        let reach = |shadow: &Bits| Some([shadow.first()?, shadow.runs().last()?[1]]);
        let reaches: Vec<_> = field.shadows().iter().map(reach).collect::<Option<_>>()?;
        let axes = self.first_sliding(k)?.axes;
        let spans: Vec<_> =
            axes.iter().map(|along| reaches.get(along.axis)).collect::<Option<_>>()?;
        let size = spans.iter().map(|[begin, end]| end - begin).join("×");
        let parts = reaches.iter().map(|[begin, end]| format!("{begin}:{end}")).join(", ");
        let (x, count) = (self.mention(data), counted(field.len() as u64, "cell"));
        let uncut = match sources.len() {
            all if all == field.len() => String::new(),
            0 => ", but is cut off from them all".into(),
            some => format!(", and goes back to {} of them", notation::grouped(some as u64)),
        };
        Some(format!("Its receptive field spans {size}: it reads {count} of {x}[{parts}]{uncut}"))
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
                ..Default::default()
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
            let readers = self.readers_of(k, slot, index)?;
            uses.push((op, slot, at, self.with_name(Subject::Gradient(self.result(k)))?, readers));
        }
        if let [(op, _, at, dy, _)] = &uses[..]
            && let Some((working, line)) = op.gradient(at, dy, index)
        {
            return Ok(Arithmetic {
                lines: vec![own.equation(index, working), line],
                ..Default::default()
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
        let mut factors = BTreeMap::new();
        for (tensor, index) in sum.terms.iter().flat_map(|term| &term[1..]).flat_map(Factor::cells)
        {
            let shape = tensor.values.shape();
            let cells =
                factors.entry(tensor.name.clone()).or_insert_with(|| CellSet::of_cells([], shape));
            cells.bits.set(shape::offset_of(&index, shape));
        }
        let terms_by_size = working.terms_by_size();
        Ok(Arithmetic { lines: vec![own.equation(index, working)], factors, terms_by_size })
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
            let mut sources = match self.uncut(k, slot, Following::Gradients)? {
                Some(uncut) => {
                    let own = self.only(self.result(k), index);
                    self.cell_set(input, uncut.paths.follow(Way::Back, own))
                }
                None => self.read_by(k, slot, index)?,
            };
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
