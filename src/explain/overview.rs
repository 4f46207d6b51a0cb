//! What a scene consists of: its tensors, and what became of its seeds and gradients.

use serde::Serialize;

use super::scale::Scale;
use super::{Explainer, Subject};
use crate::error::Result;
use crate::ops::Op;
use crate::scene::Upstream;
use crate::tensor::{DType, Seed, shape};

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub tensors: Vec<TensorInfo>,
    /// For each step, its seed if it is a dropout.
    pub seeds: Vec<Option<Seed>>,
    /// For each step, the axis that it adds to its input.
    pub added_axes: Vec<Option<usize>>,
    /// Why some gradient is absent, if one is.
    pub missing_gradient: Option<String>,
    /// How many labels cross-entropy can choose from.
    pub classes: usize,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct TensorInfo {
    pub name: String,
    pub subject: Subject,
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// Such as `3×4 float32`.
    pub caption: String,
    /// The `[begin, end]` on each axis of a pad's core, or of a mask before it is broadcast.
    pub core: Option<Vec<[usize; 2]>>,
    pub scale: Scale,
}

impl Explainer {
    pub fn overview(&self) -> Result<Overview> {
        let (ops, last) = (self.run.ops(), self.last_level());
        let added_axis = |op: &Op| if let Op::OneHot(op) = op { Some(op.axis) } else { None };
        let output = self.run.value(last)?.signature();
        let missing_gradient = match self.run.has_gradient(last) {
            true => self.run.check_backward(0).err().map(|error| format!("{}.", error.reason())),
            false => Some(format!("The result holds {}, which has no gradient.", output.dtype)),
        };
        Ok(Overview {
            tensors: self.subjects().map(|subject| self.info(subject)).collect::<Result<_>>()?,
            seeds: self.run.seeds(),
            added_axes: ops.iter().map(added_axis).collect(),
            missing_gradient,
            classes: Upstream::label_lanes(&output, ops.last()).len,
        })
    }

    pub(super) fn info(&self, subject: Subject) -> Result<TensorInfo> {
        let signature = self.values(subject)?.signature();
        let mut caption = signature.to_string();
        let core: Option<Vec<_>> = match (subject, self.producer(subject.level())) {
            (Subject::Mask(_), Some(Op::Dropout(op))) => {
                caption = shape::describe(&op.mask.mask.shape);
                Some(op.broadcast.iter().map(|rule| [0, rule.input_len]).collect())
            }
            (Subject::Parameters(_), _) => {
                caption = "d off, d on".into();
                None
            }
            (_, Some(Op::Pad(op))) => Some(
                op.indexed.rules.iter().map(|rule| [rule.core().start, rule.core().end]).collect(),
            ),
            _ => None,
        };
        let is_part = |core: &Vec<[usize; 2]>| {
            core.iter().zip(&signature.shape).any(|(&span, &len)| span != [0, len])
        };
        let (name, core, scale) = (self.name(subject), core.filter(is_part), self.scale(subject)?);
        Ok(TensorInfo {
            name,
            subject,
            dtype: signature.dtype,
            shape: signature.shape,
            caption,
            core,
            scale,
        })
    }
}
