//! Finds the places where version 1 may have made different steps from the same code. Step numbers
//! and generated names after such a place are dropped with a notice.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbering::{has, operators_of};
use crate::error::Span;
use crate::frameworks::Rules;
use crate::python::TreePart;
use crate::python::syntax::{Expr, ExprKind, Program, StatementKind};
use crate::scene::Plan;
use crate::script::{Script, ScriptStep};

/// Calls that become operators that version 1 had, but not the ones that they became then.
const REBUILT: &str = "square leaky_relu split chunk array_split unbind unstack meshgrid select \
    tile repeat full full_like outer clip_by_value insert abs std var norm vector_norm gather \
    linspace batch_normalization softmax_cross_entropy_with_logits dot_product_attention";
/// Calls that, where they make no step today, made none then.
const STEPLESS: &str = "len size dim numel item tolist tuple list backward gradient watch grad \
    value_and_grad jit contiguous detach stop_gradient requires_grad_ numpy cpu cuda shape \
    zeros_like ones_like rand_like randn_like from_numpy asarray Parameter Variable";
/// The same holds for these only if the scene has their value. Otherwise their step may be left out.
const CONVERSIONS: &str = "to float double long int type astype reshape view flatten squeeze \
    expand view_as reshape_as expand_as type_as";
/// Version 1 did not even work out the arguments of these.
const SHOWING: &str = "print display plot imshow scatter hist";

pub struct Doubts<'a> {
    script: &'a Script,
    program: &'a Program,
    plan: &'a Plan,
    nodes: FxHashMap<Span, &'a Expr>,
}

/// An expression that may have made steps then, and makes none now.
pub struct Gap {
    /// The last tensor that the run had made before it.
    pub after: usize,
    /// Whether the scene has left out its value too, which might then have been any operator's.
    pub is_dropped: bool,
}

impl<'a> Doubts<'a> {
    pub fn new(script: &'a Script, program: &'a Program, plan: &'a Plan) -> Self {
        let mut nodes = FxHashMap::default();
        let mut open = program.statements.iter().map(TreePart::Statement).collect_vec();
        while let Some(part) = open.pop() {
            let is_skipped = match part {
                TreePart::Statement(own) => matches!(own.action, StatementKind::Assert(..)),
                TreePart::Node(node) => callee(node).is_some_and(|name| has(SHOWING, name)),
            };
            if !is_skipped {
                if let Some(node) = part.node() {
                    // A decorator has the same span as the call that applies it.
                    nodes.entry(node.span).or_insert(node);
                }
                open.extend(part.children());
            }
        }
        Self { script, program, plan, nodes }
    }

    pub fn gaps(&self) -> Vec<Gap> {
        let Self { script, program, .. } = self;
        // For each expression that gives a tensor, the last tensor there was when it first did.
        let (mut times, mut latest) = (FxHashMap::default(), 0);
        for (span, name) in &script.expressions {
            latest = script.clues[name].position.max(latest);
            times.entry(*span).or_insert(latest);
        }
        let with_steps: FxHashSet<_> = script.steps.iter().map(|step| step.span).collect();
        let defined = self.nodes.values().filter_map(|node| function_name(node)).collect_vec();
        let gap = |node: &Expr| {
            let (name, is_dropped) = (callee(node).unwrap_or(""), !times.contains_key(&node.span));
            let operands = operands(node);
            let is_users = matches!(&node.kind, ExprKind::Call(callee, _)
                if callee.name().is_some_and(|own| program.assigned.contains(own)));
            // Version 1 passed over decorators, and rounded even plain numbers with steps.
            if (is_users && operands.iter().any(|own| function_name(own).is_some()))
                || (has("floor ceil sign", name) && !node.span.of(&script.code).starts_with("math"))
            {
                return Some(Gap { after: 0, is_dropped });
            }
            let after = *operands.iter().filter_map(|own| times.get(&own.span)).max()?;
            let is_builtin =
                matches!(&node.kind, ExprKind::Call(callee, _) if callee.name().is_some());
            let is_harmless = has(STEPLESS, name)
                || (has(CONVERSIONS, name) && (!is_dropped || is_builtin))
                || (is_users && (!is_dropped || defined.contains(&name)));
            (!is_harmless).then_some(Gap { after, is_dropped })
        };
        self.nodes
            .values()
            .filter(|node| !with_steps.contains(&node.span))
            .copied()
            .filter_map(gap)
            .collect()
    }

    /// Whether the old steps of an expression follow from today's, one by one.
    pub fn is_known(&self, call: &[(usize, &ScriptStep)]) -> bool {
        let first = call[0].1;
        let uses = |operator: &str| call.iter().any(|(_, step)| step.step.name() == operator);
        let is_known_here = match self.nodes.get(&first.span) {
            // A statement such as `x += 1` makes further steps only to bring views up to date.
            None => call.len() == 1,
            Some(node) => match &node.kind {
                ExprKind::Name(_) => call.len() == 1 && uses("stop_gradient"),
                ExprKind::Index(..) => !uses("gather") && !uses("transpose"),
                ExprKind::Call(_, passed) => {
                    let name = callee(node).unwrap_or("");
                    let is_empty = |own: &Expr| own.items().is_some_and(<[Expr]>::is_empty);
                    (!has(REBUILT, name) || uses("abs"))
                        && (!name.ends_with('_') || uses("stop_gradient") && call.len() == 1)
                        && !passed.iter().any(|own| is_empty(&own.value))
                        && !(has("sum concatenate", name) && uses("reshape"))
                        && !(has("min max", name)
                            && first.dialect.rules == Rules::Jax
                            && !uses(name))
                }
                _ => true,
            },
        };
        // Casts on the way, a norm's statistics and Keras's first weights were put together otherwise.
        let has_statistics =
            uses("mean") || uses("reshape") || first.dialect.rules == Rules::Tensorflow;
        let is_reworked = call.len() > 1
            && (uses("cast")
                || uses("normalize") && has_statistics
                || uses("gather") && uses("stop_gradient"));
        is_known_here && !is_reworked && call.iter().all(|&(k, step)| self.is_known_step(k, step))
    }

    fn is_known_step(&self, k: usize, step: &ScriptStep) -> bool {
        let Plan { topology, operands, .. } = self.plan;
        let [read, made] =
            [topology.inputs[k][0], topology.result(k)].map(|id| &operands[id].signature);
        let is_otherwise = match (step.step.name(), step.dialect.rules) {
            ("slice", _) => read == made,
            ("cast", Rules::Jax) => read.dtype.is_float() && made.dtype.is_float(),
            ("sum", Rules::Jax) => !made.dtype.is_float(),
            _ => false,
        };
        operators_of(step).is_some() && !is_otherwise && !self.may_have_been_input(step)
    }

    /// Version 1 folded a step into an input if nothing that it read had a name.
    pub fn may_have_been_input(&self, step: &ScriptStep) -> bool {
        let is_loose = |name: &String| {
            let clue = &self.script.clues[name];
            let id = self.plan.topology.find(name);
            id.is_some_and(|id| self.plan.topology.producer(id).is_none())
                && clue.given.is_none()
                && clue.variable.is_none()
                && clue.holders.is_empty()
        };
        let name = self.nodes.get(&step.span).and_then(|node| callee(node)).unwrap_or("");
        has("argsort full full_like linspace", name)
            || (step.scope.is_none() && step.inputs.iter().flatten().all(is_loose))
    }
}

/// The last word of what a call calls. Of `jax.grad(f)(x)`, it is `grad`.
fn callee(node: &Expr) -> Option<&str> {
    let ExprKind::Call(called, _) = &node.kind else { return None };
    match &called.kind {
        ExprKind::Name(name) | ExprKind::Attribute(_, name) => Some(name),
        _ => callee(called),
    }
}

/// None unless it is made by `def`.
fn function_name(node: &Expr) -> Option<&str> {
    let ExprKind::Function(function) = &node.kind else { return None };
    (!function.name.starts_with('<')).then_some(&function.name)
}

/// What a call, an operator or an index works on, with the items of any list among them.
fn operands(node: &Expr) -> Vec<&Expr> {
    let direct = match &node.kind {
        ExprKind::Call(called, passed) => {
            let owner =
                if let ExprKind::Attribute(own, _) = &called.kind { Some(&**own) } else { None };
            owner.into_iter().chain(passed.iter().map(|own| &own.value)).collect()
        }
        ExprKind::Index(..)
        | ExprKind::Unary(..)
        | ExprKind::Binary(..)
        | ExprKind::Comparison(..) => {
            TreePart::Node(node).children().into_iter().filter_map(TreePart::node).collect()
        }
        _ => vec![],
    };
    direct.into_iter().flat_map(|own| own.items().unwrap_or(std::slice::from_ref(own))).collect()
}
