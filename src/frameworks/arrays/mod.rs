//! The array operators in each framework: a table of calls, which writes them, and
//! the framework's own rules for types. What is in neither is not modelled, and says so.

pub(super) mod calls;
pub(super) mod shared;

use self::calls::{Calls, Notation};
use super::layers::{LayerCall, Layers};
use super::{Rules, Setting};
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::ops::{Family, Op, Operand, Reduce, Step, Typing, broadcast_shape};
use crate::tensor::DType;

pub struct Library {
    pub title: &'static str,
    pub typing: Typing,
    /// Refuses what the library refuses, and what is not modelled.
    pub check: fn(&Step, Setting) -> Result<()>,
    /// The operator, where the library departs from the default rules in more than its types.
    pub variant: fn(&Step, Setting, &Typing) -> Option<Result<Op>>,
    /// The usual name of its main module, such as `jnp`.
    pub module: &'static str,
    /// Its own rows come before those that it shares.
    pub calls: Calls,
    pub shared_calls: &'static [Calls],
    pub layers: &'static dyn Layers,
    /// An element type, as the library names it.
    pub type_name: fn(DType) -> String,
    /// A number as a scalar of some type, for calls that take no bare one.
    pub typed_number: fn(&str, DType) -> String,
}

impl Library {
    pub(super) fn resolve(&self, step: &Step, at: Setting) -> Result<Op> {
        if let Some(layer) = LayerCall::of(step, at)? {
            self.layers.check(&layer, at)?;
            layer.written(self.layers, &vec![String::new(); at.operands.len()])?;
            return step.resolve(at.operands, &self.typing);
        }
        self.written(step)?;
        let values = value_operands(step, at.operands);
        if values.iter().all(|operand| operand.number.is_some()) && *step != Step::Where {
            return Err(unmodelled(self.title, step, "numbers alone"));
        }
        let computes = matches!(
            step.about().family,
            Family::Arithmetic
                | Family::Activation
                | Family::Function
                | Family::Rounding
                | Family::Product
        );
        if (computes || matches!(step, Step::ShiftLeft | Step::ShiftRight))
            && !matches!(step, Step::Cast(_))
            && values.iter().all(|operand| operand.signature.dtype == DType::Bool)
        {
            return Err(unmodelled(self.title, step, "truth values"));
        }
        if let Step::Scatter(_) = step
            && (at.operands[1].number.is_some() || at.operands[1].signature.dtype != DType::Int64)
        {
            return Err(unmodelled(self.title, step, "offsets that are not an int64 tensor"));
        }
        let usual = step.resolve(at.operands, &self.typing);
        (self.check)(step, at)?;
        match usual {
            Ok(usual) => (self.variant)(step, at, &self.typing).unwrap_or(Ok(usual)),
            // These are written as several calls, which may well accept what the step does not.
            Err(_) if matches!(step, Step::Scatter(_) | Step::StopGradient | Step::Roll(_)) => {
                Err(unmodelled(self.title, step, "what the default rules refuse"))
            }
            refused => refused,
        }
    }

    fn written(&self, step: &Step) -> Result<&Notation> {
        let mut rows = self.calls.iter().chain(self.shared_calls.iter().copied().flatten());
        match rows.find(|(op, _)| *op == step.name()) {
            Some((_, written)) => Ok(written),
            None => {
                refuse!(as Unmodelled, "Tilescope has no model of {} in {}", step.name(), self.title)
            }
        }
    }
}

/// The operands whose types meet, which leaves out a condition and indices.
pub fn value_operands<'a>(step: &Step, operands: &'a [Operand]) -> &'a [Operand] {
    match step {
        Step::Where => &operands[1..],
        Step::Gather(_) | Step::Index(_) | Step::TakeAlong(_) | Step::Scatter(_) => &operands[..1],
        _ => operands,
    }
}

/// The options of a reduction over a list of axes.
pub fn reduction(step: &Step) -> Option<&Reduce> {
    use Step::{All, Any, Logsumexp, Max, Mean, Min, Norm, Prod, Sum};
    match step {
        Sum(options) | Mean(options) | Max(options) | Min(options) | Prod(options)
        | Any(options) | All(options) | Logsumexp(options) | Norm(options) => Some(options),
        _ => None,
    }
}

/// Whether a step works along one axis. Libraries differ in what that means for a scalar.
pub fn works_along_an_axis(step: &Step) -> bool {
    use Step::{Argmax, Argmin, Argsort, Cumprod, Cumsum, LogSoftmax, Sort};
    matches!(
        step,
        Argmax(_) | Argmin(_) | Cumsum(_) | Cumprod(_) | Sort(_) | Argsort(_) | LogSoftmax(_)
    )
}

/// The shape that the further operands of an index broadcast to.
pub fn shape_of_indices(at: Setting) -> Result<Vec<usize>> {
    broadcast_shape(&at.operands[1..])
}

/// Whether some operand after the first has a type for which `is_it` holds.
pub fn has_indices(at: Setting, is_it: fn(DType) -> bool) -> bool {
    at.operands[1..].iter().any(|indices| is_it(indices.signature.dtype))
}

pub fn no_idiom(title: &str, step: &Step) -> Error {
    Error::new(format!("{title} has no idiom for {}", step.name())).of_kind(ErrorKind::Unmodelled)
}

pub fn unmodelled(title: &str, step: &Step, what: &str) -> Error {
    let reason = format!("Tilescope has no model of {title}'s {} for {what}", step.name());
    Error::new(reason).of_kind(ErrorKind::Unmodelled)
}

/// Rewords a refusal of cells. The default rules refuse a few, such as a float that is cast to an
/// integer type too small for it. Frameworks mostly give some result there, and each a different
/// one.
pub fn on_bad_cells(rules: Rules, step: &Step, error: Error) -> Error {
    let refuses_too = match step {
        Step::Gather(_) | Step::Index(_) | Step::Scatter(_) => rules != Rules::Jax,
        Step::TakeAlong(_) => matches!(rules, Rules::Numpy | Rules::Onnx | Rules::Onnxruntime),
        Step::FloorDiv | Step::Mod | Step::TruncDiv | Step::Fmod => {
            matches!(rules, Rules::Pytorch | Rules::Tensorflow)
        }
        Step::Pow => rules == Rules::Numpy,
        Step::CrossEntropy => rules == Rules::Tensorflow,
        other => other.about().family == Family::Core,
    };
    if refuses_too || rules == Rules::Default || error.kind() != ErrorKind::Invalid {
        return error;
    }
    let reason = format!(
        "{}, and Tilescope has no model of what {} does then",
        error.reason(),
        rules.title()
    );
    Error::new(reason).of_kind(ErrorKind::Unmodelled).at(error.path())
}
