use itertools::Itertools;
use serde_json::{Value, json};

use super::{Crop, Pad, PadMode, PadOp};
use crate::error::Result;
use crate::limits::ROOMY_CELLS;
use crate::ops::definition::{IN_PLACE, counting, selecting};
use crate::ops::photo::is_spatial;
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Starter, Step, Typing};
use crate::tensor::{DType, Tensor, Whole, shape};
use crate::writing::notation::exact;

impl Tensor {
    /// Extends or crops each axis.
    pub fn pad(&self, options: &Pad) -> Result<Self> {
        Step::Pad(options.clone()).applied_to(&[self])
    }
}

impl Default for Pad {
    fn default() -> Self {
        Self::new([])
    }
}

impl Definition for Pad {
    fn about(&self) -> About {
        const MODES: &[&str] = &["constant", "edge", "reflect", "symmetric", "wrap"];
        const FIELDS: &[Field] = &[
            Field::required("pads", FieldKind::Pads(&[])),
            Field::optional("mode", FieldKind::Choice(MODES), "constant"),
            Field::optional("value", FieldKind::Number, "0"),
            Field::optional("flips", FieldKind::Wholes, "none"),
            IN_PLACE,
        ];
        About::core("Pad", "adds a border around a tensor", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        PadOp::new(self, &operands[0].signature, Crop::BeforePadding).map(Op::Pad)
    }

    fn describe(&self, operands: &[String]) -> String {
        let flips = match self.flips.iter().join(" and axis ") {
            axes if axes.is_empty() => axes,
            axes => format!(" reversed along axis {axes}, then"),
        };
        let how = match self.mode {
            PadMode::Constant => format!("with the constant {}", exact(self.value, DType::Float64)),
            mode => format!("in {mode} mode"),
        };
        let changed = self.pads.iter().enumerate().filter(|(_, pair)| **pair != [Whole(0); 2]);
        let amounts = changed
            .map(|(axis, [lower, upper])| {
                format!("{lower} before and {upper} after on axis {axis}")
            })
            .join(", and ");
        let amounts = if amounts.is_empty() { "nothing" } else { &amounts };
        format!("{}{flips} padded {how}, by {amounts}", operands[0])
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let pads = border(shape, 256).into_iter().map(|amount| [amount; 2]);
        Starter::options(json!({"pads": pads.collect_vec()}))
    }

    /// The pairs are aligned from the right, as the picture is.
    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let rank = shape.len();
        let from_last = self.pads.iter().copied().rev().pad_using(rank, |_| [Whole(0); 2]);
        let mut pads = from_last.take(rank).collect_vec();
        pads.reverse();
        let flips = self.flips.iter().filter(|&&axis| shape::axis(axis, rank).is_ok());
        Some(Refit::of(self, shape, json!({"pads": pads, "flips": flips.collect_vec()})))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(0)
    }

    fn example(&self) -> Value {
        let step = json!({"pads": [[1, 1], [2, 2]], "mode": "reflect"});
        json!({"input": counting(&[3, 4]), "step": step, "view": selecting("dx", &[1, 1])})
    }
}

/// A quarter of each spatial axis, or less where that would make the result too large.
fn border(shape: &[usize], most: usize) -> Vec<usize> {
    let amount = |axis: usize| match is_spatial(axis, shape) {
        true => (shape[axis] / 4).max(1).min(most),
        false => 0,
    };
    let cells: f64 =
        (0..shape.len()).map(|axis| (shape[axis] + 2 * amount(axis)).max(1) as f64).product();
    if cells <= ROOMY_CELLS as f64 || most == 0 {
        (0..shape.len()).map(amount).collect()
    } else {
        border(shape, most / 2)
    }
}
