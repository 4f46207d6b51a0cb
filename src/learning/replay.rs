//! Runs the steps from the data to some of its functions again, on other points.

use itertools::Itertools;

use super::matrix::{Matrix, RowAxis};
use super::rows::{Evaluation, RowAnalysis, RowFlow, RowTensor};
use crate::error::{Result, refuse};
use crate::ops::{Broadcast, Gather, Normalize, Op, Operand, Reduce, Reshape, Step};
use crate::tensor::{DType, Signature, Tensor};

/// How many points go through at once. So few keep a layer's cells in the cache.
const ROWS_AT_ONCE: usize = 512;
/// The fixed cost of a step, in multiplications.
pub const STEP_COST: f64 = 2000.0;
/// The cost of each cell of a step's result, in multiplications.
pub const CELL_COST: f64 = 8.0;

enum ReplayStep {
    /// An operator and its fixed operands. An operand that is None depends on the point, and is
    /// worked out.
    Run(Op, Vec<Option<Tensor>>),
    Copy(usize),
    Standardize {
        mean: Tensor,
        deviation: Tensor,
    },
}

/// How a replay differs from the iteration itself.
#[derive(Clone, Copy, Default)]
pub struct Departures {
    pub leaves_out_dropout: bool,
    pub uses_running_statistics: bool,
    pub holds_statistics: bool,
}

pub struct Replay<'a> {
    rows: &'a RowAnalysis<'a>,
    /// How many points it takes at once.
    len: usize,
    actions: Vec<(usize, ReplayStep)>,
    wanted: Vec<RowTensor>,
    pub departures: Departures,
    /// The cost of one point, in multiplications.
    pub cost: f64,
}

impl<'a> Replay<'a> {
    /// Where a step insists on the batch's own size, the points go through in batches of that size.
    pub fn new(rows: &'a RowAnalysis<'a>, wanted: Vec<RowTensor>) -> Result<Self> {
        let larger = (rows.len > 1 && rows.len < ROWS_AT_ONCE).then_some(ROWS_AT_ONCE);
        match larger.and_then(|len| Self::taking(rows, len, wanted.clone()).ok()) {
            Some(replay) => Ok(replay),
            None => Self::taking(rows, rows.len, wanted),
        }
    }

    fn taking(rows: &'a RowAnalysis<'a>, len: usize, wanted: Vec<RowTensor>) -> Result<Self> {
        let at = rows.at;
        let (mut is_needed, mut open) =
            (vec![false; rows.flows.len()], wanted.iter().map(|own| own.id).collect_vec());
        while let Some(id) = open.pop() {
            match rows.flows[id] {
                _ if std::mem::replace(&mut is_needed[id], true) => {}
                RowFlow::Function(_, Evaluation::Step | Evaluation::BatchNorm) => {
                    open.extend(at.graph.sources(id));
                }
                RowFlow::Function(_, Evaluation::Copy(other) | Evaluation::Undropped(other)) => {
                    open.push(other)
                }
                _ => {}
            }
        }
        let departures = Departures {
            holds_statistics: (0..is_needed.len())
                .any(|id| is_needed[id] && rows.flows[id] == RowFlow::Statistic),
            ..Departures::default()
        };
        let mut replay = Self { rows, len, actions: vec![], wanted, departures, cost: 0.0 };
        let mut operands = at.run.plan().operands.clone();
        for &batch in &rows.data {
            operands[batch.id] = replay.signature_of_data(batch).into();
        }
        for result in at.results().filter(|&id| is_needed[id]) {
            let copies = at.graph.sources(result).iter().filter(|&&id| at.originals[id].is_some());
            for &id in copies.chain([&result]).filter(|&&id| is_needed[id]) {
                let RowFlow::Function(axis, rule) = rows.flows[id] else { continue };
                let (action, operand) = match rule {
                    Evaluation::Data => continue,
                    Evaluation::Copy(other) | Evaluation::Undropped(other) => {
                        replay.departures.leaves_out_dropout |=
                            rule == Evaluation::Undropped(other);
                        (ReplayStep::Copy(other), operands[other].clone())
                    }
                    Evaluation::BatchNorm => {
                        (replay.batch_norm(id)?, operands[at.graph.sources(id)[0]].clone())
                    }
                    Evaluation::Step => replay.resized(id, axis, &operands)?,
                };
                operands[id] = operand;
                replay.actions.push((id, action));
            }
        }
        Ok(replay)
    }

    fn shape(&self, RowTensor { id, axis }: RowTensor) -> Vec<usize> {
        let mut shape = self.rows.at.shape(id).to_vec();
        axis.into_iter().for_each(|axis| shape[axis] = self.len);
        shape
    }

    /// The grid's points lie between the integers too, so the data becomes floats.
    fn signature_of_data(&self, batch: RowTensor) -> Signature {
        let dtype = self.rows.at.value(batch.id).dtype();
        Signature::new(if dtype.is_float() { dtype } else { DType::Float32 }, self.shape(batch))
    }

    /// A step for this replay's number of rows.
    fn resized(
        &mut self,
        id: usize,
        axis: RowAxis,
        known: &[Operand],
    ) -> Result<(ReplayStep, Operand)> {
        let (rows, at) = (self.rows, self.rows.at);
        let (k, shape) =
            (at.graph.producer(id).expect("it is a result"), self.shape(RowTensor { id, axis }));
        let (mut operands, mut given) = (at.graph.of_inputs(k, known), vec![]);
        for (slot, &source) in at.graph.inputs[k].iter().enumerate() {
            given.push(match rows.aligned(id, slot, axis) {
                _ if rows.function(source).is_some() => None,
                // Its rows are all the same, as those of a column of ones are.
                Some(RowTensor { axis: Some(along), .. }) => {
                    let firsts = Tensor::full(&Signature::new(DType::Int32, [self.len]), 0)?;
                    let more =
                        at.value(source).gather(&firsts, &Gather::new().axis(along as i64))?;
                    operands[slot] = more.signature().into();
                    Some(more)
                }
                _ => Some(at.value(source).clone()),
            });
        }
        let (scene, sizes) = (at.run.scene(), shape.iter().map(|&size| size as i64));
        let step = match &scene.steps[k] {
            Step::Reshape(_) => Step::Reshape(Reshape::new(sizes)),
            Step::Broadcast(_) => Step::Broadcast(Broadcast::new(sizes)),
            step => step.clone(),
        };
        let op = scene.dialect(k).resolve(&step, scene.setting(&operands))?;
        if op.output().shape != shape {
            refuse!("{} takes only the batch's own number of rows", at.run.title(id));
        }
        let cells = op.output().size() as f64;
        self.cost += (STEP_COST + CELL_COST * cells + op.multiplications()) / self.len as f64;
        let operand = op.output().clone().into();
        Ok((ReplayStep::Run(op, given), operand))
    }

    /// A batch norm with its layer's running statistics if it has any, and otherwise with those of
    /// this batch.
    fn batch_norm(&mut self, id: usize) -> Result<ReplayStep> {
        let at = self.rows.at;
        let Some((Step::Normalize(Normalize { axes, epsilon }), &[x])) = at.making(id) else {
            unreachable!("only a normalization has this rule")
        };
        let over = Reduce::new().axes(axes.iter().map(|axis| axis.0)).keep_dims(true);
        let x = at.value(x);
        let mut mean = x.mean(&over)?;
        let centred = x.sub(&mean)?;
        let mut variance = centred.mul(&centred)?.mean(&over)?;
        let running = |name: &str| {
            let script = at.run.scene().script.as_ref()?;
            let layer = &script.scopes[script.steps[at.graph.producer(id)?].scope?].name;
            let kept = at.value(at.run.id(&format!("{layer}.{name}")).ok()?);
            let kept = (kept.size() == mean.size()).then_some(kept)?;
            kept.in_type(mean.dtype()).ok()?.with_shape(mean.shape()).ok()
        };
        match running("running_mean").zip(running("running_var")) {
            Some(kept) => {
                ((mean, variance), self.departures.uses_running_statistics) = (kept, true)
            }
            None => self.departures.holds_statistics = true,
        }
        let epsilon = Tensor::from_fn(&Signature::new(x.dtype(), []), &mut |_| *epsilon)?;
        Ok(ReplayStep::Standardize { mean, deviation: variance.add(&epsilon)?.sqrt()? })
    }

    /// For each of the wanted tensors, its row for each row of `points`.
    pub fn on(&self, points: &Matrix) -> Result<Vec<Matrix>> {
        let (rows, at) = (self.rows, self.rows.at);
        let mut values: Vec<Option<Tensor>> = vec![None; rows.flows.len()];
        let mut found = vec![Matrix::default(); self.wanted.len()];
        for first in (0..points.len()).step_by(self.len) {
            let (count, mut column) = (self.len.min(points.len() - first), 0);
            for &batch in &rows.data {
                let of = self.signature_of_data(batch);
                let cell = |row: usize, i| points.row(first + row.min(count - 1))[column + i];
                let part = Matrix::from_fn(self.len, of.size() / self.len, &cell);
                values[batch.id] = Some(part.to_tensor(&of, batch.axis)?);
                column += part.width;
            }
            for (id, action) in &self.actions {
                let value = |id: usize| values[id].clone().expect("a step's inputs come first");
                let sources = at.graph.sources(*id);
                values[*id] = Some(match action {
                    ReplayStep::Run(op, given) => {
                        let input = |(given, &id): (&Option<Tensor>, _)| {
                            given.clone().unwrap_or_else(|| value(id))
                        };
                        op.forward(&given.iter().zip(sources).map(input).collect_vec())?
                    }
                    ReplayStep::Copy(other) => value(*other),
                    ReplayStep::Standardize { mean, deviation } => {
                        value(sources[0]).sub(mean)?.div(deviation)?
                    }
                });
            }
            for (all, batch) in found.iter_mut().zip(&self.wanted) {
                let part = Matrix::of(values[batch.id].as_ref().expect("it was run"), batch.axis)?;
                all.cells.extend_from_slice(&part.cells[..count * part.width]);
                all.width = part.width;
            }
        }
        Ok(found)
    }
}
