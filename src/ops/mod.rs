//! The operators. Each has a file or folder, and a line in the list below.
//!
//! Options are what a scene says. An [`Operator`] is those options resolved against its inputs,
//! together with switches that only [`crate::rules`] sets. Operators know no framework.

mod broadcast;
mod cast;
pub(crate) mod catalog;
mod cell_set;
mod concat;
mod contraction;
mod definition;
mod dropout;
mod elementwise;
mod explain;
mod gather;
mod indexed;
mod labels;
mod list;
mod one_hot;
mod operator;
mod pad;
mod rearrange;
mod reduce;
mod reshape;
mod slice;
mod softmax;
mod subsample;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod transpose;
mod typing;

pub use self::{
    broadcast::Broadcast,
    cast::Cast,
    concat::Concat,
    contraction::Einsum,
    dropout::Dropout,
    elementwise::Gelu,
    gather::Gather,
    one_hot::OneHot,
    pad::{Pad, PadMode},
    reduce::Reduce,
    reshape::Reshape,
    slice::Slice,
    softmax::Softmax,
    subsample::Subsample,
    transpose::Transpose,
};
pub(crate) use self::{
    cell_set::{CellSet, Region},
    definition::{About, Arity, Definition, Family, Field, FieldKind, Operand, Starter},
    dropout::{DropoutOp, Dropped},
    explain::{Explain, Mark, NO_ORIGIN, Picture, Slope, Tensors, ValueRange, no_origins},
    indexed::{Indexed, MovesCells},
    one_hot::{Combine, OneHotOp},
    operator::{GradientFlow, Op, Operator},
    pad::{Crop, PadOp},
    slice::{EarlyStart, SliceOp},
    softmax::{SoftmaxOp, Span},
    subsample::SubsampleOp,
    typing::{Typing, category, promote},
};

list::operators! {
    lowered_as_popart {
        "pad" => Pad(Pad),
        "slice" => Slice(Slice),
        "subsample" => Subsample(Subsample),
        "one_hot" => OneHot(OneHot),
        "dropout" => Dropout(Dropout),
        "softmax" => Softmax(Softmax),
    }
    with_options {
        "gelu" => Gelu(Gelu) by elementwise::gelu,
        "cast" => Cast(Cast) by Cast::clone,
        "reshape" => Reshape(Reshape) by Reshape::clone,
        "transpose" => Transpose(Transpose) by Transpose::clone,
        "broadcast" => Broadcast(Broadcast) by Broadcast::clone,
        "concat" => Concat(Concat) by Concat::clone,
        "gather" => Gather(Gather) by Gather::clone,
        "sum" => Sum(Reduce) by reduce::sum,
        "mean" => Mean(Reduce) by reduce::mean,
        "max" => Max(Reduce) by reduce::max,
        "einsum" => Einsum(Einsum) by Einsum::clone,
    }
    without_options {
        "add" => Add by elementwise::ADD,
        "sub" => Sub by elementwise::SUB,
        "mul" => Mul by elementwise::MUL,
        "div" => Div by elementwise::DIV,
        "pow" => Pow by elementwise::POW,
        "maximum" => Maximum by elementwise::MAXIMUM,
        "minimum" => Minimum by elementwise::MINIMUM,
        "less" => Less by elementwise::LESS,
        "greater" => Greater by elementwise::GREATER,
        "equal" => Equal by elementwise::EQUAL,
        "where" => Where by elementwise::WHERE,
        "relu" => Relu by elementwise::RELU,
        "sigmoid" => Sigmoid by elementwise::SIGMOID,
        "tanh" => Tanh by elementwise::TANH,
        "erf" => Erf by elementwise::ERF,
        "exp" => Exp by elementwise::EXP,
        "log" => Log by elementwise::LOG,
        "sqrt" => Sqrt by elementwise::SQRT,
        "matmul" => Matmul by contraction::Matmul,
    }
}
