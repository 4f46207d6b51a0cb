//! The layers that steps lie in.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::forgetting::renumbered;
use super::primitives::numbers;
use crate::python::{Handle, Machine, Outcome, Value, VariablePaths};

/// Each layer that has run, with the scope that it ran in. A scope comes after its parent.
#[derive(Clone, Default)]
pub struct Scopes(IndexSet<(Option<usize>, Handle), FxBuildHasher>);

#[derive(Clone, Debug)]
pub struct LayerScope {
    pub parent: Option<usize>,
    /// Such as `model.blocks[0].attention`.
    pub name: String,
    /// Its class.
    pub kind: String,
    pub parameters: f64,
    pub parameter_bytes: f64,
}

impl Scopes {
    /// The scope of the innermost of these layers, each of which runs inside the one before.
    pub fn enter(&mut self, layers: impl Iterator<Item = Handle>) -> Option<usize> {
        layers.fold(None, |parent, layer| Some(self.0.insert_full((parent, layer)).0))
    }

    /// Like [`Self::enter`], but None if these layers have not been entered.
    #[cfg(feature = "page")]
    pub fn find(&self, layers: Vec<Handle>) -> Option<usize> {
        let inner = |parent, layer| self.0.get_index_of(&(parent, layer)).map(Some);
        layers.into_iter().try_fold(None, inner)?
    }

    /// Keeps only the wanted scopes and their ancestors. Returns the new number of each.
    pub fn keep(&mut self, wanted: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
        let numbers = renumbered(&Vec::from_iter(self.0.iter().map(|own| own.0)), wanted);
        let kept = self.0.iter().zip(&numbers).filter(|(_, number)| number.is_some());
        self.0 = kept
            .map(|(&(parent, layer), _)| (parent.and_then(|own| numbers[own]), layer))
            .collect();
        numbers
    }

    pub fn layers(&self) -> impl Iterator<Item = Value> {
        self.0.iter().map(|&(_, layer)| layer.into())
    }

    /// Names each scope. A layer that no global variable leads to is named after its class, and its
    /// tensors are added to `paths` under that name.
    pub fn named(&self, m: &mut Machine, paths: &mut VariablePaths) -> Outcome<Vec<LayerScope>> {
        let scope = |&(parent, layer): &(Option<usize>, Handle)| {
            let kind = m.type_name(layer.into());
            m.add_paths(paths, vec![(kind.clone(), layer.into())]);
            let name = paths.objects.get(&layer).unwrap_or(&kind).clone();
            let method = m.special(layer.into(), "_summary").unwrap_or(Value::None);
            let summary = m.call(method, &[layer.into()])?;
            let [parameters, parameter_bytes] = numbers(m, summary)?.map(|count| count.to_f64());
            Ok(LayerScope { parent, name, kind, parameters, parameter_bytes })
        };
        self.0.iter().map(scope).collect()
    }
}
