//! The operators. Each has a file or folder, and a line in the list below.
//!
//! Options are what a scene says. An [`Operator`] is those options resolved against its inputs,
//! together with switches that only [`crate::frameworks`] sets. Operators know no framework.

mod broadcast;
mod cast;
pub(crate) mod catalog;
mod cell_set;
mod concat;
mod contraction;
mod cross_entropy;
mod definition;
mod dropout;
mod elementwise;
mod explain;
mod gather;
mod indexed;
mod labels;
mod list;
mod normalize;
mod one_hot;
mod operator;
mod pad;
mod rearrange;
mod reduce;
mod reshape;
mod resize;
mod slice;
mod softmax;
mod subsample;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod transpose;
mod typing;
mod window;

pub use self::{
    broadcast::Broadcast,
    cast::Cast,
    concat::Concat,
    contraction::Einsum,
    dropout::Dropout,
    elementwise::Gelu,
    gather::Gather,
    normalize::Normalize,
    one_hot::OneHot,
    pad::{Pad, PadMode},
    reduce::Reduce,
    reshape::Reshape,
    resize::{Coordinates, Resize, ResizeMode},
    slice::Slice,
    softmax::Softmax,
    subsample::Subsample,
    transpose::Transpose,
    window::{AvgPool, Channels, Conv, ConvTranspose, MaxPool, Pads},
};
pub(crate) use self::{
    cell_set::{CellSet, Region},
    definition::{About, Arity, Definition, Family, Field, FieldKind, Operand, Starter},
    dropout::{DropoutOp, Dropped},
    elementwise::with_ties_to_the_first,
    explain::{Explain, Mark, NO_ORIGIN, Picture, Slope, Tensors, ValueRange, no_origins},
    indexed::{Indexed, MovesCells},
    one_hot::{Combine, OneHotOp},
    operator::{CellFunction, GradientFlow, Op, Operator},
    pad::{Crop, PadOp},
    slice::{EarlyStart, SliceOp},
    softmax::{SoftmaxOp, Span},
    subsample::SubsampleOp,
    typing::{Typing, category, promote},
    window::{AxisOrder, ConvLayout, Footprint, Padding, Pooling, Sliding},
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
        "conv" => Conv(Conv) by Conv::clone,
        "conv_transpose" => ConvTranspose(ConvTranspose) by ConvTranspose::clone,
        "max_pool" => MaxPool(MaxPool) by MaxPool::clone,
        "avg_pool" => AvgPool(AvgPool) by AvgPool::clone,
        "resize" => Resize(Resize) by Resize::clone,
        "normalize" => Normalize(Normalize) by Normalize::clone,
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
        "sin" => Sin by elementwise::SIN,
        "cos" => Cos by elementwise::COS,
        "erf" => Erf by elementwise::ERF,
        "exp" => Exp by elementwise::EXP,
        "log" => Log by elementwise::LOG,
        "sqrt" => Sqrt by elementwise::SQRT,
        "matmul" => Matmul by contraction::Matmul,
        "cross_entropy" => CrossEntropy by cross_entropy::CrossEntropy,
    }
}
