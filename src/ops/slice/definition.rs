use itertools::Itertools;
use serde_json::{Value, json};

use super::{EarlyStart, Slice, SliceOp};
use crate::error::Result;
use crate::ops::definition::{IN_PLACE, counting, selecting};
use crate::ops::{About, Definition, Field, FieldKind, Op, Operand, Refit, Starter, Step, Typing};
use crate::tensor::{Bound, Tensor, Whole, shape};

impl Tensor {
    /// Takes a range of each sliced axis.
    pub fn slice(&self, options: &Slice) -> Result<Self> {
        Step::Slice(options.clone()).applied_to(&[self])
    }
}

impl Default for Slice {
    fn default() -> Self {
        Self::new([], [])
    }
}

impl Slice {
    /// The axis that entry `i` of the lists applies to.
    fn axis_of(&self, i: usize) -> Whole {
        self.axes.iter().flatten().nth(i).copied().unwrap_or(Whole(i as i64))
    }
}

impl Definition for Slice {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::required("starts", FieldKind::Wholes),
            Field::required("ends", FieldKind::Wholes),
            Field::optional("axes", FieldKind::Wholes, "the first"),
            Field::optional("steps", FieldKind::Wholes, "1"),
            IN_PLACE,
        ];
        About::core("Slice", "takes a range of each axis, as x[1:4, ::2] does", FIELDS)
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        SliceOp::new(self, &operands[0].signature, EarlyStart::TakesNothing).map(Op::Slice)
    }

    fn describe(&self, operands: &[String]) -> String {
        let part = |(i, (&start, &end)): (usize, (&Bound, &Bound))| {
            let step = self.steps.iter().flatten().nth(i).map_or(1, |step| step.0);
            let [first, last] = if step > 0 { [i64::MIN, i64::MAX] } else { [i64::MAX, i64::MIN] };
            let bound =
                |Bound(at), open| if at == open { String::new() } else { Whole(at).to_string() };
            let stride = if step == 1 { String::new() } else { format!(":{}", Whole(step)) };
            let (start, end) = (bound(start, first), bound(end, last));
            format!("[{start}:{end}{stride}] on axis {}", self.axis_of(i))
        };
        match self.starts.iter().zip(&self.ends).enumerate().map(part).join(" and ") {
            parts if parts.is_empty() => format!("all of {}", operands[0]),
            parts => format!("{} sliced by {parts}", operands[0]),
        }
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        Starter::options(match shape {
            [] => json!({"starts": [], "ends": []}),
            _ => json!({"starts": [1], "ends": ["inf"]}),
        })
    }

    /// The ranges of axes that are gone are dropped.
    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let is_kept = |i: usize| shape::axis(self.axis_of(i), shape.len()).is_ok();
        if (0..self.starts.len()).all(is_kept) {
            return None;
        }
        let kept = |list: &Vec<Bound>| -> Value {
            (0..list.len()).filter(|&i| is_kept(i)).map(|i| as_typed(list[i])).collect()
        };
        let axes = self
            .axes
            .as_ref()
            .map(|axes| (0..axes.len()).filter(|&i| is_kept(i)).map(|i| axes[i]).collect_vec());
        let (starts, ends) = (kept(&self.starts), kept(&self.ends));
        let steps = self.steps.as_ref().map(kept);
        let changes = json!({"starts": starts, "ends": ends, "axes": axes, "steps": steps});
        Some(Refit::of(self, shape, changes))
    }

    fn added_axes(&self) -> Option<usize> {
        Some(0)
    }

    fn example(&self) -> Value {
        json!({
            "input": counting(&[4, 7]),
            "step": {"starts": [1, 5], "ends": [4, 0], "steps": [1, -2]},
            "upstream": {"kind": "count"},
            "view": selecting("y", &[1, 1]),
        })
    }
}

/// A form leaves a bound blank if it is written as an infinity.
fn as_typed(bound: Bound) -> Value {
    match bound.0 {
        i64::MAX => json!("inf"),
        i64::MIN => json!("-inf"),
        _ => json!(bound),
    }
}
