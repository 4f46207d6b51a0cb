//! Everything about a scene that can be settled, or refused, without touching a cell.

use super::Scene;
use crate::error::{At, Result, refuse};
use crate::limits::{MAX_SCENE_BYTES, MAX_STEPS};
use crate::ops::{Op, Operator};
use crate::tensor::Signature;

pub struct Plan {
    pub ops: Vec<Op>,
    /// The bytes of the input and of every step's result.
    pub bytes: u64,
}

impl Plan {
    pub fn new(scene: &Scene) -> Result<Self> {
        scene.target.check().at("target")?;
        if scene.opset < 1 {
            refuse!(at "opset", "there is no opset {}: they are numbered from 1", scene.opset);
        }
        if scene.steps.len() > MAX_STEPS {
            refuse!(at "steps", "there are {} steps, past the limit of {MAX_STEPS}", scene.steps.len());
        }
        let mut current: Signature = scene.input.signature();
        let mut plan = Self { ops: vec![], bytes: current.bytes() };
        for (i, step) in scene.steps.iter().enumerate() {
            let path = format!("steps[{i}]");
            let op = scene.rules.resolve(step, scene.setting(&current)).at(&path)?;
            current = op.output().clone();
            plan.bytes += current.bytes();
            check_budget(plan.bytes).at(&path)?;
            plan.ops.push(op);
        }
        scene.upstream.check(&current, plan.ops.last()).at("upstream")?;
        Ok(plan)
    }
}

pub fn check_budget(bytes: u64) -> Result<()> {
    if bytes > MAX_SCENE_BYTES {
        refuse!(
            "the scene's tensors would take {bytes} bytes, past the limit of {MAX_SCENE_BYTES} (1 GiB)"
        );
    }
    Ok(())
}
