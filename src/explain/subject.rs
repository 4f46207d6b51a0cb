//! The tensors that a scene shows, their names, and the per-cell tables of each.

use serde::{Deserialize, Serialize};

use super::{Explainer, Table};
use crate::error::{At, Result, refuse};
use crate::kernels::{AxisRule, gather};
use crate::lowering::{View, level_name};
use crate::ops::{DropoutOp, Op, Operator};
use crate::tensor::{DType, Tensor, Whole, memory, shape};

/// One cell of a named tensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct CellRef {
    pub tensor: String,
    pub index: Vec<u32>,
}

/// A tensor, by its level in the chain. A mask and `[d off, d on]` go by their step's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "role", content = "level", rename_all = "lowercase")]
pub enum Subject {
    Value(usize),
    Gradient(usize),
    Mask(usize),
    Parameters(usize),
}

impl Subject {
    pub fn level(self) -> usize {
        let (Self::Value(k) | Self::Gradient(k) | Self::Mask(k) | Self::Parameters(k)) = self;
        k
    }
}

/// In a table of origins, a cell that comes from no cell of the input.
pub const NO_ORIGIN: u32 = u32::MAX;

impl Explainer {
    pub(super) fn last_level(&self) -> usize {
        self.run.ops().len()
    }

    /// The step that made level `k`.
    pub(super) fn producer(&self, k: usize) -> Option<&Op> {
        self.run.ops().get(k.checked_sub(1)?)
    }

    /// The step that made level `k`, if it is a dropout with a mask.
    pub(super) fn dropout(&self, k: usize) -> Option<&DropoutOp> {
        match self.producer(k) {
            Some(Op::Dropout(op)) if op.drops() => Some(op),
            _ => None,
        }
    }

    pub(super) fn exists(&self, subject: Subject) -> bool {
        match subject {
            Subject::Value(_) => true,
            Subject::Mask(k) => self.dropout(k).is_some(),
            Subject::Gradient(k) => self.run.has_gradient(k) && self.run.check_backward(k).is_ok(),
            Subject::Parameters(k) => {
                self.run.has_parameter_gradient(k) && self.run.check_backward(k).is_ok()
            }
        }
    }

    pub(super) fn subjects(&self) -> impl Iterator<Item = Subject> {
        let roles =
            |k| [Subject::Mask(k), Subject::Value(k), Subject::Parameters(k), Subject::Gradient(k)];
        (0..=self.last_level()).flat_map(roles).filter(|&subject| self.exists(subject))
    }

    pub(super) fn name(&self, subject: Subject) -> String {
        let steps = self.last_level();
        match subject {
            Subject::Value(k) => level_name(k, steps),
            Subject::Gradient(k) => format!("d{}", level_name(k, steps)),
            Subject::Mask(_) if steps == 1 => "mask".into(),
            Subject::Mask(k) => format!("mask{k}"),
            Subject::Parameters(_) => "dv".into(),
        }
    }

    pub(super) fn named(&self, name: &str) -> Result<Subject> {
        match self.subjects().find(|&subject| self.name(subject) == name) {
            Some(subject) => Ok(subject),
            None => refuse!("this scene has no tensor named \"{name:.40}\""),
        }
    }

    pub(super) fn cell_ref(&self, subject: Subject, index: &[usize]) -> CellRef {
        CellRef { tensor: self.name(subject), index: index.iter().map(|&i| i as u32).collect() }
    }

    pub(super) fn resolve(&self, cell: &CellRef) -> Result<(Subject, Vec<usize>)> {
        let subject = self.named(&cell.tensor)?;
        let index = Whole::list(cell.index.iter().map(|&i| i.into()));
        Ok((subject, shape::checked_index(&index, &self.shape(subject)?).at("index")?))
    }

    pub(super) fn shape(&self, subject: Subject) -> Result<Vec<usize>> {
        match subject {
            Subject::Parameters(_) => Ok(vec![2]),
            _ => Ok(self.run.value(subject.level())?.shape().to_vec()),
        }
    }

    /// The cells of the tensor with this name.
    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        self.values(self.named(name)?)
    }

    /// A mask is broadcast to the shape that it multiplies.
    pub(super) fn values(&self, subject: Subject) -> Result<Tensor> {
        self.table(Table::Values, subject, || match (subject, self.dropout(subject.level())) {
            (Subject::Mask(_), Some(op)) => stretch(&op.indicator()?, &op.broadcast),
            (Subject::Gradient(k), _) => self.run.backward(k),
            (Subject::Parameters(k), _) => self.run.backward(k - 1),
            _ => self.run.value(subject.level()),
        })
    }

    pub(super) fn view(&self, subject: Subject) -> Result<View> {
        let program = self.run.full_program()?;
        let view = match subject {
            Subject::Value(k) => Some(program.value(k)),
            Subject::Gradient(k) => program.gradient(k),
            Subject::Mask(k) => program.forward[k - 1].mask,
            Subject::Parameters(k) => program.gradient(k - 1),
        };
        Ok(view.expect("every subject that exists is lowered"))
    }

    pub(super) fn tiles(&self, subject: Subject) -> Result<Tensor> {
        let graph = &self.run.full_program()?.graph;
        self.table(Table::Tiles, subject, || match subject {
            Subject::Value(k) => self.run.layout(k),
            Subject::Gradient(k) => self.run.backward_layout(k),
            _ => graph.tiles(self.view(subject)?),
        })
    }

    /// For each cell of level `k`, the offset of the input cell that it stands for.
    pub(super) fn origins(&self, k: usize) -> Result<Tensor> {
        self.table(Table::Origins, Subject::Value(k), || {
            let Some(op) = self.producer(k) else {
                let input = self.run.value(0)?;
                let offsets = memory::collected(0..input.size() as u32)?;
                return Ok(Tensor::from_words(DType::Uint32, input.shape(), offsets));
            };
            let before = self.origins(k - 1)?;
            match (op, op.indexed()) {
                (_, Some(indexed)) => gather(&before, &indexed.rules, NO_ORIGIN.into()),
                (Op::OneHot(op), _) => {
                    let mut column = before.shape().to_vec();
                    column.insert(op.axis, 1);
                    stretch(&before, &AxisRule::broadcast(&column, &op.output().shape))
                }
                _ => Ok(before),
            }
        })
    }
}

/// Broadcasts a tensor that lacks only unit axes to match the rules.
fn stretch(tensor: &Tensor, rules: &[AxisRule]) -> Result<Tensor> {
    let aligned: Vec<usize> = rules.iter().map(|rule| rule.input_len).collect();
    gather(&tensor.reshape(&aligned)?, rules, 0)
}
