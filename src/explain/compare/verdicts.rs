//! Puts one step to each framework, and sorts the answers.

use super::Member;
use super::excerpt::Differences;
use crate::error::{Error, Result};
use crate::kernels::Seeding;
use crate::ops::{Op, Operator, Step};
use crate::rules::{Rules, Setting};
use crate::scene::{Scene, Source};
use crate::tensor::{Signature, Tensor};
use crate::tiles::Target;

/// Up to here, operators that are not alike are run to see whether their results still are.
const MAX_TRIED_CELLS: usize = 1 << 16;

/// A step under some rules.
#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub rules: Rules,
    pub opset: i64,
    pub step: Step,
}

impl Contender {
    pub fn new(rules: Rules, opset: i64, step: &Step) -> Self {
        Self { name: rules.title().into(), rules, opset, step: step.clone() }
    }

    /// Itself, and then every other framework with the same step.
    pub fn field(&self) -> Vec<Self> {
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

/// Those that agree on a result.
pub struct Party {
    pub op: Op,
    pub members: Vec<Contender>,
}

/// The input that every contender is given. Its cells may be unknown.
pub struct Trial {
    pub input: Signature,
    pub cells: Option<Tensor>,
    target: Target,
    seeding: Seeding,
}

impl Trial {
    pub fn new(scene: &Scene, input: Signature, cells: Option<Tensor>) -> Self {
        let seeding =
            if scene.rules == Rules::Popart { Seeding::Registers } else { Seeding::Mixed };
        Self { input, cells, target: scene.target, seeding }
    }

    pub fn setting(&self, opset: i64) -> Setting<'_> {
        Setting { input: &self.input, opset, target: &self.target }
    }

    pub fn verdict(&self, who: &Contender) -> Result<Op> {
        let mut op = who.rules.resolve(&who.step, self.setting(who.opset))?;
        self.cells.iter().try_for_each(|cells| who.rules.check_cells(&op, cells))?;
        // Masks differ by nature, so all are given the scene's.
        if let Op::Dropout(op) = &mut op {
            op.mask.seeding = self.seeding;
        }
        Ok(op)
    }

    pub fn result(&self, op: &Op) -> Result<Option<Tensor>> {
        self.cells.as_ref().map(|cells| op.forward(cells)).transpose()
    }

    pub fn member(&self, who: &Contender, refusal: Option<&Error>) -> Member {
        Member {
            name: who.name.clone(),
            rules: who.rules,
            opset: who.opset,
            spelling: who.rules.spell(&who.step, "x", self.setting(who.opset)).ok(),
            refusal: refusal.map(|error| error.reason().into()),
        }
    }

    pub fn sort(&self, own: &Contender) -> (Vec<Party>, Vec<(Contender, Error)>) {
        let (mut parties, mut refused) = (Vec::<Party>::new(), vec![]);
        for who in own.field() {
            match self.verdict(&who) {
                Err(error) => refused.push((who, error)),
                Ok(op) => match parties.iter_mut().find(|party| self.agree(&party.op, &op)) {
                    Some(party) => party.members.push(who),
                    None => parties.push(Party { op, members: vec![who] }),
                },
            }
        }
        (parties, refused)
    }

    pub fn dissenters(&self, own: &Contender) -> Vec<String> {
        let (parties, refused) = self.sort(own);
        let others = parties.into_iter().skip(1).flat_map(|party| party.members);
        others.chain(refused.into_iter().map(|(who, _)| who)).map(|who| who.name).collect()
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
                || output.size() <= MAX_TRIED_CELLS && have_equal_results())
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
                    && (a.lookup == b.lookup || self.cells.iter().all(light_alike))
            }
            // A ratio that passes through float32 moves the scale by a unit in the last place.
            (Op::Dropout(a), Op::Dropout(b), _) => {
                a.drops() == b.drops() && a.factors[1].is_nan() == b.factors[1].is_nan()
            }
            (Op::Softmax(a), Op::Softmax(b), _) => {
                (a.lanes.len, a.lanes.inner) == (b.lanes.len, b.lanes.inner)
                    && (a.rounding == b.rounding || a.output().dtype.width() > 2)
            }
            _ => false,
        }
    }
}

/// The frameworks that disagree on a scene's first step, judged without making up any cells.
pub fn dissenters(scene: &Scene) -> Vec<String> {
    let cells = if let Source::Tensor(cells) = &scene.input { Some(cells.clone()) } else { None };
    let trial = Trial::new(scene, scene.input.signature(), cells);
    let own = scene.steps.first().map(|step| Contender::new(scene.rules, scene.opset, step));
    own.map_or(vec![], |own| trial.dissenters(&own))
}

/// Whether a library gives the scene's own result for one step on `input`, masks apart.
pub fn same_result(scene: &Scene, step: &Step, input: &Tensor, library: Rules) -> bool {
    let trial = Trial::new(scene, input.signature(), Some(input.clone()));
    let [own, other] = [scene.rules, library]
        .map(|rules| trial.verdict(&Contender::new(rules, scene.opset, step)));
    matches!((own, other), (Ok(own), Ok(other)) if trial.agree(&own, &other))
}
