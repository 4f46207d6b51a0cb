//! The arguments of a pasted ONNX call. They are written out, with no arithmetic and no variables.

use crate::error::{Result, refuse};
use crate::python::syntax::{Expr, ExprKind};
use crate::tensor::{DType, Scalar};

#[derive(Clone, Debug, PartialEq)]
pub enum OnnxLiteral {
    None,
    Number(Scalar),
    Text(String),
    /// With its dots, such as `np.float32`.
    Name(String),
    /// A list or a tuple.
    List(Vec<OnnxLiteral>),
    /// The callee's name, and its arguments.
    Call(String, Vec<OnnxLiteral>),
}

/// A name with its dots.
pub fn path(node: &Expr) -> Option<String> {
    match &node.kind {
        ExprKind::Attribute(base, name) => Some(format!("{}.{name}", path(base)?)),
        _ => node.name().map(String::from),
    }
}

impl OnnxLiteral {
    pub fn new(node: &Expr, text: &str) -> Result<Self> {
        let named =
            if let ExprKind::Call(callee, _) = &node.kind { path(callee) } else { path(node) };
        Ok(match (&node.kind, named) {
            (ExprKind::None, _) => Self::None,
            (ExprKind::Number(number), _) => Self::Number(*number),
            (ExprKind::Text(text), _) => Self::Text(text.clone()),
            (ExprKind::List(items) | ExprKind::Tuple(items), _) => {
                Self::List(items.iter().map(|item| Self::new(item, text)).collect::<Result<_>>()?)
            }
            (ExprKind::Call(_, passed), Some(name)) => Self::Call(
                name,
                passed.iter().map(|one| Self::new(&one.value, text)).collect::<Result<_>>()?,
            ),
            (_, Some(name)) => match name.rsplit('.').next().unwrap_or_default() {
                "INT64_MIN" => Self::Number(i64::MIN.into()),
                "INT64_MAX" | "maxsize" => Self::Number(i64::MAX.into()),
                last => last.parse().map_or(Self::Name(name), Self::Number),
            },
            (ExprKind::Unary("-", operand), _) => {
                match Self::new(operand, text)?.number("a sign")? {
                    Scalar::Int(value) => Self::Number(Scalar::Int(value.saturating_neg())),
                    value => Self::Number((-value.to_f64()).into()),
                }
            }
            _ => refuse!(
                "\"{:.20}\" is not worked out in an ONNX call; write its result",
                node.span.of(text)
            ),
        })
    }

    pub fn described(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Number(value) => value.to_string(),
            Self::Text(text) => format!("\"{text:.40}\""),
            Self::Name(name) => format!("the name {name:.40}"),
            Self::List(_) => "a list".into(),
            Self::Call(..) => "a call".into(),
        }
    }

    /// For `np.array(…)`, `np.float32(…)`, `float("inf")` and their kin: any type that it names, and what it converts.
    fn conversion(&self) -> Option<(Option<DType>, &Self)> {
        let Self::Call(name, arguments) = self else { return None };
        let dtype = match (name.rsplit('.').next()?, arguments.get(1)) {
            ("array" | "asarray", Some(Self::Name(dtype) | Self::Text(dtype))) => {
                DType::in_python(dtype)
            }
            ("array" | "asarray" | "float" | "tuple" | "list", _) => None,
            _ => Some(DType::in_python(name)?),
        };
        Some((dtype, arguments.first()?))
    }

    /// The type in `np.array(…, type)`.
    pub fn array_type(&self) -> Option<DType> {
        self.conversion()?.0
    }

    /// `what` names the argument in a refusal.
    pub fn number(&self, what: &str) -> Result<Scalar> {
        let inner = self.conversion().map(|(_, inner)| inner);
        match (inner, inner.unwrap_or(self)) {
            (_, Self::Number(value)) => Ok(*value),
            (Some(_), Self::Text(text)) => {
                text.parse().or_else(|_| refuse!("\"{text:.40}\" is no number"))
            }
            (_, Self::Name(name)) => {
                refuse!("the name {name:.40} has no value here; write {what} as numbers")
            }
            (_, other) => refuse!("{what} takes numbers, not {}", other.described()),
        }
    }

    /// None unless it is a list.
    pub fn items(&self) -> Option<&[Self]> {
        let inner = self.conversion().map_or(self, |(_, inner)| inner);
        if let Self::List(items) = inner { Some(items) } else { None }
    }

    /// A list of numbers, where one alone needs no brackets.
    pub fn numbers(&self, what: &str) -> Result<Vec<Scalar>> {
        self.items()
            .unwrap_or(std::slice::from_ref(self))
            .iter()
            .map(|item| item.number(what))
            .collect()
    }
}
