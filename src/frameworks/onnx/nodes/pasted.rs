//! A pasted call as a node: its inputs in order or by name, and its attributes by name.

use itertools::Itertools;

use super::node::type_code;
use super::{Attribute, Input, Node, Operator, Under, Value};
use crate::error::{Result, refuse};
use crate::frameworks::python::{Argument, Call, Expr, check_input};
use crate::frameworks::{Rules, Setting};
use crate::ops::Step;
use crate::tensor::{DType, Scalar, Signature};

/// The one step that a call means on the current step's operands, and the rules that it runs under.
/// None if the call is not ONNX's.
pub fn pasted_step(call: &Call, current: Rules, at: Setting) -> Result<Option<(Rules, Step)>> {
    let Some(operator) = Operator::named(&call.name) else { return Ok(None) };
    let (name, node) = (operator.name, node_of(call, operator, at)?);
    let mut steps = node.translate(0, Under::OwnRules)?.steps;
    let named = node.inputs.iter().take(operator.tensor_count()).flatten().count();
    let is_in_order = |inputs: &[Value]| inputs.iter().copied().eq((0..named).map(Value::Input));
    if steps.len() > 1 || !is_in_order(&steps[0].1) {
        let names = steps.iter().map(|(step, _)| step.name()).join(", ");
        refuse!(as Unmodelled, "this {name} is more than one step on the current operands ({names}); add those as steps");
    }
    let step = match (steps.remove(0).0, call.cast) {
        (Step::OneHot(options), Some(dtype)) => Step::OneHot(options.dtype(dtype)),
        (_, Some(dtype)) => refuse!("converting to {dtype} is another step; leave it out"),
        (step, None) => step,
    };
    let kept = at.operands.len().min(step.arity().most);
    if kept != named {
        refuse!("this {name} names {named} of the {kept} tensors that the current step reads");
    }
    let rules = match current {
        _ if !operator.is_standard() => Rules::Popart,
        Rules::Onnx => Rules::Onnx,
        _ => Rules::Onnxruntime,
    };
    Ok(Some((rules, step)))
}

fn node_of(call: &Call, operator: Operator, at: Setting) -> Result<Node> {
    let (mut given, mut attributes) = (Vec::<Option<&Expr>>::new(), vec![]);
    for (i, (keyword, value)) in call.arguments().iter().enumerate() {
        let by_name = || operator.input_names().position(|name| name == keyword);
        match keyword.is_empty().then_some(i).or_else(by_name) {
            Some(position) if given.get(position).is_some_and(Option::is_some) => {
                refuse!("{keyword:.40} is given twice")
            }
            Some(position) => {
                given.resize(given.len().max(position + 1), None);
                given[position] = Some(value);
            }
            None if *value == Expr::None => {}
            None => attributes.push((keyword.clone(), attribute(value)?)),
        }
    }
    let input = |(position, value): (usize, Option<&Expr>)| match value {
        None | Some(Expr::None) => Ok(None),
        Some(value) if position >= operator.tensor_count() => {
            option(Argument::new(operator.input_names().nth(position).unwrap_or("an input"), value))
                .map(Some)
        }
        Some(value) if changes_nothing(operator, position, value) => Ok(None),
        Some(value) => tensor(operator, position, value, at).map(Some),
    };
    let inputs = given.into_iter().enumerate().map(input).collect::<Result<_>>()?;
    Ok(Node { operator, opset: at.opset, inputs, attributes, output_count: 1 })
}

/// A normalization's scale of ones, or its bias of zeros.
fn changes_nothing(operator: Operator, position: usize, value: &Expr) -> bool {
    let Expr::Call { callee, .. } = value else { return false };
    let Expr::Name(callee) = &**callee else { return false };
    matches!(operator.name, "LayerNormalization" | "InstanceNormalization")
        && matches!((position, callee.rsplit('.').next()), (1, Some("ones")) | (2, Some("zeros")))
}

/// The current step's operand in that place, whatever the call names it.
fn tensor(operator: Operator, position: usize, value: &Expr, at: Setting) -> Result<Input> {
    let name = operator.input_names().nth(position).unwrap_or("input");
    let Some(operand) = at.operands.get(position) else {
        refuse!(
            "this {} also reads its {name}, and the current step has no tensor for that. Leave it out, and add what it does as a further step",
            operator.name
        )
    };
    let written = Argument::new(name, value).number().ok().map(Scalar::to_f64);
    if written.is_none() || written != operand.number.map(Scalar::to_f64) {
        check_input(Some(value))?;
    }
    // A number takes its type from the tensor beside it.
    let typed = at.operands.iter().rfind(|other| other.number.is_none());
    let dtype = operand.number.and(typed).unwrap_or(operand).signature.dtype;
    Ok(Input { of: Signature::new(dtype, operand.shape()), cells: None })
}

fn option(argument: Argument) -> Result<Input> {
    let cells = numbers(argument)?;
    let of = Signature::new(argument.array_type().unwrap_or(DType::Float32), [cells.len()]);
    Ok(Input { of, cells: Some(cells) })
}

fn numbers(argument: Argument) -> Result<Vec<Scalar>> {
    match argument.given()? {
        Expr::List(_) => argument.items()?.into_iter().map(Argument::number).collect(),
        _ => Ok(vec![argument.number()?]),
    }
}

fn attribute(value: &Expr) -> Result<Attribute> {
    Ok(match (value, named_type(value)) {
        (_, Some(code)) => Attribute::Numbers(vec![code.into()]),
        (Expr::Text(text), _) => Attribute::Text(text.clone()),
        _ => Attribute::Numbers(numbers(Argument::new("an attribute", value))?),
    })
}

/// As in `TensorProto.FLOAT`, or `helper.np_dtype_to_tensor_dtype(np.dtype(np.float32))`.
fn named_type(value: &Expr) -> Option<i64> {
    match value {
        Expr::Name(name) | Expr::Text(name) => type_code(name),
        Expr::Call { callee, arguments } => match (&**callee, &arguments[..]) {
            (Expr::Name(callee), [(_, inner)]) if callee.ends_with("dtype") => named_type(inner),
            _ => None,
        },
        _ => None,
    }
}
