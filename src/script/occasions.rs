//! Each time that a layer, a function or a loop's body ran and made tensors.

use serde::Serialize;

use crate::python::{Activity, Machine, Paths, Underway};

/// An occasion comes after its parent.
#[derive(Clone, Default)]
pub struct Occasions {
    all: Vec<(Option<usize>, Underway)>,
    /// Those under way, each with the number of tensors that there were when it began.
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
    /// For a turn, a number that only its loop has.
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
    /// The innermost of these. Those that have ended without making a tensor are forgotten.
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

    fn innermost(&self) -> Option<usize> {
        self.open.last().map(|&(own, _)| own)
    }

    /// Those that these occasions lie in, and themselves. `wanted` is renumbered to suit.
    pub fn named<'a>(
        &self,
        wanted: impl Iterator<Item = &'a mut Option<usize>>,
        m: &Machine,
        paths: &Paths,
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

fn described(own: Underway, m: &Machine, paths: &Paths, code: &str) -> Occasion {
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
