//! The description of an operator that does not depend on its inputs. The page's picker and forms
//! are made from it, and hold no shape rule or default of their own.

use serde::Serialize;
use serde_json::{Value, json};

use super::{Op, Step, Typing};
use crate::error::{Result, refuse};
use crate::tensor::{DType, Scalar, Signature, Tensor, shape};

pub(crate) trait Definition {
    fn about(&self) -> About;

    /// Checks the options against operands, of which there are as many as [`About`] asks for.
    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op>;

    /// What the result is, in words that can follow "y is".
    fn describe(&self, operands: &[String]) -> String;

    /// The initial options of a new step on a tensor of this shape.
    fn starter(&self, _shape: &[usize]) -> Starter {
        Starter::default()
    }

    /// The nearest options that suit a first operand of a new shape, if the operator knows any.
    fn refit(&self, _shape: &[usize]) -> Option<Refit> {
        None
    }

    /// How many more axes the result has than its operand, if no option or size bears on that. A
    /// form can then name its axes while the scene is refused.
    fn added_axes(&self) -> Option<usize> {
        None
    }

    /// An example scene, without the step's `op`.
    fn example(&self) -> Value;
}

#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct About {
    pub title: &'static str,
    pub family: Family,
    /// One line for the picker, which also searches it.
    pub summary: &'static str,
    /// What each operand is called.
    #[cfg_attr(target_family = "wasm", tsify(type = "string[]"))]
    pub operands: &'static [&'static str],
    pub arity: Arity,
    #[cfg_attr(target_family = "wasm", tsify(type = "Field[]"))]
    pub fields: &'static [Field],
}

impl About {
    pub const fn core(
        title: &'static str,
        summary: &'static str,
        fields: &'static [Field],
    ) -> Self {
        let (family, arity) = (Family::Core, Arity::tensors(1));
        Self { title, family, summary, operands: &["input"], arity, fields }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// The six that are lowered as PopART lowers them. Each has a tab and a form of its own.
    Core,
    Arithmetic,
    Activation,
    Function,
    Rounding,
    Comparison,
    Logic,
    Rearranging,
    Indexing,
    Reduction,
    Product,
    Window,
}

/// How many operands there are, and whether a number may stand for one.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Arity {
    pub least: usize,
    pub most: usize,
    pub numbers: bool,
}

impl Arity {
    pub const fn tensors(count: usize) -> Self {
        Self { least: count, most: count, numbers: false }
    }

    pub fn check_count(self, name: &str, count: usize) -> Result<()> {
        let Self { least, most, .. } = self;
        if !(least..=most).contains(&count) {
            let wanted = match least == most {
                true => format!("{least} input{}", if least == 1 { "" } else { "s" }),
                false => format!("{least} to {most} inputs"),
            };
            refuse!(at "inputs", "{name} takes {wanted}, not {count}");
        }
        Ok(())
    }

    pub fn check(self, name: &str, operands: &[Operand]) -> Result<()> {
        self.check_count(name, operands.len())?;
        match operands.iter().position(|operand| operand.number.is_some()) {
            Some(i) if !self.numbers => {
                refuse!(at "inputs[{i}]", "{name} takes a tensor here, not a number")
            }
            _ => Ok(()),
        }
    }
}

/// An option as a form shows it.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    pub kind: FieldKind,
    /// What it means to leave it out, or none if it must be given.
    pub default: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Whole,
    Wholes,
    Flag,
    Type,
    Text,
    Number,
    /// One of a fixed list of words.
    Choice(#[cfg_attr(target_family = "wasm", tsify(type = "string[]"))] &'static [&'static str]),
    /// A pair of amounts for each axis, or one of some words.
    Pads(#[cfg_attr(target_family = "wasm", tsify(type = "string[]"))] &'static [&'static str]),
}

pub const IN_PLACE: Field =
    Field::optional("inPlace", FieldKind::Flag, "false").labelled("in place");

impl Field {
    /// One that must be given, and is labelled by its key.
    pub const fn required(key: &'static str, kind: FieldKind) -> Self {
        Self { key, label: key, kind, default: None }
    }

    /// One that may be left out, and is labelled by its key.
    pub const fn optional(key: &'static str, kind: FieldKind, default: &'static str) -> Self {
        Self { key, label: key, kind, default: Some(default) }
    }

    pub const fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }
}

/// Initial options and further operands, chosen to have a visible effect on a given tensor.
#[derive(Default)]
pub struct Starter {
    pub options: Option<Value>,
    /// Each further operand: a name to suggest, and the tensor as a scene writes it.
    pub tensors: Vec<(&'static str, Value)>,
    /// The operands, where they are not the given tensor and then `tensors`. Null stands for the
    /// given tensor, and a string for the one of `tensors` with that name.
    pub inputs: Option<Value>,
}

impl Starter {
    pub fn options(options: Value) -> Self {
        Self { options: Some(options), ..Self::default() }
    }

    pub fn with(mut self, name: &'static str, tensor: Value) -> Self {
        self.tensors.push((name, tensor));
        self
    }
}

/// How a step's options change to suit a new shape.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Refit {
    /// By key. Null takes an option away.
    #[cfg_attr(target_family = "wasm", tsify(type = "object"))]
    pub changes: Value,
    /// A sentence that tells the user of it.
    pub notice: String,
}

impl Refit {
    pub fn of(definition: &impl Definition, shape: &[usize], changes: Value) -> Self {
        let (title, shape) = (definition.about().title, shape::describe(shape));
        Self { changes, notice: format!("{title}’s options were fitted to shape {shape}.") }
    }
}

/// The `view` of an example that opens on this cell.
pub fn selecting(tensor: &str, index: &[usize]) -> Value {
    json!({"selection": {"tensor": tensor, "index": index}})
}

/// 1, 2, 3 and so on, as a scene writes it.
pub fn counting(shape: &[usize]) -> Value {
    json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count", "start": 1, "step": 1}})
}

pub fn floats(shape: &[usize], data: &[f64]) -> Value {
    json!({"dtype": "float32", "shape": shape, "data": data})
}

/// Small whole numbers of both signs where they would be read, and otherwise random ones.
pub fn weights(shape: &[usize]) -> Value {
    const CYCLE: [i8; 7] = [1, -1, 2, 0, -2, 1, 3];
    match shape.iter().product() {
        size @ ..=64 => {
            let data: Vec<_> = CYCLE.iter().cycle().take(size).collect();
            json!({"dtype": "float32", "shape": shape, "data": data})
        }
        _ => {
            let fill = json!({"kind": "uniform", "seed": 1, "low": -1, "high": 1});
            json!({"dtype": "float32", "shape": shape, "fill": fill})
        }
    }
}

/// An input of a step, before it has cells.
#[derive(Clone, Debug)]
pub struct Operand {
    pub signature: Signature,
    /// Set where the scene wrote a number, which takes its type from the tensors beside it.
    pub number: Option<Scalar>,
}

impl Operand {
    pub fn number(value: Scalar) -> Self {
        let dtype = match value {
            Scalar::Bool(_) => DType::Bool,
            Scalar::Int(whole) if i64::try_from(whole).is_ok() => DType::Int64,
            Scalar::Int(whole) if u64::try_from(whole).is_ok() => DType::Uint64,
            Scalar::Int(_) | Scalar::Float(_) => DType::Float64,
        };
        Self { signature: Signature::new(dtype, []), number: Some(value) }
    }

    pub fn shape(&self) -> &[usize] {
        &self.signature.shape
    }
}

impl From<Signature> for Operand {
    fn from(signature: Signature) -> Self {
        Self { signature, number: None }
    }
}

impl Step {
    pub(crate) fn arity(&self) -> Arity {
        self.about().arity
    }

    pub(crate) fn about(&self) -> About {
        self.definition().about()
    }

    /// The step with its usual options, or none if no operator has this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::all().into_iter().find(|step| step.name() == name)
    }

    /// The operator under the default rules and target, but with these rules for types.
    pub(crate) fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let definition = self.definition();
        definition.about().arity.check(self.name(), operands)?;
        definition.resolve(operands, typing)
    }

    /// Runs the step under the default rules and target.
    pub(crate) fn applied_to(&self, inputs: &[&Tensor]) -> Result<Tensor> {
        let operands: Vec<Operand> = inputs.iter().map(|input| input.signature().into()).collect();
        let inputs: Vec<Tensor> = inputs.iter().copied().cloned().collect();
        self.resolve(&operands, &Typing::DEFAULT)?.forward(&inputs)
    }

    /// None if no change would make the options suit `shape` better.
    pub(crate) fn refit(&self, shape: &[usize]) -> Option<Refit> {
        let Refit { changes, notice } = self.definition().refit(shape)?;
        let changes = self.differing(changes);
        (changes != json!({})).then_some(Refit { changes, notice })
    }

    /// Those of `changes` that change something, so that the other options stay as they were typed.
    pub(super) fn differing(&self, mut changes: Value) -> Value {
        let own = json!(self);
        if let Value::Object(fields) = &mut changes {
            fields.retain(|key, value| own[key] != *value);
        }
        changes
    }
}

/// The default of options that are on unless switched off.
pub fn yes() -> bool {
    true
}
