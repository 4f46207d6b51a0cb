//! An exercise's own answer, and the check that a student who copies it is marked right.

use itertools::Itertools;
use serde_json::json;

use super::by_hand::Digits;
use super::marking::Verdict;
use super::{Ask, Budget, Exercise, Puzzle, ShardingBudget, Task};
use crate::error::{Result, refuse};
use crate::explain::Explainer;
use crate::ops::Step;
use crate::tensor::shape;

/// What goes in each box, as the page shows it.
pub fn key(scene: &Explainer, task: Task) -> Result<Vec<String>> {
    let asked = || Exercise { scene }.asked(task.ask);
    let table = match task.ask {
        Ask::Code => return Ok(vec![Puzzle { scene, calls: None }.solution()?]),
        Ask::Placement => {
            return ShardingBudget::of(scene)
                .map_or_else(|| Budget { scene }.key(), |own| own.key());
        }
        Ask::Update => refuse!("the key to an update comes with its problem, which needs the run"),
        Ask::Shape => return Ok(vec![shape::describe(&scene.shape(asked()?)?)]),
        Ask::Layout => scene.tiles(asked()?)?,
        Ask::Output | Ask::Gradient => scene.values(asked()?)?,
    };
    let (cells, digits) = (table.cells()?, Digits::Key(task.decimals));
    Ok((0..table.size()).map(|i| digits.write(cells.get(i), table.dtype())).collect())
}

/// Refuses an exercise whose key is not marked right, or that is solved before any work is done.
/// `calls` are those that a puzzle allows.
pub fn check_key(scene: &Explainer, task: Task, calls: Option<Vec<String>>) -> Result<()> {
    let key = key(scene, task)?;
    let verdicts = match task.ask {
        Ask::Code => {
            let puzzle = Puzzle { scene, calls };
            puzzle.check_fair(&key[0])?;
            vec![puzzle.mark(&key[0])]
        }
        Ask::Placement => match ShardingBudget::of(scene) {
            Some(budget) => {
                budget.check_fair()?;
                budget.mark(&key)?.marked.verdicts
            }
            None => {
                let budget = Budget { scene };
                budget.check_fair()?;
                budget.mark(&key)?.verdicts
            }
        },
        Ask::Shape if states_its_shape(scene) => {
            refuse!(
                "it would open solved, since the question states the shape that the last step gives"
            )
        }
        Ask::Output | Ask::Gradient | Ask::Shape | Ask::Layout | Ask::Update => {
            Exercise { scene }.mark_answers(task, &key)?
        }
    };
    for (answer, verdict) in key.iter().zip_eq(verdicts) {
        let why = match verdict {
            Verdict::Right => continue,
            Verdict::Blank => "it is empty".into(),
            Verdict::Wrong { remark } => remark.unwrap_or_else(|| "it is marked wrong".into()),
            Verdict::Unreadable { reason } => reason,
        };
        refuse!("its own answer, “{answer:.80}”, does not pass: {why}");
    }
    Ok(())
}

/// Whether the last step has the whole of its result's shape as an option, as a reshape may.
fn states_its_shape(scene: &Explainer) -> bool {
    let result = scene.run.values()[scene.last()].shape();
    if let Some(script) = &scene.run.scene().script {
        let call = script.steps.last().map_or("", |step| step.span.of(&script.code));
        return call.replace(' ', "").ends_with(&format!("({})", result.iter().join(",")))
            && matches!(
                scene.run.scene().steps.last(),
                Some(Step::Reshape(_) | Step::Broadcast(_))
            )
            && result.len() > 1;
    }
    scene.run.scene().steps.last().is_some_and(|step| {
        matches!(step, Step::Reshape(_) | Step::Broadcast(_) | Step::Resize(_))
            && json!(step)["shape"] == json!(result)
    })
}
