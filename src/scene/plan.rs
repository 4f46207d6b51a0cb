//! Everything about a scene that can be checked or decided without computing a cell.

use super::{Origin, Scene, Source, Titles, Topology};
use crate::error::{At, Error, Result, refuse};
use crate::limits::{MAX_MULTIPLICATIONS, MAX_SCENE_BYTES};
use crate::lowering::Mapping;
use crate::mesh::{Layout, Sharding};
use crate::ops::{Op, Operand};
use crate::tensor::{Scalar, Tensor, shape};
use crate::tiles::{Placement, Spread};

pub struct Plan {
    pub topology: Topology,
    pub ops: Vec<Op>,
    /// Every tensor's type and shape, by id.
    pub operands: Vec<Operand>,
    /// By id, where the scene places a tensor.
    pub placed: Vec<Option<Mapping>>,
    /// By id, how the scene shards a tensor on its mesh.
    pub sharded: Vec<Option<Sharding>>,
    /// The bytes of the inputs and of every step's result.
    pub bytes: u64,
}

impl Plan {
    pub fn new(scene: &Scene) -> Result<Self> {
        shape::with_values(scene.has_values, || Self::resolve(scene))
    }

    fn resolve(scene: &Scene) -> Result<Self> {
        let check_budget = |bytes| if scene.has_values { check_budget(bytes) } else { Ok(()) };
        scene.target.check().at("target")?;
        if scene.opset < 1 {
            refuse!(at "opset", "there is no opset {}: they are numbered from 1", scene.opset);
        }
        let topology = Topology::new(scene)?;
        scene.check_captions(&topology)?;
        let mut operands = scene.given_operands(&topology);
        let mut bytes =
            topology.given().map(|id| operands[id].signature.bytes()).fold(0, u64::saturating_add);
        check_budget(bytes).at("tensors")?;
        let (mut ops, mut multiplications) = (vec![], 0.0);
        for (k, step) in scene.steps.iter().enumerate() {
            let (blame, read) = (|error| scene.blame(k, error), topology.of_inputs(k, &operands));
            let titled = |error: Error| {
                let titles = Titles::new(scene, &topology);
                error
                    .naming(|slot| Some(titles.value(*topology.inputs[k].get(slot)?).whole.clone()))
            };
            let op = scene.dialect(k).resolve(step, scene.setting(&read));
            let op = op.map_err(|error| {
                blame(if error.clash().is_some() { titled(error) } else { error })
            })?;
            operands[topology.result(k)] = op.output().clone().into();
            bytes = op.output().bytes().saturating_add(bytes);
            check_budget(bytes).map_err(blame)?;
            multiplications += op.multiplications();
            if multiplications > MAX_MULTIPLICATIONS && scene.has_values {
                let reason = format!(
                    "the steps so far take {multiplications:.1e} multiplications, past the limit of {MAX_MULTIPLICATIONS:e}"
                );
                return Err(blame(Error::new(reason).too_large()));
            }
            ops.push(op);
        }
        scene.upstream.check(&operands[topology.last()].signature, ops.last()).at("upstream")?;
        let (placed, sharded) = (vec![None; operands.len()], vec![None; operands.len()]);
        let mut plan = Self { placed, sharded, topology, ops, operands, bytes };
        for (name, placement) in &scene.placement {
            plan.place(scene, name, placement).at(format_args!("placement.{name:.64}"))?;
        }
        Ok(plan)
    }

    pub fn is_view(&self, id: usize) -> bool {
        self.topology.producer(id).is_some_and(|k| self.ops[k].is_view())
    }

    fn place(&mut self, scene: &Scene, name: &str, placement: &Placement) -> Result<()> {
        let id = scene.id(&self.topology, name)?;
        if self.placed[id].is_some() || self.sharded[id].is_some() {
            refuse!("{name} is another name for a tensor that is placed already");
        }
        if let Some(mesh) = &scene.mesh {
            let Some(specs) = placement.specs() else {
                refuse!(
                    r#"on a mesh a tensor is placed by a sharding, such as {{"shard": ["{}", null]}}"#,
                    mesh.axes()[0].name
                )
            };
            self.sharded[id] =
                Some(Layout::read(specs, self.operands[id].shape(), mesh).at("shard")?.sharding);
            return Ok(());
        }
        if let Some(k) = self.topology.producer(id).filter(|&k| self.ops[k].is_view()) {
            let (step, titles) = (&scene.steps[k], Titles::new(scene, &self.topology));
            let [name, input] = [id, self.topology.inputs[k][0]].map(|id| &titles.value(id).whole);
            refuse!(
                "{name} is a view: this {} has no storage of its own, so its cells lie where those of {input} do",
                step.name()
            );
        }
        let of = &self.operands[id].signature;
        let linear = Mapping::Linear(Spread::of(of, &scene.target));
        let mapping = placement.blocks(&of.shape, &scene.target)?.map_or(linear, Mapping::Blocks);
        self.placed[id] = Some(mapping);
        Ok(())
    }
}

impl Scene {
    /// The type and shape of every input, by id. Each step's result has a placeholder until the
    /// step is resolved.
    pub(crate) fn given_operands(&self, topology: &Topology) -> Vec<Operand> {
        let operand = |origin: &Origin| match *origin {
            Origin::X | Origin::Step(_) => self.input.signature().into(),
            Origin::Given(i) => self.tensors[i].1.signature().into(),
            Origin::Number(number) => Operand::number(number),
        };
        topology.origins.iter().map(operand).collect()
    }

    /// The cells that the scene writes out for an input. None for a result, or for an input that is
    /// only a recipe.
    pub(crate) fn written_cells(&self, origin: Origin) -> Option<Tensor> {
        let source = match origin {
            Origin::X => &self.input,
            Origin::Given(i) => &self.tensors[i].1,
            Origin::Number(number) => return scalar(number).ok(),
            Origin::Step(_) => return None,
        };
        if let Source::Tensor(cells) = source { Some(cells.clone()) } else { None }
    }

    /// The cells of every input, by id. Each step's result has a placeholder until the step is run.
    pub(crate) fn given_values(&self, topology: &Topology) -> Result<Vec<Tensor>> {
        let x = self.input.build().at("input")?;
        let value = |origin: &Origin| match *origin {
            Origin::X | Origin::Step(_) => Ok(x.clone()),
            Origin::Given(i) => {
                let (name, source) = &self.tensors[i];
                source.build().at(format_args!("tensors.{name}"))
            }
            Origin::Number(number) => scalar(number),
        };
        topology.origins.iter().map(value).collect()
    }
}

fn scalar(number: Scalar) -> Result<Tensor> {
    Tensor::from_fn(&Operand::number(number).signature, &mut |_| number)
}

pub fn check_budget(bytes: u64) -> Result<()> {
    if bytes > MAX_SCENE_BYTES {
        refuse!(as Size,
            "the scene's tensors would take {bytes} bytes, past the limit of {MAX_SCENE_BYTES} (1 GiB)"
        );
    }
    Ok(())
}
