//! Turns a matrix of 32-bit cells over, a tile at a time.

use bytemuck::cast;
use wide::f32x4;

use crate::quad::Quad;

/// The rows and columns of a tile, which fits in the first cache.
const HEIGHT: usize = 128;
const WIDTH: usize = 64;

/// A tile that has been turned over, in bands of four rows.
type Turned = [[[f32x4; HEIGHT / 4]; 4]; WIDTH / 4];

/// Row i of `to` becomes column i of `from`, which has so many rows and columns. Each side comes with
/// the distance between its rows.
#[inline(never)]
pub fn turn(from: (&[f32], usize), to: (&mut [f32], usize), [rows, columns]: [usize; 2]) {
    let ((from, read), (to, write)) = (from, to);
    let mut buffer: Option<Box<Turned>> = None;
    for top in (0..rows).step_by(HEIGHT) {
        for left in (0..columns).step_by(WIDTH) {
            let (from, to) = (&from[top * read + left..], &mut to[left * write + top..]);
            match [HEIGHT.min(rows - top), WIDTH.min(columns - left)] {
                [HEIGHT, WIDTH] => {
                    let buffer = buffer.get_or_insert_with(bytemuck::zeroed_box);
                    turn_through(buffer, (from, read), (to, write));
                }
                shape => turn_part((from, read), (to, write), shape),
            }
        }
    }
}

/// Rows a power of two apart evict one another from the cache. By way of a buffer, each row of either
/// side is gone through just once, and in order.
#[inline(always)]
fn turn_through(buffer: &mut Turned, from: (&[f32], usize), to: (&mut [f32], usize)) {
    let ((from, read), (to, write)) = (from, to);
    for i in 0..HEIGHT / 4 {
        let row = |row: usize| &from[(4 * i + row) * read..][..WIDTH];
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| row(i).as_chunks::<4>().0);
        for (j, [p, q, r, s]) in buffer.iter_mut().enumerate() {
            [p[i], q[i], r[i], s[i]] = turned([a[j], b[j], c[j], d[j]]);
        }
    }
    for (row, quads) in buffer.as_flattened().iter().enumerate() {
        let to = to[row * write..][..HEIGHT].as_chunks_mut::<4>().0;
        (0..HEIGHT / 4).for_each(|i| to[i] = quads[i].to_array());
    }
}

#[inline(always)]
fn turn_part(from: (&[f32], usize), to: (&mut [f32], usize), [rows, columns]: [usize; 2]) {
    let ((from, read), (to, write)) = (from, to);
    let (done_rows, done_columns) = (rows & !3, columns & !3);
    for top in (0..done_rows).step_by(4) {
        let row = |row: usize| &from[(top + row) * read..][..done_columns];
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| row(i).as_chunks::<4>().0);
        for j in 0..done_columns / 4 {
            for (i, quad) in turned([a[j], b[j], c[j], d[j]]).iter().enumerate() {
                to[(4 * j + i) * write + top..][..4].copy_from_slice(quad.as_array());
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
pub(crate) fn turned(rows: [Quad; 4]) -> [f32x4; 4] {
    f32x4::transpose(cast(rows))
}
