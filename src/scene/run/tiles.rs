//! Where a run's cells lie on the tiles, and what travels between them. This lowers the scene.

use once_cell::unsync::OnceCell;

use super::Run;
use crate::error::{Result, refuse};
use crate::lowering::{Aspect, Evaluator, Graph, Tally, Traffic, View};
use crate::scene::LoweredScene;
use crate::scene::plan::check_budget;
use crate::tensor::{DType, Signature, Tensor};

impl Run {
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
        let LoweredScene { graph, values, forward, .. } = self.forward_program()?;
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

    fn check_tiles(&self, k: usize) -> Result<()> {
        if self.scene.mesh.is_some() {
            refuse!(at "mesh", "on a mesh a cell may lie on several devices, so ask for shardings, shards and collectives");
        }
        self.check_id(k)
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
        program: &LoweredScene,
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

    fn lower(&self) -> Result<LoweredScene> {
        LoweredScene::new(&self.plan, self.titles(), Graph::new(self.scene.target))
    }

    fn forward_program(&self) -> Result<&LoweredScene> {
        self.full_program
            .get()
            .map_or_else(|| self.forward_program.get_or_try_init(|| self.lower()), Ok)
    }

    /// The scene lowered both ways, as far back as the rules allow.
    pub(crate) fn full_program(&self) -> Result<&LoweredScene> {
        self.full_program.get_or_try_init(|| {
            self.lower()?.with_gradients(&self.plan, self.titles(), &self.reach)
        })
    }
}
