//! One bit for each cell of a tensor, in row-major order.

use std::ops::Range;

use crate::error::Result;
use crate::tensor::{DType, Tensor};

pub const WORD: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits {
    /// With room to spare, so that a whole word can be read or written at any offset.
    words: Vec<u64>,
    len: usize,
}

/// The kinds of number that can cut a path, or keep it from being cut.
#[derive(Clone, Copy)]
pub enum Number {
    Zero,
    Negative,
    Infinite,
    NotFinite,
}

impl Number {
    fn includes(self, number: f64) -> bool {
        match self {
            Self::Zero => number == 0.0,
            Self::Negative => number < 0.0,
            Self::Infinite => number.is_infinite(),
            Self::NotFinite => !number.is_finite(),
        }
    }

    /// Of a float32, the bits that count, and the least and the most that they may be.
    fn as_words(self) -> [u32; 3] {
        const SIGN: u32 = 1 << 31;
        const INFINITY: u32 = f32::INFINITY.to_bits();
        match self {
            Self::Zero => [!SIGN, 0, 0],
            Self::Negative => [!0, SIGN + 1, SIGN | INFINITY],
            Self::Infinite => [!SIGN, INFINITY, INFINITY],
            Self::NotFinite => [!SIGN, INFINITY, !SIGN],
        }
    }
}

/// A word with its first `count` bits set, or all of them.
#[inline(always)]
pub fn first_bits(count: usize) -> u64 {
    if count >= WORD { !0 } else { (1 << count) - 1 }
}

impl Bits {
    pub fn none(len: usize) -> Self {
        Self { words: vec![0; len / WORD + 2], len }
    }

    pub fn all(len: usize) -> Self {
        Self::none(len).complement()
    }

    pub fn at(offsets: impl IntoIterator<Item = usize>, len: usize) -> Self {
        let mut bits = Self::none(len);
        offsets.into_iter().for_each(|offset| bits.set(offset));
        bits
    }

    pub fn from_fn(len: usize, is_set: &dyn Fn(usize) -> bool) -> Self {
        Self::at((0..len).filter(|&offset| is_set(offset)), len)
    }

    /// The cells that hold one kind of number.
    pub fn of(tensor: &Tensor, kind: Number) -> Result<Self> {
        if tensor.dtype() != DType::Float32 {
            let cells = tensor.cells()?;
            return Ok(Self::from_fn(tensor.size(), &|offset| kind.includes(cells.number(offset))));
        }
        let (cells, [counted, least, most]) = (tensor.words::<u32>()?, kind.as_words());
        let mut bits = Self::none(cells.len());
        for (word, cells) in bits.words.iter_mut().zip(cells.chunks(WORD)) {
            let (mut found, mut i) = (0, cells.len());
            while i > 0 {
                i -= 1;
                let is_found = (cells[i] & counted).wrapping_sub(least) <= most - least;
                found = found << 1 | is_found as u64;
            }
            *word = found;
        }
        Ok(bits)
    }

    /// How many cells there are, set or not.
    pub fn size(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn has(&self, offset: usize) -> bool {
        self.words[offset / WORD] >> (offset % WORD) & 1 == 1
    }

    #[inline(always)]
    pub fn set(&mut self, offset: usize) {
        self.words[offset / WORD] |= 1 << (offset % WORD);
    }

    /// The 64 bits from an offset on.
    #[inline(always)]
    pub fn word(&self, offset: usize) -> u64 {
        let (i, shift) = (offset / WORD, offset % WORD);
        self.words[i] >> shift | self.words[i + 1] << 1 << (WORD - 1 - shift)
    }

    #[inline(always)]
    pub fn set_word(&mut self, offset: usize, word: u64) {
        let (i, shift) = (offset / WORD, offset % WORD);
        self.words[i] |= word << shift;
        self.words[i + 1] |= word >> 1 >> (WORD - 1 - shift);
    }

    /// Sets, from `start` on, what is set in a stretch of `other`.
    pub fn set_from(&mut self, start: usize, other: &Self, stretch: Range<usize>) {
        let (mut done, len) = (0, stretch.end - stretch.start);
        while done < len {
            self.set_word(start + done, other.word(stretch.start + done) & first_bits(len - done));
            done += WORD;
        }
    }

    pub fn part(&self, stretch: Range<usize>) -> Self {
        let mut part = Self::none(stretch.len());
        part.set_from(0, self, stretch);
        part
    }

    /// The first set bit within a range.
    pub fn first_in(&self, Range { start, end }: Range<usize>) -> Option<usize> {
        let mut i = start / WORD;
        let mut word = self.words[i] & !first_bits(start % WORD);
        while word == 0 {
            i += 1;
            if i * WORD >= end {
                return None;
            }
            word = self.words[i];
        }
        let found = i * WORD + word.trailing_zeros() as usize;
        if found < end { Some(found) } else { None }
    }

    pub fn first(&self) -> Option<usize> {
        self.first_in(0..self.len)
    }

    /// The offsets of the set bits.
    pub fn offsets(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.first(), |&last| self.first_in(last + 1..self.len))
    }

    /// The runs of set bits, each as its begin and its end.
    pub fn runs(&self) -> impl Iterator<Item = [usize; 2]> {
        let from = |start: usize| {
            let begin = self.first_in(start..self.len)?;
            let mut end = begin;
            while self.word(end) == !0 {
                end += WORD;
            }
            Some([begin, end + self.word(end).trailing_ones() as usize])
        };
        std::iter::successors(from(0), move |&[_, end]| from(end))
    }

    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    pub fn is_full(&self) -> bool {
        let whole = self.len / WORD;
        self.words[whole] == first_bits(self.len % WORD)
            && self.words[..whole].iter().all(|&word| word == !0)
    }

    pub fn words(&self) -> &[u64] {
        &self.words
    }

    pub fn complement(mut self) -> Self {
        let whole = self.len / WORD;
        self.words[..whole].iter_mut().for_each(|word| *word = !*word);
        self.words[whole] ^= first_bits(self.len % WORD);
        self
    }

    pub fn and(mut self, other: &Self) -> Self {
        for i in 0..self.words.len() {
            self.words[i] &= other.words[i];
        }
        self
    }

    pub fn or(mut self, other: &Self) -> Self {
        for i in 0..self.words.len() {
            self.words[i] |= other.words[i];
        }
        self
    }

    pub fn without(self, other: &Self) -> Self {
        self.and(&other.clone().complement())
    }
}
