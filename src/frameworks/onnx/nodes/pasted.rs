//! A pasted call as a node: its inputs in order or by name, and its attributes by name.

use super::literal::{OnnxLiteral, path};
use super::node::type_code;
use super::{Attribute, NodeInput, OnnxNode, OnnxOperator, Translation, Under};
use crate::error::{Result, refuse};
use crate::frameworks::{Rules, Setting};
use crate::python::syntax::{self, ExprKind};
use crate::tensor::{DType, Scalar, Signature, Tensor};

pub struct PastedNode {
    /// The rules that the node runs under.
    pub rules: Rules,
    pub translation: Translation,
    /// The inputs that are not the current step's operands, each with its position.
    pub further: Vec<(usize, Further)>,
}

pub enum Further {
    /// A tensor of the scene.
    Named(String),
    /// A vector in the call, with ONNX's name for that input.
    Written(&'static str, Tensor),
}

/// The steps that a call means on the current step's operands, or None if the call is not ONNX's.
/// `find` gives the scene's other tensors by name.
pub fn pasted_step(
    call: &syntax::Expr,
    text: &str,
    current: Rules,
    at: Setting,
    find: &dyn Fn(&str) -> Option<Signature>,
) -> Result<Option<PastedNode>> {
    let ExprKind::Call(callee, passed) = &call.kind else { return Ok(None) };
    let named = |name: String| OnnxOperator::named(name.strip_prefix("op.").unwrap_or(&name));
    let Some(operator) = path(callee).and_then(named) else { return Ok(None) };
    let (mut given, mut attributes) = (Vec::<Option<OnnxLiteral>>::new(), vec![]);
    for (i, syntax::Passed { keyword, value, .. }) in passed.iter().enumerate() {
        let value = OnnxLiteral::new(value, text)?;
        let by_name = || operator.input_names().position(|name| name == keyword);
        match keyword.is_empty().then_some(i).or_else(by_name) {
            Some(position) if given.get(position).is_some_and(Option::is_some) => {
                refuse!("{keyword:.40} is given twice")
            }
            Some(position) => {
                given.resize(given.len().max(position + 1), None);
                given[position] = Some(value);
            }
            None if value == OnnxLiteral::None => {}
            None => attributes.push((keyword.clone(), attribute(&value)?)),
        }
    }
    let (mut inputs, mut further) = (vec![], vec![]);
    for (position, value) in given.iter().enumerate() {
        let name = operator.input_names().nth(position).unwrap_or("input");
        inputs.push(match value {
            None | Some(OnnxLiteral::None) => None,
            Some(value) if position >= operator.tensor_count() => Some(option(name, value)?),
            Some(value) if changes_nothing(operator, position, value) => None,
            Some(value) if position < at.operands.len() => Some(operand(position, value, at)?),
            Some(value) => {
                let (own, of) = beyond_the_step(name, value, at, find)?;
                further.push((position, own));
                Some(NodeInput { of, cells: None })
            }
        });
    }
    let node = OnnxNode { operator, opset: at.opset, inputs, attributes, output_count: 1 };
    let rules = match current {
        _ if !operator.is_standard() => Rules::Popart,
        Rules::Onnx => Rules::Onnx,
        _ => Rules::Onnxruntime,
    };
    Ok(Some(PastedNode { rules, translation: node.translate(0, Under::OwnRules)?, further }))
}

/// A normalization's scale of ones, or its bias of zeros.
fn changes_nothing(operator: OnnxOperator, position: usize, value: &OnnxLiteral) -> bool {
    let OnnxLiteral::Call(callee, _) = value else { return false };
    matches!(operator.name, "LayerNormalization" | "InstanceNormalization")
        && matches!((position, callee.rsplit('.').next()), (1, Some("ones")) | (2, Some("zeros")))
}

/// The current step's operand in that place, whatever the call names it.
fn operand(position: usize, value: &OnnxLiteral, at: Setting) -> Result<NodeInput> {
    let operand = &at.operands[position];
    let written = value.number("an input").ok().map(Scalar::to_f64);
    match value {
        _ if written.is_some() && written == operand.number.map(Scalar::to_f64) => {}
        OnnxLiteral::Name(name)
            if name.split('.').skip(1).any(|part| ["T", "mT", "H"].contains(&part)) =>
        {
            refuse!("{name:.40} is transposed, which is another step; write a plain name such as x")
        }
        OnnxLiteral::Name(_) => {}
        other => refuse!(
            "the input is {}; write a plain name such as x, for this step's input",
            other.described()
        ),
    }
    // A number takes its type from the tensor beside it.
    let typed = at.operands.iter().rfind(|other| other.number.is_none());
    let dtype = operand.number.and(typed).unwrap_or(operand).signature.dtype;
    Ok(NodeInput { of: Signature::new(dtype, operand.shape()), cells: None })
}

fn beyond_the_step(
    name: &'static str,
    value: &OnnxLiteral,
    at: Setting,
    find: &dyn Fn(&str) -> Option<Signature>,
) -> Result<(Further, Signature)> {
    if let OnnxLiteral::Name(own) = value {
        let Some(of) = find(own) else {
            refuse!(
                "the name {own:.40} has no value here; write the {name} as a list of numbers, or add an input of that name"
            );
        };
        return Ok((Further::Named(own.clone()), of));
    }
    let cells = value.numbers(name)?;
    let shape: Vec<_> = value.items().map(<[_]>::len).into_iter().collect();
    let of = Signature::new(value.array_type().unwrap_or(at.input.dtype), shape);
    Ok((Further::Written(name, Tensor::from_fn(&of, &mut |offset| cells[offset])?), of))
}

fn option(name: &str, value: &OnnxLiteral) -> Result<NodeInput> {
    let cells = value.numbers(name)?;
    let of = Signature::new(value.array_type().unwrap_or(DType::Float32), [cells.len()]);
    Ok(NodeInput { of, cells: Some(cells) })
}

fn attribute(value: &OnnxLiteral) -> Result<Attribute> {
    Ok(match (value, named_type(value)) {
        (_, Some(code)) => Attribute::Numbers(vec![code.into()]),
        (OnnxLiteral::Text(text), _) => Attribute::Text(text.clone()),
        _ => Attribute::Numbers(value.numbers("an attribute")?),
    })
}

/// As in `TensorProto.FLOAT`, or `helper.np_dtype_to_tensor_dtype(np.dtype(np.float32))`.
fn named_type(value: &OnnxLiteral) -> Option<i64> {
    match value {
        OnnxLiteral::Name(name) | OnnxLiteral::Text(name) => type_code(name),
        OnnxLiteral::Call(callee, arguments) if callee.ends_with("dtype") => {
            named_type(arguments.first()?)
        }
        _ => None,
    }
}
