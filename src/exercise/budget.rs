//! An exercise that asks for a placement. The scene's own placement names the tensors to place, and
//! what it costs is the budget: any answer that moves no more and is no less even is right.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::marking::Verdict;
use super::{Ask, Exercise, Question};
use crate::error::{Result, refuse};
use crate::explain::{Cost, Explainer};
use crate::tiles::Placement;
use crate::writing::notation::{and_list, counted};

pub struct Budget<'a> {
    pub scene: &'a Explainer,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct MarkedPlacement {
    /// The tensors to place, each with a verdict.
    pub names: Vec<String>,
    pub verdicts: Vec<Verdict>,
    /// As much of the answer as could be read.
    #[cfg_attr(target_family = "wasm", tsify(type = "Record<string, Placement>"))]
    pub tried: BTreeMap<String, Placement>,
    pub solution: String,
}

impl Budget<'_> {
    /// The tensors to place, in the order in which a reader meets them.
    pub(super) fn names(&self) -> Result<Vec<String>> {
        let (run, topology) = (&self.scene.run, self.scene.run.topology());
        if run.scene().placement.is_empty() || topology.step_count() == 0 {
            refuse!(
                "a budget comes from the scene's own placement, so add a step and place a tensor first"
            );
        }
        let order = |name: &String| run.id(name).ok().map(|id| (topology.producer(id), id));
        Ok(run.scene().placement.keys().cloned().sorted_by_key(order).collect())
    }

    pub fn question(&self) -> Result<Question> {
        let (names, Cost { bytes, work, .. }) =
            (self.names()?, self.scene.cost_report(false)?.whole);
        let tiles = counted(self.scene.run.scene().target.tile_count(), "tile");
        Ok(Question {
            request: format!(
                "Place {} on {tiles} so that at most {} travel, and the busiest tile does at most {}.",
                and_list(&names.iter().map(|name| self.scene.title_of(name)).collect_vec()),
                counted(bytes, "byte"),
                counted(work, "operation")
            ),
            setting: Exercise { scene: self.scene }.setting(Ask::Placement),
            tensor: self.scene.run.topology().names[self.scene.last()].clone(),
            given: vec![],
            blank: vec![],
        })
    }

    /// The scene's own placement of each name.
    pub fn key(&self) -> Result<Vec<String>> {
        let placement = &self.scene.run.scene().placement;
        Ok(self.names()?.iter().map(|name| placement[name].to_string()).collect())
    }

    /// Refuses an exercise that is already solved when it opens, with nothing placed.
    pub(super) fn check_fair(&self) -> Result<()> {
        if self.excess_of(BTreeMap::new())?.is_none() {
            refuse!(
                "it would open solved, since the tensors meet this budget with no placement; find one that costs less"
            );
        }
        Ok(())
    }

    fn excess_of(&self, placement: BTreeMap<String, Placement>) -> Result<Option<String>> {
        let cost = Explainer::new(self.scene.run.placed(placement)?).cost_report(false)?.whole;
        Ok(excess(cost, self.scene.cost_report(false)?.whole))
    }

    /// Marks an answer for each name. They are judged together, once none is blank.
    pub fn mark(&self, answers: &[String]) -> Result<MarkedPlacement> {
        let (run, names) = (&self.scene.run, self.names()?);
        let (mut tried, mut faults) = (BTreeMap::new(), vec![None; names.len()]);
        for (i, (name, text)) in
            names.iter().zip(answers).enumerate().filter(|(_, (_, text))| !text.trim().is_empty())
        {
            let shape = run.values()[run.id(name)?].shape();
            match read(text).and_then(|placement| {
                placement.blocks(shape, &run.scene().target).map(|_| placement)
            }) {
                Ok(placement) => tried.extend([(name.clone(), placement)]),
                Err(error) => {
                    faults[i] =
                        Some(format!("For {}, {}", self.scene.title_of(name), error.reason()))
                }
            }
        }
        let (remark, is_judged) = (self.excess_of(tried.clone())?, tried.len() == names.len());
        let verdict = |fault: Option<String>| match (fault, &remark) {
            (Some(reason), _) => Verdict::Unreadable { reason },
            (None, _) if !is_judged => Verdict::Blank,
            (None, None) => Verdict::Right,
            (None, remark) => Verdict::Wrong { remark: remark.clone() },
        };
        let solution =
            names.iter().zip(self.key()?).map(|(name, key)| format!("{name} {key}")).join(", ");
        Ok(MarkedPlacement {
            verdicts: faults.into_iter().map(verdict).collect(),
            names,
            tried,
            solution,
        })
    }
}

fn excess(cost: Cost, budget: Cost) -> Option<String> {
    let parts = [
        (cost.bytes > budget.bytes).then(|| format!("moves {}", counted(cost.bytes, "byte"))),
        (cost.work > budget.work)
            .then(|| format!("gives the busiest tile {}", counted(cost.work, "operation"))),
    ];
    let parts = parts.into_iter().flatten().collect_vec();
    (!parts.is_empty()).then(|| format!("This placement {}", and_list(&parts)))
}

/// Reads a placement such as `2×2`, `split 4, 1`, `tile 0` or `linear`.
fn read(text: &str) -> Result<Placement> {
    let plain = text.to_lowercase();
    let words = plain.split(|mark: char| mark.is_whitespace() || "x×*,;()[]".contains(mark));
    let words = words.filter(|word| !["", "on", "split", "by"].contains(word)).collect_vec();
    let placement = match words[..] {
        ["linear"] => Some(Placement::linear()),
        ["tile", tile] => tile.parse().ok().map(Placement::tile),
        _ => words
            .iter()
            .map(|word| word.parse())
            .collect::<Result<Vec<u16>, _>>()
            .ok()
            .map(Placement::split),
    };
    match placement {
        Some(placement) => Ok(placement),
        None => refuse!(
            "\"{text:.40}\" is not a placement; write a split such as 2×2, or tile 0, or linear"
        ),
    }
}
