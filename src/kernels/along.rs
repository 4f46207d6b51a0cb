//! Work that takes a tensor a lane at a time: scans, sorts and the rarer reductions.

use super::{bits_as, from_bits};
use crate::error::Result;
use crate::tensor::{DType, Lanes, Scalar, Signature, Tensor, memory};

/// What a lane's cells are read as: `f64`, or [`Scalar`] where integers must stay exact.
pub trait LaneCell: Copy + Into<Scalar> {
    fn read(cell: Scalar) -> Self;
}

impl LaneCell for f64 {
    #[inline]
    fn read(cell: Scalar) -> Self {
        cell.to_f64()
    }
}

impl LaneCell for Scalar {
    #[inline]
    fn read(cell: Scalar) -> Self {
        cell
    }
}

/// Gives `work` one lane of each tensor, and takes the result's lane from the first when it returns.
/// The tensors and the result have the same lanes, but each may have its own number of cells in them.
pub fn each_lane<T: LaneCell>(
    tensors: &[&Tensor],
    lanes: Lanes,
    result: &Signature,
    work: &mut dyn FnMut(&mut [Vec<T>]),
) -> Result<Tensor> {
    if result.size() == 0 {
        return Tensor::full(result, 0);
    }
    let within = |size: usize| Lanes { len: size / lanes.count(), ..lanes };
    let (mut read, mut held) = (vec![], vec![]);
    for tensor in tensors {
        let lanes = within(tensor.size());
        read.push((tensor.cells()?, lanes));
        held.push(memory::reserve(lanes.len)?);
    }
    let (written, mut bits) = (within(result.size()), memory::zeroed(result.size())?);
    for lane in 0..lanes.count() {
        for ((cells, lanes), held) in read.iter().zip(&mut held) {
            let first = lanes.offset(lane, 0);
            held.clear();
            for i in 0..lanes.len {
                held.push(T::read(cells.get(first + i * lanes.inner)));
            }
        }
        work(&mut held);
        let first = written.offset(lane, 0);
        for (i, &cell) in held[0].iter().enumerate() {
            bits[first + i * lanes.inner] = bits_as(result.dtype, cell.into())?;
        }
    }
    from_bits(result, |offset| Ok(bits[offset]))
}

/// Of a float32 tensor. The sums are kept in float64, and each is rounded once.
pub fn running_sums(x: &Tensor, lanes: Lanes) -> Result<Tensor> {
    let mut result = memory::reserve(x.size())?;
    if x.size() > 0 {
        let mut sums = memory::zeroed(lanes.inner)?;
        for rows in x.floats()?.chunks_exact(lanes.len * lanes.inner) {
            simd::scan::append_running_sums(rows, &mut sums, &mut result);
        }
    }
    Ok(Tensor::from_floats(x.shape(), result))
}

/// Integers wrap around.
pub fn plus(a: Scalar, b: Scalar) -> Scalar {
    exactly(a, b, i128::wrapping_add).unwrap_or_else(|| (a.to_f64() + b.to_f64()).into())
}

/// Integers wrap around.
pub fn times(a: Scalar, b: Scalar) -> Scalar {
    exactly(a, b, i128::wrapping_mul).unwrap_or_else(|| (a.to_f64() * b.to_f64()).into())
}

#[inline]
fn exactly(a: Scalar, b: Scalar, function: fn(i128, i128) -> i128) -> Option<Scalar> {
    match (a, b) {
        (Scalar::Float(_), _) | (_, Scalar::Float(_)) => None,
        _ => Some(Scalar::Int(function(a.to_integer()?, b.to_integer()?))),
    }
}

/// Which end of the order a maximum or a minimum looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Greatest,
    Least,
}

impl Extreme {
    /// Whether a later cell takes the place of the best so far. NaN wins, and the first of equals stays.
    pub fn prefers(self, later: Scalar, best: Scalar) -> bool {
        let order = match (later, best) {
            (Scalar::Int(a), Scalar::Int(b)) => Some(a.cmp(&b)),
            _ => later.to_f64().partial_cmp(&best.to_f64()),
        };
        match (order, self) {
            (Some(order), Self::Greatest) => order.is_gt(),
            (Some(order), Self::Least) => order.is_lt(),
            (None, _) => !best.to_f64().is_nan(),
        }
    }

    /// The position of the winner among one or more cells.
    pub fn position(self, cells: &[Scalar]) -> usize {
        (1..cells.len())
            .fold(0, |best, i| if self.prefers(cells[i], cells[best]) { i } else { best })
    }
}

/// The greatest cell, and the logarithm of the sum of the exponentials once it is subtracted.
pub fn log_sum_parts(cells: &[f64]) -> [f64; 2] {
    let top = cells.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    [top, cells.iter().map(|cell| (cell - top).exp()).sum::<f64>().ln()]
}

pub fn log_sum_exp(cells: &[f64]) -> f64 {
    match log_sum_parts(cells) {
        [top, _] if top.is_infinite() && !cells.iter().any(|cell| cell.is_nan()) => top,
        [top, log_sum] => top + log_sum,
    }
}

/// For each cell, the product of all the others. Nothing is divided, so zeros need no care.
pub fn products_of_the_others(cells: &[f64], products: &mut Vec<f64>) {
    let (mut before, mut after) = (1.0, 1.0);
    products.clear();
    for cell in cells {
        products.push(before);
        before *= cell;
    }
    for (product, cell) in products.iter_mut().zip(cells).rev() {
        *product *= after;
        after *= cell;
    }
}

/// For each cell of the sorted tensor, its offset in this one. Equal cells keep their order either
/// way, and NaN is the greatest.
pub fn sorted_offsets(tensor: &Tensor, lanes: Lanes, descending: bool) -> Result<Vec<u32>> {
    let mut offsets = memory::zeroed(tensor.size())?;
    if tensor.dtype() == DType::Float32 && tensor.size() > 0 {
        let (cells, mut keys) = (tensor.floats()?, memory::zeroed(lanes.len)?);
        for lane in 0..lanes.count() {
            let place = [lanes.offset(lane, 0), lanes.inner];
            simd::scan::sort_lane(&cells, place, descending, &mut keys, &mut offsets);
        }
        return Ok(offsets);
    }
    let cells = tensor.cells()?;
    let mut keyed: Vec<(u64, u32)> = memory::reserve(lanes.len)?;
    let is_signed = tensor.dtype().encode(Scalar::Int(-1)).is_ok();
    for lane in (0..lanes.count()).take_while(|_| lanes.len > 0) {
        let first = lanes.offset(lane, 0);
        keyed.clear();
        for offset in (first..).step_by(lanes.inner).take(lanes.len) {
            let key = sort_key(cells.get(offset), is_signed);
            keyed.push((if descending { !key } else { key }, offset as u32));
        }
        keyed.sort_unstable();
        for (i, &(_, offset)) in keyed.iter().enumerate() {
            offsets[first + i * lanes.inner] = offset;
        }
    }
    Ok(offsets)
}

/// An unsigned number that is ordered as the cells of one type are. Both zeros have the same.
fn sort_key(cell: Scalar, is_signed: bool) -> u64 {
    const SIGN: u64 = 1 << 63;
    match cell {
        Scalar::Bool(flag) => flag.into(),
        Scalar::Int(whole) => whole as u64 ^ if is_signed { SIGN } else { 0 },
        Scalar::Float(float) if float.is_nan() => u64::MAX,
        Scalar::Float(float) if float < 0.0 => !float.to_bits(),
        Scalar::Float(float) => float.to_bits() | SIGN,
    }
}
