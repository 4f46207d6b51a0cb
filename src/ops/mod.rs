//! The operators. Each has a file or folder, and a line in the list below.
//!
//! Options are what a scene says. An [`Operator`] is those options resolved against its inputs,
//! together with switches that only [`crate::frameworks`] sets. Operators know no framework.

mod along;
mod broadcast;
mod cast;
pub(crate) mod catalog;
mod cell_set;
mod concat;
mod contraction;
#[cfg(test)]
mod corner_tests;
mod cross_entropy;
mod definition;
mod dropout;
mod elementwise;
mod explain;
#[cfg(test)]
mod fitting_tests;
mod gather;
mod indexed;
mod labelling;
mod labels;
mod list;
mod normalize;
mod one_hot;
mod operator;
mod pad;
mod paths;
pub(crate) mod photo;
mod pick;
mod rearrange;
mod reduce;
mod reorder;
mod reshape;
mod resize;
mod scatter;
mod slice;
mod softmax;
mod stop_gradient;
mod subsample;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;
mod transpose;
mod typing;
mod window;

pub use self::{
    along::{LogSoftmax, Scan, Sort},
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
    pick::{Index, TakeAlong, Triangle},
    reduce::{ArgReduce, Reduce},
    reorder::{Flip, Roll},
    reshape::Reshape,
    resize::{Coordinates, Resize, ResizeMode},
    scatter::{Combining, Scatter},
    slice::Slice,
    softmax::Softmax,
    subsample::Subsample,
    transpose::Transpose,
    window::{AvgPool, Channels, Conv, ConvTranspose, MaxPool, Pads},
};
pub(crate) use self::{
    cell_set::{CellSet, all_cells, lane_through},
    definition::{
        About, Arity, Definition, Family, Field, FieldKind, Operand, Refit, Starter, selecting,
    },
    dropout::{DropoutOp, Dropped},
    elementwise::variants,
    explain::{Explain, Mark, NO_ORIGIN, Picture, Slope, Tensors, ValueRange, no_origins},
    indexed::{Indexed, MovesCells},
    labelling::{Labelling, OnShards, Read},
    labels::broadcast_shape,
    one_hot::{Combine, OneHotOp},
    operator::{CellFunction, GradientFlow, Op, Operator},
    pad::{Crop, PadOp},
    paths::{Bits, Cut, Joining, Number, Paths, Uncut, Way, has_weight},
    reduce::with_nan_for_nought_over_nought,
    scatter::Overwritten,
    slice::{EarlyStart, SliceOp},
    softmax::{SoftmaxOp, Span},
    subsample::SubsampleOp,
    typing::{Typing, category, promote},
    window::{AxisOrder, ConvLayout, Footprint, Padding, Pooling, Sliding},
};

list::operators! {
    with_options {
        "pad" => Pad(Pad) by Pad::clone,
        "slice" => Slice(Slice) by Slice::clone,
        "subsample" => Subsample(Subsample) by Subsample::clone,
        "one_hot" => OneHot(OneHot) by OneHot::clone,
        "dropout" => Dropout(Dropout) by Dropout::clone,
        "softmax" => Softmax(Softmax) by Softmax::clone,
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
        "min" => Min(Reduce) by reduce::min,
        "prod" => Prod(Reduce) by reduce::prod,
        "any" => Any(Reduce) by reduce::any,
        "all" => All(Reduce) by reduce::all,
        "logsumexp" => Logsumexp(Reduce) by reduce::logsumexp,
        "norm" => Norm(Reduce) by reduce::norm,
        "argmax" => Argmax(ArgReduce) by reduce::argmax,
        "argmin" => Argmin(ArgReduce) by reduce::argmin,
        "cumsum" => Cumsum(Scan) by along::scan::cumsum,
        "cumprod" => Cumprod(Scan) by along::scan::cumprod,
        "log_softmax" => LogSoftmax(LogSoftmax) by LogSoftmax::clone,
        "flip" => Flip(Flip) by Flip::clone,
        "roll" => Roll(Roll) by Roll::clone,
        "triangle" => Triangle(Triangle) by Triangle::clone,
        "take_along" => TakeAlong(TakeAlong) by TakeAlong::clone,
        "index" => Index(Index) by Index::clone,
        "scatter" => Scatter(Scatter) by Scatter::clone,
        "sort" => Sort(Sort) by along::sort::sort,
        "argsort" => Argsort(Sort) by along::sort::argsort,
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
        "neg" => Neg by elementwise::NEG,
        "abs" => Abs by elementwise::ABS,
        "sign" => Sign by elementwise::SIGN,
        "floor" => Floor by elementwise::FLOOR,
        "ceil" => Ceil by elementwise::CEIL,
        "round" => Round by elementwise::ROUND,
        "trunc" => Trunc by elementwise::TRUNC,
        "reciprocal" => Reciprocal by elementwise::RECIPROCAL,
        "rsqrt" => Rsqrt by elementwise::RSQRT,
        "log1p" => Log1p by elementwise::LOG1P,
        "expm1" => Expm1 by elementwise::EXPM1,
        "log2" => Log2 by elementwise::LOG2,
        "log10" => Log10 by elementwise::LOG10,
        "tan" => Tan by elementwise::TAN,
        "asin" => Asin by elementwise::ASIN,
        "acos" => Acos by elementwise::ACOS,
        "atan" => Atan by elementwise::ATAN,
        "atan2" => Atan2 by elementwise::ATAN2,
        "sinh" => Sinh by elementwise::SINH,
        "cosh" => Cosh by elementwise::COSH,
        "asinh" => Asinh by elementwise::ASINH,
        "acosh" => Acosh by elementwise::ACOSH,
        "atanh" => Atanh by elementwise::ATANH,
        "softplus" => Softplus by elementwise::SOFTPLUS,
        "silu" => Silu by elementwise::SILU,
        "logaddexp" => Logaddexp by elementwise::LOGADDEXP,
        "floor_div" => FloorDiv by elementwise::FLOOR_DIV,
        "mod" => Mod by elementwise::MOD,
        "fmod" => Fmod by elementwise::FMOD,
        "trunc_div" => TruncDiv by elementwise::TRUNC_DIV,
        "clamp" => Clamp by elementwise::CLAMP,
        "less_equal" => LessEqual by elementwise::LESS_EQUAL,
        "greater_equal" => GreaterEqual by elementwise::GREATER_EQUAL,
        "not_equal" => NotEqual by elementwise::NOT_EQUAL,
        "is_nan" => IsNan by elementwise::IS_NAN,
        "and" => And by elementwise::AND,
        "or" => Or by elementwise::OR,
        "xor" => Xor by elementwise::XOR,
        "not" => Not by elementwise::NOT,
        "shift_left" => ShiftLeft by elementwise::SHIFT_LEFT,
        "shift_right" => ShiftRight by elementwise::SHIFT_RIGHT,
        "stop_gradient" => StopGradient by stop_gradient::StopGradient,
        "matmul" => Matmul by contraction::Matmul,
        "cross_entropy" => CrossEntropy by cross_entropy::CrossEntropy,
    }
}
