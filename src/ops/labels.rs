//! Operators whose axes can be labelled as an einsum's are: elementwise ones, transposes,
//! broadcasts, reductions and products. A result cell reads the input cells that agree with it on
//! every label that they share, and all that follows from that is here.

use itertools::Itertools;

use super::{Operand, Paths};
use crate::error::{ClashSide, Error, Result};
use crate::kernels::{Axes, aligned, contract, rearrange};
use crate::lowering::{Flow, Graph, Transfer, View};
use crate::tensor::{DType, Signature, Tensor, memory, shape};

#[derive(Clone, Debug)]
pub struct Labels {
    /// How many positions each label has.
    pub sizes: Vec<usize>,
    pub inputs: Vec<Axes>,
    pub result: Axes,
}

impl Labels {
    /// NumPy's broadcasting: shapes align from the right, and an axis of one cell is stretched.
    pub fn broadcast(shapes: &[&[usize]]) -> Result<Self> {
        let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
        let labels = |shape: &&[usize]| (rank - shape.len()..rank).collect();
        Self::meeting(shapes, &shapes.iter().map(labels).collect_vec(), (0..rank).collect(), &[])
    }

    /// Axes with one label must have one size, or else one cell unless the label is `rigid`.
    pub fn meeting(
        shapes: &[&[usize]],
        labels: &[Vec<usize>],
        result: Vec<usize>,
        rigid: &[usize],
    ) -> Result<Self> {
        let count = labels.iter().flatten().max().map_or(0, |last| last + 1);
        let mut deciders: Vec<Option<[usize; 2]>> = vec![None; count];
        for (slot, labels) in labels.iter().enumerate() {
            for (axis, &label) in labels.iter().enumerate() {
                let len = shapes[slot][axis];
                let Some([other, other_axis]) = deciders[label] else {
                    deciders[label] = Some([slot, axis]);
                    continue;
                };
                let stretches = !rigid.contains(&label) && other != slot;
                match shapes[other][other_axis] {
                    size if size == len || (stretches && len == 1) => {}
                    1 if stretches => deciders[label] = Some([slot, axis]),
                    _ => return Err(clash(shapes, [[other, other_axis], [slot, axis]], stretches)),
                }
            }
        }
        let size =
            |decider: &Option<[usize; 2]>| decider.map_or(1, |[slot, axis]| shapes[slot][axis]);
        let sizes = deciders.iter().map(size).collect_vec();
        let axes = |(labels, shape): (&Vec<usize>, &&[usize])| {
            labels
                .iter()
                .zip(*shape)
                .map(|(&label, &len)| (sizes[label] == len).then_some(label))
                .collect()
        };
        let inputs = labels.iter().zip(shapes).map(axes).collect();
        Ok(Self { inputs, result: result.into_iter().map(Some).collect(), sizes })
    }

    /// One input, stretched to `full`.
    pub fn stretching(shape: &[usize], full: &[usize]) -> Self {
        Self {
            sizes: full.to_vec(),
            inputs: vec![aligned(shape, full)],
            result: aligned(full, full),
        }
    }

    /// The result's shape, which is refused if it is past the limits.
    pub fn result_shape(&self) -> Result<Vec<usize>> {
        shape::checked(self.shape_of(&self.result).into_iter().map(|len| len as i128))
    }

    pub fn shape_of(&self, axes: &Axes) -> Vec<usize> {
        axes.iter().map(|label| label.map_or(1, |label| self.sizes[label])).collect()
    }

    /// The labels that are summed over.
    pub fn summed(&self) -> Vec<usize> {
        let all = self.inputs.iter().flatten().flatten().copied().unique();
        all.filter(|&label| !self.result.contains(&Some(label))).collect()
    }

    pub fn paths(&self, slot: usize) -> Paths {
        Paths::default().relabelled(&self.inputs[slot], &self.result, &self.sizes)
    }

    /// Every choice of a position for each label that agrees with these cells.
    pub fn points(&self, cells: &[(&Axes, &[usize])]) -> impl Iterator<Item = Vec<usize>> + use<> {
        let mut ranges = self.sizes.iter().map(|&size| 0..size).collect_vec();
        for (axes, index) in cells {
            for (label, &i) in axes.iter().zip(*index) {
                if let Some(label) = *label {
                    ranges[label] = i..i + 1;
                }
            }
        }
        ranges.into_iter().multi_cartesian_product()
    }

    /// The cell of an input that a result cell reads, where it reads only one.
    pub fn source(&self, slot: usize, result: &[usize]) -> Vec<usize> {
        let point = self.points(&[(&self.result, result)]).next().expect("the result has a cell");
        index_at(&point, &self.inputs[slot])
    }

    pub fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        let label = self.result[result_axis]?;
        self.inputs[slot].iter().position(|&own| own == Some(label))
    }

    /// Sums a gradient over the axes along which an input was stretched, and lays it out as the input.
    pub fn back_to(&self, slot: usize, gradient: &Tensor, dtype: DType) -> Result<Tensor> {
        let axes = &self.inputs[slot];
        let shape = axes.iter().map(|label| label.map_or(1, |label| self.sizes[label]));
        if gradient.dtype() == dtype
            && *axes == self.result
            && shape.eq(gradient.shape().iter().copied())
        {
            return Ok(gradient.clone());
        }
        let input = Signature::new(dtype, self.shape_of(axes));
        contract(&[(gradient, &self.result)], (&input, axes), &self.sizes)
    }

    /// Each tile that holds cells of `to` fetches the cells of `from` that agree with them.
    pub fn fetch(
        &self,
        (from, from_axes): (View, &Axes),
        (to, to_axes): (View, &Axes),
    ) -> Transfer {
        let (labels, ends) = (self.clone(), [from_axes.clone(), to_axes.clone()]);
        let keys = move |_: &[Tensor]| {
            let shared: Axes = ends[0]
                .iter()
                .copied()
                .unique()
                .filter(|label| label.is_some() && ends[1].contains(label))
                .collect();
            let shape = labels.shape_of(&shared);
            // Keys count from 1, since a cell off a diagonal gets 0.
            let keys = memory::collected(1..shape.iter().product::<usize>() as u32 + 1)?;
            let keys = Tensor::from_words(DType::Uint32, &shape, keys);
            let spread = |axes: &Axes| rearrange(&keys, &shared, axes, &labels.sizes);
            Ok([spread(&ends[0])?, spread(&ends[1])?])
        };
        Transfer { from, to, flow: Flow::matched(vec![], keys) }
    }

    /// The result as a view that has input 0's shape, where no axes change places.
    pub fn result_over_input(&self, graph: &mut Graph, result: View) -> View {
        let kept = |label: &Option<usize>| label.filter(|_| self.result.contains(label));
        let column =
            graph.reshape(result, &self.shape_of(&self.inputs[0].iter().map(kept).collect()));
        graph.broadcast(column, &self.shape_of(&self.inputs[0]))
    }
}

pub fn broadcast_shape(operands: &[Operand]) -> Result<Vec<usize>> {
    Labels::broadcast(&operands.iter().map(Operand::shape).collect_vec())?.result_shape()
}

/// The cell of a tensor at a choice of position for each label.
pub fn index_at(point: &[usize], axes: &Axes) -> Vec<usize> {
    axes.iter().map(|label| label.map_or(0, |label| point[label])).collect()
}

/// The refusal of two axes that differ in size. Each is given by its operand's number and its own.
pub fn clash(shapes: &[&[usize]], axes: [[usize; 2]; 2], may_stretch: bool) -> Error {
    let side = |[slot, axis]: [usize; 2]| ClashSide {
        slot,
        name: None,
        shape: shapes[slot].to_vec(),
        axis,
    };
    let [first, second] = axes.map(|[slot, axis]| {
        format!("axis {axis} of {} has {}", shape::describe(shapes[slot]), shapes[slot][axis])
    });
    let rule = if may_stretch { "must be equal, or one of them 1" } else { "must be equal" };
    Error::new(format!("the shapes do not fit: {first} cells and {second}, but they {rule}"))
        .about("these shapes")
        .between(axes.map(side))
        .at("inputs")
}
