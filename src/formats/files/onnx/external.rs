//! Weights that lie in files of their own.

use itertools::Itertools;
use prost::bytes::Bytes;

use super::Model;
use super::proto::{GraphProto, TensorProto};
use crate::error::{Result, refuse};
use crate::formats::files::check_size;

impl GraphProto {
    /// Its weights, its nodes' constants, and those of the graphs inside its nodes.
    fn stored(&self) -> Vec<&TensorProto> {
        let mut found = self.initializer.iter().collect_vec();
        for attribute in self.node.iter().flat_map(|node| &node.attribute) {
            found.extend(attribute.t.as_deref());
            found.extend(attribute.g.iter().flat_map(|inner| inner.stored()));
        }
        found
    }

    fn stored_mut(&mut self) -> Vec<&mut TensorProto> {
        let mut found = self.initializer.iter_mut().collect_vec();
        for attribute in self.node.iter_mut().flat_map(|node| &mut node.attribute) {
            found.extend(attribute.t.as_deref_mut());
            found.extend(attribute.g.iter_mut().flat_map(|inner| inner.stored_mut()));
        }
        found
    }
}

impl Model {
    /// The separate files that hold weights, as the model names them, unless they are attached.
    pub fn missing_files(&self) -> Vec<String> {
        let files = self.graph.stored().into_iter().filter_map(TensorProto::missing_file);
        files.unique().map(String::from).collect()
    }

    /// Gives the weights that lie in this file their cells. If that fails for any, none is changed.
    pub fn attach(&mut self, location: &str, file: Vec<u8>) -> Result<()> {
        check_size("the data file", file.len() as u64)?;
        let (file, mut here) = (Bytes::from(file), self.graph.stored_mut());
        here.retain(|weights| weights.missing_file() == Some(location));
        let parts: Vec<_> = here.iter().map(|weights| part_of(&file, weights)).try_collect()?;
        for (weights, part) in here.into_iter().zip(parts) {
            (weights.raw_data, weights.external) = (part, false);
        }
        Ok(())
    }
}

fn part_of(file: &Bytes, weights: &TensorProto) -> Result<Bytes> {
    let number = |key| weights.whereabouts(key).and_then(|digits| digits.parse::<usize>().ok());
    let start = number("offset").unwrap_or(0);
    let end = number("length").map_or(file.len(), |length| start.saturating_add(length));
    if start > end || end > file.len() {
        refuse!(
            "{:.80} lies at bytes {start} to {end}, but the data file has only {}",
            weights.name,
            file.len()
        );
    }
    Ok(file.slice(start..end))
}
