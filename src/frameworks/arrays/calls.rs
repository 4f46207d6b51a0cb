//! Writes a step from its row in a table of calls.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Library, value_operands};
use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::layers::LayerCall;
use crate::frameworks::python::{list, truth, tuple};
use crate::ops::Step;
use crate::tensor::DType;

/// How a library writes each operator, by the operator's name.
pub type Calls = &'static [(&'static str, Notation)];

pub enum Notation {
    /// An operator between two operands.
    Infix(&'static str),
    /// A name that starts with a dot is in the library's own module.
    Function(&'static str, &'static [CallParameter]),
    /// An idiom with `{a}`, `{b}` and `{c}` for the operands, or `{A}` and `{B}` where a number has to
    /// be given a type.
    Template(&'static str),
    /// A function that writes a step for which the library has no single call.
    Idiom(fn(&Step, &[String], Setting) -> Result<String>),
}

pub enum CallParameter {
    /// Each operand in turn.
    Operands,
    /// Each operand in turn, with any number given a type.
    TypedOperands,
    OperandList,
    /// The option with this key in a scene. It is passed by position.
    Positional {
        key: &'static str,
        form: Form,
    },
    /// An option that is passed by keyword. It is left out if it is absent or false.
    Keyword {
        key: &'static str,
        name: &'static str,
        form: Form,
    },
    Fixed(&'static str),
}

pub const fn positional(key: &'static str, form: Form) -> CallParameter {
    CallParameter::Positional { key, form }
}

pub const fn keyword(key: &'static str, name: &'static str, form: Form) -> CallParameter {
    CallParameter::Keyword { key, name, form }
}

pub const fn function(name: &'static str) -> Notation {
    Notation::Function(name, &[CallParameter::Operands])
}

/// How an option's value is written.
#[derive(Clone, Copy)]
pub enum Form {
    Whole,
    Tuple,
    /// A tuple, which lists every axis if the option is absent.
    AllAxes,
    /// A tuple, which lists every axis in reverse if the option is absent.
    Permutation,
    List,
    /// An array of int64, which keeps its type when it is empty.
    Int64s,
    Flag,
    /// A flag that is always written, because the library's default is true.
    FlagUsuallyOn,
    /// Like `FlagUsuallyOn`, written as 1 or 0.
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
        if let Some(layer) = LayerCall::of(step, at)? {
            return layer.written(self.layers, operands);
        }
        let bracketed =
            |text: &String| if text.starts_with('-') { format!("({text})") } else { text.clone() };
        let (name, parameters) = match *self.written(step)? {
            Notation::Template(template) => {
                let bare = ["{a}", "{b}", "{c}"].into_iter().zip(operands.iter().map(bracketed));
                let typed = ["{A}", "{B}"].into_iter().zip(self.typed(step, operands, at));
                let fill =
                    |text: String, (mark, operand): (_, String)| text.replace(mark, &operand);
                return Ok(bare.chain(typed).fold(template.into(), fill));
            }
            Notation::Infix(symbol) => {
                return Ok(operands.iter().map(bracketed).join(&format!(" {symbol} ")));
            }
            Notation::Idiom(write) => return write(step, operands, at),
            Notation::Function(name, parameters) => (name, parameters),
        };
        let (options, mut arguments) = (json!(step), vec![]);
        for parameter in parameters {
            match *parameter {
                CallParameter::Operands => arguments.extend_from_slice(operands),
                CallParameter::TypedOperands => arguments.extend(self.typed(step, operands, at)),
                CallParameter::OperandList => arguments.push(list(operands)),
                CallParameter::Positional { key, form } => {
                    arguments.extend(self.option(&options[key], form, at))
                }
                CallParameter::Keyword { key, name, form } => {
                    arguments.extend(
                        self.option(&options[key], form, at).map(|value| format!("{name}={value}")),
                    );
                }
                CallParameter::Fixed(text) => arguments.push(text.into()),
            }
        }
        let module = if name.starts_with('.') { self.module } else { "" };
        Ok(format!("{module}{name}({})", arguments.join(", ")))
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
}
