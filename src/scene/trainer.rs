//! Keeps a program's run from one scene to the next, so that its iterations are quick to reach.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use super::{Run, Scene, Source, run};
use crate::error::{Result, refuse};
use crate::script::{Conditions, Given, Position, Training};

/// Gives the iterations of a scene whose code trains. It keeps checkpoints of the program that it
/// was last asked about, within a budget of memory, and works out the rest again.
///
/// ```
/// use tilescope::{Scene, Trainer, run};
///
/// let scene = Scene::from_code("
/// w = torch.tensor(8.0, requires_grad=True)
/// for _ in range(3):
///     w.grad = None
///     (w * w).backward()
///     w.data -= 0.25 * w.grad", &[])?;
/// assert_eq!(run(&scene)?.iterations(), 3);
/// let second = Trainer::default().iteration(&scene, 1)?;
/// assert_eq!(second.value(second.id("w")?)?.to_vec::<f32>()?, [4.0]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Trainer(Rc<RefCell<Option<Kept>>>);

struct Kept {
    given: Vec<(String, Source)>,
    training: Training,
}

impl Trainer {
    /// Iteration `i`, from 0. Names mean what they did when its backward pass began.
    pub fn iteration(&self, scene: &Scene, i: usize) -> Result<Run> {
        match scene.script.as_ref().map(|script| script.position) {
            Some(Position::Whole) => self.at(scene, Position::Iteration(i)),
            _ if i == 0 => run(scene),
            _ => refuse!(at "iteration", "there is no iteration {i}: this scene is one iteration"),
        }
    }

    /// Another scene of the same run.
    pub(crate) fn at(&self, scene: &Scene, position: Position) -> Result<Run> {
        let Some(script) = &scene.script else { refuse!("only code has iterations") };
        let given = scene.handed_in_order();
        let own = Scene::coded_at(&script.code, given, script.conditions, position, self)?;
        // An upstream gradient from the code belongs to one pass, but the scene's own applies to
        // them all.
        let upstream =
            if script.upstream.is_some() { own.upstream.clone() } else { scene.upstream.clone() };
        let own = Scene { upstream, target: scene.target, ..own };
        run(&own.overruled(scene.mesh.clone(), scene.own_placement()))
    }

    /// Calls `work` on the kept run. None unless the last program that it ran trains.
    pub(crate) fn with<T>(&self, work: impl FnOnce(&mut Training) -> T) -> Option<T> {
        self.0.borrow_mut().as_mut().map(|kept| work(&mut kept.training))
    }

    /// Calls `work` on the run of this code. It reuses the kept run if that has the same code and
    /// inputs.
    pub(super) fn running<T>(
        &self,
        code: &str,
        given: &[(String, Source)],
        conditions: Conditions,
        work: impl FnOnce(&mut Training) -> Result<T>,
    ) -> Result<T> {
        let is_same = |kept: &Kept| {
            let mut pairs = kept.given.iter().zip(given);
            kept.training.is_of(code, conditions)
                && kept.given.len() == given.len()
                && pairs.all(|((name, source), own)| *name == own.0 && source.is_same_as(&own.1))
        };
        let mut training = match self.0.take().filter(is_same) {
            Some(kept) => kept.training,
            None => Training::new(code, handed(given), conditions)?,
        };
        let result = work(&mut training);
        if training.is_training() {
            self.0.replace(Some(Kept { given: given.into(), training }));
        }
        result
    }
}

impl fmt::Debug for Trainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Trainer").finish_non_exhaustive()
    }
}

pub(super) fn handed(given: &[(String, Source)]) -> Vec<Given> {
    let handed = |(name, source): (String, Source)| Given {
        name,
        signature: source.signature(),
        cells: Rc::new(move || source.build()),
    };
    given.iter().cloned().map(handed).collect()
}
