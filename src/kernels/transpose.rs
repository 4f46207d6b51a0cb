//! Turns a matrix over in tiles, so that both sides use whole cache lines.

use bytemuck::{Pod, cast, cast_slice, cast_slice_mut};
use wide::f32x4;

/// The 32-bit cells of a cache line.
pub const TILE: usize = 16;

/// Row i of `to` becomes column i of `from`. The rows of either may be longer than that needs.
pub fn transpose<T: Pod>(from: &[&[T]], to: &mut [&mut [T]]) {
    let (rows, columns) = (from.len(), to.len());
    let [done_rows, done_columns] =
        [rows, columns].map(|len| if size_of::<T>() == 4 { len - len % TILE } else { 0 });
    // Rows a power of two apart evict one another from the cache, so each line is touched only once.
    let mut tile = [[f32x4::ZERO; 4]; TILE];
    for (across, to) in to[..done_columns].as_chunks_mut::<TILE>().0.iter_mut().enumerate() {
        for (down, from) in from[..done_rows].as_chunks::<TILE>().0.iter().enumerate() {
            for (i, [a, b, c, d]) in from.as_chunks::<4>().0.iter().enumerate() {
                let (a, b, c, d) =
                    (line(a, across), line(b, across), line(c, across), line(d, across));
                for (j, [p, q, r, s]) in tile.as_chunks_mut().0.iter_mut().enumerate() {
                    [p[i], q[i], r[i], s[i]] =
                        f32x4::transpose([cast(a[j]), cast(b[j]), cast(c[j]), cast(d[j])]);
                }
            }
            for (row, &turned) in to.iter_mut().zip(&tile) {
                cast_slice_mut::<T, f32>(row).as_chunks_mut::<TILE>().0[down] = cast(turned);
            }
        }
    }
    for (column, to) in to.iter_mut().enumerate() {
        let first = if column < done_columns { done_rows } else { 0 };
        for row in first..rows {
            to[row] = from[row][column];
        }
    }
}

/// The same for a matrix that stays in cache. Each side comes with the distance between its rows.
pub fn turn<T: Pod>(
    (from, read): (&[T], usize),
    (to, write): (&mut [T], usize),
    [rows, columns]: [usize; 2],
) {
    #[inline(always)]
    fn quad(cells: &[f32], at: usize) -> f32x4 {
        cast(*cells[at..].first_chunk::<4>().expect("the row has four more cells"))
    }
    let (done_rows, done_columns) =
        if size_of::<T>() == 4 { (rows & !3, columns & !3) } else { (0, 0) };
    if done_rows > 0 {
        let (from, to) = (cast_slice::<T, f32>(from), cast_slice_mut::<T, f32>(to));
        for across in 0..done_columns / 4 {
            for down in 0..done_rows / 4 {
                let (at, start) = (4 * (down * read + across), 4 * (across * write + down));
                let quads = [
                    quad(from, at),
                    quad(from, at + read),
                    quad(from, at + 2 * read),
                    quad(from, at + 3 * read),
                ];
                let turned = f32x4::transpose(quads);
                for i in 0..4 {
                    to[start + i * write..][..4].copy_from_slice(turned[i].as_array());
                }
            }
        }
    }
    for column in 0..columns {
        for row in if column < done_columns { done_rows } else { 0 }..rows {
            to[column * write + row] = from[row * read + column];
        }
    }
}

#[inline(always)]
fn line<T: Pod>(row: &[T], i: usize) -> &[[f32; 4]; 4] {
    &cast_slice::<T, f32>(row).as_chunks().0.as_chunks().0[i]
}
