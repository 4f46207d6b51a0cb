//! The forward and backward passes of the reductions.

use super::{Kind, ReduceOp};
use crate::error::Result;
use crate::kernels::along::{self, Extreme, LaneCell, each_lane};
use crate::kernels::{Axes, contract, from_bits, labelled, rearrange};
use crate::ops::labels::Labels;
use crate::ops::{GradientFlow, Labelling, Operand, Operator, Read};
use crate::tensor::{DType, Lanes, Scalar, Signature, Tensor, memory};

impl ReduceOp {
    fn total(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        let Labels { sizes, inputs, result } = &self.labels;
        contract(
            &[(x, &inputs[0])],
            (&Signature::new(dtype, &self.output.shape[..]), result),
            sizes,
        )
    }

    fn divided(&self, sums: &Tensor, by: impl Fn(usize) -> f64) -> Result<Tensor> {
        let cells = sums.cells()?;
        from_bits(&self.output, |i| Ok(self.output.dtype.encode_float(cells.number(i) / by(i))))
    }

    /// A tensor of the result's shape, repeated over the reduced axes.
    fn spread(&self, tensor: &Tensor) -> Result<Tensor> {
        rearrange(tensor, &self.labels.result, &self.labels.inputs[0], &self.labels.sizes)
    }

    /// The input's axes with the reduced ones last, so that each result cell has a row.
    fn row_axes(&self) -> Axes {
        [self.labels.result.clone(), labelled(&self.labels.summed())].concat()
    }

    fn as_rows(&self, x: &Tensor) -> Result<(Tensor, Lanes)> {
        let rows = rearrange(x, &self.labels.inputs[0], &self.row_axes(), &self.labels.sizes)?;
        Ok((rows, Lanes { outer: self.output.size(), len: self.count, inner: 1 }))
    }

    fn folded<T: LaneCell>(&self, x: &Tensor, fold: &dyn Fn(&[T]) -> T) -> Result<Tensor> {
        let (rows, lanes) = self.as_rows(x)?;
        each_lane(&[&rows], lanes, &self.output, &mut |rows| {
            let cell = fold(&rows[0]);
            rows[0].clear();
            rows[0].push(cell);
        })
    }

    fn greatest_float32(&self, x: &Tensor) -> Result<Tensor> {
        let rows = self.as_rows(x)?.0;
        let greatest =
            memory::collected(rows.floats()?.chunks_exact(self.count).map(simd::scan::greatest))?;
        Ok(Tensor::from_floats(&self.output.shape, greatest))
    }

    fn position_of_greatest_float32(&self, x: &Tensor) -> Result<Tensor> {
        let rows = self.as_rows(x)?.0;
        let cells = rows.floats()?;
        let position = |i| simd::scan::position_of_greatest(&cells[i * self.count..][..self.count]);
        from_bits(&self.output, |i| Ok(position(i) as u64))
    }

    /// Equal maxima, or minima, share the gradient evenly.
    fn to_extremes(&self, x: &Tensor, y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let (best, marks) = (self.spread(y)?, Signature::new(DType::Bool, x.shape()));
        let (cells, best) = (x.cells()?, best.cells()?);
        let wins = from_bits(&marks, |i| {
            Ok((self.wins(cells.number(i), best.number(i)) || self.has_no_winner(best.number(i)))
                .into())
        })?;
        let ties = self.total(&wins, DType::Int64)?;
        let (ties, y) = (ties.cells()?, y.cells()?);
        let among = |i| if self.has_no_winner(y.number(i)) { f64::NAN } else { ties.number(i) };
        self.spread(&self.divided(dy, among)?).and_then(|shares| {
            wins.r#where(&shares, &Tensor::full(&Signature::new(x.dtype(), []), 0)?)
        })
    }

    /// `back` turns a row of x into its gradient, given the row's result and that one's gradient.
    fn by_rows(
        &self,
        [x, y, dy]: [&Tensor; 3],
        back: &mut dyn FnMut(&mut [f64], f64, f64),
    ) -> Result<Tensor> {
        let (rows, lanes) = self.as_rows(x)?;
        let gradient = each_lane(&[&rows, y, dy], lanes, &rows.signature(), &mut |rows| {
            let (y, dy) = (rows[1][0], rows[2][0]);
            back(&mut rows[0], y, dy);
        })?;
        rearrange(&gradient, &self.row_axes(), &self.labels.inputs[0], &self.labels.sizes)
    }
}

impl Operator for ReduceOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, _: &[Operand]) -> Labelling {
        let labelling = Labelling::of(&self.labels);
        let reads: &[Read] = match self.kind {
            Kind::Sum => return labelling,
            Kind::Mean => return Labelling { is_mean: true, ..labelling },
            Kind::Product => &[Read::Input(0)],
            Kind::Value(_) | Kind::LogSumExp | Kind::Norm => &[Read::Input(0), Read::Result],
            Kind::Position(_) | Kind::Any | Kind::All => &[],
        };
        // The devices' results could not just be added.
        labelling.with_whole(&self.labels.summed()).reading(reads)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let (x, dtype) = (&inputs[0], self.output.dtype);
        let is_true = |cell: &Scalar| cell.to_f64() != 0.0;
        match self.kind {
            Kind::Sum => self.total(x, dtype),
            Kind::Mean => self.divided(&self.total(x, dtype.accumulator())?, |_| self.count as f64),
            Kind::Value(Extreme::Greatest) if dtype == DType::Float32 => self.greatest_float32(x),
            Kind::Value(extreme) => self.folded(x, &|row| row[extreme.position(row)]),
            Kind::Position(Extreme::Greatest) if x.dtype() == DType::Float32 => {
                self.position_of_greatest_float32(x)
            }
            Kind::Position(extreme) => self.folded(x, &|row| (extreme.position(row) as u64).into()),
            Kind::Product => {
                self.folded(x, &|row| row.iter().copied().fold(Scalar::ONE, along::times))
            }
            Kind::Any => self.folded(x, &|row| row.iter().any(is_true).into()),
            Kind::All => self.folded(x, &|row| row.iter().all(is_true).into()),
            Kind::LogSumExp => self.folded(x, &along::log_sum_exp),
            Kind::Norm => self.folded(x, &|row: &[f64]| {
                dtype
                    .accumulator()
                    .round(row.iter().fold(0.0, |sum, cell| sum + cell * cell))
                    .sqrt()
            }),
        }
    }

    fn backward(&self, _: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let x = &inputs[0];
        match self.kind {
            Kind::Sum => self.spread(dy),
            Kind::Mean => self.spread(&self.divided(dy, |_| self.count as f64)?),
            Kind::Value(_) => self.to_extremes(x, y, dy),
            Kind::Product => {
                let mut others = memory::reserve(self.count)?;
                self.by_rows([x, y, dy], &mut |row, _, dy| {
                    along::products_of_the_others(row, &mut others);
                    row.iter_mut().zip(&others).for_each(|(cell, others)| *cell = dy * others);
                })
            }
            Kind::LogSumExp => self.by_rows([x, y, dy], &mut |row, y, dy| {
                row.iter_mut().for_each(|cell| *cell = dy * (*cell - y).exp());
            }),
            Kind::Norm => self.by_rows([x, y, dy], &mut |row, y, dy| {
                row.iter_mut().for_each(|cell| {
                    *cell = if self.is_stopped(y) { 0.0 } else { dy * (*cell / y) }
                });
            }),
            Kind::Position(_) | Kind::Any | Kind::All => Tensor::full(&x.signature(), 0),
        }
    }

    fn gradient_flow(&self, _: usize) -> GradientFlow {
        if self.output.dtype.is_float() { GradientFlow::Flows } else { GradientFlow::Zero }
    }
}
