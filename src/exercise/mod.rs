//! A scene as an exercise: what is given, what is hidden, and whether an answer is right.

mod budget;
mod by_hand;
mod hint;
mod key;
mod marking;
mod prompt;
mod puzzle;
mod puzzle_code;
mod sharding;
#[cfg(test)]
mod tests;
mod update;
mod variants;

use serde::{Deserialize, Serialize};

pub use self::{
    budget::{Budget, MarkedPlacement},
    key::{check_key, key},
    marking::Verdict,
    puzzle::Puzzle,
    sharding::{MarkedShardings, ShardingBudget},
    update::{MarkedUpdate, OtherUpdate, UpdateProblem, UpdateTask},
    variants::another,
};
use crate::error::{Result, Span, refuse};
use crate::explain::{Explainer, Scale, Subject, TensorInfo};
use crate::scene::{Plan, Scene, run};
use crate::script::Script;
use crate::writing::notation;

/// The most cells to fill in, and the most in any other tensor that a student has to read.
const MAX_ASKED_CELLS: usize = 256;
const MAX_READ_CELLS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    Output,
    Gradient,
    Shape,
    Layout,
    /// A [`Puzzle`].
    Code,
    /// A [`Budget`], or on a mesh a [`ShardingBudget`].
    Placement,
    /// An [`UpdateProblem`].
    Update,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Task {
    pub ask: Ask,
    /// The decimal places to which a float must be right.
    pub decimals: u8,
}

/// All that may be shown before the answer is revealed.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Question {
    /// The tensor that is asked about.
    pub tensor: String,
    /// What the scene does, a sentence to a line.
    pub setting: Vec<String>,
    pub request: String,
    pub given: Vec<TensorInfo>,
    /// The tensors that are drawn as empty grids.
    pub blank: Vec<TensorInfo>,
}

/// Sets and marks questions on a scene.
pub struct Exercise<'a> {
    pub scene: &'a Explainer,
}

impl Exercise<'_> {
    pub fn question(&self, task: Task) -> Result<Question> {
        let asked = self.asked(task.ask)?;
        let (mut given, mut blank) = (vec![], vec![]);
        for subject in self.scene.subjects() {
            match self.part(task.ask, subject) {
                Appearance::Absent => {}
                Appearance::Given => given.push(self.given_info(subject)?),
                Appearance::Blank => blank.push(TensorInfo {
                    core: None,
                    scale: Scale::default(),
                    ..self.scene.info(subject)?
                }),
            }
        }
        let (setting, request) = (self.setting(task.ask), self.request(task, asked)?);
        Ok(Question { tensor: self.scene.name(asked), setting, request, given, blank })
    }

    fn given_info(&self, subject: Subject) -> Result<TensorInfo> {
        Ok(TensorInfo { scale: self.scene.own_scale(subject)?, ..self.scene.info(subject)? })
    }

    /// The tensor that holds the answer. It refuses if the scene makes no such exercise.
    fn asked(&self, ask: Ask) -> Result<Subject> {
        let asked = match ask {
            Ask::Code | Ask::Placement | Ask::Update => {
                refuse!("this exercise has no cells to fill in")
            }
            Ask::Layout if self.scene.run.mesh().is_some() => {
                refuse!("on a mesh a cell may lie on several devices, so ask for a placement")
            }
            _ if self.scene.run.ops().is_empty() && ask != Ask::Layout => {
                refuse!("a scene with no step has nothing to work out")
            }
            Ask::Gradient => match self.asked_gradient() {
                Some(subject) => subject,
                None => refuse!("this scene has no gradient to ask for"),
            },
            _ => Subject::Value(self.scene.last()),
        };
        if ask == Ask::Shape {
            return Ok(asked);
        }
        for subject in
            self.scene.subjects().filter(|&subject| self.part(ask, subject) != Appearance::Absent)
        {
            let size: usize = self.scene.shape(subject)?.iter().product();
            let limit = if subject == asked { MAX_ASKED_CELLS } else { MAX_READ_CELLS };
            let (name, cells) =
                (self.scene.title(subject).whole, notation::counted(size as u64, "cell"));
            if size > limit {
                refuse!(as Limit, "{name} has {cells}, past the limit of {limit} in an exercise");
            }
            if size == 0 && subject == asked {
                refuse!("{name} has no cells to fill in");
            }
        }
        Ok(asked)
    }

    /// The gradient of the first input that has one, or else the earliest gradient there is.
    fn asked_gradient(&self) -> Option<Subject> {
        let of_inputs = self.scene.run.topology().given().map(Subject::Gradient);
        let is_computed = |subject: &Subject| match *subject {
            Subject::Gradient(id) => id != self.scene.last() && self.scene.run.reach(id).is_reached,
            Subject::Parameters(_) => true,
            Subject::Value(_) | Subject::Mask(_) => false,
        };
        of_inputs
            .filter(|&subject| self.scene.exists(subject))
            .chain(self.scene.subjects())
            .find(is_computed)
    }

    /// The script to quote. Code is asked about as its author wrote it, unless the answer depends
    /// on the steps that it becomes.
    fn quoted_script(&self, ask: Ask) -> Option<&Script> {
        let script = self.scene.run.scene().script.as_deref();
        script.filter(|_| matches!(ask, Ask::Output | Ask::Shape))
    }

    /// Whether a tensor is only an intermediate result of a call, such as the order that a sort
    /// finds.
    fn is_working(&self, script: &Script, id: usize) -> bool {
        let name = &self.scene.run.topology().names[id];
        let names = |(_, held): &(Span, String)| held == name;
        match self.scene.producer(id) {
            Some(_) => id != self.scene.last() && !script.statements.iter().any(names),
            None => {
                let is_weight = self.scene.run.values()[id].dtype().is_float();
                !is_weight && !script.expressions.iter().any(names)
            }
        }
    }

    fn part(&self, ask: Ask, subject: Subject) -> Appearance {
        let script = self.quoted_script(ask);
        match (ask, subject) {
            (_, Subject::Value(id)) if script.is_some_and(|script| self.is_working(script, id)) => {
                Appearance::Absent
            }
            (Ask::Layout, Subject::Value(k)) if k == self.scene.last() => Appearance::Blank,
            // Code may leave one of the scene's tensors unread. It still takes up tiles, and so
            // moves the others.
            (_, Subject::Value(id)) if self.scene.producer(id).is_none() => {
                let is_read = self.scene.run.topology().uses(id).next().is_some();
                if is_read || ask == Ask::Layout { Appearance::Given } else { Appearance::Absent }
            }
            (Ask::Output | Ask::Gradient, Subject::Mask(_)) => Appearance::Given,
            (Ask::Output | Ask::Layout, Subject::Value(_)) => Appearance::Blank,
            (Ask::Gradient, Subject::Value(_)) => Appearance::Given,
            (Ask::Gradient, Subject::Gradient(k)) if k == self.scene.last() => Appearance::Given,
            (Ask::Gradient, Subject::Gradient(id))
                if self.scene.producer(id).is_none() && Some(subject) != self.asked_gradient() =>
            {
                Appearance::Absent
            }
            (Ask::Gradient, _) => Appearance::Blank,
            _ => Appearance::Absent,
        }
    }
}

/// How a tensor appears in a question.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Appearance {
    Given,
    Blank,
    Absent,
}

/// Refuses a lesson's page that could not be shown. A large one is judged without its cells.
pub fn check_page(scene: &Scene, task: Option<Task>) -> Result<()> {
    const MAX_RUN_BYTES: u64 = 1 << 20;
    let is_small = Plan::new(scene)?.bytes <= MAX_RUN_BYTES;
    match task {
        Some(Task { ask: Ask::Code, .. }) => {
            Puzzle { scene: &Explainer::new(run(scene)?), calls: None }
                .question()
                .map(drop)
                .map_err(|error| error.at("view.ask"))
        }
        Some(Task { ask: Ask::Placement, .. }) => {
            let scene = &Explainer::new(run(scene)?);
            ShardingBudget::of(scene)
                .map_or_else(|| Budget { scene }.question(), |budget| budget.question())
                .map(drop)
                .map_err(|error| error.at("view.ask"))
        }
        Some(Task { ask: Ask::Update, .. }) => Explainer::new(run(scene)?)
            .weight_cell(None)
            .map(drop)
            .map_err(|error| error.at("view.ask")),
        Some(task) => Exercise { scene: &Explainer::new(run(scene)?) }
            .asked(task.ask)
            .map(drop)
            .map_err(|error| error.at("view.ask")),
        None if is_small => run(scene).map(drop),
        None => Ok(()),
    }
}
