//! How numbers, cells and calculations are written for people.

mod folds;
mod named;
pub mod notation;
mod products;
mod title;
pub mod working;

pub use self::{
    folds::Fold,
    named::{Named, mention, mentions},
    products::{Factor, MAX_TERMS, Product, SumOfProducts},
    title::{Title, dots, told_apart},
    working::{Calculation, Working},
};
