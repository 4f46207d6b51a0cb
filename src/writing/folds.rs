//! A product, a norm or a log-sum-exp of many cells, written out.

use itertools::Itertools;

use super::notation::{LISTED, counted, list, operand};
use super::{Calculation, Named, Working};
use crate::kernels::along::log_sum_exp;
use crate::tensor::DType;

/// A function of any number of cells, in which some of them can be replaced by their own result.
#[derive(Clone, Copy)]
pub struct Fold {
    term: fn(&str) -> String,
    sign: &'static str,
    around: [&'static str; 2],
    evaluate: fn(&[f64]) -> f64,
}

impl Fold {
    pub const PRODUCT: Self =
        Self { term: operand, sign: " × ", around: ["", ""], evaluate: |x| x.iter().product() };
    pub const NORM: Self = Self {
        term: |cell| operand(cell) + "²",
        sign: " + ",
        around: ["√(", ")"],
        evaluate: |x| x.iter().map(|cell| cell * cell).sum::<f64>().sqrt(),
    };
    pub const LOG_SUM_EXP: Self = Self {
        term: |cell| format!("exp({cell})"),
        sign: " + ",
        around: ["ln(", ")"],
        evaluate: log_sum_exp,
    };

    fn written(self, terms: &[String], count: usize) -> String {
        let terms = list(terms.iter().map(|term| (self.term)(term)), count, self.sign);
        format!("{}{terms}{}", self.around[0], self.around[1])
    }

    /// Writes out the fold of these cells of `x`, for a result of type `dtype`.
    pub fn working(
        self,
        x: &Named,
        cells: &mut dyn Iterator<Item = Vec<usize>>,
        dtype: DType,
    ) -> Working {
        let first = cells.take(LISTED).collect_vec();
        let rest = cells.map(|index| x.number(&index)).collect_vec();
        let count = first.len() + rest.len();
        if count == 0 {
            return Working::reason("there are no cells".into());
        }
        let formula = self.written(&first.iter().map(|index| x.cell(index)).collect_vec(), count);
        if !dtype.is_float() {
            let numbers = first.iter().map(|index| x.exact(index)).collect_vec();
            return Working::formula(format!("{formula} = {}", self.written(&numbers, count)));
        }
        let mut operands = first.iter().map(|index| x.number(index)).collect_vec();
        let mut reason = String::new();
        if !rest.is_empty() {
            operands[LISTED - 1] = (self.evaluate)(&[operands[LISTED - 1], (self.evaluate)(&rest)]);
            reason =
                format!("the last number stands for {}", counted(rest.len() as u64 + 1, "cell"));
        }
        let write = Box::new(move |numbers: &[String]| self.written(numbers, numbers.len()));
        let calculation = Some(Calculation::Function { operands, write, evaluate: self.evaluate });
        Working { formula, calculation, reason }
    }
}
