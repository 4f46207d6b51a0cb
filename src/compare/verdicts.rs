//! Runs one step under each framework's rules, and groups the results.

use std::cell::OnceCell;

use itertools::Itertools;

use super::Member;
use super::excerpt::Differences;
use super::extremes::Extremes;
use crate::error::{Error, ErrorKind, Result};
use crate::frameworks::{Rules, Setting, python};
use crate::kernels::Seeding;
use crate::ops::{Op, Operand, Operator, Step};
use crate::scene::{Scene, Topology};
use crate::tensor::{Signature, Tensor};
use crate::tiles::Target;

/// Up to this many cells, operators that differ are run to see whether their results still agree.
const MAX_TRIED_CELLS: usize = 1 << 16;

/// A step under some rules.
#[derive(Clone)]
pub struct Candidate {
    pub name: String,
    pub rules: Rules,
    pub opset: i64,
    pub step: Step,
}

impl Candidate {
    pub fn new(rules: Rules, opset: i64, step: &Step) -> Self {
        Self { name: rules.title().into(), rules, opset, step: step.clone() }
    }

    /// Itself, and then every other framework with the same step.
    pub fn with_every_framework(&self) -> Vec<Self> {
        let others = Rules::FRAMEWORKS.into_iter().filter(|&rules| rules != self.rules);
        let mut field = vec![self.clone()];
        field.extend(others.map(|rules| Self::new(rules, self.opset, &self.step)));
        if let Step::Softmax(_) = self.step {
            let opset = if self.opset < 13 { 13 } else { 11 };
            let name = format!("ONNX Runtime at opset {opset}");
            field.push(Self { name, ..Self::new(Rules::Onnxruntime, opset, &self.step) });
        }
        field
    }
}

/// The candidates that agree on one result.
pub struct Agreement {
    pub op: Op,
    pub members: Vec<Candidate>,
}

/// The inputs that every candidate is given. Their cells may be unknown.
pub struct Trial {
    /// The type and shape of the first operand.
    pub input: Signature,
    pub operands: Vec<Operand>,
    pub cells: Option<Vec<Tensor>>,
    /// What the operands are called in a spelling.
    names: Vec<String>,
    target: Target,
    seeding: Seeding,
    extremes: OnceCell<Extremes>,
}

impl Trial {
    pub fn new(scene: &Scene, operands: Vec<Operand>, cells: Option<Vec<Tensor>>) -> Self {
        let seeding =
            if scene.rules == Rules::Popart { Seeding::Registers } else { Seeding::Mixed };
        let (input, names) = (operands[0].signature.clone(), vec!["x".into(); operands.len()]);
        Self {
            input,
            operands,
            cells,
            names,
            target: scene.target,
            seeding,
            extremes: OnceCell::new(),
        }
    }

    pub fn with_names(self, names: Option<Vec<String>>) -> Self {
        let names = names.map(|names| python::operands(&names, &self.operands));
        Self { names: names.unwrap_or(self.names), ..self }
    }

    pub fn keep_operands(&mut self, count: usize) {
        self.operands.truncate(count);
        self.names.truncate(count);
        self.cells.iter_mut().for_each(|cells| cells.truncate(count));
    }

    pub fn first_cells(&self) -> Option<&Tensor> {
        self.cells.as_ref()?.first()
    }

    pub fn setting(&self, opset: i64) -> Setting<'_> {
        Setting::new(&self.operands, opset, &self.target)
    }

    pub fn verdict(&self, who: &Candidate) -> Result<Op> {
        let mut op = who.rules.resolve(&who.step, self.setting(who.opset))?;
        self.cells.iter().try_for_each(|cells| who.rules.check_cells(&who.step, &op, cells))?;
        // Random masks always differ, so every candidate is given the scene's.
        if let Op::Dropout(op) = &mut op {
            op.mask.seeding = self.seeding;
        }
        Ok(op)
    }

    /// Refuses the step as not modelled if there is no evidence that the framework follows its
    /// rules on these cells.
    pub fn if_known(&self, who: &Candidate, op: Op) -> Result<Op> {
        // The first six operators have rules of their own for extreme values.
        if matches!(op, Op::Array(_)) {
            let among = || Extremes::among(&self.operands, self.cells.as_deref());
            self.extremes.get_or_init(among).check(who.rules, &who.step)?;
        }
        Ok(op)
    }

    pub fn result(&self, op: &Op) -> Result<Option<Tensor>> {
        self.cells.as_ref().map(|cells| op.forward(cells)).transpose()
    }

    pub fn member(&self, who: &Candidate, refusal: Option<&Error>) -> Member {
        Member {
            name: who.name.clone(),
            rules: who.rules,
            opset: who.opset,
            spelling: who.rules.spell(&who.step, &self.names, self.setting(who.opset)).ok(),
            unmodelled: refusal.is_some_and(is_unmodelled),
            refusal: refusal.map(|error| error.reason().into()),
        }
    }

    pub fn sort(&self, own: &Candidate) -> (Vec<Agreement>, Vec<(Candidate, Error)>) {
        let (mut agreements, mut refused) = (Vec::<Agreement>::new(), vec![]);
        // The scene's own result comes first, even where its framework cannot be vouched for.
        if let Ok(op) = self.verdict(own)
            && self.if_known(own, op.clone()).is_err()
        {
            let members = vec![Candidate::new(Rules::Default, own.opset, &own.step)];
            agreements.push(Agreement { op, members });
        }
        for who in own.with_every_framework() {
            let known = self.verdict(&who).and_then(|op| self.if_known(&who, op));
            let placed = known.and_then(|op| {
                let is_own = agreements.is_empty();
                match agreements.iter_mut().find(|agreement| self.agree(&agreement.op, &op)) {
                    Some(agreement) => agreement.members.push(who.clone()),
                    None => {
                        // Another type can fail on these cells, as an integer does in a division by 0.
                        if let (Some(cells), Op::Array(_), false) = (&self.cells, &op, is_own) {
                            who.rules.forward(&who.step, &op, cells)?;
                        }
                        agreements.push(Agreement { op, members: vec![who.clone()] });
                    }
                }
                Ok(())
            });
            refused.extend(placed.err().map(|error| (who, error)));
        }
        (agreements, refused)
    }

    pub fn dissenters(&self, own: &Candidate) -> Vec<String> {
        let (agreements, refused) = self.sort(own);
        let others = agreements.into_iter().skip(1).flat_map(|agreement| agreement.members);
        let refused = refused.into_iter().filter(|(_, error)| !is_unmodelled(error));
        others.chain(refused.map(|(who, _)| who)).map(|who| who.name).collect()
    }

    fn agree(&self, a: &Op, b: &Op) -> bool {
        let output = a.output();
        let have_equal_results = || match (self.result(a), self.result(b)) {
            (Ok(Some(a)), Ok(Some(b))) => {
                Differences::exact(&a, &b).is_ok_and(|found| found.count == 0)
            }
            _ => false,
        };
        output == b.output()
            && (output.size() == 0
                || self.are_alike(a, b)
                || (output.size() <= MAX_TRIED_CELLS || matches!(a, Op::Array(_)))
                    && have_equal_results())
    }

    /// Whether two operators are sure to give the same result, short of running them.
    fn are_alike(&self, a: &Op, b: &Op) -> bool {
        match (a, b, a.indexed().zip(b.indexed())) {
            (_, _, Some((a, b))) => {
                let mut axes = a.rules.iter().zip(&b.rules);
                a.fill == b.fill
                    && axes.all(|(a, b)| a == b || (0..a.len).all(|i| a.source(i) == b.source(i)))
            }
            (Op::OneHot(a), Op::OneHot(b), _) => {
                let light_alike = |indices: &Tensor| {
                    let Ok(cells) = indices.cells() else { return false };
                    (0..indices.size()).all(|i| a.hot(cells.get(i)) == b.hot(cells.get(i)))
                };
                a.cell_values() == b.cell_values()
                    && (a.lookup == b.lookup || self.first_cells().into_iter().all(light_alike))
            }
            // A ratio that passes through float32 moves the scale by a unit in the last place.
            (Op::Dropout(a), Op::Dropout(b), _) => {
                a.drops() == b.drops() && a.factors[1].is_nan() == b.factors[1].is_nan()
            }
            (Op::Softmax(a), Op::Softmax(b), _) => {
                (a.lanes.len, a.lanes.inner) == (b.lanes.len, b.lanes.inner)
                    && (a.rounding == b.rounding || a.output().dtype.width() > 2)
            }
            // Rules differ only in how they promote, and floats of one type need no promoting.
            (Op::Array(_), Op::Array(_), _) => {
                let mut tensors = self.operands.iter().filter(|operand| operand.number.is_none());
                self.input.dtype.is_float()
                    && tensors.all(|operand| operand.signature.dtype == self.input.dtype)
            }
            _ => false,
        }
    }
}

pub fn is_unmodelled(error: &Error) -> bool {
    error.kind() == ErrorKind::Unmodelled
}

/// The frameworks that disagree on any step, judged without running the scene or making up cells.
/// If the scene's own rules refuse a step, later steps cannot be judged.
pub fn dissenters(scene: &Scene) -> Result<Vec<String>> {
    let topology = Topology::new(scene)?;
    let (mut operands, mut found) = (scene.given_operands(&topology), vec![]);
    for (k, step) in scene.steps.iter().enumerate() {
        let cells = topology.inputs[k].iter().map(|&id| scene.written_cells(topology.origins[id]));
        let trial = Trial::new(scene, topology.of_inputs(k, &operands), cells.collect());
        let own = Candidate::new(scene.rules, scene.opset, step);
        found.extend(trial.dissenters(&own));
        let Ok(op) = trial.verdict(&own) else { break };
        operands[topology.result(k)] = op.output().clone().into();
    }
    Ok(found.into_iter().unique().collect())
}

/// Whether a library gives the scene's own result for one step on `inputs`, masks apart.
pub fn same_result(
    scene: &Scene,
    step: &Step,
    operands: &[Operand],
    inputs: &[Tensor],
    library: Rules,
) -> bool {
    let trial = Trial::new(scene, operands.to_vec(), Some(inputs.to_vec()));
    let [own, other] = [scene.rules, library]
        .map(|rules| trial.verdict(&Candidate::new(rules, scene.opset, step)));
    matches!((own, other), (Ok(own), Ok(other)) if trial.agree(&own, &other))
}
