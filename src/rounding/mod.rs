//! How far another library's cell may lie from ours, and still be right.
//!
//! Each step gives each of its cells a bound, made of what its inputs may already be off by and of
//! the rounding of its own terms. A bound is several times the error to be expected. So bounds from
//! separate roundings are added as squares, which keeps them tight through a deep graph.

mod arithmetic;
mod cells;
mod lanes;
mod moves;
mod orders;
mod sums;
#[cfg(test)]
mod tests;

pub use self::arithmetic::Precision;
use self::arithmetic::Units;
use crate::error::{Result, refuse};
use crate::ops::{Family, Op, ResizeMode, Step};
use crate::scene::Run;
use crate::tensor::{DType, Scalar, Tensor, memory, shape};

/// A bound that is more than this share of its cell says little.
const VAGUE: f64 = 0.1;
/// A number of this size or more is taken for a mask.
pub const MASK: f64 = 1e9;

/// A tensor, and how far from each of its cells a right one may lie.
#[derive(Clone)]
pub struct Bounded {
    pub cells: Tensor,
    /// The bounds, in float64. None if every cell must be equal. A bound is infinite where any
    /// value will do.
    pub bounds: Option<Tensor>,
}

impl Bounded {
    pub fn exact(cells: Tensor) -> Self {
        Self { cells, bounds: None }
    }

    /// Bounds a value that a runtime has reported. For a 16-bit value, the runtime may carry on
    /// with more digits than it reported.
    pub fn reported(cells: Tensor) -> Result<Self> {
        let (dtype, exact) = (cells.dtype(), Self::exact(cells));
        if !dtype.is_float() || dtype.width() > 2 {
            return Ok(exact);
        }
        let units = Precision::default().units(dtype);
        exact.rebounded(&|cell, _| if cell.is_normal() { units.of_storing(cell) } else { 0.0 })
    }

    /// Gives each cell the bound that follows from its value and its present bound.
    pub fn rebounded(&self, bound: &dyn Fn(f64, f64) -> f64) -> Result<Self> {
        let (cells, mut bounds) = (numbers(&self.cells)?, self.bounds_or_zeros()?);
        bounds.iter_mut().zip(cells).for_each(|(old, cell)| *old = bound(cell, *old));
        Ok(Self::with_bounds(self.cells.clone(), bounds))
    }

    /// The same numbers in another type. What that loses of them is added to their bounds.
    pub fn in_type(&self, dtype: DType) -> Result<Self> {
        let cells = self.cells.in_type(dtype)?;
        if dtype.width() >= self.cells.dtype().width() {
            return Ok(Self { cells, bounds: self.bounds.clone() });
        }
        let units = Precision::default().units(dtype);
        let lost = |cell: f64| if cell.is_finite() { units.of_storing(cell) } else { 0.0 };
        Ok(Self { cells, ..self.rebounded(&|cell, bound| joint(bound, lost(cell)))? })
    }

    /// Bounds each cell by a share of its own size and of a typical cell's size. A mask or an
    /// outlier does not affect the typical size.
    pub fn within_share(&self, share: f64) -> Result<Self> {
        let typical = typical_size(&self.cells)?;
        self.rebounded(&|cell, _| {
            if cell.is_finite() { share * (cell.abs() + typical) } else { 0.0 }
        })
    }

    /// Bounds cells whose terms are not known, allowing for the error that builds up through a
    /// whole network.
    pub fn roughly(&self, arithmetic: Precision) -> Result<Self> {
        self.within_share(arithmetic.rough_share(self.cells.dtype()))
    }

    /// How many cells have bounds so wide that they say little.
    pub fn vague_cells(&self) -> Result<usize> {
        if self.bounds.is_none() {
            return Ok(0);
        }
        let (typical, cells) = (typical_size(&self.cells)?, numbers(&self.cells)?);
        let is_vague = |(bound, cell): &(f64, f64)| {
            bound.is_infinite() || (typical > 0.0 && *bound > VAGUE * (cell.abs() + typical))
        };
        Ok(self.bound_list()?.into_iter().zip(cells).filter(is_vague).count())
    }

    /// The bounds in row-major order. There are none at all if every cell must be equal.
    pub fn bound_list(&self) -> Result<Vec<f64>> {
        self.bounds.as_ref().map_or(Ok(vec![]), numbers)
    }

    fn bounds_or_zeros(&self) -> Result<Vec<f64>> {
        self.bounds.as_ref().map_or_else(|| memory::zeroed(self.cells.size()), numbers)
    }

    fn with_bounds(cells: Tensor, mut bounds: Vec<f64>) -> Self {
        // A NaN arises where an infinite bound has met a zero or another infinity.
        bounds.iter_mut().filter(|bound| bound.is_nan()).for_each(|bound| *bound = f64::INFINITY);
        let is_exact = bounds.iter().all(|&bound| bound == 0.0);
        Self { bounds: (!is_exact).then(|| Tensor::from_floats(cells.shape(), bounds)), cells }
    }
}

/// How far apart two cells are. NaN equals NaN, and is infinitely far from all else.
pub fn error(expected: Scalar, actual: Scalar) -> f64 {
    match (expected, actual) {
        (Scalar::Int(a), Scalar::Int(b)) => a.abs_diff(b) as f64,
        _ => distance(expected.to_f64(), actual.to_f64()),
    }
}

fn distance(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => 0.0,
        (false, false) if a == b => 0.0,
        (false, false) => (a - b).abs(),
        _ => f64::INFINITY,
    }
}

/// Whether `actual` is right for a cell of this type and this bound.
pub fn is_within(dtype: DType, expected: Scalar, bound: f64, actual: Scalar) -> bool {
    let (wanted, got) = (expected.to_f64(), actual.to_f64());
    // The other cell may have a wider type, or may have overflowed where ours only nearly did.
    let rounds_alike = || {
        dtype.round(got) == wanted
            || (got.is_infinite() && dtype.round(wanted + bound.copysign(got)) == got)
    };
    error(expected, actual) <= bound || (dtype.is_float() && rounds_alike())
}

/// By id, the tensors of a run as far as the inputs of step `k`. `given` is asked for each input
/// of the scene that leads there. The other tensors are left without bounds.
pub fn before_step(
    run: &Run,
    k: usize,
    arithmetic: Precision,
    given: &dyn Fn(usize) -> Result<Bounded>,
) -> Result<Vec<Bounded>> {
    let (topology, leading) = (run.topology(), steps_leading_to(run, k));
    let mut all: Vec<_> = run.values().iter().cloned().map(Bounded::exact).collect();
    for id in topology.given().filter(|id| leading.iter().any(|&j| topology.inputs[j].contains(id)))
    {
        all[id] = given(id)?;
    }
    for &j in leading.iter().filter(|&&j| j < k) {
        let (inputs, y) = (topology.of_inputs(j, &all), run.result(j).clone());
        all[topology.result(j)] =
            of_step(&run.scene().steps[j], &run.ops()[j], &inputs, y, arithmetic)?;
    }
    Ok(all)
}

/// Step `k` and every step whose result goes into it, in order.
pub fn steps_leading_to(run: &Run, k: usize) -> Vec<usize> {
    let (topology, mut leads) = (run.topology(), vec![false; k + 1]);
    leads[k] = true;
    for j in (0..=k).rev() {
        if leads[j] {
            let makers = topology.inputs[j].iter().filter_map(|&id| topology.producer(id));
            makers.for_each(|maker| leads[maker] = true);
        }
    }
    (0..=k).filter(|&j| leads[j]).collect()
}

/// Bounds `y`, which is what a step makes of `inputs`.
pub fn of_step(
    step: &Step,
    op: &Op,
    inputs: &[Bounded],
    y: Tensor,
    arithmetic: Precision,
) -> Result<Bounded> {
    let keeps_the_others = matches!(step, Step::Concat(_) | Step::Scatter(_));
    if y.size() == 0 || (!keeps_the_others && inputs.iter().any(|one| one.cells.size() == 0)) {
        return Ok(Bounded::exact(y));
    }
    let at =
        AppliedStep { step, op, inputs, y: &y, arithmetic, units: arithmetic.units(y.dtype()) };
    let bounds = at.bounds()?;
    Ok(match bounds {
        Some(bounds) => Bounded::with_bounds(y, bounds),
        None => Bounded::exact(y),
    })
}

/// A bound for each cell of a result, or None if all are 0.
type Bounds = Result<Option<Vec<f64>>>;

/// A step with its inputs and its result, none of which is empty.
struct AppliedStep<'a> {
    step: &'a Step,
    op: &'a Op,
    inputs: &'a [Bounded],
    y: &'a Tensor,
    arithmetic: Precision,
    units: Units,
}

impl AppliedStep<'_> {
    fn bounds(&self) -> Bounds {
        match (self.step, self.op) {
            (_, Op::Softmax(op)) => self.of_softmax(op.lanes),
            (_, Op::Dropout(op)) => self.of_dropout(op),
            (_, Op::OneHot(op)) => self.of_one_hot(op),
            (Step::Pad(_) | Step::Slice(_) | Step::Subsample(_), _) => self.of_index_rules(),
            (Step::Gather(_), _) => self.of_gather(),
            (Step::Cast(_), _) => self.of_cast(),
            (Step::Max(_) | Step::Min(_) | Step::MaxPool(_) | Step::Sort(_), _) => {
                self.of_picking()
            }
            (Step::Any(_) | Step::All(_), _) => self.of_truths(),
            (Step::Argmax(options), _) => self.of_positions(options.axis, true),
            (Step::Argmin(options), _) => self.of_positions(options.axis, false),
            (Step::Argsort(options), _) => self.of_positions(options.axis, options.descending),
            (Step::Prod(options), _) => self.of_factors(&Step::Sum(options.clone())),
            (Step::Cumprod(options), _) => self.of_factors(&Step::Cumsum(options.clone())),
            (Step::Cumsum(_), _) => self.of_stored_sums(),
            (Step::Norm(_), _) => self.of_norm(),
            (Step::Logsumexp(options), _) => self.of_log_sum_exp(options),
            (Step::LogSoftmax(options), _) => self.of_log_softmax(options),
            (Step::Scatter(options), _) => self.of_scatter(options),
            (Step::TakeAlong(_), _) => self.of_lookup(0),
            (Step::Index(options), _) => {
                let rank = self.inputs[0].cells.shape().len();
                self.of_lookup(rank + 1 - shape::axis(options.axis, rank)? - self.inputs.len())
            }
            (Step::Sum(_) | Step::Mean(_) | Step::AvgPool(_), _) => self.of_total(),
            (Step::Matmul | Step::Einsum(_) | Step::Conv(_) | Step::ConvTranspose(_), _) => {
                self.of_product()
            }
            (Step::Resize(options), _) => match options.mode {
                ResizeMode::Nearest => self.of_rearranging(),
                ResizeMode::Linear => self.of_interpolation(options),
            },
            (Step::Normalize(options), _) => self.of_normalize(options),
            (Step::CrossEntropy, _) => self.of_cross_entropy(),
            (step, op) => match op.cell_function() {
                Some(function) => self.of_function(function),
                None if step.about().family == Family::Rearranging => self.of_rearranging(),
                None => {
                    refuse!(as Unmodelled, "Tilescope has no model of how {} rounds", step.name())
                }
            },
        }
    }

    fn has_exact_inputs(&self) -> bool {
        self.inputs.iter().all(|input| input.bounds.is_none())
    }

    /// Runs the step's own kernel on other cells.
    fn run_on(&self, operands: &[Tensor]) -> Result<Vec<f64>> {
        numbers(&self.step.applied_to(&operands.iter().collect::<Vec<_>>())?)
    }

    /// Asks for the bound of each finite cell, by its offset and its value.
    fn each_finite(&self, bound: &mut dyn FnMut(usize, f64) -> f64) -> Bounds {
        let mut cells = numbers(self.y)?;
        for (offset, cell) in cells.iter_mut().enumerate() {
            *cell = if cell.is_finite() { bound(offset, *cell) } else { 0.0 };
        }
        Ok(Some(cells))
    }
}

/// A tensor's cells in row-major order.
pub fn numbers(tensor: &Tensor) -> Result<Vec<f64>> {
    let mut all = memory::reserve(tensor.size())?;
    tensor.cells()?.in_runs(0, 1, tensor.size(), &mut |run| all.extend_from_slice(run));
    Ok(all)
}

/// Up to `count` cells from all over a tensor.
pub fn sample(tensor: &Tensor, count: usize) -> Result<Vec<f64>> {
    let (cells, size) = (tensor.cells()?, tensor.size());
    // Steps of the golden ratio never line up with the period of a row or a channel.
    let spread = |i: usize| ((i as f64 * 0.618_033_988_75).fract() * size as f64) as usize;
    let offsets = (0..size.min(count)).map(|i| if size <= count { i } else { spread(i) });
    Ok(offsets.map(|offset| cells.number(offset)).collect())
}

/// The median size of the cells that are neither 0 nor a mask.
fn typical_size(tensor: &Tensor) -> Result<f64> {
    let sizes = sample(tensor, 1024)?.into_iter().map(f64::abs);
    let mut sizes: Vec<_> = sizes.filter(|&size| size > 0.0 && size < MASK).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    Ok(sizes.get(sizes.len().saturating_sub(1) / 2).copied().unwrap_or(0.0))
}

/// The bound of two separate errors together. It is `hypot`, at a fraction of the cost.
#[inline]
fn joint(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    if small == 0.0 { large } else { large * (1.0 + (small / large) * (small / large)).sqrt() }
}
