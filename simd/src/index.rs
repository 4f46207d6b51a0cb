//! Looks words up by position, and writes cells there.

use bytemuck::cast;
use wide::{i32x4, u32x4};

/// Indices, in one of the two types that frameworks use for them.
#[derive(Clone, Copy)]
pub enum Indices<'a> {
    Int32(&'a [i32]),
    Int64(&'a [i64]),
}

/// Appends each index, counted from the start of an axis of `len` cells. A negative one counts from
/// the end. False if any lies outside.
#[inline(never)]
pub fn append_positions(indices: Indices, len: u32, positions: &mut Vec<u32>) -> bool {
    let (start, len_of_axis) = (positions.len(), i32x4::splat(len as i32));
    let from_start = |index: i32| (index as u32).wrapping_add(if index < 0 { len } else { 0 });
    match indices {
        Indices::Int32(all) => {
            let (fours, rest) = all.as_chunks::<4>();
            positions.extend(fours.iter().flat_map(|&four| {
                let four = i32x4::from_array(four);
                cast::<i32x4, [u32; 4]>(four + (len_of_axis & (four >> 31)))
            }));
            positions.extend(rest.iter().map(|&index| from_start(index)));
        }
        Indices::Int64(all) => positions
            .extend(all.iter().map(|&index| i32::try_from(index).map_or(u32::MAX, from_start))),
    }
    let (fours, rest) = positions[start..].as_chunks::<4>();
    let greatest = fours.iter().map(|&four| u32x4::from_array(four)).reduce(u32x4::max);
    greatest.iter().flat_map(u32x4::as_array).chain(rest).all(|&position| position < len)
}

/// Makes offsets into a table that has one more axis, of `len` cells.
#[inline(never)]
pub fn add_axis(offsets: &mut [u32], len: u32, positions: &[u32]) {
    let ((fours, rest), (at, last)) = (offsets.as_chunks_mut::<4>(), positions.as_chunks::<4>());
    for (four, &at) in fours.iter_mut().zip(at) {
        *four = (u32x4::from_array(*four) * u32x4::splat(len) + u32x4::from_array(at)).to_array();
    }
    rest.iter_mut().zip(last).for_each(|(offset, at)| *offset = *offset * len + at);
}

/// Appends the word at each offset, or `fill` for one that is past the end.
#[inline(never)]
pub fn append_picked(words: &[u32], offsets: &[u32], fill: u32, picked: &mut Vec<u32>) {
    let word = |offset: u32| words.get(offset as usize).copied().unwrap_or(fill);
    let (fours, rest) = offsets.as_chunks::<4>();
    picked.extend(fours.iter().flat_map(|four| four.map(word)));
    picked.extend(rest.iter().map(|&offset| word(offset)));
}

/// Writes each value at its offset, or adds it there. False if it had to stop at an offset that is
/// negative or past the end.
#[inline(never)]
pub fn scatter(cells: &mut [f32], offsets: Indices, values: &[f32], adds: bool) -> bool {
    #[inline(always)]
    fn each<I: Copy + TryInto<usize>>(
        cells: &mut [f32],
        at: &[I],
        values: &[f32],
        adds: bool,
    ) -> bool {
        for (&offset, &value) in at.iter().zip(values) {
            let Some(cell) = offset.try_into().ok().and_then(|i| cells.get_mut(i)) else {
                return false;
            };
            *cell = if adds { *cell + value } else { value };
        }
        true
    }
    match offsets {
        Indices::Int32(at) => each(cells, at, values, adds),
        Indices::Int64(at) => each(cells, at, values, adds),
    }
}
