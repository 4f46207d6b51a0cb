//! How numbers, cells and calculations are written for people.

mod folds;
mod named;
pub mod notation;
mod products;
pub mod working;

pub use self::{
    folds::Fold,
    named::Named,
    products::{Factor, MAX_TERMS, Product, SumOfProducts},
    working::{Calculation, Working},
};
