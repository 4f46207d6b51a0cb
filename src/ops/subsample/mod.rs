//! Subsample: output index i reads input index i · stride.

mod definition;
pub(super) mod lowering;

use serde::{Deserialize, Serialize};

use super::{Indexed, MovesCells};
use crate::error::{Result, refuse};
use crate::kernels::AxisRule;
use crate::tensor::{Signature, Whole};

/// The options of a subsample.
///
/// ```
/// use tilescope::{Subsample, Tensor};
///
/// let x = Tensor::from_vec(&[5], vec![0, 1, 2, 3, 4])?;
/// assert_eq!(x.subsample(&Subsample::new([2]))?.to_vec::<i32>()?, [0, 2, 4]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Subsample {
    /// One per leading axis; the other axes get 1.
    pub(crate) strides: Vec<Whole>,
    /// Whether it is a view of the input's storage; false by default.
    #[serde(default)]
    in_place: bool,
}

impl Subsample {
    /// Takes a stride per leading axis; the other axes get 1.
    pub fn new(strides: impl IntoIterator<Item = i64>) -> Self {
        Self { strides: Whole::list(strides), in_place: false }
    }

    /// Returns a view of the input's storage. Values and tiles stay the same.
    pub fn in_place(self, in_place: bool) -> Self {
        Self { in_place, ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct SubsampleOp {
    pub indexed: Indexed,
}

impl SubsampleOp {
    pub fn new(subsample: &Subsample, input: &Signature) -> Result<Self> {
        let (count, rank) = (subsample.strides.len(), input.rank());
        if count > rank {
            refuse!(at "strides", "there are {count} strides, but the input has rank {rank}");
        }
        let rule = |(axis, &len): (usize, &usize)| {
            let stride = subsample.strides.get(axis).map_or(1, |stride| stride.0);
            if stride < 1 {
                refuse!(at "strides[{axis}]", "the stride along axis {axis} is {stride}, but must be at least 1");
            }
            let count = (len as u64).div_ceil(stride as u64);
            Ok(AxisRule::window(len, 0, stride as isize, count as usize))
        };
        let rules = input.shape.iter().enumerate().map(rule).collect::<Result<_>>()?;
        Ok(Self { indexed: Indexed::new(input.dtype, rules, subsample.in_place) })
    }
}

impl MovesCells for SubsampleOp {
    fn indexed(&self) -> &Indexed {
        &self.indexed
    }
}
