//! A scene as a program that runs as it stands.

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::compare::same_result;
use crate::error::{At, Result};
use crate::lowering::level_name;
use crate::ops::{Op, Operator, Step};
use crate::rules::{DEFAULT_OPSET, Rules, default::object, onnx::array_type, python};
use crate::scene::{Scene, Upstream, UpstreamPick, run};
use crate::tensor::{Scalar, Signature, Tensor};
use crate::tiles::Target;

/// A larger tensor is read from a file.
const MAX_WRITTEN_CELLS: usize = 4096;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Code {
    pub text: String,
    /// Where it will not give what the page shows. The text starts with these, as comments.
    pub warnings: Vec<String>,
}

/// Python for one of the four libraries, or JavaScript for Tilescope under any other rules.
pub fn code(scene: &Scene, library: Rules) -> Result<Code> {
    let x = scene.input.build().at("input")?;
    let (imports, module) = match library {
        Rules::Numpy => ("", "np"),
        Rules::Pytorch => ("import torch\nimport torch.nn.functional as F\n", "torch"),
        Rules::Jax => (JAX_IMPORTS, "jnp"),
        Rules::Onnxruntime => (ONNX_IMPORTS, "np"),
        Rules::Default | Rules::Popart | Rules::Onnx => {
            return Ok(Code { text: javascript(scene, &x)?, warnings: vec![] });
        }
    };
    let chain = Chain::new(scene, library, x.signature())?;
    let array = |name: &str, tensor: &Tensor| {
        let (cells, dtype) = (cells(name, tensor)?, tensor.dtype());
        Ok(match library {
            Rules::Pytorch => format!("{name} = torch.tensor({cells}, dtype=torch.{dtype})"),
            Rules::Onnxruntime => format!("{name} = np.array({cells}, {})", array_type(dtype)),
            _ => format!("{name} = {module}.array({cells}, {module}.{dtype})"),
        } + &reshaped(name, tensor))
    };
    let differentiates = chain.has_gradient && matches!(library, Rules::Pytorch | Rules::Jax);
    let (y, forward) = (level_name(scene.steps.len(), scene.steps.len()), chain.lines.join("\n"));
    let mut body = array("x", &x)?;
    if differentiates {
        let dy = match scene.upstream {
            Upstream::Picked(UpstreamPick::Ones) => format!("dy = {module}.ones_like({y})"),
            _ => array("dy", &run(scene)?.backward(scene.steps.len())?)?,
        };
        body += &match library {
            Rules::Pytorch => format!(
                "\nx.requires_grad_()\n{forward}\n{dy}\n(dx,) = torch.autograd.grad({y}, x, dy)"
            ),
            _ => {
                let indented = forward.replace('\n', "\n    ");
                format!(
                    "\n\ndef forward(x):\n    {indented}\n    return {y}\n\n{y}, backward = jax.vjp(forward, x)\n{dy}\n(dx,) = backward(dy)"
                )
            }
        };
    } else {
        body += &format!("\n{forward}");
    }
    body += &format!("\nprint({y})\n{}", if differentiates { "print(dx)\n" } else { "" });

    let helpers = if library == Rules::Onnxruntime {
        onnx_helpers(scene.opset, &body)
    } else {
        String::new()
    };
    let mentions = |word| body.split(|c: char| !c.is_alphanumeric() && c != '_').contains(&word);
    let wanted = [
        (mentions("inf") || mentions("nan"), "from math import inf, nan\n"),
        (mentions("np") || library == Rules::Onnxruntime, "import numpy as np\n"),
        (mentions("ml_dtypes"), "import ctypes\nimport ml_dtypes\n"),
        (true, imports),
    ];
    let imports: String =
        wanted.iter().filter(|(is_used, _)| *is_used).map(|(_, line)| *line).collect();
    let warnings = warnings(scene, library, x);
    let comments: String = warnings.iter().map(|warning| format!("# {warning}\n")).collect();
    Ok(Code { text: format!("{comments}{imports}\n{helpers}{body}"), warnings })
}

/// Follows the cells through the library's rules, up to the first step that it refuses.
fn warnings(scene: &Scene, library: Rules, mut cells: Tensor) -> Vec<String> {
    let (mut warnings, title) = (vec![], library.title());
    for (k, step) in scene.steps.iter().enumerate() {
        let (input, name) = (cells.signature(), level_name(k + 1, scene.steps.len()));
        let op = library.resolve(step, scene.setting(&input));
        match op.and_then(|op| Ok((library.forward(&op, &cells)?, op))) {
            Err(error) => {
                warnings.push(format!("{title} raises an error at {name}: {}.", error.reason()));
                break;
            }
            Ok((result, op)) => {
                if matches!(op, Op::Dropout(op) if op.drops()) {
                    warnings.push(format!(
                        "{title} draws its own mask, so {name} will not be the page's."
                    ));
                } else if !same_result(scene, step, &cells, library) {
                    warnings.push(format!(
                        "{title} gives another {name} than the page, which follows {}.",
                        scene.rules.title()
                    ));
                }
                cells = result;
            }
        }
    }
    warnings
}

const JAX_IMPORTS: &str =
    "import jax\nimport jax.numpy as jnp\n\njax.config.update(\"jax_enable_x64\", True)\n";
const ONNX_IMPORTS: &str = "import onnxruntime\nfrom onnx import helper, numpy_helper\n";

/// The steps as lines of Python.
struct Chain {
    lines: Vec<String>,
    has_gradient: bool,
}

impl Chain {
    fn new(scene: &Scene, library: Rules, mut input: Signature) -> Result<Self> {
        let count = scene.steps.len();
        let mut chain = Self { lines: vec![], has_gradient: input.dtype.is_float() };
        for (k, step) in scene.steps.iter().enumerate() {
            let (at, path) = (scene.setting(&input), format!("steps[{k}]"));
            let call = library.spell(step, &level_name(k, count), at).at(&path)?;
            let verdict = library.resolve(step, at);
            let remark = match (&verdict, step) {
                (Err(error), _) => format!("  # Refused: {}", error.reason()),
                (_, Step::Dropout(options)) if options.training => {
                    "  # with a mask of its own".into()
                }
                _ => String::new(),
            };
            chain.lines.push(format!("{} = {call}{remark}", level_name(k + 1, count)));
            chain.has_gradient &= verdict.is_ok() && !matches!(step, Step::OneHot(_));
            if let Ok(op) = verdict.or_else(|_| scene.rules.resolve(step, at)) {
                input = op.output().clone();
            }
        }
        Ok(chain)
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

fn reshaped(name: &str, tensor: &Tensor) -> String {
    match tensor.shape() {
        _ if tensor.size() > MAX_WRITTEN_CELLS => format!("  # Save {name} as .npy first"),
        [] | [_] | [(1..), (1..)] => String::new(),
        shape => format!(".reshape{}", python::tuple(shape)),
    }
}

/// Defines each operator that `body` calls, as a function that runs a model of one node.
fn onnx_helpers(opset: i64, body: &str) -> String {
    let used = ["Pad", "Slice", "OneHot", "Dropout", "Softmax"];
    let used = used.iter().filter(|op| body.contains(&format!("{op}(")));
    let mut names: String = used.map(|op| format!("{op} = node(\"{op}\")\n")).collect();
    if body.contains("INT64_M") {
        names += "INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1\n";
    }
    let fetch = if body.contains("bfloat16") { FETCH_BYTES } else { FETCH_ARRAY };
    format!("OPSET = {opset}\n{ONNX_NODE}{fetch}\n    return run\n\n{names}\n")
}

const ONNX_NODE: &str = r#"
def node(op):
    """An operator as a function. Its options are initializers, as in an exported model."""
    def run(x, *options, **attributes):
        given = [numpy_helper.from_array(np.array(o), f"option{i}") for i, o in enumerate(options)]
        nodes = [helper.make_node(op, ["x", *(option.name for option in given)], ["y"], **attributes)]
        dtype = helper.np_dtype_to_tensor_dtype(x.dtype)
        ends = [helper.make_tensor_value_info("x", dtype, x.shape)], [helper.make_empty_tensor_value_info("y")]
        graph = helper.make_graph(nodes, op, *ends, given)
        model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", OPSET)])
        session = onnxruntime.InferenceSession(model.SerializeToString())"#;
const FETCH_ARRAY: &str = r#"
        return session.run(None, {"x": x})[0]"#;
const FETCH_BYTES: &str = r#"
        # bfloat16 crosses the Python binding only as bytes.
        x = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(x, dtype)
        (y,) = session.run_with_ort_values(None, {"x": x})
        cells = ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes())
        return np.frombuffer(cells, helper.tensor_dtype_to_np_dtype(y.element_type())).reshape(y.shape())"#;

fn javascript(scene: &Scene, x: &Tensor) -> Result<String> {
    let result = run(scene)?;
    let mut loads = String::new();
    let mut tensor = |name: &str, tensor: &Tensor| {
        if tensor.size() > MAX_WRITTEN_CELLS {
            loads += &format!(
                "const [{name}] = await load(await readFile(\"{name}.npy\"), \"{name}.npy\"); // Save {name} as .npy first\n"
            );
            return Ok(format!("await {name}.read()"));
        }
        let (cells, dtype, shape) = (tensor.cells()?, tensor.dtype(), tensor.shape());
        let cell = |offset| match json!(cells.get(offset)) {
            spelled if spelled.is_f64() => cells.get(offset).written_as(dtype),
            spelled => spelled.to_string(),
        };
        let data = python::list((0..tensor.size()).map(cell));
        Ok(format!("{{ dtype: \"{dtype}\", shape: {shape:?}, data: {data} }}"))
    };
    let steps = scene.steps.iter().map(|step| format!("\n    {},", object(json!(step)))).join("");
    let mut fields = vec![format!("input: {}", tensor("x", x)?), format!("steps: [{steps}\n  ]")];
    let last = scene.steps.len();
    let has_gradient = result.has_gradient(0) && result.check_backward(0).is_ok();
    if has_gradient && !matches!(scene.upstream, Upstream::Picked(UpstreamPick::Ones)) {
        fields.push(format!("upstream: {}", tensor("dy", &result.backward(last)?)?));
    }
    if scene.target != Target::default() {
        fields.push(format!("target: {}", object(json!(scene.target))));
    }
    if scene.rules != Rules::Default {
        fields.push(format!("rules: {}", json!(scene.rules)));
    }
    if scene.opset != DEFAULT_OPSET {
        fields.push(format!("opset: {}", scene.opset));
    }
    let imports = match loads.is_empty() {
        true => "import { init, run } from \"tilescope\";",
        false => {
            "import { readFile } from \"node:fs/promises\";\nimport { init, load, run } from \"tilescope\";"
        }
    };
    let gradient = if has_gradient { "console.log(result.gradient(0).toJSON());\n" } else { "" };
    Ok(format!(
        "{imports}\n\nawait init();\n{loads}const result = run({{\n  {},\n}});\n\
         console.log(result.value({last}).toJSON());\n{gradient}",
        fields.join(",\n  ")
    ))
}
