//! How numbers, cells and calculations are written for people.

mod named;
pub mod notation;
mod products;
pub mod working;

pub use self::{
    named::Named,
    products::{Factor, MAX_TERMS, Product, SumOfProducts},
    working::{Calculation, Working},
};
