//! Why a weight moved: the steps from one backward pass to the next, as arithmetic on one cell.
//!
//! Nothing here knows an optimiser. Theirs are [formulas](formula) that make steps and name them,
//! and the user's own steps are named from the code.

mod at_once;
#[cfg(feature = "page")]
mod derivation;
mod expression;
mod formula;
#[cfg(feature = "page")]
mod numerals;
#[cfg(feature = "page")]
mod outcome;
#[cfg(feature = "page")]
mod spelling;
#[cfg(feature = "page")]
mod writing;

pub use self::formula::{FORMULAS, FormulaUse};
#[cfg(feature = "page")]
pub use self::{
    derivation::{Derivation, QuantityRole},
    numerals::Numerals,
    outcome::Update,
};
