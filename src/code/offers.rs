//! Candidate arguments that would make a call produce a step with other options.

use itertools::Itertools;
use serde_json::{Value, json};

use super::tree::expression;
use crate::frameworks::python::truth;
use crate::ops::Step;
use crate::python::syntax::{Expr, ExprKind, Passed};

/// What libraries call an option, besides its own key.
const KEYWORDS: [(&str, &[&str]); 15] = [
    ("axes", &["dim", "axis", "dims"]),
    ("axis", &["dim"]),
    ("ceil", &["ceil_mode"]),
    ("countPads", &["count_include_pad"]),
    ("depth", &["num_classes"]),
    ("diagonal", &["k"]),
    ("dilations", &["dilation", "dilation_rate"]),
    ("epsilon", &["eps"]),
    ("keepDims", &["keepdim", "keepdims"]),
    ("outputPadding", &["output_padding"]),
    ("pads", &["padding"]),
    ("ratio", &["p", "rate"]),
    ("shape", &["size", "noise_shape"]),
    ("strides", &["stride"]),
    ("window", &["kernel_size", "pool_size"]),
];

#[derive(Clone, PartialEq)]
pub enum Literal {
    One(String),
    Items(Vec<Literal>),
}

impl Literal {
    fn of_node(node: &Expr, text: &str) -> Self {
        match node.items() {
            Some(items) => {
                Self::Items(items.iter().map(|item| Self::of_node(item, text)).collect())
            }
            None => Self::One(node.span.of(text).into()),
        }
    }

    fn of_option(value: &Value) -> Self {
        match value {
            Value::Array(items) => Self::Items(items.iter().map(Self::of_option).collect()),
            &Value::Bool(flag) => Self::One(truth(flag).into()),
            Value::Null => Self::One("None".into()),
            other => Self::One(other.to_string()),
        }
    }

    /// Replaces each innermost list with the one value that it repeats, if they all repeat one.
    fn shortened(&self) -> Option<Self> {
        let Self::Items(items) = self else { return None };
        match items.first()? {
            Self::One(_) => items.iter().all_equal_value().ok().cloned(),
            Self::Items(_) => {
                items.iter().map(Self::shortened).collect::<Option<_>>().map(Self::Items)
            }
        }
    }

    pub fn written(&self, is_list: bool) -> String {
        let Self::Items(items) = self else { return self.text().unwrap_or_default().into() };
        let inner = items.iter().map(|item| item.written(is_list)).join(", ");
        match (is_list, items.len()) {
            (true, _) => format!("[{inner}]"),
            (false, 1) => format!("({inner},)"),
            (false, _) => format!("({inner})"),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::One(text) = self { Some(text) } else { None }
    }
}

/// A value, and the keywords under which it might be passed.
pub struct Offer {
    pub value: Literal,
    pub keywords: Vec<String>,
}

#[derive(Default)]
pub struct Offers {
    /// Single changes, any one of which may be enough.
    pub each: Vec<Offer>,
    /// All that differs in the library's own spelling, by keyword or else by position.
    pub together: Vec<(Result<String, usize>, Literal)>,
    /// Keywords that the old spelling has and the new one lacks.
    pub stale: Vec<String>,
}

impl Offers {
    /// `spellings` are the library's calls for the old step and the new, with [`OPERAND`] for every
    /// tensor.
    pub fn new(old: &Step, new: &Step, spellings: [Option<String>; 2]) -> Self {
        let [before, after] = spellings.map(|text| text.map_or(vec![], |text| arguments(&text)));
        let stale = before.iter().filter(|(place, _)| after.iter().all(|(own, _)| own != place));
        let stale = stale.filter_map(|(place, _)| place.clone().ok()).collect();
        let together =
            after.into_iter().filter(|argument| !before.contains(argument)).collect_vec();

        let (was, is) = (json!(old), json!(new));
        let keys = [&is, &was].into_iter().flat_map(|own| own.as_object().into_iter().flatten());
        let changed =
            keys.map(|(key, _)| key).unique().filter(|&key| was[key] != is[key]).collect_vec();
        let keywords = |key: &String| {
            let known = KEYWORDS.iter().filter(|(own, _)| own == key).flat_map(|(_, words)| *words);
            known.map(|word| word.to_string()).chain([key.clone()]).collect_vec()
        };
        let spelled = together.iter().map(|(place, value)| match place {
            Ok(keyword) => (value.clone(), vec![keyword.clone()]),
            Err(_) => (value.clone(), changed.iter().flat_map(|key| keywords(key)).collect()),
        });
        let typed = changed.iter().filter(|&&key| !is[key].is_null());
        let typed = typed.map(|&key| (Literal::of_option(&is[key]), keywords(key)));
        let mut each = vec![];
        for (value, keywords) in spelled.chain(typed).chain(swap(new).map(|pair| (pair, vec![]))) {
            let forms = std::iter::successors(Some(value), Literal::shortened).collect_vec();
            each.extend(
                forms.into_iter().rev().map(|value| Offer { value, keywords: keywords.clone() }),
            );
        }
        Self { each, together, stale }
    }
}

pub const OPERAND: &str = "operand";

/// The two axes that a transpose exchanges, if it does no more.
fn swap(step: &Step) -> Option<Literal> {
    let Step::Transpose(options) = step else { return None };
    let axes = options.axes.iter().flatten().zip(0..);
    let moved =
        axes.filter(|&(axis, own)| axis.0 != own).map(|(_, own)| Literal::One(own.to_string()));
    Some(moved.collect_vec()).filter(|moved| moved.len() == 2).map(Literal::Items)
}

/// The options in a spelling's calls.
fn arguments(text: &str) -> Vec<(Result<String, usize>, Literal)> {
    let Some(whole) = expression(text) else { return vec![] };
    let is_option = |passed: &Passed| passed.value.walk().all(|node| node.name() != Some(OPERAND));
    let mut found = vec![];
    for node in whole.walk() {
        let ExprKind::Call(_, passed) = &node.kind else { continue };
        for (i, one) in passed.iter().enumerate().filter(|(_, one)| is_option(one)) {
            let place = if one.keyword.is_empty() { Err(i) } else { Ok(one.keyword.clone()) };
            found.push((place, Literal::of_node(&one.value, text)));
        }
    }
    found
}
