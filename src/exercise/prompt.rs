//! An exercise's prompt, which describes in words the options that the exercise hides.

use itertools::Itertools;

use super::Exercise;
use super::{Ask, Task, puzzle_code};
use crate::error::Result;
use crate::explain::Subject;
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::tensor::Scalar;
use crate::writing::notation::counted;

impl Exercise<'_> {
    pub(super) fn setting(&self, ask: Ask) -> Vec<String> {
        let scene = self.scene.run.scene();
        let sentence = |(k, step): (usize, &Step)| {
            let run = &self.scene.run;
            format!(
                "{} is {}.",
                run.title(run.topology().result(k)),
                step.definition().describe(&run.operand_titles(k))
            )
        };
        let mut lines = match self.quoted_script(ask) {
            Some(script) => vec![format!("The code is “{}”.", puzzle_code::quoted(&script.code))],
            None => scene.steps.iter().enumerate().map(sentence).collect(),
        };
        match scene.rules {
            Rules::Default => {}
            rules @ (Rules::Onnx | Rules::Onnxruntime) => {
                lines.push(format!("Follow {} at opset {}.", rules.title(), scene.opset))
            }
            rules => lines.push(format!("Follow {}.", rules.title())),
        }
        if ask == Ask::Layout {
            lines.extend(self.mappings());
        }
        lines
    }

    /// Where the inputs lie, and any result that the scene places.
    fn mappings(&self) -> Vec<String> {
        let (run, scene) = (&self.scene.run, self.scene.run.scene());
        let mut unplaced = run.topology().given().filter(|&id| run.plan().placed[id].is_none());
        let target = scene.target;
        let first = unplaced.next().unwrap_or(0);
        let dtype = run.values()[first].dtype();
        let machine = format!(
            "{}, with a grain of {} and a minimum of {} a tile.",
            counted(target.tile_count(), "tile"),
            target.grain_for(dtype),
            counted(target.minimum_for(dtype), "cell")
        );
        let mut lines = vec![match run.plan().placed[first] {
            None => format!("{} is mapped linearly onto {machine}", run.title(first)),
            Some(_) => format!("There are {machine}"),
        }];
        let others = unplaced.map(|id| run.title(id)).join(", then ");
        if !others.is_empty() {
            lines.push(format!("Then {others}, each from the tile after the last one used."));
        }
        lines.extend(
            scene
                .placement
                .iter()
                .map(|(name, placement)| format!("{} is {placement}.", self.scene.title_of(name))),
        );
        lines
    }

    pub(super) fn request(&self, task: Task, asked: Subject) -> Result<String> {
        let name = self.scene.title(asked).whole;
        let wanted = match (task.ask, asked) {
            (Ask::Shape, _) => return Ok(format!("What is the shape of {name}?")),
            (Ask::Layout, _) => {
                return Ok(format!(
                    "Fill in the tile that holds each cell of {name}. The first tile is 0."
                ));
            }
            (_, Subject::Parameters(_)) => format!("{name}, the gradients of off and on"),
            (_, Subject::Gradient(k)) => {
                format!("{name}, the gradient of {}", self.scene.run.title(k))
            }
            _ => name,
        };
        let places = counted(task.decimals.into(), "decimal place");
        let is_float = self.scene.values(asked)?.dtype().is_float();
        Ok(match is_float && self.may_need_rounding(task.ask)? {
            true => {
                format!("Fill in {wanted}. Round to {places}, or write a fraction such as 1/3.")
            }
            false => format!("Fill in {wanted}."),
        })
    }

    /// Judged only by the steps and by what is given, so that it reveals nothing of the answer.
    fn may_need_rounding(&self, ask: Ask) -> Result<bool> {
        let level = self.scene.last();
        let given = self.scene.values(if ask == Ask::Gradient {
            Subject::Gradient(level)
        } else {
            Subject::Value(self.scene.run.topology().inputs[0][0])
        })?;
        let cells = given.cells()?;
        let is_whole = |number: Scalar| number.to_integer().is_some();
        let keeps_whole = |step: &Step| match step {
            Step::Pad(pad) => is_whole(pad.value),
            Step::OneHot(one_hot) => is_whole(one_hot.off) && is_whole(one_hot.on),
            Step::Slice(_) | Step::Subsample(_) => true,
            _ => false,
        };
        Ok(!(self.scene.run.scene().steps.iter().all(keeps_whole)
            && (0..given.size()).all(|i| is_whole(cells.get(i)))))
    }
}
