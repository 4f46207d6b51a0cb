//! The words of CPython's Mersenne Twister.

use rand_mt::Mt;

use super::Native;
use crate::python::{Value, fail};
use crate::tensor::Scalar;

pub static NATIVES: &[Native] = &[
    Native("_twister", 1..=1, |m, [seed, ..]| {
        let Some(seed) = m.scalar(seed).and_then(Scalar::to_integer).map(i128::unsigned_abs) else {
            fail!(as Unmodelled, "a seed is a whole number here")
        };
        let words = (0..4).take_while(|i| *i == 0 || seed >> (32 * i) > 0);
        Ok(m.new_opaque(Mt::new_with_key(words.map(|i| (seed >> (32 * i)) as u32))))
    }),
    Native("_word", 1..=1, |m, [twister, ..]| {
        Ok(Value::Int(m.opaque::<Mt>(twister)?.next_u32().into()))
    }),
    Native("_copied", 1..=1, |m, [state, ..]| Ok(m.copy_opaque(state))),
];
