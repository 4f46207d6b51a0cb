//! The tensors that code has made so far. Each step is checked by its rules as it is added, so
//! that shapes are known at once.

use std::cell::{Cell, RefCell};

use super::{Conditions, Given};
use crate::error::{Result, Span, refuse};
use crate::frameworks::{Rules, Setting};
use crate::kernels::split_mix;
use crate::limits::{MAX_MULTIPLICATIONS, MAX_SCENE_BYTES, MAX_STEPS};
use crate::ops::{Family, Op, Operand, Step};
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id(pub usize);

/// An operand.
#[derive(Clone, Copy, Debug)]
pub enum Term {
    Tensor(Id),
    Number(Scalar),
}

impl From<Id> for Term {
    fn from(id: Id) -> Self {
        Self::Tensor(id)
    }
}

impl<T: Into<Scalar>> From<T> for Term {
    fn from(number: T) -> Self {
        Self::Number(number.into())
    }
}

#[expect(clippy::large_enum_variant, reason = "most nodes are steps")]
pub enum Origin {
    /// A position among the scene's own tensors.
    Given(usize),
    Made,
    /// Made to serve a call, as a triangle of truth values serves `tril`.
    Helper,
    Step(Step, Op, Vec<Term>),
}

pub struct Node {
    pub origin: Origin,
    pub signature: Signature,
    /// Always there for what was made. For the rest, once something has needed them.
    pub cells: Option<Tensor>,
    /// The expression that made it.
    pub span: Span,
    /// What to call it if no variable holds it.
    pub label: String,
    /// The last variable that was given it.
    pub variable: Option<String>,
    /// The tensor whose memory it shares, in a library that has views.
    pub base: Id,
    /// Whether the code has called `contiguous` on it.
    pub is_made_contiguous: bool,
}

pub struct Graph<'a> {
    pub nodes: RefCell<Vec<Node>>,
    pub given: Vec<Given<'a>>,
    /// Whose methods the tensors have.
    pub library: Rules,
    pub rules: Rules,
    conditions: Conditions,
    /// The expression being worked on.
    pub span: Cell<Span>,
    pub warnings: RefCell<Vec<(Span, String)>>,
    /// JAX works in 32 bits until it is told otherwise.
    pub is_narrow: Cell<bool>,
    /// The seed, and how many tensors have been drawn from it.
    pub random: Cell<(u64, u64)>,
    pub has_random: Cell<bool>,
    /// The result of a backward pass that the code starts, and the gradient that it passes in.
    pub backward: Cell<Option<(Id, Option<Id>)>>,
    /// Steps, bytes and multiplications so far.
    spent: Cell<(usize, u64, f64)>,
}

impl<'a> Graph<'a> {
    pub fn new(given: Vec<Given<'a>>, library: Rules, conditions: Conditions) -> Self {
        let graph = Self {
            nodes: RefCell::default(),
            given,
            library,
            rules: conditions.rules.unwrap_or(library),
            conditions,
            span: Cell::default(),
            warnings: RefCell::default(),
            is_narrow: Cell::new(library == Rules::Jax),
            random: Cell::default(),
            has_random: Cell::default(),
            backward: Cell::default(),
            spent: Cell::default(),
        };
        for (i, Given { name, signature, .. }) in graph.given.iter().enumerate() {
            graph.push(Origin::Given(i), signature.clone(), None, name);
        }
        graph
    }

    fn push(&self, origin: Origin, signature: Signature, cells: Option<Tensor>, label: &str) -> Id {
        let mut nodes = self.nodes.borrow_mut();
        let (id, span) = (Id(nodes.len()), self.span.get());
        nodes.push(Node {
            origin,
            signature,
            cells,
            span,
            label: label.into(),
            variable: None,
            base: id,
            is_made_contiguous: false,
        });
        id
    }

    fn spend(&self, steps: usize, bytes: u64, multiplications: f64) -> Result<()> {
        let so_far = self.spent.get();
        let spent = (so_far.0 + steps, so_far.1 + bytes, so_far.2 + multiplications);
        self.spent.set(spent);
        match spent {
            (steps, ..) if steps > MAX_STEPS => {
                refuse!(as Limit, "the code takes more than {MAX_STEPS} steps, which is the limit")
            }
            (_, bytes, _) if bytes > MAX_SCENE_BYTES => {
                refuse!(as Limit, "the code's tensors would take {bytes} bytes, past the limit of {MAX_SCENE_BYTES} (1 GiB)")
            }
            (.., work) if work > MAX_MULTIPLICATIONS => {
                refuse!(as Limit, "the code takes {work:.1e} multiplications, past the limit of {MAX_MULTIPLICATIONS:e}")
            }
            _ => Ok(()),
        }
    }

    pub fn signature(&self, id: Id) -> Signature {
        self.nodes.borrow()[id.0].signature.clone()
    }

    pub fn shape(&self, id: Id) -> Vec<usize> {
        self.signature(id).shape
    }

    pub fn rank(&self, id: Id) -> usize {
        self.shape(id).len()
    }

    pub fn dtype(&self, id: Id) -> DType {
        self.signature(id).dtype
    }

    pub fn warn(&self, text: String) {
        self.warnings.borrow_mut().push((self.span.get(), text));
    }

    pub fn next_seed(&self) -> u64 {
        let (seed, drawn) = self.random.get();
        self.random.set((seed, drawn + 1));
        self.has_random.set(true);
        split_mix(seed, drawn)
    }

    /// The type that a library gives a Python number.
    pub fn usual_type(&self, library: Rules, number: Scalar) -> DType {
        let is_narrow =
            library == Rules::Tensorflow || library == Rules::Jax && self.is_narrow.get();
        match number {
            Scalar::Bool(_) => DType::Bool,
            Scalar::Int(_) if is_narrow => DType::Int32,
            Scalar::Int(_) => DType::Int64,
            Scalar::Float(_) if is_narrow || !matches!(library, Rules::Numpy | Rules::Jax) => {
                DType::Float32
            }
            Scalar::Float(_) => DType::Float64,
        }
    }

    /// A new input. `cell` gets each offset in turn.
    pub fn made(
        &self,
        label: &str,
        dtype: DType,
        sizes: &[i64],
        mut cell: impl FnMut(usize) -> Scalar,
    ) -> Result<Id> {
        let signature =
            Signature::new(dtype, shape::checked(sizes.iter().map(|&size| size.into()))?);
        self.spend(0, signature.bytes(), 0.0)?;
        // As in Python, a float that becomes an integer drops its fraction, and all but 0 is true.
        let cells = Tensor::from_fn(&signature, &mut |offset| match cell(offset) {
            number if dtype == DType::Bool => (number.to_f64() != 0.0).into(),
            Scalar::Float(number) if !dtype.is_float() => number.trunc().into(),
            number => number,
        })?;
        Ok(self.push(Origin::Made, signature, Some(cells), label))
    }

    pub fn helper(
        &self,
        label: &str,
        dtype: DType,
        sizes: &[i64],
        cell: impl FnMut(usize) -> Scalar,
    ) -> Result<Id> {
        self.made(label, dtype, sizes, cell)
            .inspect(|id| self.nodes.borrow_mut()[id.0].origin = Origin::Helper)
    }

    /// A new input with another tensor's cells, to which no gradient passes.
    pub fn detached(&self, label: &str, x: Id) -> Result<Id> {
        self.spend(0, self.signature(x).bytes(), 0.0)?;
        let cells = self.cells(x)?;
        Ok(self.push(Origin::Made, cells.signature(), Some(cells), label))
    }

    pub fn operands(&self, terms: &[Term]) -> Vec<Operand> {
        let operand = |term: &Term| match *term {
            Term::Tensor(id) => self.signature(id).into(),
            Term::Number(number) => Operand::number(number),
        };
        terms.iter().map(operand).collect()
    }

    pub fn setting<'b>(&'b self, operands: &'b [Operand]) -> Setting<'b> {
        Setting::new(operands, self.conditions.opset, &self.conditions.target)
    }

    pub fn step(&self, step: Step, terms: &[Term]) -> Result<Id> {
        let name = |slot: usize| match terms[slot] {
            Term::Tensor(id) => {
                let node = &self.nodes.borrow()[id.0];
                node.variable.clone().unwrap_or(node.label.clone())
            }
            Term::Number(number) => number.to_string(),
        };
        if terms.is_empty() {
            refuse!("{} needs at least one tensor", step.name());
        }
        let op = self
            .rules
            .resolve(&step, self.setting(&self.operands(terms)))
            .map_err(|error| error.naming(name))?;
        let (signature, label, is_view) = (op.output().clone(), step.name(), is_view(&step));
        let folded = self.folded(&step, terms);
        self.spend(usize::from(folded.is_none()), signature.bytes(), op.multiplications())?;
        let id = self.push(Origin::Step(step, op, terms.to_vec()), signature, None, label);
        if let Some((origin, label)) = folded {
            self.cells(id)?;
            let node = &mut self.nodes.borrow_mut()[id.0];
            (node.origin, node.label) = (origin, label);
        } else if let (true, Term::Tensor(x)) = (is_view, terms[0]) {
            let mut nodes = self.nodes.borrow_mut();
            nodes[id.0].base = nodes[x.0].base;
        }
        match self.dtype(id) {
            DType::Int64
                if self.is_narrow.get() && self.library == Rules::Jax && label == "sum" =>
            {
                self.cast(id, DType::Int32)
            }
            _ => Ok(id),
        }
    }

    /// `np.arange(6).reshape(2, 3) / 2` is an input, and not three steps. This says what such a
    /// step's result becomes, and is called.
    fn folded(&self, step: &Step, terms: &[Term]) -> Option<(Origin, String)> {
        let (nodes, mut made) = (self.nodes.borrow(), vec![]);
        let mut label = None;
        for term in terms {
            let Term::Tensor(id) = *term else { continue };
            match &nodes[id.0] {
                Node { variable: Some(_), .. }
                | Node { origin: Origin::Given(_) | Origin::Step(..), .. } => return None,
                Node { origin: Origin::Made, label, .. } => made.push(label.clone()),
                Node { origin: Origin::Helper, label: own, .. } => label = Some(own.clone()),
            }
        }
        let is_plain = is_view(step)
            || matches!(step, Step::Cast(_))
            || matches!(step.about().family, Family::Arithmetic | Family::Comparison);
        let is_comparison = step.about().family == Family::Comparison;
        match &made[..] {
            [_] if is_comparison => Some((Origin::Made, "mask".into())),
            [] if step.about().family != Family::Core || is_plain => Some((Origin::Helper, label?)),
            [only] if is_plain => Some((Origin::Made, only.clone())),
            _ => None,
        }
    }

    /// Runs whatever steps they need.
    pub fn cells(&self, id: Id) -> Result<Tensor> {
        let nodes = self.nodes.borrow();
        if let Some(cells) = &nodes[id.0].cells {
            return Ok(cells.clone());
        }
        let (span, origin) = (nodes[id.0].span, &nodes[id.0].origin);
        let cells = match origin {
            &Origin::Given(i) => {
                drop(nodes);
                (self.given[i].cells)()?
            }
            Origin::Step(step, op, terms) => {
                let (step, op, terms) = (step.clone(), op.clone(), terms.clone());
                drop(nodes);
                let input = |term: &Term| match *term {
                    Term::Tensor(id) => self.cells(id),
                    Term::Number(number) => {
                        Tensor::from_fn(&Operand::number(number).signature, &mut |_| number)
                    }
                };
                let inputs = terms.iter().map(input).collect::<Result<Vec<_>>>()?;
                self.rules.forward(&step, &op, &inputs).map_err(|error| error.within(span))?
            }
            Origin::Made | Origin::Helper => unreachable!("what is made has its cells"),
        };
        self.nodes.borrow_mut()[id.0].cells = Some(cells.clone());
        Ok(cells)
    }
}

fn is_view(step: &Step) -> bool {
    matches!(step, Step::Reshape(_) | Step::Transpose(_) | Step::Broadcast(_) | Step::Slice(_))
}
