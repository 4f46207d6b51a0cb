//! What an expression can stand for.

use std::rc::Rc;

use super::graph::{Id, Term};
use crate::error::{Result, refuse};
use crate::frameworks::python::syntax::Function;
use crate::tensor::{Bound, DType, Scalar};

/// Of one list, nested ones included.
pub const MAX_ITEMS: usize = 1 << 16;
const MAX_NESTING: usize = 16;

#[derive(Clone, Debug)]
pub enum Value {
    None,
    Ellipsis,
    Number(Scalar),
    Text(String),
    List {
        items: Rc<[Value]>,
        is_tuple: bool,
    },
    /// `start:end:step`
    Range([Option<i64>; 3]),
    Tensor(Id),
    /// A module, a type or a library's function, by its dotted name.
    Path(String),
    /// A method or a layer: a library's function with some of its arguments.
    Partial(Rc<Partial>),
    Function(Rc<Function>),
    /// What `torch.max(x, dim)` gives. Its indices are worked out only if they are used.
    Extremes {
        values: Id,
        of: Id,
        axis: usize,
        is_least: bool,
    },
    /// What can be passed around but not used, and why.
    Unusable(&'static str),
}

#[derive(Clone, Debug)]
pub struct Partial {
    pub path: String,
    pub leading: Vec<Value>,
    pub keywords: Vec<(String, Value)>,
}

impl From<Id> for Value {
    fn from(id: Id) -> Self {
        Self::Tensor(id)
    }
}

impl From<Term> for Value {
    fn from(term: Term) -> Self {
        match term {
            Term::Tensor(id) => Self::Tensor(id),
            Term::Number(number) => Self::Number(number),
        }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number((count as i64).into())
    }
}

impl Value {
    pub const GRADIENT: Self =
        Self::Unusable("a gradient, which the page shows but code cannot use");

    pub fn tuple(items: impl IntoIterator<Item: Into<Self>>) -> Self {
        Self::List { items: items.into_iter().map(Into::into).collect(), is_tuple: true }
    }

    pub fn partial(path: &str, leading: Vec<Self>, keywords: Vec<(String, Self)>) -> Self {
        Self::Partial(Rc::new(Partial { path: path.into(), leading, keywords }))
    }

    /// How many values it holds. Lists can hold each other, so this stops at the limits.
    pub fn weight(&self) -> Result<usize> {
        fn count(value: &Value, depth: usize, so_far: &mut usize) -> Result<()> {
            *so_far += 1;
            if depth > MAX_NESTING || *so_far > MAX_ITEMS {
                refuse!(as Limit, "a list holds at most {MAX_ITEMS} items, nested at most {MAX_NESTING} deep");
            }
            let mut inner = |item| count(item, depth + 1, so_far);
            match value {
                Value::List { items, .. } => items.iter().try_for_each(inner),
                Value::Partial(partial) => partial
                    .leading
                    .iter()
                    .chain(partial.keywords.iter().map(|(_, value)| value))
                    .try_for_each(&mut inner),
                _ => Ok(()),
            }
        }
        let mut total = 0;
        count(self, 0, &mut total).map(|()| total)
    }

    pub fn described(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Ellipsis => "...".into(),
            Self::Number(number) => number.to_string(),
            Self::Text(text) => format!("\"{text:.40}\""),
            Self::List { .. } => "a list".into(),
            Self::Range(_) => "a range".into(),
            Self::Tensor(_) => "a tensor".into(),
            Self::Path(path) => format!("{:.60}", path.trim_start_matches("builtins.")),
            Self::Partial(partial) if partial.path.starts_with("Tensor.") => {
                format!(
                    "the method {:.40}, which needs () to be called",
                    &partial.path["Tensor.".len()..]
                )
            }
            Self::Partial(_) | Self::Function(_) => "a function".into(),
            Self::Extremes { .. } => "a pair of values and indices; take its .values".into(),
            Self::Unusable(what) => (*what).into(),
        }
    }

    pub fn not<T>(&self, wanted: &str) -> Result<T> {
        refuse!("{wanted} is needed here, but this is {}", self.described())
    }

    pub fn text(&self) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { self.not("text in quotes") }
    }

    /// A type of a library's, or of Python's own, which `usual` turns into one.
    pub fn dtype(&self, usual: impl Fn(Scalar) -> DType) -> Option<DType> {
        match self {
            Self::Path(path) | Self::Text(path)
                if matches!(path.as_str(), "builtins.float" | "float") =>
            {
                Some(usual(0.0.into()))
            }
            Self::Path(path) | Self::Text(path)
                if matches!(path.as_str(), "builtins.int" | "int") =>
            {
                Some(usual(0.into()))
            }
            Self::Path(path) | Self::Text(path) => DType::in_python(path),
            _ => None,
        }
    }
}

pub fn whole(number: Scalar) -> Result<i64> {
    match number {
        Scalar::Float(_) => {
            refuse!("a whole number is needed here, but this is the float {:?}", number.to_f64())
        }
        _ => Bound::try_from(Scalar::Int(number.to_integer().unwrap_or_default()))
            .map(|bound| bound.0),
    }
}
