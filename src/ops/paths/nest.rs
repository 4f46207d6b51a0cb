//! Nested loops that step through an input, a result and a gate together. A path leads from the
//! input's cell to the result's wherever the gate's is set. The innermost loop takes 64 at a time.

use std::cmp::Reverse;

use super::Way;
use super::bits::{Bits, WORD, first_bits};

/// Something for each of the input, the result and the gate.
pub type Each = [usize; 3];

#[derive(Clone, Copy, Debug)]
pub struct Loop {
    pub len: usize,
    pub strides: Each,
}

#[derive(Clone, Debug, Default)]
pub struct Nest {
    pub start: Each,
    pub loops: Vec<Loop>,
}

impl Loop {
    /// Whether it goes through neighbouring bits, or stays on one, in all three.
    fn is_in_words(&self) -> bool {
        self.strides[0] <= 1 && self.strides[1] <= 1 && self.strides[2] <= 1
    }
}

impl Nest {
    /// Sets in `to` the other end of each path that has one end in `from`.
    pub fn carry(&self, way: Way, from: &Bits, gate: Option<&Bits>, to: &mut Bits) {
        if self.loops.iter().all(|one| one.len > 0) {
            let start = way.turned(self.start);
            Carrier { from, gate, to }.run(&self.ordered(way), start);
        }
    }

    /// In the order of the cells that are read, so that empty stretches of them can be skipped.
    fn ordered(&self, way: Way) -> Vec<Loop> {
        let mut loops: Vec<Loop> = Vec::with_capacity(self.loops.len());
        for one in self.loops.iter().filter(|one| one.len > 1) {
            let strides = way.turned(one.strides);
            let place =
                loops.partition_point(|earlier| Reverse(earlier.strides) < Reverse(strides));
            loops.insert(place, Loop { len: one.len, strides });
        }
        loops.dedup_by(|inner, outer| {
            let continues = (0..3).all(|i| outer.strides[i] == inner.len * inner.strides[i]);
            if continues {
                *outer = Loop { len: outer.len * inner.len, strides: inner.strides };
            }
            continues
        });
        let in_words = (0..loops.len()).filter(|&i| loops[i].is_in_words());
        if let Some(longest) = in_words.max_by_key(|&i| loops[i].len) {
            let innermost = loops.remove(longest);
            loops.push(innermost);
        }
        loops
    }
}

/// Here strides and offsets are those of `from`, `to` and the gate.
struct Carrier<'a> {
    from: &'a Bits,
    gate: Option<&'a Bits>,
    to: &'a mut Bits,
}

/// The next 64 bits of a loop that is in words.
#[inline(always)]
fn word_of(bits: &Bits, start: usize, stride: usize, done: usize) -> u64 {
    if stride == 1 { bits.word(start + done) } else { (bits.has(start) as u64).wrapping_neg() }
}

impl Carrier<'_> {
    fn run(&mut self, loops: &[Loop], start: Each) {
        let (Loop { len, strides: [from, to, gate] }, inner) = match loops {
            [] => return self.in_bits(&Loop { len: 1, strides: [0; 3] }, start),
            [only] if only.is_in_words() => return self.in_words(only, start),
            [only] => return self.in_bits(only, start),
            [outer, inner @ ..] => (*outer, inner),
        };
        let mut reach = 0;
        for one in inner {
            reach += (one.len - 1) * one.strides[0];
        }
        let (end, mut i) = (start[0] + (len - 1) * from + reach + 1, 0);
        while i < len {
            let own = start[0] + i * from;
            if from > 0 || i == 0 {
                let Some(next) = self.from.first_in(own..end) else { return };
                if next > own + reach {
                    i += (next - own - reach).div_ceil(from);
                    continue;
                }
            }
            self.run(inner, [own, start[1] + i * to, start[2] + i * gate]);
            i += 1;
        }
    }

    fn in_words(&mut self, &Loop { len, strides }: &Loop, start: Each) {
        let mut done = 0;
        while done < len {
            let mut word = word_of(self.from, start[0], strides[0], done) & first_bits(len - done);
            if let Some(gate) = self.gate {
                word &= word_of(gate, start[2], strides[2], done);
            }
            if word != 0 {
                if strides[1] == 0 {
                    return self.to.set(start[1]);
                }
                self.to.set_word(start[1] + done, word);
            }
            done += WORD;
        }
    }

    fn in_bits(&mut self, &Loop { len, strides }: &Loop, start: Each) {
        let mut done = 0;
        while done < len {
            let mut word = first_bits(len - done);
            if strides[0] <= 1 {
                word &= word_of(self.from, start[0], strides[0], done);
            }
            while word != 0 {
                let i = done + word.trailing_zeros() as usize;
                word &= word - 1;
                let is_open = match self.gate {
                    Some(gate) => gate.has(start[2] + i * strides[2]),
                    None => true,
                };
                if is_open && self.from.has(start[0] + i * strides[0]) {
                    self.to.set(start[1] + i * strides[1]);
                }
            }
            done += WORD;
        }
    }
}
