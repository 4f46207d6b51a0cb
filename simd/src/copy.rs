//! Copies 32-bit cells, as pads, subsamples and one-hots do.

use std::hint::black_box;

use bytemuck::cast;
use wide::{f32x4, u32x4};

use crate::quad::evens_and_odds;

/// A loop, since wasm's own copy is a call out of the module.
#[inline(never)]
pub fn append(words: &[u32], result: &mut Vec<u32>) {
    // A zero that the compiler cannot see keeps it a loop.
    let (zero, (lines, rest)) = (black_box(u32x4::ZERO), words.as_chunks::<16>());
    let copied = |&line| cast::<_, [u32; 16]>(cast::<_, [u32x4; 4]>(line).map(|quad| quad | zero));
    result.extend(lines.iter().flat_map(copied));
    result.extend(rest.iter().map(|word| word | zero.as_array()[0]));
}

/// Each side comes with the distance between its rows.
#[inline(never)]
pub fn copy_rows(from: (&[f32], usize), to: (&mut [f32], usize), [rows, len]: [usize; 2]) {
    let ((from, read), (to, write), zero) = (from, to, black_box(f32x4::ZERO));
    for row in 0..rows {
        let (eights, rest) = from[row * read..][..len].as_chunks::<8>();
        let (places, last) = to[row * write..][..len].as_chunks_mut::<8>();
        for (place, &eight) in places.iter_mut().zip(eights) {
            *place = cast(cast::<_, [f32x4; 2]>(eight).map(|quad| quad | zero));
        }
        if !rest.is_empty() {
            last.copy_from_slice(rest);
        }
    }
}

/// The first word, and every second one after it.
#[inline(never)]
pub fn append_every_other(words: &[u32], result: &mut Vec<u32>) {
    let (lines, rest) = words.as_chunks::<16>();
    result.extend(lines.iter().flat_map(|&line| {
        let [a, b, c, d]: [f32x4; 4] = cast(line);
        cast::<_, [u32; 8]>([evens_and_odds(a, b)[0], evens_and_odds(c, d)[0]])
    }));
    result.extend(rest.iter().step_by(2));
}

/// Lengthens a vector to `len` with copies of a word.
#[inline(never)]
pub fn fill_to(words: &mut Vec<u32>, len: usize, word: u32) {
    // A literal zero compiles to one bulk instruction, which is quicker than any loop.
    if word == 0 { words.resize(len, 0) } else { words.resize(len, word) }
}
