//! Which nodes write and read each value, and so an order in which they can run.

use std::collections::{BTreeMap, BTreeSet};

use super::proto::NodeProto;

/// Nodes are numbered by their position in the file.
pub struct Links<'m> {
    nodes: &'m [NodeProto],
    writers: BTreeMap<&'m str, Vec<usize>>,
    readers: BTreeMap<&'m str, Vec<usize>>,
}

impl<'m> Links<'m> {
    pub fn new(nodes: &'m [NodeProto]) -> Self {
        let by_value = |values: fn(&NodeProto) -> &Vec<String>| {
            let mut found = BTreeMap::<_, Vec<_>>::new();
            for (i, node) in nodes.iter().enumerate() {
                for value in values(node).iter().filter(|value| !value.is_empty()) {
                    found.entry(value.as_str()).or_default().push(i);
                }
            }
            found
        };
        Self {
            nodes,
            writers: by_value(|node| &node.output),
            readers: by_value(|node| &node.input),
        }
    }

    pub fn writers(&self, value: &str) -> &[usize] {
        self.writers.get(value).map_or(&[], Vec::as_slice)
    }

    pub fn readers(&self, value: &str) -> &[usize] {
        self.readers.get(value).map_or(&[], Vec::as_slice)
    }

    /// Every value whose cells go into these. What is read only for its shape does not count.
    pub fn ancestors<'v>(&self, values: impl Iterator<Item = &'v str>) -> BTreeSet<&'m str> {
        let (mut found, mut open): (_, Vec<usize>) =
            (BTreeSet::new(), values.flat_map(|value| self.writers(value)).copied().collect());
        while let Some(node) = open.pop().map(|i| &self.nodes[i]) {
            for value in
                node.input.iter().filter(|_| !matches!(&node.op_type[..], "Shape" | "Size"))
            {
                if found.insert(value.as_str()) {
                    open.extend(self.writers(value));
                }
            }
        }
        found
    }

    /// Every node, after those that it reads. ONNX asks for that order, but graph editors break it
    /// and runtimes forgive them. A cycle is cut where it is entered.
    pub fn running_order(&self) -> Vec<usize> {
        let mut order = vec![];
        let mut is_entered = vec![false; self.nodes.len()];
        // Each entry says whether the node's inputs have been dealt with.
        let mut pending: Vec<_> = (0..self.nodes.len()).rev().map(|i| (i, false)).collect();
        while let Some((i, is_ready)) = pending.pop() {
            if is_ready {
                order.push(i);
            } else if !std::mem::replace(&mut is_entered[i], true) {
                pending.push((i, true));
                let sources =
                    self.nodes[i].input.iter().filter_map(|value| self.writers(value).first());
                pending.extend(sources.map(|&source| (source, false)));
            }
        }
        order
    }
}
