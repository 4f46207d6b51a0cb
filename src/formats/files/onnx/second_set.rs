//! Judges each value of a second set of activations by the steps that make it.
//!
//! A value is worked out again from the nearest ones that the set has. So an error is put down to
//! the node that makes it, and not to those that it passes through.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::Model;
use super::analysis::Analysis;
use super::divergence::{are_masks, relative_error};
use super::draft::Opened;
use crate::error::{Result, refuse};
use crate::rounding::{self, Bounded, Precision, is_within, numbers};
use crate::tensor::Tensor;

/// A value that is more nodes than this away from any value in the set is judged only roughly.
const MAX_NODES: usize = 96;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Ours,
    Theirs,
}

/// Gives a value's cells, by the model's name for it.
pub type Lookup<'a> = &'a dyn Fn(Side, &str) -> Result<Tensor>;

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Difference {
    /// The largest difference, as a share of the largest magnitude. None if the shapes differ, or
    /// the cells that are not finite do.
    pub error: Option<f64>,
    /// Whether it is off by more than its inputs and its own rounding account for.
    pub diverges: bool,
    /// A loss of precision that would account for that, in words that follow "the rounding of".
    pub rounding: Option<&'static str>,
}

pub struct SecondSet<'m> {
    model: &'m Model,
    analysis: Analysis<'m>,
    /// The model's names for the values that the set has.
    matched: BTreeSet<String>,
}

/// Where the second set's cells for a value are to come from.
enum Provenance {
    TheSet,
    TheFile,
    Steps(Box<Opened>),
    /// Its node has no steps, so the model's own cells are used.
    Ours,
}

impl<'m> SecondSet<'m> {
    pub fn new(model: &'m Model, matched: impl IntoIterator<Item = String>) -> Self {
        Self { model, analysis: Analysis::new(model), matched: matched.into_iter().collect() }
    }

    /// The values whose cells are looked up to judge this one, or to estimate it.
    pub fn needs(&self, value: &str) -> Vec<String> {
        let looked_up = self.route(value).into_iter();
        let looked_up =
            looked_up.filter(|(_, source)| matches!(source, Provenance::TheSet | Provenance::Ours));
        looked_up.map(|(name, _)| name).filter(|name| name != value).chain([value.into()]).collect()
    }

    /// What the second set would have for a value, if its node were right.
    pub fn estimate(&self, value: &str, lookup: Lookup) -> Result<Bounded> {
        self.worked_out(value, Precision::default(), lookup)
    }

    /// Judges a value that the set has.
    pub fn difference(&self, value: &str, lookup: Lookup) -> Result<Difference> {
        let (ours, theirs) = (lookup(Side::Ours, value)?, lookup(Side::Theirs, value)?);
        if ours.shape() != theirs.shape() {
            return Ok(Difference { error: None, diverges: true, rounding: None });
        }
        let error = relative_error(numbers(&ours)?.into_iter().zip(numbers(&theirs)?));
        let (own, got, dtype) = (ours.cells()?, theirs.cells()?, ours.dtype());
        let is_right = |arithmetic| {
            let expected = self.worked_out(value, arithmetic, lookup)?;
            let (wanted, bounds) = (expected.cells.cells()?, expected.bound_list()?);
            Ok::<_, crate::Error>((0..ours.size()).all(|i| {
                let bound = bounds.get(i).copied().unwrap_or(0.0);
                // The runtime's own cell is as right as the one that the steps give.
                [&wanted, &own]
                    .iter()
                    .any(|cells| is_within(dtype, cells.get(i), bound, got.get(i)))
                    || are_masks(own.number(i), got.number(i))
            }))
        };
        let is_equal = (0..ours.size()).all(|i| rounding::error(own.get(i), got.get(i)) == 0.0);
        let mut usual = Precision::giving(theirs.dtype(), dtype);
        if is_equal {
            return Ok(Difference { error: Some(0.0), diverges: false, rounding: None });
        }
        // A model in float16 may still give its outputs in float32.
        for (name, _) in
            self.route(value).iter().filter(|(_, source)| matches!(source, Provenance::TheSet))
        {
            usual = usual.also_storing(lookup(Side::Theirs, name)?.dtype());
        }
        let diverges = !is_right(usual)?;
        let mut rounding = None;
        if diverges && error.is_finite() {
            for (arithmetic, cause) in usual.coarser(&theirs, &ours)? {
                if rounding.is_none() && is_right(arithmetic)? {
                    rounding = Some(cause);
                }
            }
        }
        Ok(Difference { error: error.is_finite().then_some(error), diverges, rounding })
    }

    /// The values that `value` is made from, each after those that it reads, and then `value`
    /// itself.
    fn route(&self, value: &str) -> Vec<(String, Provenance)> {
        let (mut route, mut seen, mut nodes) = (vec![], BTreeSet::new(), 0);
        // A value with its source comes up again once its inputs have been dealt with.
        let mut pending = vec![(value.to_owned(), None)];
        while let Some((name, source)) = pending.pop() {
            match source {
                Some(source) => route.push((name, source)),
                None if !seen.insert(name.clone()) => {}
                None => {
                    let is_in_set = name != value && self.matched.contains(&name);
                    let source = if is_in_set { Provenance::TheSet } else { self.source(&name) };
                    let mut inputs = vec![];
                    if let Provenance::Steps(opened) = &source {
                        inputs.extend(opened.inputs.iter().map(|[_, read]| (read.clone(), None)));
                        nodes += 1;
                    }
                    pending.push((name, Some(source)));
                    pending.extend(inputs);
                }
            }
            if nodes > MAX_NODES {
                return vec![(value.into(), Provenance::Ours)];
            }
        }
        route
    }

    fn source(&self, value: &str) -> Provenance {
        let Some(&writer) = self.analysis.links.writers(value).first() else {
            return Provenance::TheFile;
        };
        let (node, facts) = (&self.model.graph.node[writer], &self.analysis.facts);
        let output = node.output.iter().position(|name| name == value).unwrap_or(0);
        let is_constant = self.analysis.is_weight(value) && facts.has_cells(value);
        // A float that is worked out from constants, such as a table of cosines, is rounded too.
        let is_float = facts.signature(value).is_some_and(|of| of.dtype.is_float());
        match (is_float || !is_constant).then(|| self.analysis.open(node, output)) {
            Some(Ok(opened)) => Provenance::Steps(opened.into()),
            _ if is_constant => Provenance::TheFile,
            _ => Provenance::Ours,
        }
    }

    /// Works out a value by its steps. It falls back on the model's own cells if the steps refuse
    /// the set's cells, or if their bounds say too little.
    fn worked_out(&self, value: &str, arithmetic: Precision, lookup: Lookup) -> Result<Bounded> {
        let ours = Bounded::exact(lookup(Side::Ours, value)?);
        match self.along_route(value, arithmetic, lookup) {
            Ok(found) if found.cells.shape() != ours.cells.shape() => ours.roughly(arithmetic),
            Ok(found) if found.vague_cells()? * 2 > found.cells.size() => found.roughly(arithmetic),
            Ok(found) => Ok(found),
            Err(_) => ours.roughly(arithmetic),
        }
    }

    fn along_route(&self, value: &str, arithmetic: Precision, lookup: Lookup) -> Result<Bounded> {
        let (mut known, facts) = (BTreeMap::<String, Bounded>::new(), &self.analysis.facts);
        for (name, source) in self.route(value) {
            let found = match source {
                Provenance::TheSet => {
                    let theirs = lookup(Side::Theirs, &name)?;
                    let dtype = facts.signature(&name).map_or(theirs.dtype(), |of| of.dtype);
                    Bounded::reported(theirs)?.in_type(dtype)?
                }
                Provenance::TheFile => match facts.value(&name)? {
                    Some(cells) => arithmetic.receiving(Bounded::exact(cells))?,
                    None => refuse!("the cells of {name:.80} are not known"),
                },
                Provenance::Ours => {
                    Bounded::exact(lookup(Side::Ours, &name)?).roughly(arithmetic)?
                }
                Provenance::Steps(opened) => through(&opened, &known, arithmetic)?,
            };
            known.insert(name, found);
        }
        Ok(known.remove(value).expect("a route ends at its value"))
    }
}

/// The last result of a node's steps.
fn through(
    opened: &Opened,
    known: &BTreeMap<String, Bounded>,
    arithmetic: Precision,
) -> Result<Bounded> {
    let run = opened.run_on(&|value| known.get(value).map(|one| one.cells.clone()))?;
    let given = |id: usize| {
        let input = opened.inputs.iter().find(|[name, _]| *name == run.topology().names[id]);
        Ok(input.map_or_else(
            || Bounded::exact(run.values()[id].clone()),
            |[_, value]| known[value].clone(),
        ))
    };
    let Some(last) = run.ops().len().checked_sub(1) else { return given(0) };
    let inputs =
        run.topology().of_inputs(last, &rounding::before_step(&run, last, arithmetic, &given)?);
    let (step, op) = (&run.scene().steps[last], &run.ops()[last]);
    rounding::of_step(step, op, &inputs, run.result(last).clone(), arithmetic)
}
