//! Which module each node of a model belongs to, and readable names for its values.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::analysis::Analysis;
use super::proto::NodeProto;
use crate::limits::MAX_TITLE_LETTERS;
use crate::writing::notation::subscript;

impl NodeProto {
    /// Its modules, each relative to the one before. An index stays with its list, as in `layer.0`.
    fn module_parts(&self) -> Vec<String> {
        let (mut parts, mut outer) = (Vec::<String>::new(), String::new());
        for module in self.modules().into_iter().dedup() {
            let own = module.strip_prefix(&outer).unwrap_or(&module);
            match parts.last_mut() {
                Some(list) if own.parse::<usize>().is_ok() => *list = format!("{list}.{own}"),
                _ => parts.push(own.into()),
            }
            outer = format!("{module}.");
        }
        parts.iter().filter(|part| !part.is_empty()).map(|part| ending(part)).collect()
    }

    /// Its operator, unless someone has given it a name of its own.
    fn word(&self) -> String {
        let is_generated = self.name.contains('/')
            || self.name.starts_with("node_")
            || ["", &self.op_type].iter().any(|word| word.eq_ignore_ascii_case(stem(&self.name)));
        ending(if is_generated { &self.op_type } else { &self.name })
    }
}

/// For each node, its modules and then itself. Siblings of one kind are numbered: `Add₁`, `Add₂`.
pub fn scopes(nodes: &[&NodeProto]) -> Vec<Vec<String>> {
    let plain = |node: &&NodeProto| [node.module_parts(), vec![node.word()]].concat();
    let all = nodes.iter().map(plain).collect_vec();
    let modules: BTreeSet<_> =
        all.iter().flat_map(|scope| (1..scope.len()).map(|depth| &scope[..depth])).collect();
    let (counts, mut numbers) = (all.iter().counts(), BTreeMap::<_, usize>::new());
    let numbered = |scope| {
        let mut own = Vec::clone(scope);
        if counts[scope] > 1 || modules.contains(&scope[..]) {
            let number = numbers.entry(scope).and_modify(|number| *number += 1).or_insert(1);
            own[scope.len() - 1] += &subscript(*number);
        }
        own
    };
    all.iter().map(numbered).collect()
}

impl Analysis<'_> {
    /// The title of a value that comes into a scene. `reader` is the first node to read it.
    pub fn title(&self, value: &str, reader: &NodeProto) -> String {
        let within =
            |node: &NodeProto, word| ending(&[node.module_parts(), vec![word]].concat().join("."));
        let writer = self.writer(value);
        if !self.is_weight(value) {
            return writer.map_or_else(|| ending(value), |node| within(node, node.word()));
        }
        let is_generated = value.starts_with('/')
            || value.contains("::")
            || (!value.contains('.') && writer.is_some())
            || ["", "val"].contains(&stem(value));
        if !is_generated {
            return ending(value);
        }
        let role = match (&reader.op_type[..], reader.input.iter().position(|own| own == value)) {
            ("Conv" | "ConvTranspose" | "Gemm" | "MatMul", Some(1)) => "weight",
            ("Conv" | "ConvTranspose" | "Gemm", Some(2)) => "bias",
            _ => "constant",
        };
        within(reader, role.into())
    }
}

/// A name without the number that an exporter puts after it.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_')
}

/// As much of the end of a text as a title can hold, with room left for a number.
fn ending(text: &str) -> String {
    let letters = text.trim().chars().filter(|letter| !letter.is_control()).collect_vec();
    match letters.len() {
        0 => "unnamed".into(),
        count => letters[count.saturating_sub(MAX_TITLE_LETTERS - 8)..].iter().collect(),
    }
}
