//! A summary of a scene: its tensors, its seeds and its gradients.

use itertools::Itertools;
use serde::Serialize;

use super::axes::AxisLink;
use super::scale::Scale;
use super::{CellRef, Explainer, MeshOverview, Subject};
use crate::error::Result;
use crate::ops::{Family, Op, Picture, Sliding};
use crate::scene::{Origin, Upstream, UpstreamPick};
use crate::tensor::{DType, Seed, shape};
use crate::writing::Title;
use crate::writing::notation::term;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub tensors: Vec<TensorInfo>,
    /// For each step, its seed if it is a dropout.
    pub seeds: Vec<Option<Seed>>,
    pub steps: Vec<StepInfo>,
    /// Whether the only tensor that each step reads is the previous result.
    pub is_chain: bool,
    /// Why some gradient is absent, if one is.
    pub missing_gradient: Option<String>,
    /// How many labels cross-entropy can choose from.
    pub classes: usize,
    /// By a tensor's id, the names that a comment in the code gives its axes.
    pub commented_axes: Vec<(usize, Vec<String>)>,
    /// Set if the upstream gradient is ones or automatic, and ones come to nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cancelled: Option<Cancelled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mesh: Option<MeshOverview>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Cancelled {
    /// The gradient that ones would leave at 0.
    pub gradient: String,
    /// The cell that an automatic upstream gradient starts from instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<CellRef>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct StepInfo {
    /// The ids of the tensors that it reads, each once and without numbers.
    pub inputs: Vec<usize>,
    /// The id of the tensor that it makes.
    pub result: usize,
    /// Whether `inputs` leaves an operand out: a number, or a tensor that is read twice.
    pub has_unseen_operands: bool,
    /// What it computes, such as `x @ w`. None for the six core operators, which go by their names
    /// alone.
    pub formula: Option<String>,
    pub sign: Option<&'static str>,
    #[cfg_attr(target_family = "wasm", tsify(type = "StepPicture"))]
    pub picture: Picture,
    pub sliding: Option<Sliding>,
    pub axes: Vec<AxisLink>,
    /// The ids of the inputs whose numbers are to be compared with the result's.
    pub compared: Vec<usize>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct TensorInfo {
    pub name: String,
    /// What people call it. Tensors that never stand together may share one.
    pub title: String,
    /// The most telling end of the title, such as `qkv.weight`.
    pub brief: String,
    /// What `brief` leaves out, or else the module that it is made in. It may be empty.
    pub within: String,
    /// Whether the title needs brackets before an index.
    pub is_compound: bool,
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
        let (ops, last) = (self.run.ops(), self.last());
        let output = self.run.value(last)?.signature();
        let missing_gradient = match self.run.has_gradient(last) {
            true => self
                .run
                .topology()
                .given()
                .find_map(|id| self.run.check_backward(id).err())
                .map(|error| format!("{}.", error.reason())),
            false => Some(format!("The result holds {}, which has no gradient.", output.dtype)),
        };
        Ok(Overview {
            tensors: self.subjects().map(|subject| self.info(subject)).collect::<Result<_>>()?,
            seeds: self.run.seeds(),
            steps: (0..ops.len()).map(|k| self.step_info(k)).collect(),
            is_chain: self.run.topology().is_chain(),
            missing_gradient,
            classes: Upstream::label_lanes(&output, ops.last()).len,
            commented_axes: self.commented_axes(),
            cancelled: self.cancelled(),
            mesh: MeshOverview::of(&self.run),
        })
    }

    fn cancelled(&self) -> Option<Cancelled> {
        let scene = self.run.scene();
        let is_ones = matches!(scene.upstream, Upstream::Picked(UpstreamPick::Ones));
        if !(is_ones || scene.upstream.is_auto()) || scene.has_own_backward() {
            return None;
        }
        let (found, last) = (self.run.cancelling()?, self.last());
        let index = shape::index_of(found.cell, self.run.values()[last].shape());
        Some(Cancelled {
            gradient: self.name(Subject::Gradient(found.id)),
            start: (!is_ones).then(|| self.cell_ref(Subject::Gradient(last), &index)),
        })
    }

    fn step_info(&self, k: usize) -> StepInfo {
        let (topology, step) = (self.run.topology(), &self.run.scene().steps[k]);
        let tensors = topology.inputs[k].iter().copied().filter(|&id| !topology.is_number(id));
        let inputs = tensors.unique().collect_vec();
        StepInfo {
            has_unseen_operands: inputs.len() < topology.inputs[k].len(),
            inputs,
            result: topology.result(k),
            formula: (step.about().family != Family::Core)
                .then(|| step.definition().describe(&self.beside_an_arrow(k))),
            sign: self.run.ops()[k].sign(),
            picture: self.run.ops()[k].picture(),
            sliding: self.run.ops()[k].sliding(),
            axes: self.axis_links(k),
            compared: (topology.inputs[k].iter().enumerate())
                .filter_map(|(slot, &id)| self.run.ops()[k].keeps_units(slot).then_some(id))
                .collect(),
        }
    }

    /// Brief names for a step's operands, since its formula must fit between two tensors. In a
    /// network, a number is rounded, and a lone long title is left out.
    fn beside_an_arrow(&self, k: usize) -> Vec<String> {
        const LONG: usize = 12;
        let (topology, mut words) = (self.run.topology(), self.run.operand_titles(k));
        let ids = &topology.inputs[k];
        let is_alone =
            ids.len() > 1 && ids.iter().filter(|&&id| !topology.is_number(id)).all_equal();
        if ids.iter().all(|&id| self.run.title(id) == topology.names[id]) {
            return words;
        }
        for (word, &id) in words.iter_mut().zip(ids).filter(|(word, _)| word.chars().count() > LONG)
        {
            match topology.origins[id] {
                Origin::Number(number) => *word = term(number.to_f64()),
                _ if is_alone => *word = "…".into(),
                _ => {}
            }
        }
        words
    }

    pub fn info(&self, subject: Subject) -> Result<TensorInfo> {
        let signature = self.values(subject)?.signature();
        let mut caption = signature.to_string();
        let core: Option<Vec<_>> = match (subject, self.producer(subject.id())) {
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
        let Title { whole: title, brief, within, is_compound } = self.title(subject);
        Ok(TensorInfo {
            title,
            brief,
            within,
            is_compound,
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
