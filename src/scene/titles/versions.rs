//! Tells apart the tensors of one title that belong together: `att`, `att′`, `att″`, or `x₀` to `x₂₄`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::TitleDraft;
use crate::writing::notation::subscript;

const PRIMES: [&str; 4] = ["", "′", "″", "‴"];
/// In a scene with more steps than this, equal expressions are told apart only if they meet in one
/// step.
const FEW_STEPS: usize = 64;

pub fn mark(draft: &mut TitleDraft) {
    let families = families(draft).into_values().filter(|family| family.len() > 1);
    // A variable that one module assigns again and again, as a residual block's `out`, is counted anew in each.
    let by_module = |family: Vec<usize>| {
        let parts = family.iter().copied().into_group_map_by(|&id| &draft.titles[id].within);
        let is_long = parts.values().any(|part| part.len() > PRIMES.len());
        if is_long { parts.into_values().collect() } else { vec![family] }
    };
    for family in families.flat_map(by_module).collect_vec() {
        // A place in the code makes a tensor at each turn of a loop, and at each call.
        let places = family.iter().map(|&id| draft.made[id].span).collect_vec();
        let (distinct, turns) = (places.iter().unique().collect_vec(), places.iter().counts());
        let is_computed = family.iter().any(|&id| draft.topology.producer(id).is_some());
        let is_repeated = distinct.len() < places.len() && places[0].is_some() && is_computed;
        let has_rounds =
            is_repeated && distinct.len() <= PRIMES.len() && turns.values().all_equal();
        let mut seen = vec![0; distinct.len()];
        for (i, &id) in family.iter().enumerate() {
            let mark = if has_rounds {
                let version = distinct.iter().position(|&&own| own == places[i]).unwrap_or(0);
                seen[version] += 1;
                format!("{}{}", subscript(seen[version] - 1), PRIMES[version])
            } else if is_repeated || family.len() > PRIMES.len() {
                subscript(i)
            } else {
                PRIMES[i].into()
            };
            if !mark.is_empty() {
                draft.titles[id] = draft.titles[id].marked(&mark);
            }
        }
    }
}

/// Tensors of one title are a family if they are made in one module, or meet in a step. Each family
/// is in the order in which it was made.
fn families(draft: &TitleDraft) -> FxHashMap<usize, Vec<usize>> {
    let TitleDraft { topology, titles, made, .. } = draft;
    let mut leaders = topology.tensors().collect_vec();
    let leader = |leaders: &mut [usize], mut id: usize| {
        while leaders[id] != id {
            leaders[id] = leaders[leaders[id]];
            id = leaders[id];
        }
        id
    };
    let mut join = |a, b| {
        let [a, b] = [a, b].map(|id| leader(&mut leaders, id));
        leaders[a.max(b)] = a.min(b);
    };
    let (is_short, mut firsts) = (topology.step_count() <= FEW_STEPS, FxHashMap::default());
    for id in topology.tensors().filter(|&id| made[id].span.is_some()) {
        if is_short || made[id].is_named {
            join(id, *firsts.entry((&titles[id].whole, &titles[id].within)).or_insert(id));
        }
    }
    for (k, inputs) in topology.inputs.iter().enumerate() {
        let mut firsts = FxHashMap::default();
        for id in inputs.iter().copied().chain([topology.result(k)]) {
            if !topology.is_number(id) {
                join(id, *firsts.entry(&titles[id].whole).or_insert(id));
            }
        }
    }
    let mut families = FxHashMap::<_, Vec<_>>::default();
    for id in topology.given().chain(topology.results()).sorted_by_key(|&id| made[id].position) {
        families.entry(leader(&mut leaders, id)).or_default().push(id);
    }
    families
}
