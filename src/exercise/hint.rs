//! Where a wrong cell comes from, without a word about its value.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Ask, Exercise, Part, Task};
use crate::error::Result;
use crate::explain::{CellRef, Subject, Trace};
use crate::ops::{CellSet, Region};
use crate::writing::{Factor, notation, working};

impl Exercise<'_> {
    /// The given cells that an asked one is made from.
    pub fn hint(&self, task: Task, cell: &CellRef) -> Result<Trace> {
        let (asked, index) = self.scene.resolve(cell)?;
        let sources = match task.ask {
            Ask::Gradient => vec![Subject::Gradient(self.scene.last())],
            Ask::Output | Ask::Shape | Ask::Layout | Ask::Code | Ask::Placement => {
                self.scene.run.topology().given().map(Subject::Value).collect()
            }
        };
        let own = notation::cell(&self.scene.mention(asked), &index);
        let reached =
            self.scene.connected(asked.id(), self.scene.selected_cells(asked, &index)?)?;
        let cells_at = |id: usize| reached[id].cells();
        let listed = |names: Vec<String>| notation::list(names.iter().cloned(), names.len(), ", ");
        let read = sources.iter().filter(|&&source| {
            self.part(task.ask, source) != Part::Absent && !reached[source.id()].is_empty()
        });
        let read =
            read.map(|&source| self.scene.listed(source, &reached[source.id()])).join(" and ");
        let mut lines = vec![match read.is_empty() {
            _ if sources.contains(&asked) => format!(
                "Count the cells before {own} in row-major order. Tile t starts at grain ⌊t × grains ÷ tiles used⌋"
            ),
            true => format!("{own} comes from no cell of {}", self.scene.mention(sources[0])),
            false => format!("{own} comes from {read}"),
        }];
        let weights = match asked {
            Subject::Gradient(id) => self.weights(id, &index)?,
            _ => BTreeMap::new(),
        };
        if !weights.is_empty() {
            let cells = weights.iter().map(|(&value, cells)| self.scene.listed(value, cells));
            lines.push(format!("The weights on the way come from {}", cells.format(" and ")));
        }
        for k in self
            .scene
            .run
            .topology()
            .results()
            .filter(|&k| self.part(task.ask, Subject::Mask(k)) == Part::Given)
        {
            let Some(op) = self.scene.dropout(k) else { continue };
            let mask = self.scene.mention(Subject::Mask(k));
            let covers = cells_at(k)
                .map(|index| notation::cell(&mask, &op.mask_index(&index)))
                .unique()
                .collect_vec();
            if !covers.is_empty() {
                let scale = working::dropout_scale(op.ratio);
                lines.push(format!(
                    "Dropout multiplies by {} and by the scale, {scale}",
                    listed(covers)
                ));
            }
        }
        let given =
            self.scene.subjects().filter(|&subject| self.part(task.ask, subject) == Part::Given);
        let given = given.map(|subject| self.scene.name(subject)).collect_vec();
        let mut lit = self.scene.trace(cell)?.lit;
        lit.retain(|lit| given.contains(&lit.tensor));
        // A gradient's own trace lights only the weights of the last step on the way.
        for (&value, cells) in &weights {
            let name = self.scene.name(value);
            lit.retain(|lit| lit.tensor != name);
            lit.push(self.scene.lit(value, cells.regions())?);
        }
        Ok(Trace { lit, ..self.scene.written(&lines) })
    }

    /// The cells of each value that multiply the gradient on its way back to one cell of tensor `id`.
    fn weights(&self, id: usize, index: &[usize]) -> Result<BTreeMap<Subject, CellSet>> {
        let (run, topology) = (&self.scene.run, self.scene.run.topology());
        let mut path = vec![vec![]; run.values().len()];
        path[id].push(index.to_vec());
        let mut weights: BTreeMap<Subject, Vec<Vec<usize>>> = BTreeMap::new();
        for (k, op) in run.ops().iter().enumerate() {
            let (at, mut onward) = (self.scene.tensors_of(k)?, vec![]);
            for (slot, &input) in topology.inputs[k].iter().enumerate() {
                if !run.reach(input).contributions.contains(&(k, slot)) {
                    continue;
                }
                for source in &path[input] {
                    let only = Region::cell(source, run.values()[input].shape());
                    for reader in op.readers(&at, slot, &only)?.cells() {
                        let terms = op.slope(&at, slot, source, &reader).terms;
                        for (tensor, cell) in terms.iter().flatten().flat_map(Factor::cells) {
                            // A number has no cell on show, and a mask has a line of its own.
                            if let Ok(value @ Subject::Value(_)) = self.scene.named(&tensor.name) {
                                weights.entry(value).or_default().push(cell);
                            }
                        }
                        onward.push(reader);
                    }
                }
            }
            path[topology.result(k)].extend(onward.into_iter().sorted_unstable().dedup());
        }
        let as_set = |(value, cells): (Subject, _)| {
            (value, CellSet::of_cells(cells, run.values()[value.id()].shape()))
        };
        Ok(weights.into_iter().map(as_set).collect())
    }
}
