//! How an operator's row reads its node. It records which inputs and attributes were read.

use std::cell::{Cell, RefCell};

use super::writing::WrittenSteps;
use super::{Attribute, OnnxNode, Under, Wire, element_type};
use crate::error::{Result, refuse};
use crate::tensor::{Bound, DType, Scalar, Signature, Whole, shape};

pub struct NodeReader<'n> {
    pub node: &'n OnnxNode,
    /// The type and shape of the first input.
    pub first: &'n Signature,
    pub under: Under,
    pub(super) written: RefCell<WrittenSteps>,
    output: usize,
    is_output_read: Cell<bool>,
    is_input_read: Vec<Cell<bool>>,
    is_attribute_read: Vec<Cell<bool>>,
}

impl<'n> NodeReader<'n> {
    pub fn new(node: &'n OnnxNode, output: usize, under: Under) -> Result<Self> {
        let Some(Some(first)) = node.inputs.first() else { refuse!("the node has no input") };
        Ok(Self {
            node,
            first: &first.of,
            under,
            written: RefCell::default(),
            output,
            is_output_read: Cell::new(output == 0),
            is_input_read: node.inputs.iter().map(|input| Cell::new(input.is_none())).collect(),
            is_attribute_read: node.attributes.iter().map(|_| Cell::new(false)).collect(),
        })
    }

    pub fn check_all_is_read(&self) -> Result<()> {
        // Before opset 6, this only told a runtime which storage it could reuse.
        self.pass_over(&["consumed_inputs"]);
        let (op, opset) = (self.op(), self.node.opset);
        let unread = |ticks: &[Cell<bool>]| ticks.iter().position(|is_read| !is_read.get());
        if let Some((name, _)) = unread(&self.is_attribute_read).map(|i| &self.node.attributes[i]) {
            refuse!(as Unmodelled, "Tilescope has no steps for {op} with the attribute {name:.40}, at opset {opset}");
        }
        if let Some(position) = unread(&self.is_input_read) {
            refuse!(as Unmodelled, "Tilescope has no steps for {op} with {}", self.input_name(position));
        }
        if !self.is_output_read.get() {
            refuse!(as Unmodelled, "Tilescope has steps only for the first output of {op}");
        }
        Ok(())
    }

    pub fn op(&self) -> &'static str {
        self.node.operator.name
    }

    /// The number of the output that is wanted.
    pub fn output(&self) -> usize {
        self.is_output_read.set(true);
        self.output
    }

    fn input_name(&self, position: usize) -> String {
        match self.node.operator.input_names().nth(position) {
            Some(name) => format!("its input {name}"),
            None => format!("input number {}", position + 1),
        }
    }

    pub fn optional(&self, position: usize) -> Option<Wire> {
        self.node.inputs.get(position)?.as_ref()?;
        self.is_input_read[position].set(true);
        Some(Wire::Input(position))
    }

    pub fn input(&self, position: usize) -> Result<Wire> {
        match self.optional(position) {
            Some(input) => Ok(input),
            None => refuse!("the node lacks {}", self.input_name(position)),
        }
    }

    /// Every input, of an operator that takes any number.
    pub fn inputs(&self) -> Result<Vec<Wire>> {
        (0..self.node.inputs.len()).map(|position| self.input(position)).collect()
    }

    /// The one cell of an input that is a known scalar.
    pub fn known_scalar(&self, value: Wire) -> Option<Scalar> {
        let Wire::Input(position) = value else { return None };
        let input = self.node.inputs[position].as_ref().filter(|input| input.of.rank() == 0)?;
        input.cells.as_ref()?.first().copied()
    }

    /// Ignores options that cannot change the result.
    pub fn pass_over(&self, names: &[&str]) {
        for name in names {
            self.option_input(name);
            self.attribute(name);
        }
    }

    fn attribute(&self, name: &str) -> Option<&'n Attribute> {
        let position = self.node.attributes.iter().position(|(own, _)| own == name)?;
        self.is_attribute_read[position].set(true);
        Some(&self.node.attributes[position].1)
    }

    pub fn option_input(&self, name: &str) -> Option<&'n super::NodeInput> {
        let position = self.node.operator.input_names().position(|own| own == name)?;
        self.node.operator.is_option(position).then(|| self.optional(position))??;
        self.node.inputs[position].as_ref()
    }

    /// Reads an option from the input of this name, or else from the attribute. The methods below
    /// do the same.
    pub fn numbers(&self, name: &str) -> Result<Option<&'n [Scalar]>> {
        if let Some(input) = self.option_input(name) {
            let Some(cells) = &input.cells else { refuse!("the cells of {name} are not known") };
            return Ok(Some(cells));
        }
        match self.attribute(name) {
            None => Ok(None),
            Some(Attribute::Numbers(numbers)) => Ok(Some(numbers)),
            Some(Attribute::Text(_) | Attribute::Other) => refuse!("{name} takes numbers"),
        }
    }

    pub fn number(&self, name: &str) -> Result<Option<Scalar>> {
        match self.numbers(name)? {
            None => Ok(None),
            Some(&[number]) => Ok(Some(number)),
            Some(other) => refuse!("{name} takes one number, not {}", other.len()),
        }
    }

    /// ONNX keeps a float option in float32. It is returned as it was probably typed, unless the
    /// cells are precise enough to tell the two apart.
    pub fn float(&self, name: &str, usual: f64) -> Result<f64> {
        let held = Scalar::from(self.number(name)?.map_or(usual, Scalar::to_f64) as f32);
        Ok(if self.first.dtype == DType::Float64 { held } else { held.as_typed() }.to_f64())
    }

    pub fn whole(&self, name: &str) -> Result<Option<i64>> {
        self.number(name)?.map(|number| as_whole(name, number)).transpose()
    }

    pub fn wholes(&self, name: &str) -> Result<Option<Vec<i64>>> {
        let all = |numbers: &[Scalar]| numbers.iter().map(|&one| as_whole(name, one)).collect();
        self.numbers(name)?.map(all).transpose()
    }

    pub fn flag(&self, name: &str, usual: bool) -> Result<bool> {
        Ok(self.number(name)?.map_or(usual, |flag| flag.to_f64() != 0.0))
    }

    /// An option that has no default.
    pub fn required<T>(&self, name: &str, read: fn(&Self, &str) -> Result<Option<T>>) -> Result<T> {
        match read(self, name)? {
            Some(option) => Ok(option),
            None => refuse!("the node has no {name}"),
        }
    }

    pub fn text(&self, name: &str, usual: &'n str) -> Result<&'n str> {
        match self.attribute(name) {
            None => Ok(usual),
            Some(Attribute::Text(text)) => Ok(text),
            Some(Attribute::Numbers(_) | Attribute::Other) => refuse!("{name} takes a word"),
        }
    }

    /// The type's number 0 means that none is given.
    pub fn dtype(&self, name: &str) -> Result<Option<DType>> {
        self.whole(name)?.filter(|&code| code != 0).map(element_type).transpose()
    }

    /// An axis of the first input.
    pub fn axis(&self, usual: i64) -> Result<usize> {
        shape::axis(Whole(self.whole("axis")?.unwrap_or(usual)), self.first.rank())
    }

    /// The first input, of an operator that takes no integers.
    pub fn floats(&self) -> Result<Wire> {
        if !self.first.dtype.is_float() && self.under == Under::DefaultRules {
            refuse!("{} takes floats, not {}", self.op(), self.first.dtype);
        }
        self.input(0)
    }

    /// Refuses operands of different types, since ONNX promotes none. Under ONNX's own rules, the
    /// rules refuse them instead.
    pub fn check_one_type(&self, values: &[Wire]) -> Result<()> {
        let tensors = values.iter().filter(|value| !matches!(value, Wire::Number(_)));
        let types = tensors.map(|&value| Ok(self.of(value)?.dtype)).collect::<Result<Vec<_>>>()?;
        match types.iter().find(|&&dtype| dtype != types[0]) {
            Some(other) if self.under == Under::DefaultRules => {
                refuse!("ONNX promotes no types, so {} and {other} need a Cast", types[0])
            }
            _ => Ok(()),
        }
    }
}

fn as_whole(name: &str, number: Scalar) -> Result<i64> {
    match Bound::try_from(number) {
        Ok(Bound(whole)) => Ok(whole),
        Err(_) => refuse!("{name} takes whole numbers, not {number}"),
    }
}
