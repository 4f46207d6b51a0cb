//! Which index lights a cell of a one-hot.

use super::{Combine, OneHotOp};
use crate::error::Result;
use crate::kernels::{Axes, stretch};
use crate::ops::{Explain, Mark, Operator, Paths, Slope, Tensors, ValueRange};
use crate::tensor::Tensor;
use crate::writing::{Calculation, Named, Working};

impl Explain for OneHotOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        let all: Axes = (0..self.output().rank()).map(Some).collect();
        let indices: Axes = all.iter().copied().filter(|&axis| axis != Some(self.axis)).collect();
        Ok(Paths::default().relabelled(&indices, &all, &self.output().shape))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        encoded(self, &at.inputs[0], result)
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], _: &[usize]) -> Slope<'a> {
        Slope::none("indices get no gradient".into())
    }

    fn fate(&self, at: &Tensors, source: &[usize]) -> Option<String> {
        Some(lights(self, &at.inputs[0], &at.y, source))
    }

    fn mark_source(&self, _: usize, indices: &Tensor, source: &[usize]) -> Option<Mark> {
        self.hot(indices.at(source)).is_none().then_some(Mark::Outside)
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        (result_axis != self.axis).then(|| result_axis - usize::from(result_axis > self.axis))
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        let mut column = of_inputs[0].shape().to_vec();
        column.insert(self.axis, 1);
        stretch(&of_inputs[0].with_shape(&column)?, &self.output().shape)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Shares
    }
}

impl OneHotOp {
    /// Whether a cell of the result holds the on value.
    pub fn is_hot(&self, indices: &Tensor, result: &[usize]) -> bool {
        let mut lane = result.to_vec();
        let position = lane.remove(self.axis);
        self.hot(indices.at(&lane)) == Some(position)
    }
}

fn encoded(op: &OneHotOp, x: &Named, index: &[usize]) -> Working {
    let mut lane = index.to_vec();
    let position = lane.remove(op.axis);
    let hot = op.hot(x.values.at(&lane));
    let [off, on] = op.values.map(|bits| op.output().dtype.decode(bits).to_f64());
    let is_hot = hot == Some(position);
    let a = f64::from(u8::from(is_hot));
    let working = match op.combine {
        Combine::Select => Working::formula(if is_hot { "on" } else { "off" }.into()),
        Combine::Blend => Working {
            calculation: Some(Calculation::Sum {
                products: vec![vec![a, on], vec![1.0 - a, off]],
                count: 2,
            }),
            ..Working::formula("a × on + (1 − a) × off".into())
        },
    };
    let verdict = match hot {
        Some(hot) if hot == position => format!("lights position {hot} of axis {}", op.axis),
        Some(hot) => format!("lights position {hot} of axis {}, not {position}", op.axis),
        None => format!("lies outside depth {}", op.lanes.len),
    };
    Working { reason: format!("{} = {} {verdict}", x.cell(&lane), x.exact(&lane)), ..working }
}

fn lights(op: &OneHotOp, x: &Named, y: &Named, index: &[usize]) -> String {
    let hot = op.hot(x.values.at(index));
    let mut cell = index.to_vec();
    cell.insert(op.axis, hot.unwrap_or(0));
    let lane = y.lane(&cell, &(op.axis..op.axis + 1));
    match hot {
        Some(_) => format!("lights {}, and leaves the rest of {lane} off", y.cell(&cell)),
        None => format!("lies outside depth {}, so all of {lane} is off", op.lanes.len),
    }
}
