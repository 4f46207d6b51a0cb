//! The storage of one pass: each variable laid flat, and which cells refer to which element.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::picture::{Cell, tile_paint};
use super::storage::{Anchors, LoweredPass, MAX_DETAILED_CELLS, PassRef};
use super::strides::{self, Strides};
use super::{CellRef, Explainer};
use crate::error::Result;
use crate::tensor::Scalar;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct MemoryReport {
    /// The bytes that this pass alone allocates.
    pub bytes_allocated: u64,
    pub variables: Vec<VariableInfo>,
    /// The pass's result.
    pub tensor: String,
    /// The brief form of its title.
    pub title: String,
    /// How many of its cells refer to an element that an earlier cell also refers to.
    pub aliases: usize,
    pub strides: Option<Strides>,
    /// For each of its cells, a position in `variables` and an element there. None if it is large.
    pub references: Option<Vec<[usize; 2]>>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct VariableInfo {
    pub name: String,
    pub caption: String,
    pub bytes: u64,
    pub constant: bool,
    /// Whether this pass allocates it.
    pub fresh: bool,
    pub elements: Option<Vec<StoredElement>>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct StoredElement {
    /// Its value once the pass is done, painted by tile.
    pub cell: Cell,
    pub anchors: Vec<CellRef>,
    /// How many cells of the result refer to it.
    pub readers: usize,
}

impl Explainer {
    pub fn memory_report(&self, pass: PassRef) -> Result<MemoryReport> {
        let lowered = self.lowered(pass)?;
        let LoweredPass { graph, pass, .. } = lowered;
        let incoming =
            pass.incoming.iter().map(|&view| lowered.elements(view)).collect::<Result<Vec<_>>>()?;
        let inherited =
            incoming.into_iter().flatten().map(|element| graph.locate(element).0).dedup();
        let involved = inherited
            .map(|id| id as u64)
            .sorted_unstable()
            .dedup()
            .map(|id| id as usize)
            .chain(pass.variables.clone())
            .collect_vec();
        let size_of = |&id: &usize| graph.signature(graph.variables[id].view).size();
        let detailed =
            lowered.is_small() && involved.iter().all(|id| size_of(id) <= MAX_DETAILED_CELLS);
        let detail = detailed.then(|| self.contents(&lowered)).transpose()?;

        let variable = |&id: &usize| {
            let (variable, signature) =
                (&graph.variables[id], graph.signature(graph.variables[id].view));
            Ok(VariableInfo {
                name: variable.name.clone(),
                caption: signature.to_string(),
                bytes: signature.bytes(),
                constant: variable.constant.is_some(),
                fresh: pass.variables.contains(&id),
                elements: detail.as_ref().map(|contents| contents.of(&lowered, id)).transpose()?,
            })
        };
        let reference = |&element: &u32| {
            let (id, position) = graph.locate(element);
            [involved.iter().position(|&other| other == id).unwrap_or(0), position]
        };
        let firsts = graph.first_references(pass.result)?.unwrap_or_default();
        Ok(MemoryReport {
            bytes_allocated: lowered.bytes_of(pass.variables.clone()),
            variables: involved.iter().map(variable).collect::<Result<_>>()?,
            tensor: self.name(lowered.result),
            title: self.title(lowered.result).brief,
            strides: strides::of(graph, pass.result)?,
            aliases: firsts.iter().filter(|&&first| !first).count(),
            references: detail
                .as_ref()
                .map(|contents| contents.result.iter().map(reference).collect()),
        })
    }

    fn contents(&self, lowered: &LoweredPass) -> Result<Contents> {
        // A view may show only part of an earlier variable, so earlier tensors fill in the rest.
        let mut written = self.earlier_than(lowered.pass)?;
        written.retain(|(_, values)| values.size() <= MAX_DETAILED_CELLS);
        for view in lowered.views() {
            written.push((view, lowered.value(view)?));
        }
        let mut values = BTreeMap::new();
        for (view, tensor) in written {
            let cells = tensor.cells()?;
            values.extend(
                lowered
                    .elements(view)?
                    .into_iter()
                    .enumerate()
                    .map(|(offset, element)| (element, cells.get(offset))),
            );
        }
        Ok(Contents {
            values,
            anchors: self.anchors(lowered)?,
            result: lowered.elements(lowered.pass.result)?,
        })
    }
}

struct Contents {
    values: BTreeMap<u32, Scalar>,
    anchors: Anchors,
    /// The element behind each cell of the result.
    result: Vec<u32>,
}

impl Contents {
    fn of(&self, lowered: &LoweredPass, variable: usize) -> Result<Vec<StoredElement>> {
        let variable = &lowered.graph.variables[variable];
        let dtype = lowered.graph.signature(variable.view).dtype;
        let stored = |(element, tile): (u32, u16)| {
            let initial = dtype.decode(variable.constant.unwrap_or(0));
            StoredElement {
                cell: Cell::new(
                    self.values.get(&element).copied().unwrap_or(initial),
                    dtype,
                    tile_paint(tile),
                    tile,
                ),
                anchors: self.anchors.get(&element).cloned().unwrap_or_default(),
                readers: self.result.iter().filter(|&&read| read == element).count(),
            }
        };
        let tiles = lowered.graph.tiles(variable.view)?.to_vec::<u16>()?;
        Ok(lowered.elements(variable.view)?.into_iter().zip(tiles).map(stored).collect())
    }
}
