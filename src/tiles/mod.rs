//! Targets, and how elements are spread over their tiles.

mod linear;
mod placement;
mod rotating;
mod statistics;
mod target;

pub(crate) use self::{
    linear::Spread,
    placement::{Blocks, Spec},
    rotating::RotatingMapper,
    statistics::Occupancy,
};
pub use self::{
    linear::{Interval, LinearMapping, linear_mapping},
    placement::Placement,
    target::Target,
};
