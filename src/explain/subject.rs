//! The tensors that a scene shows, their names, and the per-cell tables of each.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{CellTable, Explainer};
use crate::error::{At, Result, refuse};
use crate::kernels::stretch;
use crate::lowering::View;
use crate::ops::{Op, Operator, Tensors, no_origins};
use crate::scene::Run;
use crate::tensor::{DType, Tensor, Whole, memory, shape};
use crate::writing::{Named, Title};

/// One cell of a named tensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CellRef {
    pub tensor: String,
    pub index: Vec<u32>,
}

/// A tensor, by its id in the scene. A mask and `[d off, d on]` go by their step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "role", content = "id", rename_all = "lowercase")]
pub enum Subject {
    Value(usize),
    Gradient(usize),
    Mask(usize),
    Parameters(usize),
}

impl Subject {
    pub fn id(self) -> usize {
        let (Self::Value(id) | Self::Gradient(id) | Self::Mask(id) | Self::Parameters(id)) = self;
        id
    }
}

/// Names every subject. If the scene already uses a name such as `mask` or `dx`, the derived tensor
/// gets a prime.
pub fn names(run: &Run) -> BTreeMap<Subject, String> {
    let topology = run.topology();
    let mut names: BTreeMap<_, _> =
        topology.tensors().map(|id| (Subject::Value(id), topology.names[id].clone())).collect();
    let mut taken: BTreeSet<_> = names.values().cloned().collect();
    for id in topology.tensors() {
        let (is_allowed, op) =
            (run.check_backward(id).is_ok(), topology.producer(id).map(|k| &run.ops()[k]));
        let mask = if topology.step_count() == 1 { "mask".into() } else { format!("mask{id}") };
        let derived = [
            (
                Subject::Gradient(id),
                is_allowed && run.has_gradient(id),
                format!("d{}", topology.names[id]),
            ),
            (Subject::Parameters(id), is_allowed && run.has_parameter_gradient(id), "dv".into()),
            (Subject::Mask(id), op.and_then(Op::masking).is_some(), mask),
        ];
        for (subject, _, mut name) in derived.into_iter().filter(|&(_, exists, _)| exists) {
            while !taken.insert(name.clone()) {
                name.push('′');
            }
            names.insert(subject, name);
        }
    }
    names
}

impl Explainer {
    /// The id of the last result.
    pub fn last(&self) -> usize {
        self.run.topology().last()
    }

    /// The id of a step's result.
    pub fn result(&self, step: usize) -> usize {
        self.run.topology().result(step)
    }

    pub fn producer(&self, id: usize) -> Option<&Op> {
        self.run.topology().producer(id).map(|k| &self.run.ops()[k])
    }

    pub fn exists(&self, subject: Subject) -> bool {
        self.names.contains_key(&subject)
    }

    pub fn subjects(&self) -> impl Iterator<Item = Subject> {
        self.run.topology().tensors().flat_map(|id| self.roles_of(id))
    }

    pub fn roles_of(&self, id: usize) -> impl Iterator<Item = Subject> {
        let roles = [Subject::Mask, Subject::Value, Subject::Parameters, Subject::Gradient];
        roles.map(|role| role(id)).into_iter().filter(|&subject| self.exists(subject))
    }

    /// A number that stands in for an operand is named by its digits.
    pub fn name(&self, subject: Subject) -> String {
        self.names.get(&subject).unwrap_or(&self.run.topology().names[subject.id()]).clone()
    }

    /// What people call it.
    pub fn title(&self, subject: Subject) -> Title {
        let (titles, id) = (self.run.titles(), subject.id());
        let goes_by_name = titles.value(id).whole == self.run.topology().names[id];
        let within = titles.value(id).within.clone();
        match subject {
            Subject::Value(_) => titles.value(id).clone(),
            Subject::Gradient(_) if !goes_by_name || self.run.scene().script.is_some() => {
                titles.gradient(id)
            }
            Subject::Mask(_) if !within.is_empty() => Title { within, ..Title::word("mask") },
            _ => Title::word(&self.name(subject)),
        }
    }

    /// The whole title of the value with this name.
    pub fn title_of(&self, name: &str) -> String {
        self.run.id(name).map_or(name, |id| self.run.title(id)).into()
    }

    pub fn named(&self, name: &str) -> Result<Subject> {
        match self.names.iter().find(|(_, own)| *own == name) {
            Some((&subject, _)) => Ok(subject),
            None => refuse!("this scene has no tensor named \"{name:.40}\""),
        }
    }

    pub fn with_name(&self, subject: Subject) -> Result<Named> {
        let is_mentioned = !self.run.topology().is_number(subject.id());
        Ok(Named { name: self.name(subject), values: self.values(subject)?, is_mentioned })
    }

    pub fn tensors_of(&self, step: usize) -> Result<Tensors> {
        let inputs =
            self.run.topology().inputs[step].iter().map(|&id| self.with_name(Subject::Value(id)));
        let mask = Some(Subject::Mask(self.result(step))).filter(|&mask| self.exists(mask));
        Ok(Tensors {
            inputs: inputs.collect::<Result<_>>()?,
            y: self.with_name(Subject::Value(self.result(step)))?,
            mask: mask.map(|mask| self.with_name(mask)).transpose()?,
            worked_out: Default::default(),
            links: Default::default(),
        })
    }

    pub fn cell_ref(&self, subject: Subject, index: &[usize]) -> CellRef {
        CellRef { tensor: self.name(subject), index: index.iter().map(|&i| i as u32).collect() }
    }

    pub fn resolve(&self, cell: &CellRef) -> Result<(Subject, Vec<usize>)> {
        let subject = self.named(&cell.tensor)?;
        let index = Whole::list(cell.index.iter().map(|&i| i.into()));
        Ok((subject, shape::checked_index(&index, &self.shape(subject)?).at("index")?))
    }

    pub fn shape(&self, subject: Subject) -> Result<Vec<usize>> {
        match subject {
            Subject::Parameters(_) => Ok(vec![2]),
            _ => Ok(self.run.values()[subject.id()].shape().to_vec()),
        }
    }

    /// The cells of the tensor with this name.
    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        self.values(self.named(name)?)
    }

    /// A mask is broadcast to the shape that it multiplies.
    pub fn values(&self, subject: Subject) -> Result<Tensor> {
        match subject {
            Subject::Value(id) => Ok(self.run.values()[id].clone()),
            Subject::Gradient(id) => self.run.backward(id),
            Subject::Parameters(id) => {
                Ok(self.run.parameter_gradient(id)?.expect("the subject exists"))
            }
            Subject::Mask(id) => self.table(CellTable::Values, subject, || {
                let op = self.dropout(id).expect("the subject exists");
                stretch(&op.indicator()?, &op.output().shape)
            }),
        }
    }

    pub fn view(&self, subject: Subject) -> Result<View> {
        let program = self.run.full_program()?;
        let step = self.run.topology().producer(subject.id());
        let view = match subject {
            Subject::Value(id) => Some(program.values[id]),
            Subject::Gradient(id) => program.gradients[id],
            Subject::Mask(_) => step.and_then(|k| program.forward[k].mask),
            Subject::Parameters(_) => step.and_then(|k| Some(program.backward[k].as_ref()?.result)),
        };
        Ok(view.expect("every subject that exists is lowered"))
    }

    /// On a mesh, a cell's tile is the first device that holds it.
    pub fn tiles(&self, subject: Subject) -> Result<Tensor> {
        if self.run.mesh().is_some() {
            return self.table(CellTable::Tiles, subject, || self.first_holders(subject));
        }
        let graph = &self.run.full_program()?.graph;
        self.table(CellTable::Tiles, subject, || match subject {
            Subject::Value(id) => self.run.layout(id),
            Subject::Gradient(id) => self.run.backward_layout(id),
            Subject::Mask(_) | Subject::Parameters(_) => graph.tiles(self.view(subject)?),
        })
    }

    /// For each cell of a tensor, the offset of the cell of x that it stands for.
    pub fn origins(&self, id: usize) -> Result<Tensor> {
        // Earlier results are done first, in a loop, since a network may be too deep for recursion.
        let (mut open, mut missing) = (vec![id], BTreeSet::new());
        while let Some(next) = open.pop() {
            let is_known =
                self.tables.borrow().contains_key(&(CellTable::Origins, Subject::Value(next)));
            if !is_known && missing.insert(next) {
                open.extend(self.run.topology().sources(next));
            }
        }
        missing.into_iter().try_for_each(|own| self.origins_of(own).map(drop))?;
        self.origins_of(id)
    }

    fn origins_of(&self, id: usize) -> Result<Tensor> {
        let (topology, value) = (self.run.topology(), &self.run.values()[id]);
        self.table(CellTable::Origins, Subject::Value(id), || match topology.producer(id) {
            Some(k) => {
                let before = topology.inputs[k].iter().map(|&input| self.origins_of(input));
                self.run.ops()[k]
                    .origins(&self.tensors_of(k)?, &before.collect::<Result<Vec<_>>>()?)
            }
            None if id == 0 => Ok(Tensor::from_words(
                DType::Uint32,
                value.shape(),
                memory::collected(0..value.size() as u32)?,
            )),
            None => no_origins(value.shape()),
        })
    }
}
