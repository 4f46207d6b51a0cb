//! The pads of a window: amounts, or a word that chooses them.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::error::{Result, refuse};
use crate::limits::MAX_CELLS;
use crate::tensor::Whole;

/// What a convolution or a pool adds at the ends of each axis.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pads {
    /// Nothing.
    #[default]
    Valid,
    /// Enough for ⌈n / stride⌉ windows. An odd total's extra cell goes at the end.
    Same,
    /// The same, with the extra cell at the start.
    SameLower,
    /// The amounts before and after, for each axis.
    Amounts(Vec<[i64; 2]>),
}

/// A `[before, after]` pair for each axis. The last two words give ⌈n / stride⌉ windows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    target_family = "wasm",
    derive(tsify::Tsify),
    tsify(type = r#"readonly (readonly [Whole, Whole])[] | "valid" | "same" | "same_lower""#)
)]
pub(crate) struct Padding(pub Pads);

impl Padding {
    pub const WORDS: &[&str] = &["valid", "same", "same_lower"];

    pub fn of(amounts: impl IntoIterator<Item = [usize; 2]>) -> Self {
        Self(Pads::Amounts(amounts.into_iter().map(|pair| pair.map(|len| len as i64)).collect()))
    }

    pub fn is_valid(&self) -> bool {
        self.0 == Pads::Valid
    }

    /// The amounts for axis `i` of `count`. `needed` is the total that "same" would add.
    pub fn amounts(&self, [i, count]: [usize; 2], needed: usize) -> Result<[usize; 2]> {
        let (less, more) = (needed / 2, needed.div_ceil(2));
        let pairs = match &self.0 {
            Pads::Valid => return Ok([0, 0]),
            Pads::Same => return Ok([less, more]),
            Pads::SameLower => return Ok([more, less]),
            Pads::Amounts(pairs) => pairs,
        };
        if pairs.len() != count {
            refuse!(at "pads", "the window slides along {}, and takes a pair for each, not {}", super::geometry::counted_axes(count), pairs.len());
        }
        match pairs[i].into_iter().find(|amount| !(0..=MAX_CELLS as i64).contains(amount)) {
            Some(amount @ ..0) => {
                refuse!(at "pads[{i}]", "a window's pads cannot be negative, as {amount} is; crop with a pad step")
            }
            Some(amount) => {
                refuse!(as Limit, at "pads[{i}]", "a pad of {amount} is past the limit of {MAX_CELLS}")
            }
            None => Ok(pairs[i].map(|amount| amount as usize)),
        }
    }
}

impl fmt::Display for Padding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Pads::Valid => f.write_str("no pads"),
            Pads::Same => f.write_str("“same” pads"),
            Pads::SameLower => f.write_str("“same” pads with any extra cell first"),
            Pads::Amounts(pairs) => {
                let pair =
                    |[before, after]: &[i64; 2]| format!("{before} before and {after} after");
                match pairs.iter().all_equal_value() {
                    Ok(only) => write!(f, "pads of {}", pair(only)),
                    Err(_) => write!(f, "pads of {}", pairs.iter().map(pair).join(", then ")),
                }
            }
        }
    }
}

impl Serialize for Padding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Pads::Valid => serializer.serialize_str("valid"),
            Pads::Same => serializer.serialize_str("same"),
            Pads::SameLower => serializer.serialize_str("same_lower"),
            Pads::Amounts(pairs) => {
                serializer.collect_seq(pairs.iter().map(|pair| pair.map(Whole)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Padding {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WordOrPairs).map(Self)
    }
}

struct WordOrPairs;

impl<'de> de::Visitor<'de> for WordOrPairs {
    type Value = Pads;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a [before, after] pair for each axis, "valid", "same" or "same_lower""#)
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Pads, E> {
        match word.to_ascii_lowercase().as_str() {
            "valid" => Ok(Pads::Valid),
            "same" => Ok(Pads::Same),
            "same_lower" => Ok(Pads::SameLower),
            _ => Err(E::unknown_variant(word, Padding::WORDS)),
        }
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, pairs: A) -> Result<Pads, A::Error> {
        let pairs = Vec::<[Whole; 2]>::deserialize(de::value::SeqAccessDeserializer::new(pairs))?;
        Ok(Pads::Amounts(pairs.into_iter().map(|pair| pair.map(|amount| amount.0)).collect()))
    }
}
