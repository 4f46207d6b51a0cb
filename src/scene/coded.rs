//! Scenes that give code in place of steps.

use std::collections::{BTreeMap, BTreeSet};

use super::topology::Input;
use super::trainer::handed;
use super::{Fill, Scene, Source, Titles, Topology, Trainer, Upstream, Wiring};
use crate::error::{At, Error, Result};
use crate::frameworks::{Dialect, Rules};
use crate::mesh::Mesh;
use crate::script::{self, Conditions, Position};
use crate::tensor::Tensor;
use crate::tiles::{Placement, Spec};

impl Scene {
    /// A scene of Python with NumPy, PyTorch, JAX or TensorFlow, under the rules of the library
    /// that it calls. The code can use `tensors` by their names, or make its own.
    ///
    /// ```
    /// use tilescope::{Scene, Tensor, run};
    ///
    /// let x = Tensor::from_vec(&[3], vec![1.0_f32, 2.0, 3.0])?;
    /// let result = run(&Scene::from_code("loss = torch.sum(x * x)", &[("x", x)])?)?;
    /// assert_eq!(result.value(result.id("loss")?)?.to_vec::<f32>()?, [14.0]);
    /// assert_eq!(result.gradient(result.id("x")?)?.unwrap().to_vec::<f32>()?, [2.0, 4.0, 6.0]);
    /// # Ok::<(), tilescope::Error>(())
    /// ```
    pub fn from_code(code: &str, tensors: &[(&str, Tensor)]) -> Result<Self> {
        let given =
            tensors.iter().map(|(name, tensor)| (name.to_string(), Source::Tensor(tensor.clone())));
        Self::coded(code, given.collect(), Conditions::default())
    }

    pub(crate) fn coded(
        code: &str,
        given: Vec<(String, Source)>,
        conditions: Conditions,
    ) -> Result<Self> {
        Self::coded_at(code, given, conditions, Position::Whole, &Trainer::default())
    }

    pub(super) fn coded_at(
        code: &str,
        given: Vec<(String, Source)>,
        conditions: Conditions,
        position: Position,
        trainer: &Trainer,
    ) -> Result<Self> {
        let mut names = vec![];
        for (name, _) in &given {
            super::check_name(name, &names).at(format_args!("tensors.{name:.64}"))?;
            names.push(name.clone());
        }
        let (script, clash) = trainer.running(code, &given, conditions, |training| {
            training.script_at(position, conditions.ends_at_error)
        })?;
        let mut inputs = script.inputs.iter().map(|input| match &input.source {
            script::InputSource::Given(name) => (
                input.name.clone(),
                given[names.iter().position(|own| own == name).expect("it was given")].1.clone(),
            ),
            script::InputSource::Made(tensor) => {
                (input.name.clone(), Source::Tensor(tensor.clone()))
            }
            script::InputSource::Unknown(of) => {
                (input.name.clone(), Source::Filled(of.clone(), Fill::count(0)))
            }
        });
        let wiring = |step: &script::ScriptStep| {
            let inputs = step
                .inputs
                .iter()
                .map(|input| input.clone().map_or_else(Input::Number, Input::Name));
            Wiring { inputs: Some(inputs.collect()), name: Some(step.name.clone()), scope: vec![] }
        };
        let scene = Self {
            input: inputs.next().expect("a script has an input").1,
            tensors: inputs.collect(),
            steps: script.steps.iter().map(|step| step.step.clone()).collect(),
            wiring: script.steps.iter().map(wiring).collect(),
            captions: Default::default(),
            upstream: script
                .upstream
                .clone()
                .map_or(Upstream::default(), |dy| Upstream::Given(Source::Tensor(dy))),
            target: conditions.target,
            mesh: script.mesh.clone(),
            placement: script.shardings.clone(),
            rules: script.rules,
            opset: conditions.opset,
            has_values: conditions.has_values,
            script: Some(script.into()),
        };
        match clash {
            Some(error) => Err(scene.with_titles(error)),
            None => Ok(scene),
        }
    }

    /// Returns the scene with this mesh and these placements. Those of its code remain wherever
    /// these say nothing.
    pub(crate) fn overruled(
        mut self,
        mesh: Option<Mesh>,
        mut placement: BTreeMap<String, Placement>,
    ) -> Self {
        self.mesh = mesh.or(self.mesh);
        let mut coded = self.coded_shardings();
        if !coded.is_empty()
            && let Ok(topology) = Topology::new(&self)
        {
            let id = |name: &String| self.id(&topology, name).ok();
            let taken: BTreeSet<_> = placement.keys().map(id).collect();
            coded.retain(|name, _| !taken.contains(&id(name)));
        }
        placement.extend(coded);
        Self { placement, ..self }
    }

    /// The placements that do not come from its code.
    pub(crate) fn own_placement(&self) -> BTreeMap<String, Placement> {
        let (coded, mut own) = (self.coded_shardings(), self.placement.clone());
        own.retain(|name, placement| coded.get(name) != Some(placement));
        own
    }

    /// The shardings that its code gives, without any mesh axis that the scene's mesh lacks.
    fn coded_shardings(&self) -> BTreeMap<String, Placement> {
        let (Some(script), Some(mesh)) = (&self.script, &self.mesh) else { return BTreeMap::new() };
        let exists = |name: &&String| mesh.axes().iter().any(|axis| axis.name == **name);
        let kept = |spec: &Spec| Vec::from_iter(spec.names().iter().filter(exists).cloned());
        let fitted = |(name, placement): (&String, &Placement)| {
            Some((name.clone(), Placement::shard(placement.specs()?.iter().map(kept))))
        };
        script.shardings.iter().filter_map(fitted).collect()
    }

    /// Titles the two sides of the clash at which its code ended.
    fn with_titles(&self, clash: Error) -> Error {
        let (Some(script), Ok(topology)) = (&self.script, Topology::new(self)) else {
            return clash;
        };
        let titles = Titles::new(self, &topology);
        clash.naming(|slot| {
            let id = topology.find(script.refused.get(slot)?.as_ref()?)?;
            Some(titles.value(id).whole.clone())
        })
    }

    /// Whether its code runs a backward pass, and so says where the gradients start.
    pub(crate) fn has_own_backward(&self) -> bool {
        self.script.as_ref().is_some_and(|script| script.has_backward)
    }

    /// The tensors that its code was given, or else all its inputs.
    pub(crate) fn given(&self) -> Vec<(String, Source)> {
        let inputs = [(self.input_name().into(), self.input.clone())]
            .into_iter()
            .chain(self.tensors.iter().cloned());
        let Some(script) = &self.script else { return inputs.collect() };
        let given = |(input, (_, source)): (&script::ScriptInput, _)| match &input.source {
            script::InputSource::Given(name) => Some((name.clone(), source)),
            script::InputSource::Made(_) | script::InputSource::Unknown(_) => None,
        };
        script.inputs.iter().zip(inputs).filter_map(given).collect()
    }

    /// Like [`Self::given`], in the order in which its code was handed them.
    pub(super) fn handed_in_order(&self) -> Vec<(String, Source)> {
        let (mut given, names) =
            (self.given(), self.script.iter().flat_map(|script| &script.given));
        given.sort_by_key(|(name, _)| names.clone().position(|own| own == name));
        given
    }

    /// Makes a scene of other code on these tensors, under the same rules.
    pub(crate) fn with_code(&self, code: &str, given: Vec<(String, Source)>) -> Result<Self> {
        let (opset, target) = (self.opset, self.target);
        let conditions = match self.script.as_ref().filter(|script| script.rules == self.rules) {
            Some(script) if script.conditions.library == Rules::Default => {
                Conditions { library: script.rules, ..script.conditions }
            }
            Some(script) => script.conditions,
            None => Conditions {
                rules: Some(self.rules),
                library: self.rules,
                opset,
                target,
                ..Conditions::default()
            },
        };
        Self::coded(code, given, Conditions { ends_at_error: false, ..conditions })
    }

    /// Runs its code again, so that one can go through it by statements.
    #[cfg(feature = "page")]
    pub(crate) fn stepper(&self, trainer: &Trainer) -> Result<script::Stepper> {
        let Some(script) = self.script.clone() else {
            return Err(Error::new("this scene has no code"));
        };
        trainer.running(&script.code, &self.handed_in_order(), script.conditions, |training| {
            script::Stepper::new(script.clone(), training)
        })
    }

    /// Calls one of its code's functions on a text, at this scene's point in the run.
    pub(crate) fn call(&self, trainer: &Trainer, function: &str, text: &str) -> Result<String> {
        let position = self.script.as_ref().map(|script| script.position).unwrap_or_default();
        self.in_training(trainer, |training| training.call(position, function, text))
    }

    /// Calls `work` on the run of its code. The run is begun again unless `trainer` has kept it.
    pub(crate) fn in_training<T>(
        &self,
        trainer: &Trainer,
        work: impl FnOnce(&mut script::Training) -> Result<T>,
    ) -> Result<T> {
        let Some(script) = &self.script else { return Err(Error::new("this scene has no code")) };
        trainer.running(&script.code, &self.handed_in_order(), script.conditions, work)
    }

    /// Runs at most `statements` statements of an edited copy of its code.
    pub(crate) fn attempt(&self, code: &str, statements: u64) -> Result<script::Attempt> {
        let conditions = self.script.as_ref().map(|script| script.conditions).unwrap_or_default();
        script::Attempt::new(code, handed(&self.handed_in_order()), conditions, statements)
    }

    /// The rules of step `k`. In code, each step has those of its own library.
    pub(crate) fn dialect(&self, k: usize) -> Dialect {
        let script = self.script.as_ref().filter(|script| script.rules == self.rules);
        script.and_then(|script| script.steps.get(k)).map_or(self.rules.into(), |step| step.dialect)
    }

    /// What the code printed.
    pub(crate) fn printed(&self) -> &str {
        self.script.as_ref().map_or("", |script| &script.output.printed)
    }

    /// The name of tensor 0.
    pub(crate) fn input_name(&self) -> &str {
        self.script.as_ref().map_or("x", |script| &script.inputs[0].name)
    }

    /// Places an error at step `k`, or at the code that made that step.
    pub(crate) fn blame(&self, k: usize, error: Error) -> Error {
        match self.script.as_ref().and_then(|script| Some((script, script.steps.get(k)?))) {
            Some((script, step)) => error.within(step.span).in_code(&script.code),
            None => error.at(format_args!("steps[{k}]")),
        }
    }
}
