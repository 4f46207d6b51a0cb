//! Writes a step from its row in a table of calls, and reads a call back by the same row.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{Library, value_operands};
use crate::error::{Result, refuse};
use crate::frameworks::Setting;
use crate::frameworks::layers::Layer;
use crate::frameworks::python::{Argument, Call, Expr, list, truth, tuple};
use crate::ops::Step;
use crate::tensor::DType;

pub enum Written {
    /// An operator between two operands, and the function that does the same.
    Infix(&'static str, &'static str),
    Function(&'static str, &'static [Parameter]),
    /// A call whose defaults are not the step's. It is written, but not read.
    Unread(&'static str, &'static [Parameter]),
    /// An idiom with `{a}`, `{b}` and `{c}` for the operands, or `{A}` and `{B}` where a number has to
    /// be given a type.
    Template(&'static str),
    /// What the library has no one call for. It is written, but not read.
    Idiom(fn(&Step, &[String], Setting) -> Result<String>),
}

pub enum Parameter {
    /// Each operand in turn.
    Operands,
    /// The same, where a number has to be given a type.
    TypedOperands,
    OperandList,
    /// The option with this key in a scene. It is passed by position, but may be read by `name`.
    Positional {
        key: &'static str,
        name: &'static str,
        form: Form,
    },
    /// It is left out if it is absent or false.
    Keyword {
        key: &'static str,
        name: &'static str,
        form: Form,
    },
    Fixed(&'static str),
}

pub const fn positional(key: &'static str, name: &'static str, form: Form) -> Parameter {
    Parameter::Positional { key, name, form }
}

pub const fn keyword(key: &'static str, name: &'static str, form: Form) -> Parameter {
    Parameter::Keyword { key, name, form }
}

pub const fn function(name: &'static str) -> Written {
    Written::Function(name, &[Parameter::Operands])
}

/// How an option's value is written.
#[derive(Clone, Copy)]
pub enum Form {
    Whole,
    Tuple,
    /// Every axis if it is absent.
    AllAxes,
    /// Every axis in reverse if it is absent.
    Permutation,
    List,
    /// An array of int64, which keeps its type when it is empty.
    Int64s,
    Flag,
    /// A flag that is always written, because the library's default is true.
    FlagUsuallyOn,
    /// The same, as 1 or 0.
    BitUsuallyOn,
    /// `"tanh"` for true.
    Tanh,
    Type,
    Text,
}

impl Library {
    pub(in crate::frameworks) fn spell(
        &self,
        step: &Step,
        operands: &[String],
        at: Setting,
    ) -> Result<String> {
        if let Some(layer) = Layer::of(step, at)? {
            return layer.written(self.layers, operands);
        }
        let bracketed =
            |text: &String| if text.starts_with('-') { format!("({text})") } else { text.clone() };
        let (name, parameters) = match *self.written(step)? {
            Written::Template(template) => {
                let bare = ["{a}", "{b}", "{c}"].into_iter().zip(operands.iter().map(bracketed));
                let typed = ["{A}", "{B}"].into_iter().zip(self.typed(step, operands, at));
                let fill =
                    |text: String, (mark, operand): (_, String)| text.replace(mark, &operand);
                return Ok(bare.chain(typed).fold(template.into(), fill));
            }
            Written::Infix(symbol, _) => {
                return Ok(operands.iter().map(bracketed).join(&format!(" {symbol} ")));
            }
            Written::Idiom(write) => return write(step, operands, at),
            Written::Function(name, parameters) | Written::Unread(name, parameters) => {
                (name, parameters)
            }
        };
        let (options, mut arguments) = (json!(step), vec![]);
        for parameter in parameters {
            match *parameter {
                Parameter::Operands => arguments.extend_from_slice(operands),
                Parameter::TypedOperands => arguments.extend(self.typed(step, operands, at)),
                Parameter::OperandList => arguments.push(list(operands)),
                Parameter::Positional { key, form, .. } => {
                    arguments.extend(self.option(&options[key], form, at))
                }
                Parameter::Keyword { key, name, form } => {
                    arguments.extend(
                        self.option(&options[key], form, at).map(|value| format!("{name}={value}")),
                    );
                }
                Parameter::Fixed(text) => arguments.push(text.into()),
            }
        }
        Ok(format!("{name}({})", arguments.join(", ")))
    }

    /// The operands, with each number given the type that they meet in.
    pub fn typed(&self, step: &Step, operands: &[String], at: Setting) -> Vec<String> {
        let common = (self.typing.common)(value_operands(step, at.operands));
        let typed = |(text, operand): (&String, &crate::ops::Operand)| match operand.number {
            Some(_) => {
                (self.typed_number)(text, *common.as_ref().unwrap_or(&operand.signature.dtype))
            }
            None => text.clone(),
        };
        operands.iter().zip(at.operands).map(typed).collect()
    }

    fn option(&self, value: &Value, form: Form, at: Setting) -> Option<String> {
        // A whole number past 2^53 is a string.
        let whole = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        let items = value.as_array().map(|items| items.iter().map(whole).collect_vec());
        let (is_on, axes) = (value == true, 0..at.input.rank());
        match form {
            Form::Whole => Some(whole(value)),
            Form::Tuple => items.map(tuple),
            Form::AllAxes => Some(items.map_or_else(|| tuple(axes), tuple)),
            Form::Permutation => Some(items.map_or_else(|| tuple(axes.rev()), tuple)),
            Form::List => items.map(list),
            Form::Int64s => items.map(|items| {
                if items.is_empty() { "np.array([], np.int64)".into() } else { list(items) }
            }),
            Form::Flag => is_on.then(|| truth(true).into()),
            Form::FlagUsuallyOn => Some(truth(is_on).into()),
            Form::BitUsuallyOn => Some(u8::from(is_on).to_string()),
            Form::Tanh => is_on.then(|| "\"tanh\"".into()),
            Form::Type => value.as_str().and_then(DType::named).map(self.type_name),
            Form::Text => Some(value.to_string()),
        }
    }

    /// The step that a call means. Its tensors are taken to be the current step's, whatever their names.
    pub(in crate::frameworks) fn read(&self, call: &Call, at: Setting) -> Result<Option<Step>> {
        let row = |(op, written): &(&'static str, Written)| match *written {
            Written::Infix(_, name) => {
                (name == call.name).then_some((*op, &[Parameter::Operands][..]))
            }
            Written::Function(name, parameters) => (name == call.name).then_some((*op, parameters)),
            Written::Unread(..) | Written::Template(_) | Written::Idiom(_) => None,
        };
        let Some((op, parameters)) = self.calls.iter().find_map(row) else {
            return self.layers.read(call, at);
        };
        let usual = Step::named(op).expect("a table names operators");
        let arity = usual.arity();
        if arity.least != arity.most {
            refuse!("{} cannot be pasted; add it as a step", call.name);
        }
        if at.operands.len() != arity.least {
            refuse!(
                "{} takes {} tensors, but the current step has {}",
                call.name,
                arity.least,
                at.operands.len()
            );
        }
        let options = parameters.iter().filter_map(|parameter| match *parameter {
            Parameter::Positional { key, name, form } | Parameter::Keyword { key, name, form } => {
                Some((key, name, form))
            }
            Parameter::Operands
            | Parameter::TypedOperands
            | Parameter::OperandList
            | Parameter::Fixed(_) => None,
        });
        let fixed = parameters.iter().filter_map(|parameter| match *parameter {
            Parameter::Fixed(text) => text.split('=').next(),
            _ => None,
        });
        let tensors = ["input", "other", "third"].into_iter().take(arity.least);
        let names =
            tensors.chain(options.clone().map(|(_, name, _)| name)).chain(fixed).collect_vec();
        let mut fields = Map::new();
        for ((key, _, form), argument) in options.zip(&call.bind_all(&names)?[arity.least..]) {
            let is_absent = !argument.is_given() || argument.is_none();
            match form {
                Form::FlagUsuallyOn | Form::BitUsuallyOn if is_absent => {
                    fields.insert(key.into(), true.into())
                }
                _ if is_absent => None,
                _ => fields.insert(key.into(), value_of(*argument, form)?),
            };
        }
        match Step::read(op, Value::Object(fields)).expect("a table names operators") {
            Ok(step) => Ok(Some(step)),
            Err(_) => refuse!("{} needs {}", call.name, names[arity.least..].join(" and ")),
        }
    }
}

fn value_of(argument: Argument, form: Form) -> Result<Value> {
    Ok(match form {
        Form::Whole => json!(argument.whole()?),
        Form::Tuple | Form::AllAxes | Form::Permutation | Form::List | Form::Int64s => {
            json!(argument.wholes()?)
        }
        Form::Flag | Form::FlagUsuallyOn | Form::BitUsuallyOn => json!(argument.truth()?),
        Form::Type => json!(argument.dtype()?),
        Form::Tanh | Form::Text => match (argument.given()?, form) {
            (Expr::Text(text), Form::Tanh) if text == "tanh" || text == "none" => {
                json!(text == "tanh")
            }
            (Expr::Text(text), Form::Text) => json!(text),
            (other, _) => refuse!("{} is not understood here", other.described()),
        },
    })
}
