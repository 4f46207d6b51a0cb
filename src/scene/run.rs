//! Runs a scene. Values are computed at once; gradients and layouts wait until they are asked for.

use std::{cell::Cell, fmt};

use once_cell::unsync::OnceCell;

use super::Scene;
use super::plan::{Plan, check_budget};
use crate::error::{At, Result, refuse};
use crate::lowering::{Aspect, Evaluator, Program, View};
use crate::ops::{Op, Operator, Step};
use crate::tensor::{DType, Seed, Signature, Tensor};

/// A scene's results. Level `k` is the tensor after `k` steps, so level 0 is the input.
pub struct Run {
    scene: Scene,
    ops: Vec<Op>,
    levels: Vec<Level>,
    /// The first step that a gradient reaches, or the number of steps if none does.
    first_differentiated: usize,
    forward_program: OnceCell<Program>,
    full_program: OnceCell<Program>,
    bytes: Cell<u64>,
}

struct Level {
    value: Tensor,
    /// What the next step's backward pass gives; at the last level, the upstream gradient.
    backward: OnceCell<Tensor>,
    layout: OnceCell<Tensor>,
    backward_layout: OnceCell<Tensor>,
}

/// Checks a scene and computes the value after each of its steps.
///
/// ```
/// use tilescope::{Scene, Step, Subsample, Target, Tensor, run};
///
/// let x = Tensor::from_vec(&[4, 4], vec![0.0_f32; 16])?;
/// let scene = Scene::new(x)
///     .step(Step::Subsample(Subsample::new([2, 2])))
///     .target(Target::new(4).grain(1).min_elements(1));
/// assert_eq!(run(&scene)?.layout(1)?.to_vec::<u16>()?, [0, 0, 2, 2]);
/// # Ok::<(), tilescope::Error>(())
/// ```
pub fn run(scene: &Scene) -> Result<Run> {
    let Plan { ops, bytes } = Plan::new(scene)?;
    let mut scene = scene.clone();
    let mut values = vec![scene.input.build().at("input")?];
    for (i, (op, step)) in ops.iter().zip(&mut scene.steps).enumerate() {
        values.push(scene.rules.forward(op, &values[i]).at(format_args!("steps[{i}]"))?);
        if let (Op::Dropout(op), Step::Dropout(options)) = (op, step) {
            *options = options.clone().seed(op.mask.seed);
        }
    }
    let first_differentiated = match values[ops.len()].dtype().is_float() {
        true => (0..ops.len())
            .rev()
            .find_map(|i| match ops[i] {
                Op::OneHot(_) => Some(i),
                _ => (!values[i].dtype().is_float()).then_some(i + 1),
            })
            .unwrap_or(0),
        false => ops.len(),
    };
    let level = |value| {
        let (backward, layout, backward_layout) = Default::default();
        Level { value, backward, layout, backward_layout }
    };
    let (levels, (forward_program, full_program)) =
        (values.into_iter().map(level).collect(), Default::default());
    Ok(Run {
        scene,
        ops,
        levels,
        first_differentiated,
        forward_program,
        full_program,
        bytes: bytes.into(),
    })
}

impl Run {
    /// The scene with its fresh seeds filled in, so that running it again gives the same results.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The tensor after `k` steps.
    pub fn value(&self, k: usize) -> Result<Tensor> {
        Ok(self.level(k)?.value.clone())
    }

    /// The gradient of [`Self::value`]. None for integers, and for anything before a one-hot.
    pub fn gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.level(k)?;
        self.has_gradient(k).then(|| self.backward(k)).transpose()
    }

    /// `[d off, d on]`, if level `k` is the result of a one-hot that a gradient reaches.
    pub fn parameter_gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.level(k)?;
        self.has_parameter_gradient(k).then(|| self.backward(k - 1)).transpose()
    }

    /// The tile of each cell of [`Self::value`], as uint16.
    pub fn layout(&self, k: usize) -> Result<Tensor> {
        let level = self.level(k)?;
        let program = self.forward_program()?;
        self.cached_layout(&level.layout, program, program.value(k))
    }

    /// The tile of each cell of [`Self::gradient`], as uint16.
    pub fn gradient_layout(&self, k: usize) -> Result<Option<Tensor>> {
        self.level(k)?;
        self.has_gradient(k).then(|| self.backward_layout(k)).transpose()
    }

    fn level(&self, k: usize) -> Result<&Level> {
        match self.levels.get(k) {
            Some(level) => Ok(level),
            None => {
                refuse!("there is no tensor {k}: this scene has tensors 0 to {}", self.ops.len())
            }
        }
    }

    pub(crate) fn ops(&self) -> &[Op] {
        &self.ops
    }

    /// For each step, its seed if it is a dropout.
    pub(crate) fn seeds(&self) -> Vec<Option<Seed>> {
        let seed = |op: &Op| if let Op::Dropout(op) = op { Some(Seed(op.mask.seed)) } else { None };
        self.ops.iter().map(seed).collect()
    }

    pub(crate) fn has_gradient(&self, k: usize) -> bool {
        let feeds_one_hot = matches!(self.ops.get(k), Some(Op::OneHot(_)));
        k >= self.first_differentiated && !feeds_one_hot && self.levels[k].value.dtype().is_float()
    }

    pub(crate) fn has_parameter_gradient(&self, k: usize) -> bool {
        k > 0 && matches!(self.ops[k - 1], Op::OneHot(_)) && self.has_gradient(k)
    }

    /// Refuses if the rules give no gradient to one of the steps after level `k`.
    pub(crate) fn check_backward(&self, k: usize) -> Result<()> {
        let check = |(i, op)| self.scene.rules.check_gradient(op).at(format_args!("steps[{i}]"));
        self.ops.iter().enumerate().skip(k).rev().try_for_each(check)
    }

    pub(crate) fn backward(&self, k: usize) -> Result<Tensor> {
        self.check_backward(k)?;
        let missing = self.levels[k..].iter().filter(|level| level.backward.get().is_none());
        check_budget(
            self.bytes.get() + missing.map(|level| level.value.signature().bytes()).sum::<u64>(),
        )?;
        let Level { value, backward, .. } = &self.levels[k];
        self.cached(backward, || match self.ops.get(k) {
            Some(op) => op.backward(value, &self.levels[k + 1].value, &self.backward(k + 1)?),
            None => self.scene.upstream.build(value, self.ops.last()).at("upstream"),
        })
    }

    pub(crate) fn backward_layout(&self, k: usize) -> Result<Tensor> {
        self.check_backward(k)?;
        let program = self.full_program()?;
        let view = program.gradient(k).expect("every level with a gradient is lowered");
        self.cached_layout(&self.levels[k].backward_layout, program, view)
    }

    fn cached_layout(
        &self,
        slot: &OnceCell<Tensor>,
        program: &Program,
        view: View,
    ) -> Result<Tensor> {
        if slot.get().is_none() {
            check_budget(
                self.bytes.get() + Signature::new(DType::Uint16, program.graph.shape(view)).bytes(),
            )?;
        }
        let known =
            |(k, level): (usize, &Level)| Some((program.value(k), level.layout.get()?.clone()));
        let known = self.levels.iter().enumerate().filter_map(known);
        self.cached(slot, || {
            Evaluator::new(&program.graph, Aspect::Tiles).knowing(known).evaluate(view)
        })
    }

    fn cached(
        &self,
        slot: &OnceCell<Tensor>,
        compute: impl FnOnce() -> Result<Tensor>,
    ) -> Result<Tensor> {
        let counted = || {
            let tensor = compute()?;
            self.bytes.set(self.bytes.get() + tensor.signature().bytes());
            Ok(tensor)
        };
        slot.get_or_try_init(counted).cloned()
    }

    fn lower(&self) -> Result<Program> {
        Program::new(&self.levels[0].value.signature(), &self.ops, self.scene.target)
    }

    fn forward_program(&self) -> Result<&Program> {
        self.full_program
            .get()
            .map_or_else(|| self.forward_program.get_or_try_init(|| self.lower()), Ok)
    }

    /// The chain lowered both ways, as far back as the rules allow.
    pub(crate) fn full_program(&self) -> Result<&Program> {
        self.full_program.get_or_try_init(|| {
            let steps = self.ops.len();
            match (self.first_differentiated..=steps).find(|&k| self.check_backward(k).is_ok()) {
                Some(first) if self.has_gradient(steps) => {
                    self.lower()?.with_gradients(&self.ops, first)
                }
                _ => self.lower(),
            }
        })
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("scene", &self.scene).finish_non_exhaustive()
    }
}
