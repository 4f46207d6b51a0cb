//! The counts for each layer of a program. They need only shapes.

use itertools::Itertools;
use serde::Serialize;

use super::Run;
use crate::ops::Step;

/// The counts of one module of a network, with those of the modules inside it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModuleCounts {
    /// Such as `model.blocks[0].attention`.
    pub name: String,
    /// Its class.
    pub kind: String,
    /// How many modules it runs inside.
    pub depth: usize,
    /// The name of the last tensor that it makes.
    pub result: String,
    /// The shape of that tensor.
    pub shape: Vec<usize>,
    /// The cells of its parameters. A shared parameter counts once.
    pub parameters: f64,
    /// The bytes of its parameters.
    pub parameter_bytes: f64,
    /// The multiply-adds in the products and convolutions of its forward passes.
    pub multiply_adds: f64,
    /// The bytes of its steps' results, not counting views.
    pub result_bytes: f64,
}

impl Run {
    /// Each module that has steps in the scene, followed by those that ran inside it.
    pub fn modules(&self) -> Vec<ModuleCounts> {
        let Some(script) = &self.scene().script else { return vec![] };
        let outward =
            |scope| std::iter::successors(scope, |&own: &usize| script.scopes[own].parent);
        let mut all: Vec<Option<ModuleCounts>> = vec![None; script.scopes.len()];
        for (step, op) in script.steps.iter().zip(self.ops()) {
            let is_product = matches!(
                step.step,
                Step::Matmul | Step::Einsum(_) | Step::Conv(_) | Step::ConvTranspose(_)
            );
            for own in outward(step.scope) {
                let scope = &script.scopes[own];
                let counts = all[own].get_or_insert_with(|| ModuleCounts {
                    name: scope.name.clone(),
                    kind: scope.kind.clone(),
                    depth: outward(scope.parent).count(),
                    result: String::new(),
                    shape: vec![],
                    parameters: scope.parameters,
                    parameter_bytes: scope.parameter_bytes,
                    multiply_adds: 0.0,
                    result_bytes: 0.0,
                });
                counts.result.clone_from(&step.name);
                counts.shape.clone_from(&op.output().shape);
                counts.multiply_adds += if is_product { op.multiplications() } else { 0.0 };
                counts.result_bytes += if op.is_view() { 0.0 } else { op.output().bytes() as f64 };
            }
        }
        let path = |own| outward(Some(own)).collect_vec().into_iter().rev().collect_vec();
        let ordered = all.into_iter().enumerate().sorted_by_cached_key(|(own, _)| path(*own));
        ordered.filter_map(|(_, counts)| counts).collect()
    }
}
