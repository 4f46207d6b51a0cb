//! Runs a scene. Values are computed at once; gradients and layouts wait until they are asked for.

mod gradients;
mod tiles;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use once_cell::unsync::OnceCell;

use super::cancelling::Cancelling;
use super::sharded::OnMesh;
use super::{GradientReach, LoweredScene, Origin, Plan, Scene, Source, Titles, Topology, backprop};
use crate::error::{Result, refuse};
use crate::ops::{Op, Operand, Step};
use crate::progress::{self, Progress};
use crate::tensor::{DType, Seed, Signature, Tensor};
use crate::tiles::Placement;
use crate::writing::told_apart;

/// A scene's results. Tensor `k` is the result of the first `k` steps, so tensor 0 is the input x.
/// [`Run::id`] gives the number of any tensor by its name.
pub struct Run {
    scene: Scene,
    plan: Plan,
    /// These three lists are indexed by a tensor's id.
    values: Vec<Tensor>,
    reach: Vec<GradientReach>,
    lazy: Vec<Lazy>,
    titles: OnceCell<Titles>,
    cancelling: OnceCell<Option<Cancelling>>,
    forward_program: OnceCell<LoweredScene>,
    full_program: OnceCell<LoweredScene>,
    pub(super) on_mesh: OnMesh,
    bytes: Cell<u64>,
}

/// What is worked out for a tensor when it is first asked for.
#[derive(Default)]
struct Lazy {
    gradient: OnceCell<Tensor>,
    /// The gradient of the parameters of the step that makes the tensor.
    parameter_gradient: OnceCell<Tensor>,
    layout: OnceCell<Tensor>,
    gradient_layout: OnceCell<Tensor>,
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
    let plan = Plan::new(scene)?;
    let (given, mut scene) = (scene, scene.clone());
    if !scene.has_values {
        return Ok(Run::of(plan, scene, vec![]));
    }
    let mut values = scene.given_values(&plan.topology)?;
    for (k, (op, step)) in plan.ops.iter().zip(&mut scene.steps).enumerate() {
        progress::report(|| Progress::Steps { done: k, total: plan.ops.len() });
        let inputs = plan.topology.of_inputs(k, &values);
        values[plan.topology.result(k)] = given
            .dialect(k)
            .rules
            .forward(step, op, &inputs)
            .map_err(|error| given.blame(k, error))?;
        if let (Op::Dropout(op), Step::Dropout(options)) = (op, step) {
            *options = options.clone().seed(op.mask.seed);
        }
    }
    Ok(Run::of(plan, scene, values))
}

impl Run {
    /// The scene with its fresh seeds filled in, so that running it again gives the same results.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What the scene's code printed.
    pub fn printed(&self) -> &str {
        self.scene.printed()
    }

    /// How many backward passes its code ran, or else 1. [`Trainer`](super::Trainer) gives each.
    pub fn iterations(&self) -> usize {
        self.scene.script.as_ref().map_or(1, |script| script.iterations)
    }

    /// The `k` of the input or result with this name.
    pub fn id(&self, name: &str) -> Result<usize> {
        self.scene.id(self.topology(), name)
    }

    /// The shape of tensor `k`. It is known even in a scene with `"values": false`.
    pub fn shape(&self, k: usize) -> Result<&[usize]> {
        self.signature(k).map(|of| &of.shape[..])
    }

    /// The element type of tensor `k`.
    pub fn dtype(&self, k: usize) -> Result<DType> {
        self.signature(k).map(|of| of.dtype)
    }

    /// The cells of tensor `k`.
    pub fn value(&self, k: usize) -> Result<Tensor> {
        self.check_id(k)?;
        Ok(self.values[k].clone())
    }

    /// A run with the same values and other placements.
    pub(crate) fn placed(&self, placement: BTreeMap<String, Placement>) -> Result<Self> {
        let scene = Scene { placement, ..self.scene.clone() };
        Ok(Self::of(Plan::new(&scene)?, scene, self.values.clone()))
    }

    /// The same scene run again, with other cells for the inputs that have these ids.
    pub(crate) fn with_inputs(&self, inputs: Vec<(usize, Tensor)>) -> Result<Self> {
        let mut scene = self.scene.clone();
        for (id, cells) in inputs {
            match self.topology().origins[id] {
                Origin::X => scene.input = Source::Tensor(cells),
                Origin::Given(i) => scene.tensors[i].1 = Source::Tensor(cells),
                Origin::Step(_) | Origin::Number(_) => {
                    refuse!("{} is not an input", self.topology().names[id])
                }
            }
        }
        run(&scene)
    }

    fn of(plan: Plan, scene: Scene, values: Vec<Tensor>) -> Self {
        Self {
            reach: backprop::reach(&plan, &scene),
            lazy: values.iter().map(|_| Lazy::default()).collect(),
            bytes: plan.bytes.into(),
            titles: OnceCell::new(),
            cancelling: OnceCell::new(),
            forward_program: OnceCell::new(),
            full_program: OnceCell::new(),
            on_mesh: OnMesh::default(),
            scene,
            plan,
            values,
        }
    }

    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }

    fn check_id(&self, k: usize) -> Result<()> {
        self.signature(k).and_then(|_| self.check_values())
    }

    pub(crate) fn check_values(&self) -> Result<()> {
        if !self.scene.has_values {
            refuse!(at "values", "this scene has shapes alone, and no cells");
        }
        Ok(())
    }

    fn signature(&self, k: usize) -> Result<&Signature> {
        let count = self.topology().tensors().len();
        if k >= count {
            refuse!("there is no tensor {k}: this scene has tensors 0 to {}", count - 1);
        }
        Ok(&self.plan.operands[k].signature)
    }

    pub(crate) fn ops(&self) -> &[Op] {
        &self.plan.ops
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.plan.topology
    }

    pub(crate) fn titles(&self) -> &Titles {
        self.titles.get_or_init(|| Titles::new(&self.scene, self.topology()))
    }

    /// What people call the tensor with this id.
    pub(crate) fn title(&self, id: usize) -> &str {
        &self.titles().value(id).whole
    }

    /// What to call a step's operands in its formula.
    pub(crate) fn operand_titles(&self, step: usize) -> Vec<String> {
        let ids = &self.topology().inputs[step];
        let tensors = ids.iter().copied().filter(|&id| !self.topology().is_number(id));
        let tensors = tensors.unique().collect_vec();
        let titles = tensors.iter().map(|&id| self.titles().value(id)).collect_vec();
        let words = told_apart(&titles, true);
        let word = |id: &usize| match tensors.iter().position(|own| own == id) {
            Some(place) => words[place].clone(),
            None => self.title(*id).into(),
        };
        ids.iter().map(word).collect()
    }

    /// The cells of every tensor and number, by id.
    pub(crate) fn values(&self) -> &[Tensor] {
        &self.values
    }

    pub(crate) fn inputs(&self, step: usize) -> Vec<Tensor> {
        self.topology().of_inputs(step, &self.values)
    }

    pub(crate) fn result(&self, step: usize) -> &Tensor {
        &self.values[self.topology().result(step)]
    }

    pub(crate) fn operands(&self, step: usize) -> Vec<Operand> {
        self.topology().of_inputs(step, &self.plan.operands)
    }

    /// For each step, its seed if it is a dropout.
    pub(crate) fn seeds(&self) -> Vec<Option<Seed>> {
        let seed = |op: &Op| if let Op::Dropout(op) = op { Some(Seed(op.mask.seed)) } else { None };
        self.plan.ops.iter().map(seed).collect()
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
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("scene", &self.scene).finish_non_exhaustive()
    }
}
