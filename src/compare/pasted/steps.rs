//! The steps that a pasted call makes, without those that only its library's idiom needs.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::text::RESULT;
use crate::error::{Result, refuse};
use crate::frameworks::{Rules, Setting};
use crate::ops::{AvgPool, Channels, MaxPool, OneHot, Operand, Resize, Slice, Step};
use crate::scene::Run;
use crate::script::{InputSource, Script};
use crate::tensor::{Scalar, Tensor, Whole, shape};

/// What a pasted call means.
#[derive(Clone, Debug)]
pub struct CallMeaning {
    pub rules: Rules,
    /// There is at least one, and the last gives the result.
    pub steps: Vec<(Step, Vec<PastedOperand>)>,
    /// How the call as it was written differs from the steps.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug)]
pub enum PastedOperand {
    /// An operand of the current step, by its slot.
    Operand(usize),
    /// Another tensor of the scene, by its id.
    Tensor(usize),
    /// A tensor that the call itself makes, with a name to suggest.
    Made(String, Tensor),
    Number(Scalar),
    /// The result of an earlier one of these steps.
    Step(usize),
}

impl PastedOperand {
    pub fn cells(&self, run: &Run, operands: &[Tensor], results: &[Tensor]) -> Result<Tensor> {
        Ok(match *self {
            Self::Operand(slot) => operands[slot].clone(),
            Self::Tensor(id) => run.values()[id].clone(),
            Self::Made(_, ref cells) => cells.clone(),
            Self::Number(number) => {
                Tensor::from_fn(&Operand::number(number).signature, &mut |_| number)?
            }
            Self::Step(i) => results[i].clone(),
        })
    }

    /// Whether it is a made tensor, each of whose cells is what `wanted` gives for its offset.
    fn holds(&self, wanted: impl Fn(usize) -> f64) -> bool {
        let Self::Made(_, tensor) = self else { return false };
        tensor.cells().is_ok_and(|cells| (0..tensor.size()).all(|i| cells.number(i) == wanted(i)))
    }
}

impl CallMeaning {
    /// `bound` says what each of the script's given tensors is.
    pub fn of_script(
        script: &Script,
        is_subscript: bool,
        bound: &[(String, PastedOperand)],
        run: &Run,
        cells: &[Tensor],
        operands: &[Operand],
    ) -> Result<Self> {
        let mut known = BTreeMap::<&String, (PastedOperand, Operand)>::new();
        for input in &script.inputs {
            let term = match &input.source {
                InputSource::Given(name) => {
                    bound.iter().find(|(own, _)| own == name).expect("it was given").1.clone()
                }
                InputSource::Made(tensor) => {
                    PastedOperand::Made(input.name.clone(), tensor.clone())
                }
                InputSource::Unknown(_) => {
                    refuse!("a pasted call needs values, and this scene has shapes alone")
                }
            };
            let operand = term.cells(run, cells, &[])?.signature().into();
            known.insert(&input.name, (term, operand));
        }
        let number = |number: Scalar| {
            let is_it = |own: &Operand| own.number == Some(number);
            (
                operands
                    .iter()
                    .position(is_it)
                    .map_or(PastedOperand::Number(number), PastedOperand::Operand),
                Operand::number(number),
            )
        };
        let mut steps = vec![];
        for (k, own) in script.steps.iter().enumerate() {
            let read = own.inputs.iter().map(|input| {
                input.as_ref().map_or_else(|&own| number(own), |name| known[name].clone())
            });
            let (terms, read): (Vec<_>, Vec<_>) = read.unzip();
            let op = own.dialect.resolve(&own.step, run.scene().setting(&read))?;
            let is_only = k + 1 == script.steps.len()
                && !is_subscript
                && !matches!(terms[0], PastedOperand::Step(_));
            let term = if terms
                .iter()
                .all(|term| matches!(term, PastedOperand::Made(..) | PastedOperand::Number(_)))
            {
                let inputs: Vec<_> =
                    terms.iter().map(|term| term.cells(run, cells, &[])).try_collect()?;
                PastedOperand::Made(own.name.clone(), op.forward(&inputs)?)
            } else if !is_only && *op.output() == read[0].signature && is_idle(&own.step, &terms) {
                terms[0].clone()
            } else {
                let step =
                    as_one_hot(&own.step, &terms, &steps).unwrap_or((own.step.clone(), terms));
                steps.push(step);
                PastedOperand::Step(steps.len() - 1)
            };
            known.insert(&own.name, (term, op.output().clone().into()));
        }
        let alias =
            script.aliases.iter().find(|(own, _)| own == RESULT).map(|(_, name)| name.as_str());
        let result = known.iter().find(|(name, _)| **name == alias.unwrap_or(RESULT));
        let steps = match result.map(|(_, (term, _))| term) {
            Some(&PastedOperand::Step(last)) => leading_to(steps, last),
            Some(whole @ PastedOperand::Operand(_)) if is_subscript => {
                vec![(Step::Slice(Slice::new([], [])), vec![whole.clone()])]
            }
            Some(_) => refuse!("this makes no step, since it does nothing to the step's input"),
            None => refuse!("this makes no step, since it does not give one tensor"),
        };
        Ok(Self { rules: script.rules, steps, caveat: None })
    }

    pub fn terms(&self) -> impl Iterator<Item = &PastedOperand> {
        self.steps.iter().flat_map(|(_, terms)| terms)
    }

    /// Its only step, if that reads the current step's first operands in their order.
    pub fn plain(&self) -> Option<&Step> {
        let [(step, terms)] = &self.steps[..] else { return None };
        let is_own = |(i, term): (usize, &PastedOperand)| matches!(*term, PastedOperand::Operand(slot) if slot == i);
        terms.iter().enumerate().all(is_own).then_some(step)
    }

    /// The result under some rules, where `operands` are the current step's.
    pub fn result(
        &self,
        rules: Rules,
        run: &Run,
        cells: &[Tensor],
        operands: &[Operand],
    ) -> Result<Tensor> {
        let mut results = vec![];
        for (step, terms) in &self.steps {
            let inputs: Vec<_> =
                terms.iter().map(|term| term.cells(run, cells, &results)).try_collect()?;
            let operand = |(term, own): (&PastedOperand, &Tensor)| match *term {
                PastedOperand::Number(number) => Operand::number(number),
                PastedOperand::Operand(slot) if slot < operands.len() => operands[slot].clone(),
                _ => own.signature().into(),
            };
            let read = terms.iter().zip(&inputs).map(operand).collect_vec();
            let op =
                rules.resolve(step, Setting::new(&read, run.scene().opset, &run.scene().target))?;
            results.push(rules.forward(step, &op, &inputs)?);
        }
        Ok(results.pop().expect("there is a step"))
    }

    /// A layer draws its own kernel and bias. If the current step has a kernel of that shape, this
    /// uses the step's tensors instead.
    pub fn use_the_steps_weights(&mut self, cells: &[Tensor]) {
        for (step, terms) in &mut self.steps {
            if let (Step::Conv(_) | Step::ConvTranspose(_), Some(PastedOperand::Made(_, kernel))) =
                (step, terms.get(1))
                && cells.get(1).is_some_and(|own| own.signature() == kernel.signature())
            {
                let count = terms.len().min(cells.len());
                terms.splice(1.., (1..count).map(PastedOperand::Operand));
                self.caveat = Some(
                    "the layer would have weights of its own. Here it has only this step's".into(),
                );
            }
        }
    }

    /// Reduces the call to one step, if the others only add unit axes and remove them, as in
    /// `F.pad(x[None], …)[0]`.
    pub fn without_unit_axes(self, run: &Run, cells: &[Tensor]) -> Self {
        let is_view = |step: &Step| matches!(step, Step::Reshape(_) | Step::Slice(_));
        let lowered = || {
            let (step, terms) =
                self.steps.iter().filter(|(step, _)| !is_view(step)).exactly_one().ok()?;
            let result = self.result(Rules::Default, run, cells, &[]).ok()?;
            let found = self.on_fewer_axes(step, terms.len(), run, cells, &result)?;
            let own = found.result(Rules::Default, run, cells, &[]).ok()?;
            (own.shape() == result.shape()).then_some(found)
        };
        if self.steps.len() == 1 { self } else { lowered().unwrap_or(self) }
    }

    /// The same layer for inputs that lack some unit axes, if there is one that gives these cells.
    pub fn on_fewer_axes(
        &self,
        step: &Step,
        count: usize,
        run: &Run,
        cells: &[Tensor],
        wanted: &Tensor,
    ) -> Option<Self> {
        let (rank, cells) = (cells[0].shape().len(), cells.get(..count)?);
        let has_the_cells = |own: &Tensor| {
            let sizes = |tensor: &Tensor| {
                tensor.shape().iter().copied().filter(|&len| len != 1).collect_vec()
            };
            let (Ok(a), Ok(b)) = (own.cells(), wanted.cells()) else { return false };
            sizes(own) == sizes(wanted)
                && (0..own.size()).all(|i| a.number(i).to_bits() == b.number(i).to_bits())
        };
        let ways = [[1, 0], [2, 0], [1, 1], [0, 1]]
            .into_iter()
            .flat_map(|added| lowered(step, added, rank));
        let mut readings = ways.map(|step| Self {
            steps: vec![(step, (0..count).map(PastedOperand::Operand).collect())],
            ..self.clone()
        });
        readings.find(|own| {
            own.result(Rules::Default, run, cells, &[]).is_ok_and(|own| has_the_cells(&own))
        })
    }
}

/// Whether a step that keeps its input's type and shape also keeps its cells, as a new layer's scale and shift do.
fn is_idle(step: &Step, terms: &[PastedOperand]) -> bool {
    match step {
        Step::Cast(_) | Step::Reshape(_) => true,
        Step::Mul => terms[1].holds(|_| 1.0),
        Step::Add => terms[1].holds(|_| 0.0),
        _ => false,
    }
}

/// Libraries write a one-hot as `np.eye(n)[x]`, and give it a type by `.float()`.
fn as_one_hot(
    step: &Step,
    terms: &[PastedOperand],
    earlier: &[(Step, Vec<PastedOperand>)],
) -> Option<(Step, Vec<PastedOperand>)> {
    match (step, terms) {
        (Step::Gather(options), [rows @ PastedOperand::Made(_, table), indices])
            if options.axis.0 == 0 =>
        {
            let &[depth, columns] = table.shape() else { return None };
            let is_identity = depth == columns && rows.holds(|i| f64::from(i % (depth + 1) == 0));
            let options = OneHot::new(depth as i64).dtype(table.dtype());
            is_identity.then(|| (Step::OneHot(options), vec![indices.clone()]))
        }
        (Step::Cast(cast), &[PastedOperand::Step(i)]) => match &earlier[i] {
            (Step::OneHot(options), terms) if options.has_plain_values() => {
                Some((Step::OneHot(options.clone().dtype(cast.dtype)), terms.clone()))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Step `last`, and those that it is computed from.
fn leading_to(
    mut steps: Vec<(Step, Vec<PastedOperand>)>,
    last: usize,
) -> Vec<(Step, Vec<PastedOperand>)> {
    let mut kept = vec![last];
    for i in (0..last).rev() {
        let reads_it = |&k: &usize| {
            steps[k].1.iter().any(|term| matches!(*term, PastedOperand::Step(own) if own == i))
        };
        if kept.iter().any(reads_it) {
            kept.insert(0, i);
        }
    }
    for term in steps.iter_mut().flat_map(|(_, terms)| terms) {
        if let PastedOperand::Step(i) = term {
            *i = kept.partition_point(|own| own < i);
        }
    }
    kept.into_iter().map(|i| steps[i].clone()).collect()
}

/// What a layer might be on `rank` axes, if it was given `before` extra axes in front of those and
/// `after` behind.
fn lowered(step: &Step, [before, after]: [usize; 2], rank: usize) -> Vec<Step> {
    let (mut step, whole) = (step.clone(), before + rank + after);
    let moved = |axes: &Option<Vec<Whole>>, count: usize| {
        let own = match axes {
            Some(axes) => shape::distinct_axes(axes, whole).ok()?,
            None => (whole.checked_sub(count)?..whole).collect(),
        };
        let own: Vec<_> =
            own.into_iter().map(|axis| axis.checked_sub(before)).collect::<Option<_>>()?;
        let is_usual = own.iter().copied().eq(rank.checked_sub(count)?..rank);
        Some((!is_usual).then(|| Whole::list(own.into_iter().map(|axis| axis as i64))))
    };
    let layouts = [Channels::None, Channels::First, Channels::Last].into_iter();
    let fits = match &mut step {
        Step::Conv(options) => {
            return layouts.map(|own| Step::Conv(options.clone().channels(own))).collect();
        }
        Step::ConvTranspose(options) => {
            let with = |own| {
                options.channels = Some(own);
                Step::ConvTranspose(options.clone())
            };
            return layouts.map(with).collect();
        }
        Step::Pad(pad) if pad.pads.len() == whole => {
            pad.pads = pad.pads[before..before + rank].to_vec();
            true
        }
        Step::MaxPool(MaxPool { window: sizes, axes, .. })
        | Step::AvgPool(AvgPool { window: sizes, axes, .. })
        | Step::Resize(Resize { shape: sizes, axes, .. }) => {
            moved(axes, sizes.len()).map(|own| *axes = own).is_some()
        }
        _ => false,
    };
    if fits { vec![step] } else { vec![] }
}
