//! Flip and roll: the same cells, in another order along some axes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::counting;
use super::operator::{computed, differentiated};
use super::{
    About, Arity, Definition, Family, Field, FieldKind, Indexed, MovesCells, Op, Operand, Starter,
    Step, Typing,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{AxisRule, Border};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Signature, Tensor, Whole, shape};
use crate::writing::{Named, Working};

/// The options of a flip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Flip {
    /// The axes to reverse; all of them by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
}

impl Flip {
    /// Reverses every axis.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axes to reverse.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)) }
    }
}

/// The options of a roll.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Roll {
    /// How far the cells move towards the end, or towards the start if negative.
    pub(crate) shifts: Vec<Whole>,
    /// The axis of each shift. The shifts of an axis that is listed twice add up.
    pub(crate) axes: Vec<Whole>,
}

impl Roll {
    /// Takes a shift for each of `axes`.
    pub fn new(shifts: impl IntoIterator<Item = i64>, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { shifts: Whole::list(shifts), axes: Whole::list(axes) }
    }
}

impl Tensor {
    /// Reverses some axes.
    pub fn flip(&self, options: &Flip) -> Result<Self> {
        Step::Flip(options.clone()).applied_to(&[self])
    }

    /// Shifts the cells along some axes. Those that leave at one end come back at the other.
    pub fn roll(&self, options: &Roll) -> Result<Self> {
        Step::Roll(options.clone()).applied_to(&[self])
    }
}

impl Definition for Flip {
    fn about(&self) -> About {
        About {
            title: "Flip",
            family: Family::Rearranging,
            summary: "reverses axes, as a mirror does",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: const { &[Field::optional("axes", FieldKind::Wholes, "all")] },
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let input = &operands[0].signature;
        let mut rules = input.shape.iter().copied().map(AxisRule::identity).collect_vec();
        let axes = match &self.axes {
            Some(axes) => shape::distinct_axes(axes, input.rank()).at("axes")?,
            None => (0..input.rank()).collect(),
        };
        axes.into_iter().for_each(|axis| rules[axis] = AxisRule::reverse(input.shape[axis]));
        Ok(reordered("Flip", input, rules))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} reversed along {}", operands[0], shape::listed_axes(self.axes.as_deref()))
    }

    fn example(&self) -> Value {
        json!({"input": counting(&[3, 4]), "step": {"axes": [1]}, "upstream": {"kind": "count"}})
    }
}

impl Definition for Roll {
    fn about(&self) -> About {
        About {
            title: "Roll",
            family: Family::Rearranging,
            summary: "shifts along axes, and wraps around at the end",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[
                Field { key: "shifts", label: "shifts", kind: FieldKind::Wholes, default: None },
                Field { key: "axes", label: "axes", kind: FieldKind::Wholes, default: None },
            ],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let input = &operands[0].signature;
        if self.shifts.len() != self.axes.len() {
            refuse!(at "shifts", "each axis takes one shift, but axes has {} entries and shifts has {}", self.axes.len(), self.shifts.len());
        }
        let mut rules = input.shape.iter().copied().map(AxisRule::identity).collect_vec();
        for (i, (shift, &axis)) in self.shifts.iter().zip(&self.axes).enumerate() {
            let rule = &mut rules[shape::axis(axis, input.rank()).at(format_args!("axes[{i}]"))?];
            *rule = rolled(*rule, rule.lead as i64 + shift.0 % rule.len.max(1) as i64);
        }
        Ok(reordered("Roll", input, rules))
    }

    fn describe(&self, operands: &[String]) -> String {
        let (shifts, axes) =
            (self.shifts.iter().join(" and "), shape::listed_axes(Some(&self.axes)));
        format!("{} rolled by {shifts} along {axes}", operands[0])
    }

    fn starter(&self, _: &[usize]) -> Starter {
        Starter::options(json!({"shifts": [1], "axes": [-1]}))
    }

    fn example(&self) -> Value {
        let step = json!({"shifts": [1], "axes": [1]});
        json!({"input": counting(&[3, 4]), "step": step, "upstream": {"kind": "count"}})
    }
}

fn rolled(rule: AxisRule, shift: i64) -> AxisRule {
    let lead = shift.rem_euclid(rule.len.max(1) as i64) as isize;
    AxisRule { lead, border: if lead == 0 { Border::Constant } else { Border::Wrap }, ..rule }
}

fn reordered(title: &'static str, input: &Signature, rules: Vec<AxisRule>) -> Op {
    Op::array(ReorderOp { title, indexed: Indexed::new(input.dtype, rules, false) })
}

#[derive(Clone, Debug)]
struct ReorderOp {
    title: &'static str,
    indexed: Indexed,
}

impl MovesCells for ReorderOp {
    fn indexed(&self) -> &Indexed {
        &self.indexed
    }

    fn working(&self, x: &Named, result: &[usize]) -> Working {
        let rules = &self.indexed.rules;
        let sum = |(rule, i): (&AxisRule, &usize)| match rule.lead {
            0 if rule.step < 0 => format!("{} − {i}", rule.first),
            0 => i.to_string(),
            shift => format!("({i} − {shift}) mod {}", rule.len),
        };
        let source = x.cell(&self.indexed.source(result).unwrap_or_default());
        Working::formula(match rules.iter().all(AxisRule::is_identity) {
            true => source,
            false => {
                format!("{x}[{}] = {source}", rules.iter().zip(result).map(sum).join(", "))
            }
        })
    }
}

impl Lower for ReorderOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.indexed.output, Some(site.x()));
        let from = graph.index(site.x(), &self.indexed.rules);
        let moved = vec![Transfer { from, to, flow: Flow::Operand }];
        let y = computed(self, graph, site, self.title, to, moved);
        graph.note(site.whereabouts(Some(site.x())));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let back = |rule: &AxisRule| rolled(*rule, -rule.lead as i64);
        let from = graph.index(site.incoming, &self.indexed.rules.iter().map(back).collect_vec());
        let to = graph.allocate_like(site.name, site.x());
        let moved = vec![Transfer { from, to, flow: Flow::Operand }];
        Ok(differentiated(self, graph, site, &format!("{} back", self.title), to, moved))
    }
}
