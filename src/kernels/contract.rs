//! Sums of products over labelled axes: every sum, matrix product and einsum, and their gradients.
//! Operands are multiplied two at a time, as batches of matrices.

use std::{borrow::Cow, num::Wrapping};

use itertools::Itertools;
use simd::{
    product::{Matrix, Multiplier},
    sum::LONG_SUM,
};

use super::convert;
use super::number::Number;
use super::strided::{labelled, rearrange, relabel};
use crate::error::Result;
use crate::tensor::{DType, Signature, Tensor, memory};

/// The product of the operands, summed over every label that the result lacks. 16-bit floats are
/// worked in float32, and integers wrap around.
pub fn contract(
    operands: &[(&Tensor, &[Option<usize>])],
    (result, axes): (&Signature, &[Option<usize>]),
    sizes: &[usize],
) -> Result<Tensor> {
    if result.size() == 0 || operands.iter().any(|(tensor, _)| tensor.size() == 0) {
        return Tensor::full(result, 0);
    }
    if let Some(result) = as_they_lie(operands, (result, axes), sizes)? {
        return Ok(result);
    }
    let worked = match result.dtype {
        DType::Float64 => worked_as::<f64>,
        dtype if dtype.is_float() => worked_as::<f32>,
        _ => worked_as::<Wrapping<i64>>,
    };
    convert(&worked(operands, (result, axes), sizes)?, result.dtype)
}

/// A network's own transposes, sums and products need no plan, which would cost more than a small one does.
fn as_they_lie(
    operands: &[(&Tensor, &[Option<usize>])],
    (result, axes): (&Signature, &[Option<usize>]),
    sizes: &[usize],
) -> Result<Option<Tensor>> {
    let is_plain = |axes: &[Option<usize>]| {
        (0..axes.len()).all(|i| axes[i].is_some() && !axes[..i].contains(&axes[i]))
    };
    let are_plain =
        operands.iter().all(|(tensor, own)| tensor.dtype() == DType::Float32 && is_plain(own));
    if !(are_plain && is_plain(axes) && result.dtype == DType::Float32) {
        return Ok(None);
    }
    let mut cells;
    match *operands {
        [(x, own)] if own.iter().all(|label| axes.contains(label)) => {
            return rearrange(x, own, axes, sizes).map(Some);
        }
        [(x, own)] if own.ends_with(axes) && (result.size() >= 4 || x.size() < LONG_SUM) => {
            cells = memory::reserve(result.size())?;
            f32::total_rows(&x.floats()?, result.size(), &mut cells)?;
        }
        [(a, a_axes), (b, b_axes)] => {
            let Some((shape, [a_is_turned, b_is_turned])) = matrices([a_axes, b_axes, axes], sizes)
            else {
                return Ok(None);
            };
            let a = Matrices { cells: a.floats()?, is_transposed: a_is_turned };
            let b = Matrices { cells: b.floats()?, is_transposed: b_is_turned };
            cells = a.times(&b, shape, result.size())?;
        }
        _ => return Ok(None),
    }
    Ok(Some(Tensor::from_floats(&result.shape, cells)))
}

/// If the operands are batches of matrices: their rows, terms and columns, and which are transposed.
fn matrices(
    [a, b, result]: [&[Option<usize>]; 3],
    sizes: &[usize],
) -> Option<([usize; 3], [bool; 2])> {
    let batch = a.iter().zip(b).zip(result).take_while(|((a, b), own)| a == b && b == own).count();
    let (a, b, result) = (&a[batch..], &b[batch..], &result[batch..]);
    let (rows, columns) =
        result.split_at(result.iter().take_while(|label| a.contains(label)).count());
    let (terms, a_is_turned) = match a.strip_prefix(rows) {
        Some(terms) => (terms, false),
        None => (a.strip_suffix(rows)?, true),
    };
    let b_is_turned = b.strip_suffix(columns) != Some(terms);
    let size = |axes: &[Option<usize>]| axes.iter().flatten().map(|&label| sizes[label]).product();
    let shape = [size(rows), size(terms), size(columns)];
    let is_product = !b_is_turned || b.strip_prefix(columns) == Some(terms);
    is_product.then_some((shape, [a_is_turned, b_is_turned]))
}

/// There are too few labels to repay the hashing that `unique` does.
trait Distinct: Iterator<Item: Copy + PartialEq> + Sized {
    fn distinct(self) -> impl Iterator<Item = Self::Item> {
        let mut seen = vec![];
        self.filter(move |item| {
            !seen.contains(item) && {
                seen.push(*item);
                true
            }
        })
    }
}

impl<I: Iterator<Item: Copy + PartialEq>> Distinct for I {}

/// The multiplications that [`contract`] makes.
pub fn multiplications(
    operands: &[&[Option<usize>]],
    result: &[Option<usize>],
    sizes: &[usize],
) -> f64 {
    let (mut held, mut total) = (needed_labels(operands, result), 0.0);
    while let Some(([a, b], cost)) = cheapest_pair(&held, sizes) {
        let (second, first) = (held.remove(b), held.remove(a));
        let is_wanted = |label: &usize| is_wanted(*label, &held, result);
        let kept = first.into_iter().chain(second).distinct().filter(is_wanted).collect();
        held.push(kept);
        total += cost;
    }
    total
}

/// Cells in row-major order, with a label of its own for each axis.
struct Block<'a, T: Clone> {
    cells: Cow<'a, [T]>,
    labels: Vec<usize>,
}

fn worked_as<T: Number>(
    operands: &[(&Tensor, &[Option<usize>])],
    (result, result_axes): (&Signature, &[Option<usize>]),
    sizes: &[usize],
) -> Result<Tensor> {
    let converted = |(tensor, _): &(&Tensor, _)| convert(tensor, T::DTYPE)?.contiguous();
    let tensors: Vec<Tensor> = operands.iter().map(converted).collect::<Result<_>>()?;
    let all_axes = operands.iter().map(|&(_, axes)| axes).collect_vec();
    let mut blocks = vec![];
    for ((tensor, axes), needed) in
        tensors.iter().zip(&all_axes).zip(needed_labels(&all_axes, result_axes))
    {
        blocks.push(summed_to(tensor.contiguous_as::<T>(), axes, needed, sizes)?);
    }
    loop {
        let held = blocks.iter().map(|block| block.labels.clone()).collect_vec();
        let Some(([a, b], _)) = cheapest_pair(&held, sizes) else { break };
        let (second, first) = (blocks.remove(b), blocks.remove(a));
        let others = blocks.iter().map(|block| block.labels.clone()).collect_vec();
        blocks.push(multiply(
            first,
            second,
            &|label| is_wanted(label, &others, result_axes),
            sizes,
        )?);
    }
    let Block { cells, labels } = blocks.remove(0);
    let cells = laid_out(cells, &labelled(&labels), result_axes, sizes)?;
    Ok(Tensor::from_numbers(T::DTYPE, &result.shape, cells.into_owned()))
}

fn is_wanted(label: usize, others: &[Vec<usize>], result: &[Option<usize>]) -> bool {
    result.contains(&Some(label)) || others.iter().any(|labels| labels.contains(&label))
}

/// For each operand, the labels that it shares. It can be summed over its others at once.
fn needed_labels(operands: &[&[Option<usize>]], result: &[Option<usize>]) -> Vec<Vec<usize>> {
    let needed = |(i, axes): (usize, &&[Option<usize>])| {
        let others = operands[..i].iter().chain(&operands[i + 1..]).chain([&result]);
        let is_shared = |label: &usize| others.clone().any(|other| other.contains(&Some(*label)));
        axes.iter().flatten().copied().distinct().filter(is_shared).collect()
    };
    operands.iter().enumerate().map(needed).collect()
}

fn cheapest_pair(held: &[Vec<usize>], sizes: &[usize]) -> Option<([usize; 2], f64)> {
    let cost = |(a, b): (usize, usize)| {
        let labels = held[a].iter().chain(&held[b]).distinct();
        ([a, b], labels.map(|&label| sizes[label] as f64).product())
    };
    let pairs = (0..held.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs.map(cost).min_by(|(_, a): &(_, f64), (_, b)| a.total_cmp(b))
}

fn size_of_all(labels: &[usize], sizes: &[usize]) -> usize {
    labels.iter().fold(1, |size, &label| size.saturating_mul(sizes[label]))
}

fn laid_out<'a, T: Number>(
    cells: Cow<'a, [T]>,
    from: &[Option<usize>],
    to: &[Option<usize>],
    sizes: &[usize],
) -> Result<Cow<'a, [T]>> {
    if from.iter().flatten().eq(to.iter().flatten()) {
        return Ok(cells);
    }
    relabel(&cells, from, to, sizes).map(Cow::Owned)
}

fn summed_to<'a, T: Number>(
    cells: &'a [T],
    axes: &[Option<usize>],
    labels: Vec<usize>,
    sizes: &[usize],
) -> Result<Block<'a, T>> {
    let summed = axes.iter().flatten().copied().distinct().filter(|label| !labels.contains(label));
    let summed = summed.collect_vec();
    // Where the summed axes lie together, with others after them, whole rows are added as they lie.
    let own = axes.iter().flatten().copied().collect_vec();
    let (outer, inner) =
        labels.split_at(own.iter().zip(&labels).take_while(|(a, b)| a == b).count());
    if !summed.is_empty()
        && size_of_all(inner, sizes) >= 4
        && own == [outer, &summed, inner].concat()
    {
        let (width, mut totals) =
            (size_of_all(inner, sizes), memory::reserve(size_of_all(&labels, sizes))?);
        for block in cells.chunks_exact(width * size_of_all(&summed, sizes)) {
            T::total_rows(block, width, &mut totals)?;
        }
        return Ok(Block { cells: totals.into(), labels });
    }
    let order = labelled(&[&labels[..], &summed].concat());
    let mut cells = laid_out(cells.into(), axes, &order, sizes)?;
    if !summed.is_empty() {
        let rows = cells.chunks_exact(size_of_all(&summed, sizes));
        cells = memory::collected(rows.map(T::total))?.into();
    }
    Ok(Block { cells, labels })
}

fn multiply<T: Number>(
    a: Block<T>,
    b: Block<T>,
    is_wanted: &dyn Fn(usize) -> bool,
    sizes: &[usize],
) -> Result<Block<'static, T>> {
    let (shared, rows): (Vec<_>, Vec<_>) =
        a.labels.iter().partition(|label| b.labels.contains(label));
    let columns = b.labels.iter().copied().filter(|label| !shared.contains(label)).collect_vec();
    let (batch, inner): (Vec<_>, Vec<_>) = shared.into_iter().partition(|&label| is_wanted(label));
    let [m, k, n] = [&rows, &inner, &columns].map(|labels| size_of_all(labels, sizes));
    let (left, right) = (
        Matrices::of(a, &batch, &rows, &inner, sizes)?,
        Matrices::of(b, &batch, &inner, &columns, sizes)?,
    );
    let labels = [batch, rows, columns].concat();
    let cells = left.times(&right, [m, k, n], size_of_all(&labels, sizes))?;
    Ok(Block { cells: cells.into(), labels })
}

/// A batch of matrices. Those that are stored transposed stay so, as a gradient's factors often are.
struct Matrices<'a, T: Clone> {
    cells: Cow<'a, [T]>,
    is_transposed: bool,
}

impl<'a, T: Number> Matrices<'a, T> {
    fn of(
        Block { cells, labels }: Block<'a, T>,
        batch: &[usize],
        rows: &[usize],
        columns: &[usize],
        sizes: &[usize],
    ) -> Result<Self> {
        if labels == [batch, columns, rows].concat() {
            return Ok(Self { cells, is_transposed: true });
        }
        let order = labelled(&[batch, rows, columns].concat());
        Ok(Self {
            cells: laid_out(cells, &labelled(&labels), &order, sizes)?,
            is_transposed: false,
        })
    }

    fn matrix(&self, i: usize, rows: usize, columns: usize) -> Matrix<'_, T> {
        let cells = &self.cells[i * rows * columns..][..rows * columns];
        let stride = if self.is_transposed { rows } else { columns };
        Matrix { cells, stride, is_transposed: self.is_transposed }
    }

    /// Each of these by the same one of `others`. The products have `size` cells in all.
    fn times(&self, others: &Self, [m, k, n]: [usize; 3], size: usize) -> Result<Vec<T>> {
        let (mut cells, mut multiplier) = (memory::zeroed(size)?, Multiplier::default());
        for (i, product) in cells.chunks_exact_mut(m * n).enumerate() {
            let factors = [self.matrix(i, m, k), others.matrix(i, k, n)];
            T::multiply_add(&mut multiplier, factors, [m, k, n], (product, n));
        }
        Ok(cells)
    }
}
