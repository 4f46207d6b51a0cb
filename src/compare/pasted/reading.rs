//! Runs a pasted call on the current step's tensors, and takes the steps that it makes.

use std::rc::Rc;

use itertools::Itertools;

use super::steps::{CallMeaning, PastedOperand};
use super::text::{Pasted, Unknown};
use crate::error::{Result, refuse};
use crate::frameworks::onnx::nodes::{self, Constant, Further, Wire};
use crate::frameworks::{Rules, python};
use crate::ops::{Operand, Step};
use crate::python::syntax::ExprKind;
use crate::scene::{Fill, Run, Source};
use crate::script::{self, Conditions, Given};
use crate::tensor::{DType, Signature, Tensor};

/// The most ways of matching a call's names to the step's operands that are tried.
const MAX_ORDERS: usize = 6;

pub struct CallReader<'a> {
    pub run: &'a Run,
    /// The index of the current step, or the number of steps if there is none.
    pub k: usize,
    pub pasted: Pasted<'a>,
    /// The ids of that step's operands.
    pub ids: Vec<usize>,
}

impl CallReader<'_> {
    pub fn cells(&self) -> Vec<Tensor> {
        self.ids.iter().map(|&id| self.run.values()[id].clone()).collect()
    }

    /// The step's operands, with these cells in place of their own.
    pub fn operands(&self, cells: &[Tensor]) -> Vec<Operand> {
        let operand = |(&id, own): (&usize, &Tensor)| Operand {
            signature: own.signature(),
            ..self.run.plan().operands[id].clone()
        };
        self.ids.iter().zip(cells).map(operand).collect()
    }

    /// A tensor of the scene that is there before the step.
    fn earlier(&self, name: &str) -> Option<usize> {
        let id = self.run.id(name).ok()?;
        self.run.topology().producer(id).is_none_or(|k| k < self.k).then_some(id)
    }

    /// Reads the call on these cells, which stand for the step's operands.
    pub fn read(&self, cells: &[Tensor]) -> Result<CallMeaning> {
        if let Some(reading) = self.as_node(cells)? {
            return Ok(reading);
        }
        // A subscript or a method could belong to any library, so the scene's is tried first.
        let has_method = self.pasted.unknowns.iter().any(|own| own.has_method);
        let others = if has_method {
            [Rules::Pytorch, Rules::Numpy]
        } else {
            [Rules::Numpy, Rules::Pytorch]
        };
        let libraries =
            [self.run.scene().rules].into_iter().chain(others).filter(|own| own.is_library());
        let libraries = libraries
            .unique_by(|own| own.title())
            .take(if self.pasted.names_a_library() { 1 } else { 3 });
        let mut readings = libraries.map(|library| self.in_library(library, cells));
        let first = readings.next().expect("there are libraries");
        first.or_else(|error| readings.find(Result::is_ok).unwrap_or(Err(error)))
    }

    /// The call's first names stand for the step's operands, and any further ones for the scene's
    /// tensors of those names.
    fn in_library(&self, library: Rules, cells: &[Tensor]) -> Result<CallMeaning> {
        let (unknowns, names) = (&self.pasted.unknowns, &self.run.topology().names);
        let count = unknowns.len().min(cells.len());
        let further = unknowns[count..]
            .iter()
            .map(|own| self.earlier(&own.name).map(PastedOperand::Tensor).ok_or(own));
        let further: Vec<_> = further.collect::<Result<_, _>>().or_else(has_no_value)?;
        let slot_of = |own: &Unknown| self.ids.iter().position(|&id| names[id] == own.name);
        let named = unknowns[..count].iter().map(slot_of).collect::<Option<Vec<_>>>();
        // If the call uses the step's own names, their order matters: `w @ x` is not `x @ w`.
        let orders = match named.filter(|slots| slots.len() > 1) {
            Some(slots) => vec![slots],
            None => (0..count).permutations(count).take(MAX_ORDERS).collect(),
        };
        let mut readings = orders.into_iter().map(|slots| {
            let terms =
                slots.into_iter().map(PastedOperand::Operand).chain(further.iter().cloned());
            self.with_terms(&terms.collect_vec(), library, cells)
        });
        let is_in_order = |own: &Result<CallMeaning>| {
            own.as_ref().is_ok_and(|own| own.steps.len() > 1 || own.plain().is_some())
        };
        let first = readings.next().expect("there is an order");
        if is_in_order(&first) { first } else { readings.find(is_in_order).unwrap_or(first) }
    }

    /// `terms` has a tensor for each of the call's unknown names.
    fn with_terms(
        &self,
        terms: &[PastedOperand],
        library: Rules,
        cells: &[Tensor],
    ) -> Result<CallMeaning> {
        let (scene, unknowns, operands) =
            (self.run.scene(), &self.pasted.unknowns, self.operands(cells));
        let (mut values, mut bound) = (vec![], vec![]);
        for (unknown, term) in unknowns.iter().zip(terms) {
            match term {
                &PastedOperand::Operand(slot) if operands[slot].number.is_some() => values.push(
                    format!("({})", python::operands(&[String::new()], &operands[slot..])[0]),
                ),
                _ => {
                    values.push(unknown.variable());
                    bound.push((unknown.variable(), term.clone()));
                }
            }
        }
        if self.pasted.is_bare_layer() {
            bound.push(("x".into(), PastedOperand::Operand(0)));
        }
        let given = bound.iter().map(|(name, term)| {
            let own = term.cells(self.run, cells, &[])?;
            Ok(Given {
                name: name.clone(),
                signature: own.signature(),
                cells: Rc::new(move || Ok(own.clone())),
            })
        });
        // Only with 64-bit types switched on could JAX have such an input.
        let is_jax =
            self.pasted.names_jax() || library == Rules::Jax && !self.pasted.names_a_library();
        let is_wide =
            operands.iter().any(|own| own.number.is_none() && own.signature.dtype.width() == 8);
        let setting =
            if is_jax && is_wide { "jax.config.update('jax_enable_x64', True); " } else { "" };
        let is_subscript = matches!(self.pasted.call.kind, ExprKind::Index(..));
        let conditions = Conditions {
            library,
            opset: scene.opset,
            target: scene.target,
            ..Conditions::default()
        };
        let script = script::translate(
            &self.pasted.program(&values, setting),
            given.collect::<Result<_>>()?,
            conditions,
        );
        let script = script.map_err(|error| {
            let is_foreign = |own: &&Unknown| own.has_method && self.earlier(&own.name).is_none();
            let remark = unknowns
                .iter()
                .find(is_foreign)
                .map(|own| format!(". Here {:.40} is taken for a tensor", own.name));
            let reason = format!("{}{}", error.reason_without_line(), remark.unwrap_or_default());
            crate::Error::new(reason).of_kind(error.kind())
        })?;
        let mut reading =
            CallMeaning::of_script(&script, is_subscript, &bound, self.run, cells, &operands)?;
        if !reading.terms().any(|term| matches!(term, PastedOperand::Operand(_))) {
            refuse!("the call reads no tensor of this step; write x for its input");
        }
        if unknowns.len() <= 1
            && matches!(scene.steps.get(self.k), Some(Step::Conv(_) | Step::ConvTranspose(_)))
        {
            reading.use_the_steps_weights(cells);
        }
        Ok(reading.without_unit_axes(self.run, cells))
    }

    /// None unless the call is of an ONNX operator.
    fn as_node(&self, cells: &[Tensor]) -> Result<Option<CallMeaning>> {
        let (scene, operands) = (self.run.scene(), self.operands(cells));
        let signature = |name: &str| Some(self.run.values()[self.earlier(name)?].signature());
        let at = scene.setting(&operands);
        let Some(node) =
            nodes::pasted_step(&self.pasted.call, self.pasted.text, scene.rules, at, &signature)?
        else {
            return Ok(None);
        };
        let term = |value: &Wire| {
            Ok(match *value {
                Wire::Input(i) => match node.further.iter().find(|(position, _)| *position == i) {
                    Some((_, Further::Named(name))) => PastedOperand::Tensor(self.run.id(name)?),
                    Some((_, Further::Written(name, own))) => {
                        PastedOperand::Made(name.to_lowercase(), own.clone())
                    }
                    None => PastedOperand::Operand(i),
                },
                Wire::Constant(i) => {
                    let (name, constant) = &node.translation.constants[i];
                    PastedOperand::Made(
                        name.to_string(),
                        match constant {
                            Constant::Cells(own) => own.clone(),
                            Constant::Count { shape, start } => Source::Filled(
                                Signature::new(DType::Int64, &shape[..]),
                                Fill::count(*start),
                            )
                            .build()?,
                        },
                    )
                }
                Wire::Step(i) => PastedOperand::Step(i),
                Wire::Number(number) => PastedOperand::Number(number),
            })
        };
        let steps = node.translation.steps.iter();
        let steps = steps.map(|(step, values)| {
            Ok((step.clone(), values.iter().map(term).collect::<Result<_>>()?))
        });
        Ok(Some(CallMeaning {
            rules: node.rules,
            steps: steps.collect::<Result<_>>()?,
            caveat: None,
        }))
    }
}

fn has_no_value<T>(unknown: &Unknown) -> Result<T> {
    refuse!(
        "the name {:.40} has no value here; write its value, or add an input of that name",
        unknown.name
    )
}
