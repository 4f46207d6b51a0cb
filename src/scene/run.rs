//! Runs a scene. Values are computed at once; gradients and layouts wait until they are asked for.

use std::collections::{BTreeMap, BTreeSet};
use std::{cell::Cell, fmt};

use itertools::Itertools;
use once_cell::unsync::OnceCell;

use super::cancelling::Cancelling;
use super::plan::check_budget;
use super::sharded::OnMesh;
use super::{
    Origin, Plan, Program, Reach, Scene, Source, Titles, Topology, Upstream, UpstreamPick, backprop,
};
use crate::error::{At, Result, refuse};
use crate::lowering::{Aspect, Evaluator, Graph, Tally, Traffic, View};
use crate::ops::{Op, Operand, Step};
use crate::progress::{self, Progress};
use crate::tensor::{DType, Seed, Signature, Tensor, Whole, shape};
use crate::tiles::Placement;
use crate::writing::told_apart;

/// A scene's results. Tensor `k` is the result of the first `k` steps, so tensor 0 is the input x.
/// [`Run::id`] gives the number of any tensor by its name.
pub struct Run {
    scene: Scene,
    plan: Plan,
    /// These three lists are indexed by a tensor's id.
    values: Vec<Tensor>,
    reach: Vec<Reach>,
    lazy: Vec<Lazy>,
    titles: OnceCell<Titles>,
    cancelling: OnceCell<Option<Cancelling>>,
    forward_program: OnceCell<Program>,
    full_program: OnceCell<Program>,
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

    /// The gradient of [`Self::value`], which is zeros if that does not affect the last result.
    /// None for integers, and for what only feeds a one-hot.
    pub fn gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.check_id(k)?;
        let k = self.when_differentiated(k)?;
        self.has_gradient(k).then(|| self.backward(k)).transpose()
    }

    /// The id of what tensor `k`'s variable held when the gradients were taken. So an updated
    /// weight has the gradient of that pass.
    pub(super) fn when_differentiated(&self, k: usize) -> Result<usize> {
        let mut earlier = self.scene.script.iter().flat_map(|script| &script.earlier);
        earlier
            .find(|(now, _)| *now == self.topology().names[k])
            .map_or(Ok(k), |(_, then)| self.id(then))
    }

    /// `[d off, d on]`, if tensor `k` is the result of a one-hot that a gradient reaches.
    pub fn parameter_gradient(&self, k: usize) -> Result<Option<Tensor>> {
        self.check_id(k)?;
        let Some(step) = self.topology().producer(k).filter(|_| self.has_parameter_gradient(k))
        else {
            return Ok(None);
        };
        let compute =
            || self.plan.ops[step].parameter_gradient(&self.inputs(step), &self.backward(k)?);
        self.cached(&self.lazy[k].parameter_gradient, compute).map(Some)
    }

    /// The tile of each cell of [`Self::value`], as uint16.
    pub fn layout(&self, k: usize) -> Result<Tensor> {
        self.check_tiles(k)?;
        let program = self.forward_program()?;
        self.cached_layout(&self.lazy[k].layout, program, program.values[k])
    }

    /// The tile of each cell of [`Self::gradient`], as uint16.
    pub fn gradient_layout(&self, k: usize) -> Result<Option<Tensor>> {
        self.check_tiles(k)?;
        self.has_gradient(k).then(|| self.backward_layout(k)).transpose()
    }

    /// What the tiles send one another in the step that makes tensor `k`, sorted by sender and
    /// then by receiver. It is a count in a model, and no measurement.
    ///
    /// ```
    /// use tilescope::{Placement, Scene, Step, Tensor, run};
    ///
    /// let x = Tensor::from_vec(&[4], vec![0.0_f32; 4])?;
    /// let scene = Scene::new(x).step(Step::Relu).place("x", Placement::tile(0));
    /// let routes = run(&scene.place("y", Placement::split([2])))?.exchange(1)?;
    /// assert_eq!((routes[0].from, routes[0].to, routes[0].bytes), (0, 1, 8));
    /// # Ok::<(), tilescope::Error>(())
    /// ```
    pub fn exchange(&self, k: usize) -> Result<Vec<Traffic>> {
        self.check_tiles(k)?;
        let Some(step) = self.topology().producer(k) else {
            refuse!(
                "{} is an input, so no step makes it and nothing is exchanged",
                self.topology().names[k]
            );
        };
        let Program { graph, values, forward, .. } = self.forward_program()?;
        let inputs =
            self.topology().inputs[step].iter().map(|&id| (values[id], self.values[id].clone()));
        let inputs = Evaluator::new(graph, Aspect::Values).knowing(inputs);
        let mut tally = Tally::new(graph.target.tile_count() as usize);
        for shipment in graph.actions[forward[step].actions.clone()]
            .iter()
            .flat_map(|action| action.shipments(graph))
        {
            shipment.count(graph, &inputs, |from, to, bytes| tally.add(from, to, bytes))?;
        }
        tally.routes()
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

    fn check_tiles(&self, k: usize) -> Result<()> {
        if self.scene.mesh.is_some() {
            refuse!(at "mesh", "on a mesh a cell may lie on several devices, so ask for shardings, shards and collectives");
        }
        self.check_id(k)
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

    /// Set if an upstream gradient of ones would come to nothing, whatever the scene's own is.
    pub(crate) fn cancelling(&self) -> Option<&Cancelling> {
        // If there is no room for these gradients, asking for the scene's own will report that.
        self.cancelling.get_or_init(|| Cancelling::of(self).ok().flatten()).as_ref()
    }

    /// The scene's upstream gradient, with an automatic one replaced by what it stands for.
    pub(crate) fn upstream(&self) -> Upstream {
        if !self.scene.upstream.is_auto() {
            return self.scene.upstream.clone();
        }
        Upstream::Picked(self.cancelling().map_or(UpstreamPick::Ones, |found| {
            let index = shape::index_of(found.cell, self.values[self.topology().last()].shape());
            UpstreamPick::Cell { index: Whole::list(index.into_iter().map(|i| i as i64)) }
        }))
    }

    /// The gradient that arrives at a step.
    pub(crate) fn result_gradient(&self, step: usize) -> Result<Tensor> {
        self.backward(self.topology().result(step))
    }

    pub(crate) fn operands(&self, step: usize) -> Vec<Operand> {
        self.topology().of_inputs(step, &self.plan.operands)
    }

    pub(crate) fn reach(&self, id: usize) -> &Reach {
        &self.reach[id]
    }

    /// For each step, its seed if it is a dropout.
    pub(crate) fn seeds(&self) -> Vec<Option<Seed>> {
        let seed = |op: &Op| if let Op::Dropout(op) = op { Some(Seed(op.mask.seed)) } else { None };
        self.plan.ops.iter().map(seed).collect()
    }

    pub(crate) fn has_gradient(&self, id: usize) -> bool {
        self.reach[id].has_gradient
    }

    pub(crate) fn has_parameter_gradient(&self, id: usize) -> bool {
        let has_parameters = |k: usize| self.plan.ops[k].has_parameters();
        self.topology().producer(id).is_some_and(has_parameters) && self.reach[id].is_reached
    }

    /// Refuses if the rules give no gradient to a step between this tensor and the last result.
    pub(crate) fn check_backward(&self, id: usize) -> Result<()> {
        self.reach[id].refusal.clone().map_or(Ok(()), Err)
    }

    pub(crate) fn backward(&self, id: usize) -> Result<Tensor> {
        if let Some(gradient) = self.lazy[id].gradient.get() {
            return Ok(gradient.clone());
        }
        self.check_backward(id)?;
        let missing = self.missing_gradients(id);
        check_budget(
            self.bytes.get()
                + missing.iter().map(|&id| self.values[id].signature().bytes()).sum::<u64>(),
        )?;
        let mut gradients = missing
            .into_iter()
            .rev()
            .map(|id| self.cached(&self.lazy[id].gradient, || self.sum_of_shares(id)));
        gradients.try_fold(self.values[id].clone(), |_, gradient| gradient)
    }

    /// The tensor's id, and then in order the results whose gradients it needs and that are not yet
    /// worked out.
    fn missing_gradients(&self, id: usize) -> Vec<usize> {
        let (mut results, mut open) = (BTreeSet::new(), vec![id]);
        while let Some(next) = open.pop() {
            let readers =
                self.reach[next].contributions.iter().map(|&(k, _)| self.topology().result(k));
            open.extend(
                readers
                    .filter(|&own| self.lazy[own].gradient.get().is_none() && results.insert(own)),
            );
        }
        [id].into_iter().chain(results).collect()
    }

    fn sum_of_shares(&self, id: usize) -> Result<Tensor> {
        let (value, ops) = (&self.values[id], &self.plan.ops);
        if id == self.topology().last() {
            return self.upstream().build(value, ops.last()).at("upstream");
        }
        let mut shares = self.reach[id].contributions.iter().map(|&(k, slot)| {
            ops[k].backward(slot, &self.inputs(k), self.result(k), &self.result_gradient(k)?)
        });
        let first = shares.next().unwrap_or_else(|| Tensor::full(&value.signature(), 0))?;
        shares.try_fold(first, |sum, share| sum.add(&share?))
    }

    pub(crate) fn backward_layout(&self, id: usize) -> Result<Tensor> {
        self.check_backward(id)?;
        let program = self.full_program()?;
        let view = program.gradients[id].expect("every tensor with a gradient is lowered");
        self.cached_layout(&self.lazy[id].gradient_layout, program, view)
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
        let known = |view| self.lazy[*program.ids.get(&view)?].layout.get().cloned();
        self.cached(slot, || {
            Evaluator::new(&program.graph, Aspect::Tiles).asking(known).evaluate(view)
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
        Program::new(&self.plan, self.titles(), Graph::new(self.scene.target))
    }

    fn forward_program(&self) -> Result<&Program> {
        self.full_program
            .get()
            .map_or_else(|| self.forward_program.get_or_try_init(|| self.lower()), Ok)
    }

    /// The scene lowered both ways, as far back as the rules allow.
    pub(crate) fn full_program(&self) -> Result<&Program> {
        self.full_program.get_or_try_init(|| {
            self.lower()?.with_gradients(&self.plan, self.titles(), &self.reach)
        })
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run").field("scene", &self.scene).finish_non_exhaustive()
    }
}
