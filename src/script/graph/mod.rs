//! The immutable tensors that code has made so far. Each step is checked as it is added, so shapes
//! are known at once. Cells are worked out when something asks for them.

mod node;

pub use self::node::{Argument, Computed, Id, Node, NodeCells, NodeOrigin, RunPoint};
use super::ledger::Ledger;
use super::resolving::{Operands, Resolved};
use super::sharding::ProgramMesh;
use super::{Conditions, Given};
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::frameworks::{Dialect, Rules, Setting};
use crate::limits::{MAX_CELLS, MAX_MULTIPLICATIONS, MAX_RUN_TENSORS, MAX_SCENE_BYTES};
use crate::ops::{Family, Operand, Step};
use crate::tensor::{Scalar, Signature, Tensor};

/// With shapes alone, tensors up to this size still have cells, since calls work with lists of indices.
const MAX_KNOWN_CELLS: usize = 1 << 16;

#[derive(Clone)]
pub struct RunGraph {
    pub nodes: Ledger<Node>,
    pub given: Vec<Given>,
    pub conditions: Conditions,
    pub now: RunPoint,
    /// The operands of the last step that was refused.
    pub refused: Vec<Argument>,
    /// The size of the tensors made since any were last forgotten, whether or not they have been
    /// worked out.
    pub recent_bytes: u64,
    /// The multiplications of the whole run, plus the cells that it has made.
    pub operations: f64,
    /// The mesh on which the code has placed tensors.
    pub mesh: Option<ProgramMesh>,
    /// The last committed tensor whose cells a call read, and when. An input that the same call
    /// makes is placed like it.
    pub peeked: Option<(Id, RunPoint)>,
    bytes: u64,
    multiplications: f64,
    resolved: Resolved,
}

impl std::ops::Index<Id> for RunGraph {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0]
    }
}

impl RunGraph {
    pub fn new(given: Vec<Given>, conditions: Conditions) -> Self {
        let mut graph = Self {
            nodes: Ledger::default(),
            given: given.clone(),
            conditions,
            now: RunPoint::default(),
            refused: vec![],
            recent_bytes: 0,
            operations: 0.0,
            mesh: None,
            peeked: None,
            bytes: 0,
            multiplications: 0.0,
            resolved: Resolved::default(),
        };
        for (i, Given { name, signature, .. }) in given.into_iter().enumerate() {
            let cells = if conditions.has_values { NodeCells::Pending } else { NodeCells::Unknown };
            graph.push(NodeOrigin::Given(i), signature, cells, &name);
        }
        graph
    }

    fn push(
        &mut self,
        origin: NodeOrigin,
        signature: Signature,
        cells: NodeCells,
        label: &str,
    ) -> Id {
        self.recent_bytes = self.recent_bytes.saturating_add(signature.bytes());
        Id(self.nodes.push(Node {
            origin,
            signature,
            cells,
            moment: self.now,
            label: label.into(),
            variable: None,
            depth: 0,
            term: None,
            was_step: false,
            is_read: false,
            lying: None,
        }))
    }

    /// The id that the next tensor will get.
    pub fn end(&self) -> Id {
        Id(self.nodes.end())
    }

    /// Forgets every other tensor, so that its bytes no longer count towards the limit.
    pub fn keep_only(&mut self, is_kept: impl Fn(usize) -> bool) {
        self.nodes.retain(is_kept);
        (self.bytes, self.recent_bytes, self.refused) = (self.bytes_since(Id(0)), 0, vec![]);
    }

    /// The size of the tensors from `first` on that have cells, or will have.
    pub fn bytes_since(&self, first: Id) -> u64 {
        let has_cells =
            |node: &Node| matches!(node.cells, NodeCells::Known(_) | NodeCells::Pending);
        let nodes = self.nodes.iter().filter(|&(id, node)| id >= first.0 && has_cells(node));
        nodes.map(|(_, node)| node.signature.bytes()).sum()
    }

    /// Starts counting multiplications afresh, since the limit applies to each iteration.
    pub fn renew_limit(&mut self) {
        self.multiplications = 0.0;
    }

    /// Refuses a tensor for whose cells there is no room.
    pub fn check_room(&self, of: &Signature) -> Result<()> {
        let bytes = self.bytes + of.bytes();
        if bytes > MAX_SCENE_BYTES || of.size() as u64 > MAX_CELLS {
            refuse!(as Size, "the code's tensors would take {bytes} bytes, past the limit of {MAX_SCENE_BYTES} (1 GiB)");
        }
        Ok(())
    }

    /// Counts a tensor's cells before they are allocated.
    pub fn spend(&mut self, of: &Signature, multiplications: f64) -> Result<()> {
        self.check_room(of)?;
        (self.bytes, self.multiplications) =
            (self.bytes + of.bytes(), self.multiplications + multiplications);
        self.operations += multiplications + of.size() as f64;
        if self.multiplications > MAX_MULTIPLICATIONS {
            refuse!(as Size, "the code takes {:.1e} multiplications, past the limit of {MAX_MULTIPLICATIONS:e}", self.multiplications);
        }
        Ok(())
    }

    pub fn check_values(&self) -> Result<()> {
        if self.conditions.has_values { Ok(()) } else { Err(no_values()) }
    }

    /// Whether a tensor of this size gets cells, provided that all its operands have them.
    pub fn can_know(&self, of: &Signature) -> bool {
        self.conditions.has_values || of.size() <= MAX_KNOWN_CELLS
    }

    pub fn is_known(&self, id: Id) -> bool {
        !matches!(self[id].cells, NodeCells::Unknown)
    }

    fn add(
        &mut self,
        origin: NodeOrigin,
        of: Signature,
        cells: NodeCells,
        label: &str,
    ) -> Result<Id> {
        if self.nodes.count() >= MAX_RUN_TENSORS {
            refuse!(as Limit, "the code makes more than {MAX_RUN_TENSORS} tensors, which is the limit");
        }
        Ok(self.push(origin, of, cells, label))
    }

    pub fn add_input(
        &mut self,
        origin: NodeOrigin,
        label: &str,
        of: Signature,
        cells: impl FnOnce(&Signature) -> Result<Tensor>,
    ) -> Result<Id> {
        if !self.can_know(&of) {
            return self.add_unknown(origin, label, of);
        }
        self.spend(&of, 0.0)?;
        let cells = NodeCells::Known(cells(&of)?);
        self.add(origin, of, cells, label)
    }

    pub fn add_filled(
        &mut self,
        origin: NodeOrigin,
        label: &str,
        of: Signature,
        bits: u64,
    ) -> Result<Id> {
        let cells = if self.can_know(&of) { NodeCells::Filled(bits) } else { NodeCells::Unknown };
        self.add(origin, of, cells, label)
    }

    pub fn add_unknown(&mut self, origin: NodeOrigin, label: &str, of: Signature) -> Result<Id> {
        self.add(origin, of, NodeCells::Unknown, label)
    }

    /// An input with the cells of another tensor.
    pub fn add_copy(&mut self, origin: NodeOrigin, label: &str, id: Id) -> Result<Id> {
        let cells =
            if self.is_known(id) { NodeCells::Known(self.cells(id)?) } else { NodeCells::Unknown };
        self.add(origin, self[id].signature.clone(), cells, label)
    }

    /// Turns a step into an input that has the step's cells.
    pub fn freeze(&mut self, id: Id, origin: NodeOrigin) -> Result<()> {
        if self.is_known(id) {
            self.cells(id)?;
        }
        self.nodes[id.0].origin = origin;
        Ok(())
    }

    pub fn operands(&self, terms: &[Argument]) -> Vec<Operand> {
        let operand = |term: &Argument| match *term {
            Argument::Tensor(id) => self[id].signature.clone().into(),
            Argument::Number(number) => Operand::number(number),
        };
        terms.iter().map(operand).collect()
    }

    fn spelled_out(&self, terms: &[Argument]) -> Operands {
        let mut words = Vec::with_capacity(16);
        for term in terms {
            match *term {
                Argument::Number(Scalar::Bool(flag)) => words.extend([0, flag.into()]),
                Argument::Number(Scalar::Int(whole)) => {
                    words.extend([1, whole as u64, (whole >> 64) as u64])
                }
                Argument::Number(Scalar::Float(float)) => words.extend([2, float.to_bits()]),
                Argument::Tensor(id) => {
                    let Signature { dtype, shape } = &self[id].signature;
                    words.extend([3 + *dtype as u64, shape.len() as u64]);
                    words.extend(shape.iter().map(|&len| len as u64));
                }
            }
        }
        words
    }

    /// Checks a step and adds it. If the scene has rules, they judge it in place of the library's.
    pub fn add_step(&mut self, step: Step, own: Dialect, terms: Vec<Argument>) -> Result<Id> {
        let dialect = match self.conditions.rules {
            Some(rules) if rules != own.rules && step != Step::StopGradient => rules.into(),
            _ => own,
        };
        let name = |slot: usize| match terms[slot] {
            Argument::Tensor(id) => self[id].variable.clone().unwrap_or(self[id].label.clone()),
            Argument::Number(number) => number.to_string(),
        };
        let Conditions { opset, ref target, .. } = self.conditions;
        let resolve =
            || dialect.resolve(&step, Setting::new(&self.operands(&terms), opset, target));
        let op = (self.resolved.get((&step, dialect), self.spelled_out(&terms), resolve))
            .map_err(|error| error.naming(|slot| Some(name(slot))))
            .inspect_err(|_| self.refused.clone_from(&terms))?;
        let (signature, label) = (op.output().clone(), step.name());
        let is_known = self.can_know(&signature)
            && terms.iter().filter_map(Argument::tensor).all(|id| self.is_known(id));
        if is_known {
            self.spend(&signature, op.multiplications())?;
        }
        let lying =
            if own.rules == Rules::Jax { self.lying_after(&step, &op, &terms)? } else { None };
        terms.iter().filter_map(Argument::tensor).for_each(|id| self.nodes[id.0].is_read = true);
        let computed = Computed { step, dialect, op, terms, hidden: vec![], formula: None };
        let cells = if is_known { NodeCells::Pending } else { NodeCells::Unknown };
        let id = self.add(NodeOrigin::Step(computed.into()), signature, cells, label)?;
        self.nodes[id.0].lying = lying.map(Box::new);
        Ok(id)
    }

    /// Whether it is an input that this very statement has made, and that has no name.
    pub fn is_fresh(&self, id: Id) -> bool {
        let Node { origin, moment, variable, .. } = &self[id];
        matches!(origin, NodeOrigin::Made | NodeOrigin::Helper)
            && moment.statement == self.now.statement
            && variable.is_none()
    }

    /// Makes a step an input, if it only helps to make one: `np.arange(6).reshape(2, 3) / 2` is not three steps.
    pub fn fold(&mut self, id: Id) -> Result<()> {
        let Some(Computed { step, terms, .. }) = self[id].computed() else { return Ok(()) };
        let inputs: Vec<Id> = terms.iter().filter_map(Argument::tensor).collect();
        if !inputs.iter().all(|&input| self.is_fresh(input)) {
            return Ok(());
        }
        let made: Vec<_> = inputs
            .iter()
            .filter(|&&input| matches!(self[input].origin, NodeOrigin::Made))
            .collect();
        let family = step.about().family;
        let is_plain = matches!(
            step,
            Step::Reshape(_)
                | Step::Transpose(_)
                | Step::Broadcast(_)
                | Step::Slice(_)
                | Step::Triangle(_)
        );
        let (origin, label) = match (&made[..], family) {
            ([], _) => (NodeOrigin::Helper, self[inputs[0]].label.clone()),
            ([_], Family::Comparison) => (NodeOrigin::Made, "mask".into()),
            (&[&only], _) if is_plain || matches!(family, Family::Arithmetic | Family::Logic) => {
                (NodeOrigin::Made, self[only].label.clone())
            }
            _ => return Ok(()),
        };
        self.nodes[id.0].label = label;
        self.freeze(id, origin)
    }

    /// Returns a tensor's cells, and first runs any steps that they wait for.
    pub fn cells(&mut self, wanted: Id) -> Result<Tensor> {
        if let NodeCells::Known(cells) = &self[wanted].cells {
            return Ok(cells.clone());
        }
        let mut waiting = vec![wanted];
        loop {
            let id = waiting[waiting.len() - 1];
            let cells = match (&self[id].cells, &self[id].origin) {
                (NodeCells::Known(cells), _) => cells.clone(),
                (NodeCells::Unknown, _) => return Err(no_values()),
                (&NodeCells::Filled(bits), _) => {
                    let of = self[id].signature.clone();
                    self.spend(&of, 0.0).and_then(|()| Tensor::full(&of, bits))?
                }
                (NodeCells::Pending, &NodeOrigin::Given(i)) => (self.given[i].cells)()?,
                (NodeCells::Pending, NodeOrigin::Step(computed)) => {
                    let (count, Computed { step, dialect, op, terms, .. }) =
                        (waiting.len(), &**computed);
                    let is_missing =
                        |&input: &Id| !matches!(self[input].cells, NodeCells::Known(_));
                    waiting.extend(terms.iter().filter_map(Argument::tensor).filter(is_missing));
                    if waiting.len() > count {
                        continue;
                    }
                    let cells = dialect.rules.forward(step, op, &self.known_cells(terms)?);
                    cells.map_err(|error| error.within(self[id].moment.span))?
                }
                (NodeCells::Pending, NodeOrigin::Made | NodeOrigin::Helper) => {
                    unreachable!("an input waits for nothing")
                }
            };
            self.nodes[id.0].cells = NodeCells::Known(cells.clone());
            waiting.pop();
            if waiting.is_empty() {
                return Ok(cells);
            }
        }
    }

    /// The cells of operands that have all been worked out.
    pub fn known_cells(&self, terms: &[Argument]) -> Result<Vec<Tensor>> {
        let cells = |term: &Argument| match *term {
            Argument::Tensor(id) => match &self[id].cells {
                NodeCells::Known(cells) => Ok(cells.clone()),
                _ => unreachable!("a step's inputs come first"),
            },
            Argument::Number(number) => {
                Tensor::from_fn(&Operand::number(number).signature, &mut |_| number)
            }
        };
        terms.iter().map(cells).collect()
    }
}

fn no_values() -> Error {
    Error::new("this needs a tensor's values, and the scene has shapes alone")
        .of_kind(ErrorKind::Unmodelled)
}
