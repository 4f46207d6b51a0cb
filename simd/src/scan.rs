//! Work that goes along a whole lane: running sums, maxima and sorting.

use wide::f32x4;

use crate::quad::{quads, splat};

/// Appends the running sums down some rows. `sums` is as wide as a row, and keeps them in float64.
#[inline(never)]
pub fn append_running_sums(rows: &[f32], sums: &mut [f64], result: &mut Vec<f32>) {
    let add = |sum: &mut f64, cell: f32| {
        *sum += f64::from(cell);
        *sum as f32
    };
    // −0 is the one number that leaves every first term as it is.
    if sums.len() == 1 {
        let (mut sum, (fours, rest)) = (-0.0, rows.as_chunks::<4>());
        result.extend(fours.iter().flat_map(|four| four.map(|cell| add(&mut sum, cell))));
        return result.extend(rest.iter().map(|&cell| add(&mut sum, cell)));
    }
    sums.fill(-0.0);
    for row in rows.chunks_exact(sums.len()) {
        result.extend(sums.iter_mut().zip(row).map(|(sum, &cell)| add(sum, cell)));
    }
}

/// The greatest of one or more cells, or NaN if any is.
#[inline(never)]
pub fn greatest(cells: &[f32]) -> f32 {
    let (lines, rest) = cells.as_chunks();
    let (mut best, mut is_nan) = (splat(cells[0]), f32x4::ZERO);
    for &line in lines {
        let [a, b, c, d] = quads(line);
        best = best.fast_max(a.fast_max(b).fast_max(c.fast_max(d)));
        is_nan |= (a.is_nan() | b.is_nan()) | (c.is_nan() | d.is_nan());
    }
    let candidates = (best | is_nan).to_array().into_iter().chain(rest.iter().copied());
    let best = candidates
        .fold(cells[0], |best, cell| if best > cell || best.is_nan() { best } else { cell });
    if best.is_nan() { f32::NAN } else { best }
}

/// The position of the first greatest cell. NaN wins.
#[inline(never)]
pub fn position_of_greatest(cells: &[f32]) -> usize {
    let best = greatest(cells);
    let holds_it = |&line: &_| {
        let [a, b, c, d] = quads(line).map(|quad| quad.simd_eq(splat(best)) | quad.is_nan());
        ((a | b) | (c | d)).any()
    };
    let passed = 16 * cells.as_chunks().0.iter().take_while(|line| !holds_it(line)).count();
    let position = cells[passed..].iter().position(|&cell| cell == best || cell.is_nan());
    passed + position.expect("the greatest cell is one of the cells")
}

/// Puts a lane's offsets in the order of its cells. Equal cells keep their order either way, and NaN
/// is the greatest. The lane begins at `first` and goes by `step`, and `keys` is as long as it is.
#[inline(never)]
pub fn sort_lane(
    cells: &[f32],
    [first, step]: [usize; 2],
    descending: bool,
    keys: &mut [u64],
    offsets: &mut [u32],
) {
    for (i, key) in keys.iter_mut().enumerate() {
        let offset = first + i * step;
        // Adding 0 makes both zeros alike. A negative float's other bits are in falling order.
        let bits = (cells[offset] + 0.0).to_bits();
        let rank = if bits >> 31 == 1 { !bits } else { bits | 1 << 31 };
        let rank = if cells[offset].is_nan() { u32::MAX } else { rank };
        *key = u64::from(if descending { !rank } else { rank }) << 32 | offset as u64;
    }
    keys.sort_unstable();
    keys.iter().enumerate().for_each(|(i, &key)| offsets[first + i * step] = key as u32);
}
