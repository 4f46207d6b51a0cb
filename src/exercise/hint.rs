//! A hint that says where a wrong cell comes from, but does not reveal its value.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Appearance, Ask, Exercise, Task};
use crate::error::Result;
use crate::explain::{CellRef, Following, Subject, Trace};
use crate::ops::{CellSet, Way};
use crate::writing::{Factor, notation, working};

impl Exercise<'_> {
    /// The given cells that an asked one is made from.
    pub fn hint(&self, task: Task, cell: &CellRef) -> Result<Trace> {
        let (asked, index) = self.scene.resolve(cell)?;
        let sources = match task.ask {
            Ask::Gradient => vec![Subject::Gradient(self.scene.last())],
            Ask::Output | Ask::Shape | Ask::Layout | Ask::Code | Ask::Placement | Ask::Update => {
                self.scene.run.topology().given().map(Subject::Value).collect()
            }
        };
        let own = notation::cell(&self.scene.mention(asked), &index);
        let reached = self.connected(asked, &index)?;
        let listed = |names: Vec<String>| notation::list(names.iter().cloned(), names.len(), ", ");
        let read = sources.iter().filter(|&&source| {
            self.part(task.ask, source) != Appearance::Absent && !reached[source.id()].is_empty()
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
            .filter(|&k| self.part(task.ask, Subject::Mask(k)) == Appearance::Given)
        {
            let Some(op) = self.scene.dropout(k) else { continue };
            let mask = self.scene.mention(Subject::Mask(k));
            let covers = reached[k]
                .cells()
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
        let given = self
            .scene
            .subjects()
            .filter(|&subject| self.part(task.ask, subject) == Appearance::Given);
        let mut shown = weights;
        for subject in given.filter(|subject| !matches!(subject, Subject::Parameters(_))) {
            shown.entry(subject).or_insert_with(|| reached[subject.id()].clone());
        }
        let lit = shown.iter().map(|(&subject, cells)| self.scene.lit(subject, cells));
        Ok(Trace { lit: lit.collect::<Result<_>>()?, ..self.scene.written(&lines) })
    }

    /// By id, all the cells that a cell reads or is read by. Leaving out those that a 0 or a choice
    /// cuts off would give away some of the answer.
    fn connected(&self, subject: Subject, index: &[usize]) -> Result<Vec<CellSet>> {
        let (scene, selected) = (self.scene, self.scene.selected_cells(subject, index));
        let walk = |way| scene.walk(way, Following::Reads, subject.id(), selected.clone());
        let (back, forward) = (walk(Way::Back)?, walk(Way::Forward)?);
        let both = |id| {
            let (before, after) = (back.cell_set(scene, id)?, forward.cell_set(scene, id)?);
            Ok(scene.cell_set(id, before.bits.or(&after.bits)))
        };
        scene.run.topology().tensors().map(both).collect()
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
                    for reader in self.scene.readers_of(k, slot, source)?.cells() {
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
