//! Tilescope's own rules, which refuse only what has no meaning.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Behaviour, Setting, Spelling};
use crate::error::Result;
use crate::ops::{Op, Step, Typing};

pub struct Tilescope;

impl Behaviour for Tilescope {
    fn resolve(&self, step: &Step, Setting { input, operands, target, .. }: Setting) -> Result<Op> {
        match step {
            Step::Dropout(dropout) => dropout.resolve_on(input, target),
            _ => step.resolve(operands, &Typing::DEFAULT),
        }
    }
}

/// Options as a JavaScript object, without those that are empty or have their default of false.
pub fn object(options: Value) -> String {
    let is_usual = |key: &str, value: &Value| {
        *value == json!([]) && key == "flips" || *value == false && key == "inPlace"
    };
    let fields =
        options.as_object().into_iter().flatten().filter(|(key, value)| !is_usual(key, value));
    let (op, others): (Vec<_>, Vec<_>) = fields.partition(|(key, _)| *key == "op");
    let field = |(key, value): (&String, &Value)| format!("{key}: {}", spaced(value));
    format!("{{ {} }}", op.into_iter().chain(others).map(field).join(", "))
}

fn camel_case(name: &str) -> String {
    match name.split_once('_') {
        Some((first, second)) => format!("{first}{}{}", second[..1].to_uppercase(), &second[1..]),
        None => name.into(),
    }
}

fn spaced(value: &Value) -> String {
    match value {
        Value::Array(items) => super::python::list(items.iter().map(spaced)),
        other => other.to_string(),
    }
}

impl Spelling for Tilescope {
    fn spell(&self, step: &Step, operands: &[String], _at: Setting) -> Result<String> {
        let x = operands[0].as_str();
        let mut options = json!(step);
        let fields = options.as_object_mut().expect("a step is an object");
        fields.remove("op");
        let options = (!fields.is_empty()).then(|| object(options.clone()));
        let (method, others) = (camel_case(step.name()), operands[1..].iter().cloned());
        Ok(format!("{x}.{method}({})", others.chain(options).join(", ")))
    }
}
