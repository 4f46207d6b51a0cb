//! A scene as a program that runs as it stands.

mod edits;
mod from_forms;
mod imports;
mod javascript;
mod likeness;
mod offers;
mod onnx;
mod rewriting;
mod sharding;
#[cfg(test)]
mod tests;
mod train;
mod tree;

use itertools::Itertools;
use serde::Serialize;

pub use self::from_forms::{Converted, as_calls, as_code, in_each_library};
use self::imports::{free_names, imports};
pub use self::rewriting::rewritten;
use self::sharding::Sharder;
pub use self::train::{LoopChoices, WrittenLoop, as_loop};
use crate::compare::same_result;
use crate::error::{At, ErrorKind, Result};
use crate::frameworks::{Rules, onnx::array_type, python};
use crate::ops::{GradientFlow, Operand, Step};
use crate::scene::{Scene, Topology, Upstream, UpstreamPick, run};
use crate::tensor::{Scalar, Tensor};

/// A larger tensor is read from a file.
const MAX_WRITTEN_CELLS: usize = 4096;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Code {
    pub text: String,
    /// The ways in which the code will not give what the page shows. The text starts with these, as
    /// comments.
    pub warnings: Vec<String>,
}

/// Python for one of the five libraries, or JavaScript for Tilescope under any other rules.
pub fn code(scene: &Scene, library: Rules) -> Result<Code> {
    if matches!(library, Rules::Default | Rules::Popart | Rules::Onnx) {
        return Ok(Code { text: javascript::program(scene)?, warnings: vec![] });
    }
    let module = module(library);
    let topology = Topology::new(scene)?;
    let (values, mut forward) =
        (scene.given_values(&topology)?, Forward::new(scene, &topology, library)?);
    let sharder = Sharder::new(scene, &topology, library)?;
    sharder.iter().for_each(|own| own.constrain(&mut forward.lines));
    let array = |name: &str, tensor: &Tensor| array(name, tensor, library);
    let names = topology.names.iter().map(|name| python::variable(name)).collect_vec();
    let differentiates = matches!(library, Rules::Pytorch | Rules::Jax | Rules::Tensorflow);
    let inputs = forward
        .differentiated
        .iter()
        .filter(|_| differentiates)
        .map(|&id| &names[id])
        .collect_vec();
    let (y, lines) = (&names[topology.last()], forward.lines.join("\n"));
    let given = topology.given().map(|id| array(&names[id], &values[id]));
    let mut body = given.collect::<Result<Vec<_>>>()?.join("\n");
    if let Some(sharder) = &sharder {
        body = format!("{}\n{body}\n{}", sharder.opening(), sharder.inputs().join("\n"));
    }
    let gradient_of = |name: &str| {
        let mut gradient = format!("d{name}");
        while names.contains(&gradient) {
            gradient.push('_');
        }
        python::variable(&gradient)
    };
    let gradients = inputs.iter().map(|name| gradient_of(name)).collect_vec();
    if inputs.is_empty() {
        body += &format!("\n{lines}");
    } else {
        let dy = if topology.step_count() == 0 { "dy".into() } else { gradient_of(y) };
        let picked =
            if scene.upstream.is_auto() { run(scene)?.upstream() } else { scene.upstream.clone() };
        let upstream = match picked {
            Upstream::Picked(UpstreamPick::Ones) => format!("{dy} = {module}.ones_like({y})"),
            _ => array(&dy, &run(scene)?.backward(topology.last())?)?,
        };
        let (listed, unpacked) = (inputs.iter().join(", "), python::tuple(&gradients));
        body += &if library == Rules::Pytorch {
            let marks = inputs.iter().map(|name| format!("\n{name}.requires_grad_()")).join("");
            let wanted = if inputs.len() == 1 { listed } else { python::tuple(&inputs) };
            format!(
                "{marks}\n{lines}\n{upstream}\n{unpacked} = torch.autograd.grad({y}, {wanted}, {dy})"
            )
        } else if library == Rules::Tensorflow {
            let (indented, wanted) = (lines.replace('\n', "\n    "), python::list(&inputs));
            format!(
                "\nwith tf.GradientTape() as tape:\n    tape.watch({wanted})\n    {indented}\n{upstream}\n{unpacked} = tape.gradient({y}, {wanted}, {dy})"
            )
        } else {
            let indented = lines.replace('\n', "\n    ");
            let compiled = if sharder.is_some() { "@jax.jit\n" } else { "" };
            format!(
                "\n\n{compiled}def forward({listed}):\n    {indented}\n    return {y}\n\n{y}, backward = jax.vjp(forward, {listed})\n{upstream}\n{unpacked} = backward({dy})"
            )
        };
    }
    body += &[y].into_iter().chain(&gradients).map(|name| format!("\nprint({name})")).join("");
    body.push('\n');

    let free = free_names(&body)?;
    let helpers = if library == Rules::Onnxruntime {
        onnx::helpers(scene.opset, &free)
    } else {
        String::new()
    };
    let imports = imports(&free, library);
    let mut warnings = warnings(scene, &topology, library, values);
    warnings.extend(sharding::left_out(scene, &topology, library));
    let comments: String = warnings.iter().map(|warning| format!("# {warning}\n")).collect();
    Ok(Code { text: format!("{comments}{imports}\n{helpers}{body}"), warnings })
}

/// The module that makes a library's tensors.
fn module(library: Rules) -> &'static str {
    match library {
        Rules::Pytorch => "torch",
        Rules::Jax => "jnp",
        Rules::Tensorflow => "tf",
        Rules::Numpy | Rules::Onnxruntime | Rules::Default | Rules::Popart | Rules::Onnx => "np",
    }
}

/// A statement that puts a tensor in a variable.
fn array(name: &str, tensor: &Tensor, library: Rules) -> Result<String> {
    let (cells, dtype, module) = (cells(name, tensor)?, tensor.dtype(), module(library));
    Ok(match library {
        Rules::Pytorch => format!("{name} = torch.tensor({cells}, dtype=torch.{dtype})"),
        Rules::Tensorflow => {
            return Ok(format!(
                "{name} = tf.constant({cells}, tf.{dtype}{}",
                shape_argument(name, tensor)
            ));
        }
        Rules::Onnxruntime => format!("{name} = np.array({cells}, {})", array_type(dtype)),
        _ => format!("{name} = {module}.array({cells}, {module}.{dtype})"),
    } + &reshaped(name, tensor))
}

/// Follows the cells through the library's rules, up to the first step that it refuses.
fn warnings(
    scene: &Scene,
    topology: &Topology,
    library: Rules,
    mut values: Vec<Tensor>,
) -> Vec<String> {
    let (mut warnings, title, mut operands) =
        (vec![], library.title(), scene.given_operands(topology));
    for (k, step) in scene.steps.iter().enumerate() {
        let (read, inputs, name) = (
            topology.of_inputs(k, &operands),
            topology.of_inputs(k, &values),
            &topology.names[topology.result(k)],
        );
        let op = library.resolve(step, scene.setting(&read));
        match op.and_then(|op| Ok((library.forward(step, &op, &inputs)?, op))) {
            Err(error) => {
                warnings.push(match error.kind() {
                    ErrorKind::Unmodelled => {
                        format!("{name} may not be the page's: {}.", error.reason())
                    }
                    _ => format!("{title} raises an error at {name}: {}.", error.reason()),
                });
                break;
            }
            Ok((result, op)) => {
                if op.masking().is_some() {
                    warnings.push(format!(
                        "{title} draws its own mask, so {name} will not be the page's."
                    ));
                } else if !same_result(scene, step, &read, &inputs, library) {
                    warnings.push(format!(
                        "{title} gives another {name} than the page, which follows {}.",
                        scene.rules.title()
                    ));
                }
                if let Err(error) = library.check_gradient(step, &op, scene.setting(&read)) {
                    warnings
                        .push(format!("{}, so this is the forward pass alone.", error.reason()));
                }
                (operands[topology.result(k)], values[topology.result(k)]) =
                    (result.signature().into(), result);
            }
        }
    }
    warnings
}

/// The steps as Python.
struct Forward {
    lines: Vec<String>,
    /// The ids of the inputs that a gradient flows to, unless the library refuses a step.
    differentiated: Vec<usize>,
}

impl Forward {
    fn new(scene: &Scene, topology: &Topology, library: Rules) -> Result<Self> {
        let mut operands = scene.given_operands(topology);
        let (mut lines, mut ops, mut is_accepted) = (vec![], vec![], true);
        for (k, step) in scene.steps.iter().enumerate() {
            let read = topology.of_inputs(k, &operands);
            let (at, names) = (
                scene.setting(&read),
                python::operands(&topology.of_inputs(k, &topology.names), &read),
            );
            let call = library.spell(step, &names, at).at(format_args!("steps[{k}]"))?;
            let verdict = library.resolve(step, at);
            let refusal =
                verdict.as_ref().err().filter(|error| error.kind() != ErrorKind::Unmodelled);
            let remark = match (refusal, step) {
                (Some(error), _) => format!("  # Refused: {}", error.reason()),
                (_, Step::Dropout(options)) if options.training => {
                    "  # with a mask of its own".into()
                }
                _ => String::new(),
            };
            lines.push(format!(
                "{} = {call}{remark}",
                python::variable(&topology.names[topology.result(k)])
            ));

            is_accepted &= refusal.is_none()
                && verdict.iter().all(|op| library.check_gradient(step, op, at).is_ok());
            let op = verdict.or_else(|_| scene.rules.resolve(step, at)).ok();
            operands[topology.result(k)] =
                op.as_ref().map_or(read[0].clone(), |op| Operand::from(op.output().clone()));
            ops.push(op);
        }
        let is_float = |id: usize| operands[id].signature.dtype.is_float();
        let mut is_reached = vec![false; operands.len()];
        is_reached[topology.last()] = is_accepted && is_float(topology.last());
        for (k, op) in ops.iter().enumerate().rev() {
            for (slot, &id) in topology.inputs[k].iter().enumerate() {
                let flows =
                    op.as_ref().is_some_and(|op| op.gradient_flow(slot) == GradientFlow::Flows);
                is_reached[id] |= is_reached[topology.result(k)] && flows && is_float(id);
            }
        }
        Ok(Self { lines, differentiated: topology.given().filter(|&id| is_reached[id]).collect() })
    }
}

/// Nested lists with a row to a line, or a flat list past rank 2.
fn cells(name: &str, tensor: &Tensor) -> Result<String> {
    if tensor.size() > MAX_WRITTEN_CELLS {
        return Ok(format!("np.load(\"{name}.npy\")"));
    }
    let (cells, dtype) = (tensor.cells()?, tensor.dtype());
    let written = |offset| match cells.get(offset) {
        Scalar::Float(value) if value != 0.0 => Scalar::Float(value).written_as(dtype),
        value => python::number(value),
    };
    let columns = tensor.shape().last().map_or(1, |&len| len.max(1));
    let row = |row: usize| (row * columns..(row + 1) * columns).map(written).join(", ");
    let rows: Vec<String> = (0..tensor.size() / columns).map(row).collect();
    Ok(match (tensor.shape().len(), &rows[..]) {
        (0, _) => written(0),
        (1, _) | (_, []) => format!("[{}]", rows.concat()),
        _ => format!("[\n    [{}],\n]", rows.join("],\n    [")),
    })
}

/// What ends a call of `tf.constant`.
fn shape_argument(name: &str, tensor: &Tensor) -> String {
    match lost_shape(tensor) {
        Some(shape) => format!(", {shape})"),
        None => format!("){}", reshaped(name, tensor)),
    }
}

fn reshaped(name: &str, tensor: &Tensor) -> String {
    if tensor.size() > MAX_WRITTEN_CELLS {
        return format!("  # Save {name} as .npy first");
    }
    lost_shape(tensor).map_or(String::new(), |shape| format!(".reshape{shape}"))
}

/// The shape as a tuple, if the lists that [`cells`] writes do not have it.
fn lost_shape(tensor: &Tensor) -> Option<String> {
    match tensor.shape() {
        _ if tensor.size() > MAX_WRITTEN_CELLS => None,
        [] | [_] | [(1..), (1..)] => None,
        shape => Some(python::tuple(shape)),
    }
}
