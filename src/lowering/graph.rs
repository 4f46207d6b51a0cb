//! A small model of a Poplar graph: variables with tile mappings, and views that alias them.
//!
//! Building it touches no cells. A view is a node that says how to reach storage, and a write is a
//! node that says how to compute it; [`Evaluator`](super::Evaluator) makes tables on request.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::action::Action;
use super::evaluator::Remembered;
use crate::error::Result;
use crate::kernels::{AxisRule, output_shape};
use crate::tensor::{Signature, Tensor};
use crate::tiles::{Blocks, RotatingMapper, Spread, Target};

/// A tensor in the graph, at one moment of the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct View(pub(super) usize);

/// Where a variable's elements lie.
#[derive(Clone)]
pub enum Mapping {
    Linear(Spread),
    Blocks(Blocks),
    /// Each element on the tile of the same cell of another view.
    Like(View),
}

pub struct Variable {
    pub name: String,
    pub mapping: Mapping,
    /// The bits of every element of read-only storage.
    pub constant: Option<u64>,
    /// Elements are numbered across the whole graph, and this variable's start here.
    pub first_element: u64,
    /// The whole variable, as allocated.
    pub view: View,
}

pub type Formula = Arc<dyn Fn(&[Tensor]) -> Result<Tensor> + Send + Sync>;

pub(super) enum ViewOrigin {
    Variable(usize),
    Indexed(View, Vec<AxisRule>),
    Reshaped(View),
    AxisMoved {
        of: View,
        from: usize,
        to: usize,
    },
    Permuted(View, Vec<usize>),
    /// Any other choice of cells, by a function that moves them and does not look at them.
    Picked(View, Formula),
    Joined {
        parts: Vec<View>,
        axis: usize,
    },
    /// The cells of `storage` after `formula` has filled them from `operands`.
    Written {
        storage: View,
        operands: Vec<View>,
        formula: Formula,
    },
}

pub(super) struct ViewNode {
    pub signature: Signature,
    pub source: ViewOrigin,
    /// False only if no two cells can refer to the same element.
    pub may_alias: bool,
}

pub struct Graph {
    pub target: Target,
    pub variables: Vec<Variable>,
    pub actions: Vec<Action>,
    pub(super) nodes: Vec<ViewNode>,
    /// The broadcast mask of the pass being lowered, if it has one.
    pub mask: Option<View>,
    pub(super) remembered: RefCell<Remembered>,
    mapper: RotatingMapper,
    elements: u64,
}

impl Graph {
    pub fn new(target: Target) -> Self {
        let mapper = RotatingMapper::default();
        Self {
            target,
            variables: vec![],
            actions: vec![],
            nodes: vec![],
            mask: None,
            remembered: RefCell::default(),
            mapper,
            elements: 0,
        }
    }

    pub fn signature(&self, view: View) -> &Signature {
        &self.nodes[view.0].signature
    }

    /// The view that will be made next.
    pub fn next_view(&self) -> View {
        View(self.nodes.len())
    }

    /// False only if no two cells can refer to the same element.
    pub fn may_alias(&self, view: View) -> bool {
        self.nodes[view.0].may_alias
    }

    pub fn shape(&self, view: View) -> Vec<usize> {
        self.signature(view).shape.clone()
    }

    /// The variable that holds an element, and the element's index in it.
    pub fn locate(&self, element: u32) -> (usize, usize) {
        let element = u64::from(element);
        let variable =
            self.variables.partition_point(|variable| variable.first_element <= element) - 1;
        (variable, (element - self.variables[variable].first_element) as usize)
    }

    /// The views that this one is directly made of. A written view is made of its storage.
    pub fn parents(&self, view: View) -> &[View] {
        match &self.nodes[view.0].source {
            ViewOrigin::Variable(_) => &[],
            ViewOrigin::Joined { parts, .. } => parts,
            ViewOrigin::Indexed(of, _)
            | ViewOrigin::Reshaped(of)
            | ViewOrigin::AxisMoved { of, .. }
            | ViewOrigin::Permuted(of, _)
            | ViewOrigin::Picked(of, _)
            | ViewOrigin::Written { storage: of, .. } => std::slice::from_ref(of),
        }
    }

    /// The variables that hold a view's elements, by number.
    pub fn variables_under(&self, view: View) -> Vec<usize> {
        let (mut open, mut found) = (BTreeSet::from([view]), vec![]);
        while let Some(view) = open.pop_last() {
            open.extend(self.parents(view));
            if let ViewOrigin::Variable(variable) = self.nodes[view.0].source {
                found.push(variable);
            }
        }
        found
    }

    /// The default linear mapping, from tile 0.
    pub fn linear(&self, of: &Signature) -> Mapping {
        Mapping::Linear(Spread::of(of, &self.target))
    }

    /// The linear mapping from the rotating mapper's cursor, which moves on.
    pub fn rotating(&mut self, of: &Signature) -> Mapping {
        Mapping::Linear(self.mapper.map(of, &self.target))
    }

    pub fn allocate(&mut self, name: &str, of: Signature, mapping: Mapping) -> View {
        self.variable(name, of, mapping, None)
    }

    /// Fresh storage with the type, shape and tiles of `view`. Aliases become separate elements.
    pub fn allocate_like(&mut self, name: &str, view: View) -> View {
        self.allocate(name, self.signature(view).clone(), Mapping::Like(view))
    }

    pub fn constant(&mut self, name: &str, of: Signature, mapping: Mapping, bits: u64) -> View {
        self.variable(name, of, mapping, Some(bits))
    }

    fn variable(
        &mut self,
        name: &str,
        of: Signature,
        mapping: Mapping,
        constant: Option<u64>,
    ) -> View {
        let first_element = self.elements;
        self.elements += of.size() as u64;
        let view = self.add(of, ViewOrigin::Variable(self.variables.len()), false);
        self.variables.push(Variable { name: name.into(), mapping, constant, first_element, view });
        view
    }

    /// Slice, subsample, reverse or broadcast. The rules must have no constant border.
    pub fn index(&mut self, view: View, rules: &[AxisRule]) -> View {
        if rules.iter().all(AxisRule::is_identity) {
            return view;
        }
        let source = ViewOrigin::Indexed(view, rules.to_vec());
        let derived = self.derive(view, output_shape(rules), source);
        self.nodes[derived.0].may_alias |= rules.iter().any(AxisRule::repeats);
        derived
    }

    pub fn index_axis(&mut self, view: View, axis: usize, rule: AxisRule) -> View {
        let mut rules: Vec<_> = self.shape(view).into_iter().map(AxisRule::identity).collect();
        rules[axis] = rule;
        self.index(view, &rules)
    }

    /// Stretches unit axes to `shape`, aligning from the right.
    pub fn broadcast(&mut self, view: View, shape: &[usize]) -> View {
        let own = self.shape(view);
        let aligned = [vec![1; shape.len() - own.len()], own].concat();
        let view = self.reshape(view, &aligned);
        self.index(view, &AxisRule::broadcast(&aligned, shape))
    }

    pub fn reshape(&mut self, view: View, shape: &[usize]) -> View {
        match self.shape(view) == shape {
            true => view,
            false => self.derive(view, shape.to_vec(), ViewOrigin::Reshaped(view)),
        }
    }

    /// Poplar's `dimRoll`.
    pub fn move_axis(&mut self, view: View, from: usize, to: usize) -> View {
        if from == to {
            return view;
        }
        let mut shape = self.shape(view);
        let len = shape.remove(from);
        shape.insert(to, len);
        self.derive(view, shape, ViewOrigin::AxisMoved { of: view, from, to })
    }

    /// Poplar's `dimShuffle`.
    pub fn permute(&mut self, view: View, axes: &[usize]) -> View {
        let shape = axes.iter().map(|&axis| self.signature(view).shape[axis]).collect();
        self.derive(view, shape, ViewOrigin::Permuted(view, axes.to_vec()))
    }

    /// A view of `shape` whose cells `pick` chooses, perhaps more than once each.
    pub fn pick(
        &mut self,
        view: View,
        shape: &[usize],
        pick: impl Fn(&Tensor) -> Result<Tensor> + Send + Sync + 'static,
    ) -> View {
        let source = ViewOrigin::Picked(view, Arc::new(move |tables| pick(&tables[0])));
        self.add(Signature::new(self.signature(view).dtype, shape), source, true)
    }

    /// As [`Self::concat`], of parts that may refer to the same storage.
    pub fn concat_sharing(&mut self, parts: Vec<View>, axis: usize) -> View {
        let joined = self.concat(parts, axis);
        self.nodes[joined.0].may_alias = true;
        joined
    }

    /// The parts must refer to separate storage.
    pub fn concat(&mut self, parts: Vec<View>, axis: usize) -> View {
        let mut joined = self.signature(parts[0]).clone();
        joined.shape[axis] = parts.iter().map(|&part| self.signature(part).shape[axis]).sum();
        let may_alias = parts.iter().any(|part| self.nodes[part.0].may_alias);
        self.add(joined, ViewOrigin::Joined { parts, axis }, may_alias)
    }

    /// The cells of `storage` once `formula` has filled them from the values of `operands`.
    pub fn write(
        &mut self,
        storage: View,
        operands: &[View],
        formula: impl Fn(&[Tensor]) -> Result<Tensor> + Send + Sync + 'static,
    ) -> View {
        let source = ViewOrigin::Written {
            storage,
            operands: operands.to_vec(),
            formula: Arc::new(formula),
        };
        self.derive(storage, self.shape(storage), source)
    }

    fn derive(&mut self, parent: View, shape: Vec<usize>, source: ViewOrigin) -> View {
        let ViewNode { signature, may_alias, .. } = &self.nodes[parent.0];
        self.add(Signature::new(signature.dtype, shape), source, *may_alias)
    }

    fn add(&mut self, signature: Signature, source: ViewOrigin, may_alias: bool) -> View {
        self.nodes.push(ViewNode { signature, source, may_alias });
        View(self.nodes.len() - 1)
    }
}
