//! The inner loops, and the only place for SIMD. Arguments are valid by the time they get here.

mod axis_rule;
mod concat;
mod dropout;
mod exp;
mod gather;
pub mod one_hot;
mod random;
mod scatter;
pub mod softmax;
mod softmax_f32;

pub use self::{
    axis_rule::{AxisRule, Border, output_shape},
    concat::concat,
    dropout::{Bernoulli, multiply_broadcast},
    gather::gather,
    random::{Seeding, split_mix},
    scatter::{scatter_add, scatter_into},
};
