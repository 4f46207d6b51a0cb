//! How steps suit a photograph, whose axes are height, width and colour.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{AvgPool, Concat, Family, LogSoftmax, MaxPool, Resize, Scan, Softmax, Sort, Step};
use crate::tensor::Whole;

/// Tall and wide enough to be a picture, and not a small batch of matrices.
pub fn is_photo(shape: &[usize]) -> bool {
    matches!(shape, [(16..), (16..), 1 | 3 | 4])
}

/// A photograph's first two axes, and any other tensor's last two.
pub fn is_spatial(axis: usize, shape: &[usize]) -> bool {
    if is_photo(shape) { axis < 2 } else { axis + 2 >= shape.len() }
}

/// How a step that was written for a matrix does the same to each colour of a photograph.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct OnEachColour {
    /// The options that change.
    #[cfg_attr(target_family = "wasm", tsify(type = "object"))]
    pub changes: Value,
    /// Whether the result still has a photograph's axes.
    pub is_picture: bool,
}

/// None for a step that has no meaning colour by colour, such as a reshape.
pub fn on_each_colour(step: &Step) -> Option<OnEachColour> {
    let mut is_picture = true;
    let changes = match step {
        Step::Conv(_) | Step::ConvTranspose(_) => json!({"channels": "last"}),
        Step::MaxPool(MaxPool { axes, window: sizes, .. })
        | Step::AvgPool(AvgPool { axes, window: sizes, .. })
        | Step::Resize(Resize { axes, shape: sizes, .. }) => {
            let last = if sizes.len() == 1 { vec![1] } else { vec![0, 1] };
            json!({"axes": axes.as_deref().map_or(last, all_from_front)})
        }
        Step::Pad(pad) => {
            let pads = [&pad.pads[..], &[[Whole(0); 2]]].concat();
            json!({"pads": pads, "flips": all_from_front(&pad.flips)})
        }
        Step::Slice(slice) => json!({"axes": slice.axes.as_deref().map(all_from_front)}),
        Step::Dropout(dropout) => {
            json!({"shape": dropout.shape.as_deref().map(|mask| [mask, &[Whole(1)]].concat())})
        }
        Step::Softmax(Softmax { axis, .. })
        | Step::LogSoftmax(LogSoftmax { axis, .. })
        | Step::Sort(Sort { axis, .. })
        | Step::Argsort(Sort { axis, .. })
        | Step::Cumsum(Scan { axis, .. })
        | Step::Cumprod(Scan { axis, .. })
        | Step::Concat(Concat { axis }) => json!({"axis": from_front(*axis)}),
        Step::Flip(flip) => {
            json!({"axes": flip.axes.as_deref().map_or(vec![0, 1], all_from_front)})
        }
        Step::Roll(roll) => json!({"axes": all_from_front(&roll.axes)}),
        Step::Transpose(transpose) => {
            let axes = transpose.axes.as_deref().map_or(vec![1, 0], all_from_front);
            json!({"axes": ([axes, vec![2]].concat())})
        }
        Step::Normalize(normalize) => json!({"axes": all_from_front(&normalize.axes)}),
        Step::Sum(reduce)
        | Step::Mean(reduce)
        | Step::Max(reduce)
        | Step::Min(reduce)
        | Step::Prod(reduce)
        | Step::Any(reduce)
        | Step::All(reduce)
        | Step::Logsumexp(reduce)
        | Step::Norm(reduce) => {
            is_picture = reduce.keep_dims;
            json!({"axes": reduce.axes.as_deref().map(all_from_front)})
        }
        Step::Argmax(reduce) | Step::Argmin(reduce) => {
            is_picture = reduce.keep_dims;
            json!({"axis": from_front(reduce.axis)})
        }
        Step::Subsample(_) | Step::Cast(_) | Step::StopGradient => json!({}),
        _ => match step.about().family {
            Family::Arithmetic
            | Family::Activation
            | Family::Function
            | Family::Rounding
            | Family::Comparison
            | Family::Logic => json!({}),
            _ => return None,
        },
    };
    Some(OnEachColour { changes: step.differing(changes), is_picture })
}

/// A matrix's axis, counted from the front, since the last is now the colour.
fn from_front(axis: Whole) -> i64 {
    axis.0.rem_euclid(2)
}

fn all_from_front(axes: &[Whole]) -> Vec<i64> {
    axes.iter().copied().map(from_front).collect_vec()
}
