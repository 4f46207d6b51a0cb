//! The builtins that are written in Rust.
//!
//! `list.append` is a method of that class. A name that starts with `_` is for the compiler and for
//! the files in `library/`, to which `machine.pyi` describes it. An argument that is left out is
//! [`Value::Unbound`].

mod containers;
mod math;
mod objects;
mod random;
mod text;

use std::ops::RangeInclusive;

use super::{Machine, Outcome, Value};

pub const MAX_ARGUMENTS: usize = 6;

/// Its name, how many arguments it takes, and what it does.
#[derive(Debug)]
pub struct Native(
    pub &'static str,
    pub RangeInclusive<usize>,
    pub fn(&mut Machine, [Value; MAX_ARGUMENTS]) -> Outcome,
);

pub(super) fn all() -> impl Iterator<Item = &'static Native> {
    [objects::NATIVES, containers::NATIVES, text::NATIVES, math::NATIVES, random::NATIVES]
        .into_iter()
        .flatten()
}

fn none<T>(_: T) -> Value {
    Value::None
}
