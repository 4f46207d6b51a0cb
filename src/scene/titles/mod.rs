//! The title that the user sees for each tensor of a scene. It needs no values.

mod formulas;
mod of_code;
mod phrase;
mod versions;

use rustc_hash::FxHashSet;

use self::phrase::Phrase;
use super::{Origin, Scene, Topology};
use crate::error::Span;
use crate::script::Clue;
use crate::writing::Title;
use crate::writing::notation::significant;

pub struct Titles {
    /// Each tensor's title, by id. A number's title is its digits.
    values: Vec<Title>,
    /// The titles that start with `d`, which a gradient's title might be mistaken for.
    taken: FxHashSet<String>,
}

impl Titles {
    pub fn new(scene: &Scene, topology: &Topology) -> Self {
        let names = || topology.names.iter();
        let phrase = |(name, origin): (&String, &Origin)| match origin {
            Origin::Number(number) => Phrase::name(&significant(number.to_f64(), 3)),
            _ => Phrase::name(name),
        };
        let mut draft = TitleDraft {
            scene,
            topology,
            titles: names().map(|name| Title::word(name)).collect(),
            phrases: names().zip(&topology.origins).map(phrase).collect(),
            made: vec![Birth::default(); topology.names.len()],
        };
        match &scene.script {
            Some(script) => of_code::write(script, &mut draft),
            None => draft.write_captions(),
        }
        versions::mark(&mut draft);
        let taken = draft.titles.iter().map(|own| &own.whole).filter(|own| own.starts_with('d'));
        Self { taken: taken.cloned().collect(), values: draft.titles }
    }

    pub fn value(&self, id: usize) -> &Title {
        &self.values[id]
    }

    pub fn gradient(&self, id: usize) -> Title {
        let usual = self.values[id].gradient(false);
        if self.taken.contains(&usual.whole) { self.values[id].gradient(true) } else { usual }
    }
}

/// The titles before equal ones are told apart. Each list is indexed by id.
struct TitleDraft<'a> {
    scene: &'a Scene,
    topology: &'a Topology,
    titles: Vec<Title>,
    /// How each tensor is written inside another's title.
    phrases: Vec<Phrase>,
    made: Vec<Birth>,
}

#[derive(Clone, Default)]
struct Birth {
    /// Where in the code it was made. `position` is its number in the run.
    span: Option<Span>,
    position: usize,
    /// Whether it goes by a variable or a path, and not by an expression.
    is_named: bool,
}

impl Birth {
    fn at(span: Span, clue: &Clue) -> Self {
        Self { span: Some(span), position: clue.position, is_named: false }
    }
}

impl TitleDraft<'_> {
    fn name(&mut self, id: usize, title: Title) {
        (self.phrases[id], self.made[id].is_named) = (Phrase::of(&title), true);
        self.titles[id] = title;
    }

    fn phrase(&mut self, id: usize, phrase: Phrase) {
        self.titles[id] = phrase.title();
        self.phrases[id] = phrase.inner();
    }

    fn formula(&mut self, step: usize) {
        let operands = self.topology.of_inputs(step, &self.phrases);
        self.phrase(
            self.topology.result(step),
            formulas::of_step(&self.scene.steps[step], &operands),
        );
    }

    /// Titles a node's last step by its modules and the node's name, and its earlier steps by their
    /// formulas.
    fn write_captions(&mut self) {
        let (Scene { captions, wiring, .. }, topology) = (self.scene, self.topology);
        for id in topology.given().chain(topology.results()) {
            let step = topology.producer(id).filter(|&k| !wiring[k].scope.is_empty());
            match (captions.titles.get(&topology.names[id]), step) {
                (Some(title), _) => self.name(id, Title::path(title)),
                (None, Some(k))
                    if wiring.get(k + 1).is_some_and(|next| next.scope == wiring[k].scope) =>
                {
                    self.formula(k);
                    self.titles[id].within = wiring[k].scope.join(".");
                }
                (None, Some(k)) => self.name(id, Title::path(&wiring[k].scope.join("."))),
                (None, None) => {}
            }
        }
    }
}
