//! Tilescope's own rules, which refuse only what has no meaning.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Behaviour, Setting, Spelling};
use crate::error::Result;
use crate::kernels::{Seeding, one_hot::Lookup, softmax::Rounding};
use crate::ops::{
    Combine, Crop, DropoutOp, Dropped, EarlyStart, OneHotOp, Op, PadOp, SliceOp, SoftmaxOp, Span,
    Step, SubsampleOp,
};

pub struct Tilescope;

impl Behaviour for Tilescope {
    fn resolve(&self, step: &Step, Setting { input, target, .. }: Setting) -> Result<Op> {
        match step {
            Step::Pad(pad) => PadOp::new(pad, input, Crop::BeforePadding).map(Op::Pad),
            Step::Slice(slice) => {
                SliceOp::new(slice, input, EarlyStart::TakesNothing).map(Op::Slice)
            }
            Step::Subsample(subsample) => SubsampleOp::new(subsample, input).map(Op::Subsample),
            Step::OneHot(one_hot) => {
                OneHotOp::new(one_hot, input, Combine::Select, Lookup::FromZero).map(Op::OneHot)
            }
            Step::Dropout(dropout) => {
                DropoutOp::new(dropout, input, target, Seeding::Mixed, Dropped::Zero)
                    .map(Op::Dropout)
            }
            Step::Softmax(softmax) => {
                SoftmaxOp::new(softmax, input, Span::OneAxis, Rounding::EachStep).map(Op::Softmax)
            }
        }
    }
}

/// Options as a JavaScript object, less those that are empty or switched off as they usually are.
pub fn object(options: Value) -> String {
    let is_usual = |key: &str, value: &Value| {
        *value == json!([]) && key == "flips" || *value == false && key == "inPlace"
    };
    let fields =
        options.as_object().into_iter().flatten().filter(|(key, value)| !is_usual(key, value));
    let (op, others): (Vec<_>, Vec<_>) = fields.partition(|(key, _)| *key == "op");
    let field = |(key, value): (&String, &Value)| format!("{key}: {value}").replace(',', ", ");
    format!("{{ {} }}", op.into_iter().chain(others).map(field).join(", "))
}

impl Spelling for Tilescope {
    fn spell(&self, step: &Step, x: &str, _at: Setting) -> Result<String> {
        let mut options = json!(step);
        let op = options.as_object_mut().and_then(|options| options.remove("op"));
        let method = op.as_ref().and_then(|op| op.as_str()).unwrap_or_default().replace("_h", "H");
        Ok(format!("{x}.{method}({})", object(options)))
    }
}
