//! The tensors that code holds, which can change and can share their storage.
//!
//! Steps stay immutable. A write is a step that makes the storage's next version, and a view that
//! has fallen behind makes its own step again from that.

mod writes;

use super::autograd::{EntryId, Saved};
use super::graph::{Argument, Id};
use super::runtime::Runtime;
use crate::error::{Result, refuse};
use crate::frameworks::{Dialect, Rules};
use crate::limits::MAX_RUN_TENSORS;
use crate::ops::Step;
use crate::tensor::{Signature, Tensor};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayId(pub u32);

#[derive(Clone)]
pub struct Array {
    pub library: Rules,
    pub content: Content,
    /// The array that owns its storage, which may be itself.
    pub base: ArrayId,
    link: Option<Link>,
    /// The version of the storage that `content` was read from. The base always has the latest.
    pub version: u32,
    /// In the base, how many writes autograd knows of. It misses those through `.data` and NumPy.
    pub known_writes: u32,
}

#[derive(Clone, Copy)]
pub struct Content {
    pub node: Id,
    /// Its entry on the tape, if it requires a gradient.
    pub history: Option<EntryId>,
    /// Whether no gradient may pass to `node`. A `stop_gradient` step is added only once it is
    /// needed.
    pub is_cut: bool,
}

/// How an array shares the storage of another.
#[derive(Clone)]
struct Link {
    parent: ArrayId,
    /// The step that makes this view from its parent, and that step's other operands.
    step: Option<(Step, Vec<Argument>)>,
    sharing: Sharing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    /// Its gradient goes to its parent, provided that gradients were being recorded when it was
    /// made.
    View { is_recorded: bool },
    /// It shares the storage, but has its own history on the tape.
    Detached,
    /// Like `Detached`, and autograd does not notice writes through it either.
    Unnoticed,
}

impl std::ops::Index<ArrayId> for Runtime {
    type Output = Array;

    fn index(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0 as usize]
    }
}

impl std::ops::IndexMut<ArrayId> for Runtime {
    fn index_mut(&mut self, id: ArrayId) -> &mut Array {
        &mut self.arrays[id.0 as usize]
    }
}

impl Array {
    /// The array whose storage it shares, and whether it shares its history too.
    pub fn parent(&self) -> Option<(ArrayId, bool)> {
        self.link.as_ref().map(|link| (link.parent, matches!(link.sharing, Sharing::View { .. })))
    }

    /// Its tensor, and the operands that are needed to make it again from its parent.
    pub fn nodes(&self) -> impl Iterator<Item = Id> {
        let others = self.link.iter().flat_map(|link| &link.step).flat_map(|(_, others)| others);
        others.filter_map(Argument::tensor).chain([self.content.node])
    }
}

impl From<Id> for Content {
    fn from(node: Id) -> Self {
        Self { node, history: None, is_cut: false }
    }
}

impl Runtime {
    /// An array with storage of its own.
    pub fn add_array(&mut self, library: Rules, content: Content) -> Result<ArrayId> {
        if self.arrays.count() >= 4 * MAX_RUN_TENSORS {
            refuse!(as Limit, "the code makes too many views and copies of its tensors");
        }
        let base = ArrayId(self.arrays.end() as u32);
        self.arrays.push(Array { library, content, base, link: None, version: 0, known_writes: 0 });
        Ok(base)
    }

    pub fn signature(&self, array: ArrayId) -> &Signature {
        &self.graph[self[array].content.node].signature
    }

    pub fn dialect(&self, library: Rules) -> Dialect {
        Dialect::of_calls(library, library == Rules::Jax && !self.has_wide_jax)
    }

    /// Whether PyTorch's `no_grad` is in force for this array.
    fn is_cutting(&self, array: ArrayId) -> bool {
        matches!(self[array].library, Rules::Pytorch | Rules::Default)
            && !self.is_recording(Rules::Pytorch)
    }

    /// Returns an array's content, brought up to date with every write to its storage.
    pub fn read(&mut self, array: ArrayId) -> Result<Content> {
        let latest = self[self[array].base].version;
        if self[array].version == latest {
            return Ok(self[array].content);
        }
        let ancestors =
            std::iter::successors(Some(array), |&own| Some(self[own].link.as_ref()?.parent));
        let behind: Vec<_> = ancestors.take_while(|&own| self[own].version != latest).collect();
        for own in behind.into_iter().rev() {
            let Link { parent, step, sharing } =
                self[own].link.clone().expect("a base is never behind");
            let is_recorded = sharing == Sharing::View { is_recorded: true };
            let mut content = if is_recorded {
                self.operand(parent)?
            } else {
                Content { history: None, is_cut: true, ..self[parent].content }
            };
            if let Some((step, others)) = step {
                let terms = [vec![Argument::Tensor(content.node)], others].concat();
                content.node = self.graph.add_step(step, self.dialect(self[own].library), terms)?;
                content.history = content
                    .history
                    .map(|input| self.record(content.node, vec![Some(input)], vec![]));
            }
            match sharing {
                Sharing::View { .. } => self[own].content = content,
                Sharing::Detached | Sharing::Unnoticed => {
                    self.change_unrecorded(own, content.node)?
                }
            }
            self[own].version = latest;
        }
        Ok(self[array].content)
    }

    /// The tensor that an array holds. None for a view whose storage has been written to since.
    pub fn latest(&self, array: ArrayId) -> Option<Id> {
        (self[array].version == self[self[array].base].version).then_some(self[array].content.node)
    }

    /// Like [`Self::read`], but first adds any `stop_gradient` step that is due.
    pub fn operand(&mut self, array: ArrayId) -> Result<Content> {
        let content = self.read(array)?;
        if content.is_cut && self.signature(array).dtype.is_float() {
            let now = self.graph.now;
            self.graph.now.span = self.graph[content.node].moment.span;
            let stop = self.stop(array, vec![content.node]);
            self.graph.now = now;
            self[array].content.node = stop?;
        }
        self[array].content.is_cut = false;
        Ok(self[array].content)
    }

    pub fn stop(&mut self, array: ArrayId, inputs: Vec<Id>) -> Result<Id> {
        let dialect = self.dialect(self[array].library);
        self.graph.add_step(
            Step::StopGradient,
            dialect,
            inputs.into_iter().map(Argument::Tensor).collect(),
        )
    }

    pub fn cells(&mut self, array: ArrayId) -> Result<Tensor> {
        self.read(array).and_then(|content| self.graph.cells(content.node))
    }

    /// Runs a step by the rules of `first`'s library.
    fn compute(
        &mut self,
        first: ArrayId,
        step: Step,
        operands: &[Argument<ArrayId>],
    ) -> Result<Content> {
        let (library, is_cut) = (self[first].library, self.is_cutting(first));
        let (mut terms, mut histories) = (vec![], vec![]);
        for operand in operands {
            let (term, history) = match *operand {
                Argument::Number(number) => (Argument::Number(number), None),
                Argument::Tensor(array) => {
                    let content = if is_cut { self.read(array)? } else { self.operand(array)? };
                    (Argument::Tensor(content.node), content.history)
                }
            };
            terms.push(term);
            histories.push(history);
        }
        self.warn_of_a_slip(&step, &terms);
        let node = self.graph.add_step(step, self.dialect(library), terms)?;
        if histories.iter().all(Option::is_none) {
            self.graph.fold(node)?;
        }
        let history = self.record_step(library, node, operands, histories);
        Ok(Content { node, history, is_cut: is_cut && !self.graph.is_fresh(node) })
    }

    /// Runs a step, and returns its result as an array with storage of its own.
    pub fn apply(
        &mut self,
        first: ArrayId,
        step: Step,
        operands: &[Argument<ArrayId>],
    ) -> Result<ArrayId> {
        let (is_saved, content) =
            (super::autograd::saves_result(&step), self.compute(first, step, operands)?);
        let result = self.add_array(self[first].library, content)?;
        if let (Some(entry), true) = (content.history, is_saved && self.checks_saved(result)) {
            let saved = self.saved(result);
            self.tape[entry.0].saved.push(saved);
        }
        Ok(result)
    }

    /// Makes a step's result, which nothing has written to, a view of that step's first operand.
    pub fn make_view(
        &mut self,
        view: ArrayId,
        parent: ArrayId,
        step: Step,
        others: &[Argument<ArrayId>],
    ) {
        let others = others.iter().map(|term| match *term {
            Argument::Tensor(array) => Argument::Tensor(self[array].content.node),
            Argument::Number(number) => Argument::Number(number),
        });
        let (step, sharing) = (
            Some((step, others.collect())),
            Sharing::View { is_recorded: !self.is_cutting(parent) },
        );
        self.link(view, Link { parent, step, sharing });
    }

    fn link(&mut self, array: ArrayId, link: Link) {
        let base = self[link.parent].base;
        (self[array].base, self[array].version, self[array].link) =
            (base, self[base].version, Some(link));
    }

    /// Returns a new array with the same cells. Without `sharing` it is a copy, through which
    /// gradients pass.
    pub fn alias(
        &mut self,
        parent: ArrayId,
        library: Rules,
        sharing: Option<Sharing>,
    ) -> Result<ArrayId> {
        let is_cutting = self.is_cutting(parent);
        let is_detached = matches!(sharing, Some(Sharing::Detached | Sharing::Unnoticed));
        let mut content = if is_detached || is_cutting {
            let node = self.read(parent)?.node;
            Content { node, history: None, is_cut: !self.graph.is_fresh(node) }
        } else {
            // A `stop_gradient` that is due must be added to the parent first, or the alias's
            // gradient would not reach the parent.
            self.operand(parent)?
        };
        if is_detached && !is_cutting && content.is_cut && self.signature(parent).dtype.is_float() {
            content = self.stop(parent, vec![content.node])?.into();
        }
        let alias = self.add_array(library, content)?;
        if let Some(sharing) = sharing {
            let sharing =
                if is_detached { sharing } else { Sharing::View { is_recorded: !is_cutting } };
            self.link(alias, Link { parent, step: None, sharing });
        }
        Ok(alias)
    }

    /// Gives a view a history of its own, apart from its parent's.
    pub fn detach(&mut self, array: ArrayId) {
        if let Some(Link { sharing: sharing @ Sharing::View { .. }, .. }) = &mut self[array].link {
            *sharing = Sharing::Detached;
        }
    }

    /// An array, and then each array that it is a view of, up to one whose history is its own.
    fn views(&self, array: ArrayId) -> Vec<ArrayId> {
        self.views_of(array).collect()
    }

    fn views_of(&self, array: ArrayId) -> impl Iterator<Item = ArrayId> {
        let parent = |&own: &ArrayId| {
            Some(
                self[own]
                    .link
                    .as_ref()
                    .filter(|link| matches!(link.sharing, Sharing::View { .. }))?
                    .parent,
            )
        };
        std::iter::successors(Some(array), parent)
    }

    pub fn root(&self, array: ArrayId) -> ArrayId {
        self.views_of(array).last().unwrap_or(array)
    }

    pub fn saved(&self, array: ArrayId) -> Saved {
        let base = self[array].base;
        Saved { base, version: self[base].version, known_writes: self[base].known_writes }
    }
}
