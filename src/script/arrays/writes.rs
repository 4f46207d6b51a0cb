//! A write in place. It is a step that makes the storage's next version, which every view then sees.

use super::{ArrayId, Content, Sharing};
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::{Scatter, Step};
use crate::script::graph::{Argument, Id, NodeOrigin};
use crate::script::runtime::Runtime;
use crate::tensor::{DType, Signature, Tensor, memory};

impl Runtime {
    /// For each cell of the first of `chain`, its offset in the last. Each is the parent of the one before.
    pub(super) fn offsets_along(&mut self, chain: &[ArrayId]) -> Result<Tensor> {
        let of = Signature::new(DType::Int32, self.signature(chain[chain.len() - 1]).shape.clone());
        self.graph.spend(&of, 0.0)?;
        let mut offsets =
            Tensor::from_words(of.dtype, &of.shape, memory::collected(0..of.size() as u32)?);
        for &view in chain.iter().rev().skip(1) {
            let step = self[view].link.as_ref().and_then(|link| link.step.clone());
            // A dropout is a view only when it drops nothing.
            let Some((step, others)) = step.filter(|(step, _)| !matches!(step, Step::Dropout(_)))
            else {
                continue;
            };
            let mut inputs = vec![offsets];
            for id in others.iter().filter_map(Argument::tensor) {
                inputs.push(self.graph.cells(id)?);
            }
            let (operands, conditions): (Vec<_>, _) = (
                inputs.iter().map(|input| input.signature().into()).collect(),
                self.graph.conditions,
            );
            let op = Rules::Default.resolve(
                &step,
                crate::frameworks::Setting::new(&operands, conditions.opset, &conditions.target),
            )?;
            self.graph.spend(op.output(), 0.0)?;
            offsets = op.forward(&inputs)?;
        }
        Ok(offsets)
    }

    pub(super) fn offsets_array(&mut self, chain: &[ArrayId]) -> Result<ArrayId> {
        let of = Signature::new(DType::Int32, self.signature(chain[0]).shape.clone());
        let node = if chain.iter().all(|&array| self.graph.can_know(self.signature(array))) {
            let offsets = self.offsets_along(chain)?;
            self.graph.add_input(NodeOrigin::Helper, "offsets", of, |_| Ok(offsets))?
        } else {
            self.graph.add_unknown(NodeOrigin::Helper, "offsets", of)?
        };
        self.add_array(self[chain[0]].library, node.into())
    }

    /// Returns the offset of each cell in the array's root. Any part of them can be passed to
    /// [`Self::write`].
    pub fn offsets(&mut self, array: ArrayId) -> Result<ArrayId> {
        self.offsets_array(&self.views(array))
    }

    /// Without offsets, `value` has the target's shape and replaces all its cells.
    pub fn write(
        &mut self,
        target: ArrayId,
        value: Argument<ArrayId>,
        offsets: Option<ArrayId>,
        how: Scatter,
    ) -> Result<()> {
        let (mut root, base) = (self.root(target), self[target].base);
        self.read(target)?;
        let content = match (value, offsets) {
            (Argument::Tensor(value), None) if root == target => {
                if self.signature(value) != self.signature(target) {
                    refuse!(
                        "{} cannot replace {} in place",
                        self.signature(value),
                        self.signature(target)
                    );
                }
                self.read(value)?
            }
            _ => {
                let offsets = offsets.map_or_else(|| self.offsets(target), Ok)?;
                self.compute(
                    root,
                    Step::Scatter(how),
                    &[Argument::Tensor(root), Argument::Tensor(offsets), value],
                )?
            }
        };
        if self.is_cutting(root) || self[root].library == Rules::Tensorflow {
            self.change_unrecorded(root, content.node)?;
        } else {
            self[root].content = content;
        }
        self.written = Some(root);
        let (version, mut is_noticed) =
            (self[base].version + 1, self[root].library != Rules::Numpy);
        // The arrays that it was detached from get the new cells too, but keep their histories.
        while let Some(link) = self[root].link.clone() {
            is_noticed &= link.sharing != Sharing::Unnoticed;
            let chain = [vec![root], self.views(link.parent)].concat();
            let (outer, mut node) = (chain[chain.len() - 1], self[root].content.node);
            if chain.len() > 2 || link.step.is_some() {
                let offsets = self.offsets_array(&chain)?;
                let terms = [self[outer].content.node, self[offsets].content.node, node]
                    .map(Argument::Tensor);
                node = self.graph.add_step(
                    Step::Scatter(Scatter::default()),
                    self.dialect(self[outer].library),
                    terms.into(),
                )?;
            }
            self.change_unrecorded(outer, node)?;
            (self[root].version, root) = (version, outer);
        }
        self[base].version = version;
        self[base].known_writes += u32::from(is_noticed);
        if let Some(value) = value.tensor() {
            self.save_again(value, base);
        }
        Ok(())
    }

    /// Changes an array's cells without telling autograd, so its gradient still goes where it went
    /// before.
    pub(super) fn change_unrecorded(&mut self, array: ArrayId, node: Id) -> Result<()> {
        let Content { node: old, history, is_cut } = self[array].content;
        let own = &self.graph[old];
        let is_computed = !is_cut && (own.was_step || own.computed().is_some() && !own.is_stop());
        let is_leaf = history.is_some_and(|entry| self.tape[entry.0].is_leaf());
        self[array].content = if is_computed && !is_leaf && self.signature(array).dtype.is_float() {
            Content { node: self.stop(array, vec![node, old])?, history, is_cut }
        } else {
            Content { node, history, is_cut: !self.graph.is_fresh(node) }
        };
        Ok(())
    }
}
