//! Tilescope's own rules, which refuse only what has no meaning.

use crate::error::Result;
use crate::kernels::{Seeding, one_hot::Negative};
use crate::ops::{
    Combine, Crop, DropoutOp, Dropped, EarlyStart, OneHotOp, Op, PadOp, SliceOp, SoftmaxOp, Span,
    Step, SubsampleOp,
};
use crate::tensor::Signature;
use crate::tiles::Target;

pub fn resolve(step: &Step, input: &Signature, target: &Target) -> Result<Op> {
    match step {
        Step::Pad(pad) => PadOp::new(pad, input, Crop::BeforePadding).map(Op::Pad),
        Step::Slice(slice) => SliceOp::new(slice, input, EarlyStart::TakesNothing).map(Op::Slice),
        Step::Subsample(subsample) => SubsampleOp::new(subsample, input).map(Op::Subsample),
        Step::OneHot(one_hot) => {
            OneHotOp::new(one_hot, input, Combine::Select, Negative::OutOfRange).map(Op::OneHot)
        }
        Step::Dropout(dropout) => {
            DropoutOp::new(dropout, input, target, Seeding::Mixed, Dropped::Zero).map(Op::Dropout)
        }
        Step::Softmax(softmax) => SoftmaxOp::new(softmax, input, Span::OneAxis).map(Op::Softmax),
    }
}
