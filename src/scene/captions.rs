//! The display-only descriptions of a scene's tensors. They change no number.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Scene, Topology};
use crate::error::{At, Result, refuse};
use crate::limits::{MAX_NAME_LETTERS, MAX_SCOPE_DEPTH, MAX_TITLE_LETTERS};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Captions {
    /// The title of each tensor that has one, by the tensor's name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub titles: BTreeMap<String, String>,
    /// The names of the inputs that are a model's weights, and not its data.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub weights: Vec<String>,
}

impl Scene {
    pub(super) fn check_captions(&self, topology: &Topology) -> Result<()> {
        for (name, title) in &self.captions.titles {
            let checked = topology.id(name).and_then(|_| check_title(title));
            checked.at(format_args!("titles.{name:.MAX_NAME_LETTERS$}"))?;
        }
        for (i, name) in self.captions.weights.iter().enumerate() {
            if topology.producer(topology.id(name).at(format_args!("weights[{i}]"))?).is_some() {
                refuse!(at "weights[{i}]", "{name} is a step's result, and only an input can be a weight");
            }
        }
        for (k, wiring) in self.wiring.iter().enumerate() {
            if wiring.scope.len() > MAX_SCOPE_DEPTH {
                refuse!(as Limit, at "steps[{k}].scope", "a scope has at most {MAX_SCOPE_DEPTH} parts");
            }
            for (i, part) in wiring.scope.iter().enumerate() {
                check_title(part).at(format_args!("steps[{k}].scope[{i}]"))?;
            }
        }
        Ok(())
    }
}

fn check_title(title: &str) -> Result<()> {
    if title.chars().count() > MAX_TITLE_LETTERS {
        refuse!(as Limit, "\"{title:.20}…\" is past the limit of {MAX_TITLE_LETTERS} letters");
    }
    if title.trim().is_empty() || title.contains(char::is_control) {
        refuse!("this takes one line of text, which is not blank");
    }
    Ok(())
}
