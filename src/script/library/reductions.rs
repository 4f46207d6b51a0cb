//! Calls that work along axes: sums, extremes, spreads and softmaxes.

use itertools::Itertools;

use super::Row;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{MaxPool, Softmax, Step};
use crate::script::arguments::Arguments;
use crate::script::graph::{Graph, Id};
use crate::script::tensor_algebra::signed;
use crate::script::value::Value;
use crate::tensor::DType;

pub const ROWS: &[Row] = &[
    ("sum reduce_sum", |g, a| Ok(Over::read(g, a)?.reduced(g, Step::Sum)?.into())),
    ("mean reduce_mean", |g, a| Ok(Over::read(g, a)?.reduced(g, Step::Mean)?.into())),
    ("max min amax amin reduce_max reduce_min", extreme),
    ("any all reduce_any reduce_all", |g, a| {
        let (over, is_all) = (Over::read(g, a)?, a.name().ends_with("all"));
        let odd_ones =
            g.cast(if is_all { g.logical_not(over.x)? } else { g.truth(over.x)? }, DType::Int32)?;
        Ok(g.binary(
            if is_all { Step::Equal } else { Step::Greater },
            over.of(odd_ones).reduced(g, Step::Sum)?,
            0,
        )?
        .into())
    }),
    ("argmax argmin", |g, a| {
        let mut over = Over::read(g, a)?;
        if over.axes.is_none() {
            over.x =
                if a.library == Rules::Tensorflow { over.x } else { g.reshape(over.x, &[-1])? };
            over.axes = Some(vec![0]);
        }
        let positions = g.position_of_extreme(over.x, over.one_axis(g)?, a.name() == "argmin")?;
        Ok(g.reshape(positions, &over.shape(g)?)?.into())
    }),
    ("var std reduce_variance reduce_std", |g, a| {
        let is_biased = a
            .keyword("unbiased")
            .map_or(Ok(!a.is_torch()), |flag| g.is_true(&flag).map(|flag| !flag))?;
        let correction = a
            .keyword("ddof correction")
            .map_or(Ok(i64::from(!is_biased)), |count| g.whole(&count))?;
        let variance = Over::read(g, a)?.variance(g, correction)?;
        Ok(if a.name().ends_with("std") { g.unary(Step::Sqrt, variance)? } else { variance }.into())
    }),
    ("moments", |g, a| {
        let over = Over::read(g, a)?;
        Ok(Value::tuple([over.reduced(g, Step::Mean)?, over.variance(g, 0)?]))
    }),
    ("norm vector_norm", |g, a| {
        let (x, order) = (a.input()?, a.optional("p ord"));
        a.positional.push_front(x.into());
        let over = Over::read(g, a)?;
        let is_of_vectors = a.name() == "vector_norm"
            || a.library == Rules::Pytorch && !a.path.contains("linalg")
            || over.axes.as_ref().map_or(g.rank(x), Vec::len) == 1;
        Ok(match order.map(|order| g.number(&order).map(|order| order.to_f64())).transpose()? {
            Some(1.0) if is_of_vectors => over.of(g.abs(x)?).reduced(g, Step::Sum)?,
            order if order.is_none() || order == Some(2.0) && is_of_vectors => over.length(g)?,
            _ => refuse!(
                "a norm here is the 1-norm or the 2-norm of vectors, or the usual one of a matrix"
            ),
        }
        .into())
    }),
    ("F.normalize", |g, a| {
        let (x, order, axis, least) =
            (a.input()?, a.float_or("p", 2.0)?, a.axis_or(1)?, a.float_or("eps", 1e-12)?);
        if order != 2.0 {
            refuse!("F.normalize is read here only for p=2");
        }
        let length = Over { x, axes: Some(vec![axis]), keeps_axes: true }.length(g)?;
        Ok(g.binary(Step::Div, x, g.binary(Step::Maximum, length, least)?)?.into())
    }),
    ("cumsum", |g, a| {
        let x = a.input()?;
        let (x, axis) = match a.optional("axis dim") {
            None if a.library != Rules::Tensorflow => (g.reshape(x, &[-1])?, 0),
            axis => (x, g.axis(x, axis.map_or(Ok(0), |axis| g.whole(&axis))?)?),
        };
        // Each position sums a copy of the axis in which the later cells are 0.
        let (len, last) = (g.shape(x)[axis] as i64, g.move_axes(x, &[axis as i64], &[-1])?);
        let copies = g.broadcast(
            g.unsqueeze(last, &[-2])?,
            &[&signed(&g.shape(last))[..], &[len]].concat(),
        )?;
        let sums = g.reduce(
            Step::Sum,
            super::selection::band(g, copies, i64::MIN..=0)?,
            Some(&[-1]),
            false,
        )?;
        Ok(g.move_axes(sums, &[-1], &[axis as i64])?.into())
    }),
    ("logsumexp reduce_logsumexp", |g, a| {
        let over = Over::read(g, a)?;
        let kept = Over { keeps_axes: true, ..over.of(g.floats(over.x)?) };
        let greatest = kept.reduced(g, Step::Max)?;
        let sums = kept
            .of(g.unary(Step::Exp, g.binary(Step::Sub, kept.x, greatest)?)?)
            .reduced(g, Step::Sum)?;
        Ok(g.reshape(g.binary(Step::Add, g.unary(Step::Log, sums)?, greatest)?, &over.shape(g)?)?
            .into())
    }),
    ("softmax log_softmax", |g, a| {
        let (x, written) = (a.input()?, a.optional("axis dim"));
        let x = a.keyword("dtype").map_or(Ok(x), |dtype| g.cast(x, a.as_type(&dtype)?))?;
        let axis = match written {
            Some(axis) => g.whole(&axis)?,
            None if a.library == Rules::Pytorch => {
                crate::frameworks::torch::implicit_dim(g.rank(x))
            }
            None if a.library == Rules::Numpy && g.rank(x) > 1 => {
                refuse!("SciPy's softmax spans every axis unless it is given one; give one")
            }
            None => -1,
        };
        Ok(if a.name() == "softmax" {
            g.unary(Step::Softmax(Softmax::new().axis(axis)), x)?
        } else {
            log_softmax(g, x, axis)?
        }
        .into())
    }),
];

pub fn log_softmax(graph: &Graph, x: Id, axis: i64) -> Result<Id> {
    let over = Over { x, axes: Some(vec![axis]), keeps_axes: true };
    let shifted = graph.binary(Step::Sub, x, over.reduced(graph, Step::Max)?)?;
    let sums = over.of(graph.unary(Step::Exp, shifted)?).reduced(graph, Step::Sum)?;
    graph.binary(Step::Sub, shifted, graph.unary(Step::Log, sums)?)
}

/// A tensor, and the axes to reduce it over.
struct Over {
    x: Id,
    axes: Option<Vec<i64>>,
    keeps_axes: bool,
}

impl Over {
    fn read(graph: &Graph, arguments: &mut Arguments) -> Result<Self> {
        let (x, axes) = (arguments.input()?, arguments.wholes("axis dim axes")?);
        let x = arguments
            .keyword("dtype")
            .map_or(Ok(x), |dtype| graph.cast(x, arguments.as_type(&dtype)?))?;
        // NumPy and JAX have other parameters in between, so there it has to be named.
        let keeps_axes = match arguments.library {
            Rules::Numpy | Rules::Jax => arguments.keyword("keepdims"),
            _ => arguments.optional("keepdim keepdims"),
        };
        // To PyTorch, no axes are all axes.
        let axes = axes.filter(|axes| !(axes.is_empty() && arguments.library == Rules::Pytorch));
        // A scalar passes for one cell along an axis.
        let axes = axes.filter(|axes| graph.rank(x) > 0 || !matches!(axes[..], [0 | -1]));
        Ok(Self { x, axes, keeps_axes: keeps_axes.map_or(Ok(false), |flag| graph.is_true(&flag))? })
    }

    fn of(&self, x: Id) -> Self {
        Self { x, axes: self.axes.clone(), keeps_axes: self.keeps_axes }
    }

    fn reduced(&self, graph: &Graph, step: fn(crate::Reduce) -> Step) -> Result<Id> {
        graph.reduce(step, self.x, self.axes.as_deref(), self.keeps_axes)
    }

    fn listed(&self, graph: &Graph) -> Result<Vec<usize>> {
        self.axes
            .as_ref()
            .map_or(Ok((0..graph.rank(self.x)).collect()), |axes| graph.axes(self.x, axes))
    }

    fn one_axis(&self, graph: &Graph) -> Result<usize> {
        self.listed(graph)?
            .into_iter()
            .exactly_one()
            .or_else(|_| refuse!("this call takes one axis"))
    }

    /// Of the result.
    fn shape(&self, graph: &Graph) -> Result<Vec<i64>> {
        let (reduced, sizes) =
            (self.listed(graph)?, signed(&graph.shape(self.x)).into_iter().enumerate());
        Ok(sizes
            .filter_map(|(axis, len)| {
                if reduced.contains(&axis) { self.keeps_axes.then_some(1) } else { Some(len) }
            })
            .collect())
    }

    fn length(&self, graph: &Graph) -> Result<Id> {
        graph.unary(
            Step::Sqrt,
            self.of(graph.binary(Step::Mul, self.x, self.x)?).reduced(graph, Step::Sum)?,
        )
    }

    /// The squares are divided by their count less `correction`.
    fn variance(&self, graph: &Graph, correction: i64) -> Result<Id> {
        let mean = Self { keeps_axes: true, ..self.of(self.x) }.reduced(graph, Step::Mean)?;
        let deviations = graph.binary(Step::Sub, self.x, mean)?;
        let squares = self.of(graph.binary(Step::Mul, deviations, deviations)?);
        let count: usize =
            self.listed(graph)?.into_iter().map(|axis| graph.shape(self.x)[axis]).product();
        match correction {
            0 => squares.reduced(graph, Step::Mean),
            _ => graph.binary(
                Step::Div,
                squares.reduced(graph, Step::Sum)?,
                (count as i64).saturating_sub(correction).max(0),
            ),
        }
    }
}

fn extreme(graph: &Graph, arguments: &mut Arguments) -> Result<Value> {
    let (is_least, is_torch) = (
        arguments.name().ends_with("min"),
        arguments.library == Rules::Pytorch && arguments.name().len() == 3,
    );
    if is_torch && let Some(&Value::Tensor(_)) = arguments.positional.get(1) {
        return Ok(graph
            .binary(
                if is_least { Step::Minimum } else { Step::Maximum },
                arguments.input()?,
                arguments.input()?,
            )?
            .into());
    }
    let over = Over::read(graph, arguments)?;
    let turned = |x: Id| if is_least { graph.negative(x) } else { Ok(x) };
    let x = turned(over.x)?;
    if !is_torch || over.axes.is_none() {
        return Ok(turned(over.of(x).reduced(graph, Step::Max)?)?.into());
    }
    // Along one axis, PyTorch gives the first maximum the whole gradient, as a pool does.
    let axis = over.one_axis(graph)?;
    let (sizes, len) = (signed(&graph.shape(x)), graph.shape(x)[axis] as i64);
    let greatest = match graph.dtype(x) {
        DType::Float32 | DType::Float64 => {
            let lanes = [sizes[..axis].iter().product(), len, sizes[axis + 1..].iter().product()];
            let (lanes, along) =
                if sizes.len() > 3 { (graph.reshape(x, &lanes)?, 1) } else { (x, axis as i64) };
            graph.unary(Step::MaxPool(MaxPool::new([len]).axes([along])), lanes)?
        }
        _ => super::selection::take_along(
            graph,
            x,
            graph.position_of_extreme(x, axis, false)?,
            axis as i64,
        )?,
    };
    Ok(Value::Extremes {
        values: turned(graph.reshape(greatest, &over.shape(graph)?)?)?,
        of: over.x,
        axis,
        is_least,
    })
}
