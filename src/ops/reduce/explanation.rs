//! A reduced cell, written out from the cells of its lane.

use itertools::Itertools;

use super::{Kind, ReduceOp};
use crate::error::Result;
use crate::kernels::along::Extreme;
use crate::kernels::{convert, rearrange};
use crate::ops::labels::index_at;
use crate::ops::{Explain, Joining, Paths, Slope, Tensors, Uncut, ValueRange};
use crate::tensor::{DType, Tensor, memory};
use crate::writing::notation::{LISTED, counted, list};
use crate::writing::{Factor, Fold, SumOfProducts, Working};

impl ReduceOp {
    /// The input cells that make a cell of the result.
    fn lane(&self, result: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        let points = self.labels.points(&[(&self.labels.result, result)]);
        points.map(|point| index_at(&point, &self.labels.inputs[0]))
    }
}

fn share<'a>(count: usize) -> Vec<Factor<'a>> {
    vec![Factor::formula(format!("(1/{count})"), 1.0 / count as f64)]
}

impl Explain for ReduceOp {
    fn paths(&self, _: &Tensors, slot: usize) -> Result<Paths> {
        Ok(self.labels.paths(slot))
    }

    fn uncut(&self, at: &Tensors, _: usize) -> Result<Option<Uncut>> {
        let (x, y, labels) = (&at.inputs[0].values, &at.y.values, &self.labels);
        let (joining, terms) = match self.kind {
            Kind::Value(_) => (Joining::Extreme, x.clone()),
            Kind::Any | Kind::All => (Joining::Extreme, convert(x, DType::Bool)?),
            Kind::Product => (Joining::Product, x.clone()),
            Kind::LogSumExp => (Joining::LogSumExp, x.clone()),
            Kind::Sum | Kind::Mean | Kind::Position(_) | Kind::Norm => return Ok(None),
        };
        let ends =
            Tensor::from_words(DType::Uint32, y.shape(), memory::collected(0..y.size() as u32)?);
        let ends = rearrange(&ends, &labels.result, &labels.inputs[0], &labels.sizes)?;
        let (terms, ends) = (terms.cells()?, ends.words::<u32>()?);
        let open = joining.sources(y, x.size(), &|i| (terms.number(i), ends[i] as usize))?;
        Ok(joining.cut().outside(open, |open| Paths::through(open).then(labels.paths(0))))
    }

    fn rivals(&self, _: usize, result: &[usize]) -> Vec<Vec<usize>> {
        self.lane(result).collect()
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (x, count) = (&at.inputs[0], self.count);
        let sum = |share: Vec<Factor>| {
            let term = |index| [vec![x.factor(index)], share.clone()].concat();
            SumOfProducts::new(self.lane(result).map(term)).working()
        };
        let fold = |fold: Fold| fold.working(x, &mut self.lane(result), self.output.dtype);
        match self.kind {
            Kind::Sum => sum(vec![]),
            Kind::Mean if count == 0 => Working::formula("0 / 0".into()),
            Kind::Mean => sum(share(count)),
            Kind::Product => fold(Fold::PRODUCT),
            Kind::LogSumExp => fold(Fold::LOG_SUM_EXP),
            Kind::Norm => fold(Fold::NORM),
            Kind::Value(_) | Kind::Position(_) | Kind::Any | Kind::All => {
                let names = list(self.lane(result).map(|index| x.cell(&index)), count, ", ");
                let numbers = list(self.lane(result).map(|index| x.exact(&index)), count, ", ");
                let name = self.kind.words().0.to_lowercase();
                Working::formula(format!("{name}({names}) = {name}({numbers})"))
            }
        }
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let (x, y) = (&at.inputs[0], &at.y);
        let wins = |index: &[usize]| self.wins(x.number(index), y.number(result));
        let formula = |text: String, value: f64| {
            Slope::product(vec![Factor::Formula { text, value, cells: vec![(x, source.into())] }])
        };
        let (own, whole) = (x.cell(source), y.cell(result));
        match self.kind {
            Kind::Sum => Slope::one(),
            Kind::Mean => Slope::product(share(self.count)),
            Kind::Value(_) if self.has_no_winner(y.number(result)) => Slope {
                reason: format!("no cell equals {whole}, which is NaN"),
                ..Slope::product(vec![Factor::formula("(0/0)".into(), f64::NAN)])
            },
            Kind::Value(extreme) => {
                let (most, noun) = match extreme {
                    Extreme::Greatest => ("greatest", "maximum"),
                    Extreme::Least => ("least", "minimum"),
                };
                if !wins(source) {
                    return Slope::none(format!("{own} is not the {most}"));
                }
                match self.lane(result).filter(|index| wins(index)).count() {
                    1 => Slope::one(),
                    ties => Slope {
                        reason: format!("{} tie for the {noun}", counted(ties as u64, "cell")),
                        ..Slope::product(share(ties))
                    },
                }
            }
            Kind::Product => {
                let others = self.lane(result).filter(|index| index != source);
                Slope::product(match self.count > LISTED {
                    false => others.map(|index| x.factor(index)).collect_vec(),
                    true => {
                        let value = others.map(|index| x.number(&index)).product();
                        vec![Factor::formula("(the product of the other cells)".into(), value)]
                    }
                })
            }
            Kind::LogSumExp => formula(
                format!("exp({own} − {whole})"),
                (x.number(source) - y.number(result)).exp(),
            ),
            Kind::Norm if self.is_stopped(y.number(result)) => {
                Slope::none(format!("{whole} is 0, where a norm has a corner"))
            }
            Kind::Norm => formula(format!("({own}/{whole})"), x.number(source) / y.number(result)),
            Kind::Position(_) | Kind::Any | Kind::All => {
                Slope::none(format!("{whole} is no float, and passes no gradient"))
            }
        }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn range(&self) -> ValueRange {
        match self.kind {
            Kind::Mean | Kind::Value(_) => ValueRange::Inherited,
            _ => ValueRange::Own,
        }
    }
}
