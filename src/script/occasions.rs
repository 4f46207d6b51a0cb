//! Each time that a layer, a function or a loop's body ran and made tensors.

use serde::Serialize;

use super::forgetting::renumbered;
use super::graph::Id;
use crate::error::Span;
use crate::python::{Activity, Machine, Underway, VariablePaths};

/// A tree, in which each occasion comes after its parent.
#[derive(Clone, Default)]
pub struct Occasions {
    all: Vec<(Option<usize>, Underway)>,
    /// The occasions under way, each with the number of tensors that there were when it began.
    open: Vec<(usize, usize)>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Occasion {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    pub kind: OccasionKind,
    /// Such as `model.blocks[0]`, `softmax` or `turn 3`.
    pub name: String,
    /// A layer's class, or the first line of a turn's loop.
    pub class: String,
    /// For a turn, the offset of its loop in the code, which tells that loop from the others.
    pub at: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum OccasionKind {
    Layer,
    Function,
    Call,
    Turn,
}

impl Occasions {
    /// Makes these the occasions under way, and returns the innermost. Any that ended without
    /// making a tensor is forgotten.
    pub fn enter(&mut self, underway: Vec<Underway>, tensors: usize) -> Option<usize> {
        let is_same = |(open, now): &(&(usize, usize), &Underway)| self.all[open.0].1 == **now;
        let kept = self.open.iter().zip(&underway).take_while(is_same).count();
        if let Some((idle, _)) = self.open.drain(kept..).find(|&(_, before)| before == tensors) {
            self.all.truncate(idle);
        }
        for &own in &underway[kept..] {
            self.all.push((self.innermost(), own));
            self.open.push((self.all.len() - 1, tensors));
        }
        self.innermost()
    }

    /// The first tensor of the innermost turn under way.
    pub fn start_of_turn(&self) -> Option<Id> {
        let is_turn = |own: usize| matches!(self.all[own].1.activity, Activity::Turn(..));
        self.open.iter().rfind(|&&(own, _)| is_turn(own)).map(|&(_, start)| Id(start))
    }

    /// Each turn that an occasion lies in, with its loop.
    pub fn turns_around(&self, own: Option<usize>) -> impl Iterator<Item = (Span, usize)> {
        std::iter::successors(own, |&i| self.all[i].0).filter_map(|i| {
            match self.all[i].1.activity {
                Activity::Turn(at, _) => Some((at, i)),
                Activity::Layer(_) | Activity::Function(_) | Activity::Call(_) => None,
            }
        })
    }

    /// Keeps only the wanted occasions, those under way, and their ancestors. Returns the new
    /// number of each.
    pub fn keep(&mut self, wanted: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
        let parents = Vec::from_iter(self.all.iter().map(|own| own.0));
        let numbers = renumbered(&parents, wanted.chain(self.innermost()));
        let kept = self.all.iter().zip(&numbers).filter(|(_, number)| number.is_some());
        self.all = kept.map(|(&(parent, own), _)| (parent.and_then(|i| numbers[i]), own)).collect();
        self.open.iter_mut().for_each(|(own, _)| *own = numbers[*own].unwrap_or(0));
        numbers
    }

    fn innermost(&self) -> Option<usize> {
        self.open.last().map(|&(own, _)| own)
    }

    /// Describes the wanted occasions and their ancestors, and renumbers `wanted` to index that
    /// list.
    pub fn named<'a>(
        &self,
        wanted: impl Iterator<Item = &'a mut Option<usize>>,
        m: &Machine,
        paths: &VariablePaths,
        code: &str,
    ) -> Vec<Occasion> {
        let (mut named, mut numbers) = (vec![], vec![None; self.all.len()]);
        for own in wanted {
            let around: Vec<_> = std::iter::successors(*own, |&i| self.all[i].0).collect();
            *own = around.into_iter().rev().fold(None, |parent, i| {
                Some(*numbers[i].get_or_insert_with(|| {
                    named.push(Occasion { parent, ..described(self.all[i].1, m, paths, code) });
                    named.len() - 1
                }))
            });
        }
        named
    }
}

fn described(own: Underway, m: &Machine, paths: &VariablePaths, code: &str) -> Occasion {
    let plain = |kind, name: &str| Occasion {
        parent: None,
        kind,
        name: name.into(),
        class: String::new(),
        at: 0,
    };
    match own.activity {
        Activity::Function(name) => plain(OccasionKind::Function, m.text_of_name(name)),
        Activity::Call(name) => {
            plain(OccasionKind::Call, name.map_or("", |own| m.text_of_name(own)))
        }
        Activity::Layer(layer) => {
            let class = m.type_name(layer.into());
            let name = paths.objects.get(&layer).unwrap_or(&class).clone();
            Occasion { name, class, ..plain(OccasionKind::Layer, "") }
        }
        Activity::Turn(span, turn) => {
            let start = code[..span.from].rfind('\n').map_or(0, |end| end + 1);
            let line = code[start..].lines().next().unwrap_or("").trim();
            let class = line.rsplit_once(':').map_or(line, |(head, _)| head).into();
            Occasion { class, at: span.from, ..plain(OccasionKind::Turn, &format!("turn {turn}")) }
        }
    }
}
