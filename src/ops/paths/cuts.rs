//! Which of the cells that a result cell reads are its sources.
//!
//! A path is cut where the step's other numbers make its result the same whatever the cell holds,
//! or holds nearby. What does the cutting stays a source: in `x × 0` the 0 is one, and so is the
//! condition of a `where`. Nothing is cut that turns the result into NaN, as `∞ × 0` does.
//!
//! Each step is judged alone. So paths that cancel, as in `x − x`, are not cut, and neither are
//! those that only rounding hides, such as that through a saturated tanh. The one exception is an
//! exponential that comes to exactly 0, since that is how a mask of −10⁹ works.

use super::{Bits, Paths};
use crate::error::Result;
use crate::tensor::{DType, Tensor, memory};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The cell is multiplied by 0. Of two zeros in one product, each cuts the other off.
    Zero,
    /// The step takes another cell or number. Of a tie it takes all, unless it names one.
    Choice,
    /// The cell counts only by its exponential, which is exactly 0.
    Underflow,
    /// The cell is added to an infinity. A gradient still passes.
    Infinity,
    /// The cell is divided by an infinity.
    Divisor,
    /// A dropout drops the cell.
    Mask,
    /// Factors of 0 may cut some paths, but finding which would take too long.
    Unknown,
}

impl Cut {
    pub fn cause(self) -> &'static str {
        match self {
            Self::Zero | Self::Unknown => "a factor of 0",
            Self::Choice => "the choice of another value",
            Self::Underflow => "an exponential that comes to 0",
            Self::Infinity | Self::Divisor => "an infinity",
            Self::Mask => "the mask",
        }
    }

    /// These paths are all that it leaves.
    pub fn leaving(self, paths: Paths) -> Option<Uncut> {
        Some(Uncut { paths, cut: self })
    }

    /// The paths that `through` makes of the cells that are `open`. None if all are.
    pub fn outside(self, open: Bits, through: impl FnOnce(Bits) -> Paths) -> Option<Uncut> {
        if open.is_full() { None } else { self.leaving(through(open)) }
    }
}

/// The paths from one input of a step that are left, and what cuts the others.
#[derive(Debug)]
pub struct Uncut {
    pub paths: Paths,
    pub cut: Cut,
}

/// Whether an exponential is anything but 0.
pub fn has_weight(exponent: f64, dtype: DType) -> bool {
    const NEVER_ZERO: f64 = -80.0;
    exponent > NEVER_ZERO || dtype.accumulator().round(exponent.exp()) != 0.0
}

/// How several terms make one cell of a result.
#[derive(Clone, Copy)]
pub enum Joining {
    /// As their greatest or their least.
    Extreme,
    Product,
    LogSumExp,
}

impl Joining {
    pub fn cut(self) -> Cut {
        match self {
            Self::Extreme => Cut::Choice,
            Self::Product => Cut::Zero,
            Self::LogSumExp => Cut::Underflow,
        }
    }

    /// Which terms are sources. `term` gives each one's number, and the offset of its cell of `y`.
    pub fn sources(
        self,
        y: &Tensor,
        count: usize,
        term: &dyn Fn(usize) -> (f64, usize),
    ) -> Result<Bits> {
        let (results, mut zeros) = (y.cells()?, vec![]);
        if let Self::Product = self {
            zeros = memory::filled(y.size(), 0_u32)?;
            (0..count).map(term).for_each(|(own, end)| zeros[end] += u32::from(own == 0.0));
        }
        Ok(Bits::from_fn(count, &|i| {
            let (own, end) = term(i);
            let result = results.number(end);
            match self {
                Self::Extreme => own == result || own.is_nan(),
                Self::Product => result != 0.0 || zeros[end] == u32::from(own == 0.0),
                Self::LogSumExp => has_weight(own - result, y.dtype()),
            }
        }))
    }
}
