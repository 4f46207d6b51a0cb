//! One call or subscript whose arguments are written out, with no arithmetic and no variables.

use crate::error::{Result, refuse};
use crate::python::syntax::{Action, Kind, Node};
use crate::tensor::Scalar;

const MAX_LENGTH: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    None,
    Number(Scalar),
    Text(String),
    /// With its dots, such as `np.pad`. `...` is a name too.
    Name(String),
    /// A list or a tuple.
    List(Vec<Expr>),
    /// `start:end:step`, with `None` for what is left out.
    Range(Box<[Expr; 3]>),
    /// A positional argument has an empty keyword.
    Call {
        callee: Box<Expr>,
        arguments: Vec<(String, Expr)>,
    },
    Index(Box<Expr>, Vec<Expr>),
    /// `.name` after a call or a subscript.
    Attribute(Box<Expr>, String),
}

impl Expr {
    pub fn described(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Number(value) => value.to_string(),
            Self::Text(text) => format!("\"{text:.40}\""),
            Self::Name(name) => format!("the name {name:.40}"),
            Self::List(_) => "a list".into(),
            Self::Range(_) => "a range".into(),
            Self::Call { .. } => "a call".into(),
            Self::Index(..) => "a subscript".into(),
            Self::Attribute(_, name) => format!("the attribute {name:.40}"),
        }
    }
}

/// One expression, less any prompt, assignment, `return` or comments around it.
pub fn parse(text: &str) -> Result<Expr> {
    if text.len() > MAX_LENGTH {
        refuse!(as Limit, "a call takes at most {MAX_LENGTH} characters, and this has {}", text.len());
    }
    match &crate::python::parse(text)?.statements[..] {
        [only] => match &only.action {
            Action::Assign { value, .. } | Action::Evaluate(value) | Action::Return(value) => {
                literal(value, text)
            }
            Action::Annotate { value: Some(value), .. } => literal(value, text),
            _ => refuse!("this is neither a call nor a slice"),
        },
        [] => refuse!("the text ends where a value should be"),
        _ => refuse!("paste one call at a time; the code view takes several lines"),
    }
}

fn literal(node: &Node, text: &str) -> Result<Expr> {
    let all =
        |nodes: &[Node]| nodes.iter().map(|node| literal(node, text)).collect::<Result<Vec<_>>>();
    Ok(match &node.kind {
        Kind::None => Expr::None,
        Kind::Ellipsis => Expr::Name("...".into()),
        Kind::Number(number) => Expr::Number(*number),
        Kind::Text(text) => Expr::Text(text.clone()),
        Kind::Name(name) => named(name.clone()),
        Kind::Attribute(base, name) => match literal(base, text)? {
            Expr::Name(path) => named(format!("{path}.{name}")),
            other => Expr::Attribute(other.into(), name.clone()),
        },
        Kind::List(items) | Kind::Tuple(items) => Expr::List(all(items)?),
        Kind::Call(callee, passed) => {
            let arguments =
                passed.iter().map(|one| Ok((one.keyword.clone(), literal(&one.value, text)?)));
            Expr::Call {
                callee: literal(callee, text)?.into(),
                arguments: arguments.collect::<Result<_>>()?,
            }
        }
        Kind::Index(base, index) => match &index.kind {
            Kind::Tuple(items) => Expr::Index(literal(base, text)?.into(), all(items)?),
            _ => Expr::Index(literal(base, text)?.into(), vec![literal(index, text)?]),
        },
        Kind::Slice(parts) => Expr::Range(all(&parts[..])?.try_into().expect("it has three parts")),
        Kind::Unary("-", operand) => match literal(operand, text)?.unwrapped() {
            Expr::Number(Scalar::Int(value)) => Expr::Number(Scalar::Int(value.saturating_neg())),
            Expr::Number(value) => Expr::Number((-value.to_f64()).into()),
            other => refuse!("{} has no value here; write the number", other.described()),
        },
        _ => {
            refuse!(
                "\"{:.20}\" is arithmetic, which is not evaluated; write its result",
                node.span.of(text)
            )
        }
    })
}

fn named(path: String) -> Expr {
    match path.rsplit('.').next().unwrap_or_default() {
        "INT64_MIN" => Expr::Number(i64::MIN.into()),
        "INT64_MAX" | "maxsize" => Expr::Number(i64::MAX.into()),
        "newaxis" => Expr::None,
        last => last.parse().map_or(Expr::Name(path), Expr::Number),
    }
}
