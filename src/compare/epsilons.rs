//! Infers from an observed output which epsilon produced it.

use itertools::{Itertools, izip};

use super::conventions::{Change, Convention, EPSILONS};
use super::search::Search;
use crate::ops::Step;
use crate::rounding::numbers;
use crate::tensor::Tensor;

/// Round epsilons, tried after those that libraries use, to find where the fit should begin.
const ROUND_ONES: [f64; 7] = [0.0, 1e-8, 1e-7, 1e-4, 1e-2, 1e-1, 1.0];
/// An added number that is larger than this is not taken for an epsilon.
const LARGEST_ADDED: f64 = 1e-2;
/// These show which way each cell moves with a slightly larger epsilon, and with a much larger one.
const PROBES: [f64; 2] = [1.1e-4, 1e-1];
const LEAST_EXPLAINED: f64 = 0.05;
const MANY_CELLS: usize = 4096;
const FEW_CELLS: usize = 16;
const REFINEMENTS: usize = 6;

/// If step `at` has an epsilon, the values of it that fit the output best, the shortest first.
pub fn fitted(search: &Search, at: usize) -> Vec<Convention> {
    let Some(with) = setter(search, at) else { return vec![] };
    let judge = search.inquiry.judge;
    let Ok(observed) = numbers(&judge.observed.cells) else { return vec![] };
    let fit = |epsilon: f64, y: &Tensor| {
        let mut errors = numbers(y).ok().filter(|_| judge.fits(y.shape()))?;
        for (cell, &got) in errors.iter_mut().zip(&observed) {
            *cell = if got.is_finite() { *cell - got } else { 0.0 };
        }
        let misfit: f64 = errors.iter().map(|error| error * error).sum();
        misfit.is_finite().then_some(Fit { epsilon, errors, misfit })
    };
    let tried =
        |epsilon: f64| fit(epsilon, &search.result(&search.variant(at, &with(epsilon)?).ok()?)?);
    // A fit takes many runs. For a large result, it is only tried if the errors look like an
    // epsilon's.
    if observed.len() > MANY_CELLS {
        let Some(own) = fit(f64::NAN, search.run.result(search.inquiry.k)) else {
            return vec![];
        };
        if !PROBES
            .into_iter()
            .filter_map(tried)
            .any(|other| own.explained_share(&other) > LEAST_EXPLAINED)
        {
            return vec![];
        }
    }
    let (mut best, mut misfits) = (None::<Fit>, vec![]);
    for fit in EPSILONS.map(|(_, epsilon)| epsilon).into_iter().chain(ROUND_ONES).filter_map(tried)
    {
        misfits.push((fit.epsilon, fit.misfit));
        best = best.filter(|best| best.misfit <= fit.misfit).or(Some(fit));
    }
    let Some(mut best) = best else { return vec![] };
    let mut next = (2.0 * best.epsilon).max(1e-9);
    for _ in 0..REFINEMENTS {
        let Some(mut other) = tried(next) else { break };
        if other.misfit < best.misfit {
            std::mem::swap(&mut best, &mut other);
        }
        next = best.towards(&other);
        if !next.is_finite() {
            break;
        }
    }
    // Rounding blurs the fit, so a shorter number that fits nearly as well is more likely. With few
    // cells the fit can be too good to compare, and then their bounds alone decide.
    let shortened = |digits| tried(format!("{:.digits$e}", best.epsilon).parse().ok()?);
    let short = (0..6).filter_map(shortened).map(|fit| (fit.epsilon, fit.misfit));
    let least = misfits.iter().map(|&(_, misfit)| misfit).fold(f64::INFINITY, f64::min);
    let usual = misfits.into_iter().filter(|&(_, misfit)| misfit <= 2.0 * least);
    let is_likely =
        |&(_, misfit): &(f64, f64)| observed.len() < FEW_CELLS || misfit <= 2.0 * best.misfit;
    let (likely, others): (Vec<_>, Vec<_>) = usual.chain(short).partition(is_likely);
    let convention = |epsilon: f64| {
        let who = EPSILONS.iter().find(|known| known.1 == epsilon).map_or("", |known| known.0);
        let written = if epsilon == 0.0 { "0".into() } else { format!("{epsilon:e}") };
        Some(Convention::new(who, format!("an epsilon of {written}"), with(epsilon)?))
    };
    likely
        .into_iter()
        .chain(others)
        .map(|(epsilon, _)| epsilon)
        .dedup()
        .filter_map(convention)
        .collect()
}

struct Fit {
    epsilon: f64,
    /// Each cell of the result, less the observed one.
    errors: Vec<f64>,
    misfit: f64,
}

impl Fit {
    /// The dot product of the errors with the direction from `other`, and that direction's squared
    /// length.
    fn along(&self, other: &Self) -> [f64; 2] {
        let ways = izip!(&self.errors, &other.errors).map(|(own, other)| (own, own - other));
        ways.fold([0.0; 2], |[dot, length], (own, way)| [dot + own * way, length + way * way])
    }

    /// The share of the misfit that lies along the line through these two.
    fn explained_share(&self, other: &Self) -> f64 {
        let [dot, length] = self.along(other);
        dot * dot / length / self.misfit
    }

    /// The best epsilon, assuming that every cell changes linearly between these two fits.
    fn towards(&self, other: &Self) -> f64 {
        let [dot, length] = self.along(other);
        let epsilon = self.epsilon + dot / length * (other.epsilon - self.epsilon);
        if epsilon < 0.0 { self.epsilon / 10.0 } else { epsilon }
    }
}

type Setter<'a> = Box<dyn Fn(f64) -> Option<Change> + 'a>;

/// Returns a function that changes step `at`'s epsilon. That is a normalize step's option, or a
/// small number that keeps the operand of a root, a quotient or a logarithm from 0.
fn setter<'a>(search: &'a Search, at: usize) -> Option<Setter<'a>> {
    let (run, steps) = (search.run, &search.run.scene().steps);
    match &steps[at] {
        Step::Normalize(options) => Some(Box::new(|epsilon| {
            Some(Change::Step(Step::Normalize(options.clone().epsilon(epsilon))))
        })),
        Step::Add | Step::Maximum => {
            let is_guarded = |(reader, _): (usize, usize)| {
                matches!(steps[reader], Step::Sqrt | Step::Pow | Step::Div | Step::Log)
            };
            let is_small = |one: &Tensor| {
                one.size() == 1
                    && one.dtype().is_float()
                    && numbers(one).is_ok_and(|cells| (0.0..=LARGEST_ADDED).contains(&cells[0]))
            };
            let (slot, small) =
                run.inputs(at).into_iter().enumerate().rfind(|(_, one)| is_small(one))?;
            let with = move |epsilon: f64| {
                let cells = Tensor::full(&small.signature(), small.dtype().encode_float(epsilon));
                Some(Change::Operand(slot, cells.ok()?))
            };
            run.topology()
                .uses(run.topology().result(at))
                .any(is_guarded)
                .then(|| Box::new(with) as Setter)
        }
        _ => None,
    }
}
