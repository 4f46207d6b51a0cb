//! The softmax of float32 lanes, four cells at a time.

use wide::{f32x4, f64x2, i32x4};

use crate::exp::{Exp, TAME};
use crate::quad::{Quad, append_mapped, splat, widened};

/// Sums are taken in blocks of this many terms, so that long lanes do not lose their small terms.
pub const BLOCK: usize = 1024;

/// Room for one block's exponentials, which stays in cache from lane to lane.
pub struct Workspace {
    exp: Exp,
    terms: Vec<f32x4>,
    powers: Vec<i32x4>,
}

impl Workspace {
    pub fn for_lanes_of(len: usize) -> Self {
        let quads = BLOCK.min(len / 4);
        Self { exp: Exp::new(), terms: vec![f32x4::ZERO; quads], powers: vec![i32x4::ZERO; quads] }
    }

    pub fn append(&mut self, lane: &[f32], stable: bool, output: &mut Vec<f32>) {
        let [least, greatest] = extremes(lane);
        let shift = if stable { greatest } else { 0.0 };
        let is_tame = least - shift >= -TAME && greatest - shift <= TAME;
        let shift = splat(shift);

        let (start, (quads, rest)) = (output.len(), lane.as_chunks::<4>());
        // The latest block is held back, so that a short lane is written just once.
        let (mut sums, mut held) = (f32x4::ZERO, 0);
        for block in quads.chunks(BLOCK) {
            if held > 0 {
                output.extend_from_slice(bytemuck::cast_slice(&self.terms));
            }
            sums +=
                if is_tame { self.tame_terms(block, shift) } else { self.any_terms(block, shift) };
            held = block.len();
        }
        // −∞ adds nothing to the sum.
        let mut last = [f32::NEG_INFINITY; 4];
        if !rest.is_empty() {
            last[..rest.len()].copy_from_slice(rest);
            last = self.exp.of(f32x4::from(last) - shift).to_array();
            sums += f32x4::from(last);
        }
        let [a, b, c, d] = sums.to_array();
        let reciprocal = 1.0 / (a + b + c + d);
        output[start..].iter_mut().for_each(|term| *term *= reciprocal);
        for terms in [bytemuck::cast_slice(&self.terms[..held]), &last[..rest.len()]] {
            append_mapped([terms, terms], output, |term, _| term * splat(reciprocal));
        }
    }

    /// Keeps each cell's shifted exponential, and sums those.
    fn any_terms(&mut self, quads: &[Quad], shift: f32x4) -> f32x4 {
        let exp = self.exp;
        self.terms.iter_mut().zip(quads).fold(f32x4::ZERO, |sum, (terms, &quad)| {
            *terms = exp.of(f32x4::from(quad) - shift);
            sum + *terms
        })
    }

    /// The same, where nothing overflows or underflows. Two short loops overlap far better in the
    /// processor than one long one.
    fn tame_terms(&mut self, quads: &[Quad], shift: f32x4) -> f32x4 {
        let (terms, powers) = (&mut self.terms[..quads.len()], &mut self.powers[..quads.len()]);
        let exp = self.exp;
        for i in 0..quads.len() {
            (powers[i], terms[i]) = exp.reduce(f32x4::from(quads[i]) - shift);
        }
        let mut sum = f32x4::ZERO;
        for i in 0..quads.len() {
            terms[i] = exp.finish_tame(powers[i], terms[i]);
            sum += terms[i];
        }
        sum
    }
}

/// Appends `y · (dy − Σ dy · y)` for one lane, worked in float64 and rounded once.
#[inline(never)]
pub fn append_gradient(y: &[f32], dy: &[f32], dx: &mut Vec<f32>) {
    let ((quads, rest), (dy_quads, dy_rest)) = (y.as_chunks::<4>(), dy.as_chunks::<4>());
    let mut sums = [f64x2::ZERO; 2];
    for (&y, &dy) in quads.iter().zip(dy_quads) {
        let ([a, b], [c, d]) = (widened(y.into()), widened(dy.into()));
        sums = [sums[0] + a * c, sums[1] + b * d];
    }
    let last = rest.iter().zip(dy_rest).map(|(&y, &dy)| f64::from(y) * f64::from(dy));
    let mean = f64x2::splat(bytemuck::cast::<_, [f64; 4]>(sums).into_iter().chain(last).sum());
    append_mapped([y, dy], dx, |y, dy| {
        let ([a, b], [c, d]) = (widened(y), widened(dy));
        let ([p, q], [r, s]) = ((a * (c - mean)).to_array(), (b * (d - mean)).to_array());
        f32x4::from_array([p as f32, q as f32, r as f32, s as f32])
    });
}

/// A NaN may or may not win: either way it reaches the sum, and through it every cell.
fn extremes(lane: &[f32]) -> [f32; 2] {
    let (groups, rest) = lane.as_chunks::<16>();
    let (mut least, mut greatest) = (splat(f32::INFINITY), splat(f32::NEG_INFINITY));
    for &group in groups {
        let [a, b, c, d]: [f32x4; 4] = bytemuck::cast(group);
        least = least.fast_min(a.fast_min(b).fast_min(c.fast_min(d)));
        greatest = greatest.fast_max(a.fast_max(b).fast_max(c.fast_max(d)));
    }
    let lesser = |a: f32, &b: &f32| if b < a { b } else { a };
    let greater = |a: f32, &b: &f32| if b > a { b } else { a };
    [
        least.as_array().iter().chain(rest).fold(f32::INFINITY, lesser),
        greatest.as_array().iter().chain(rest).fold(f32::NEG_INFINITY, greater),
    ]
}
