//! A scene as a program for the npm package.

use itertools::Itertools;
use serde_json::json;

use super::MAX_WRITTEN_CELLS;
use crate::error::Result;
use crate::frameworks::{DEFAULT_OPSET, Rules, default::object, python};
use crate::scene::{Scene, Upstream, UpstreamPick, run};
use crate::tensor::Tensor;
use crate::tiles::Target;

pub fn program(scene: &Scene) -> Result<String> {
    let result = run(scene)?;
    let mut loads = String::new();
    let mut tensor = |name: &str, tensor: &Tensor| {
        if tensor.size() > MAX_WRITTEN_CELLS {
            loads += &format!(
                "const [{name}File] = await load(await readFile(\"{name}.npy\"), \"{name}.npy\"); // Save {name} as .npy first\n"
            );
            return Ok(format!("await {name}File.read()"));
        }
        let (cells, dtype, shape) = (tensor.cells()?, tensor.dtype(), tensor.shape());
        let cell = |offset| match json!(cells.get(offset)) {
            spelled if spelled.is_f64() => cells.get(offset).written_as(dtype),
            spelled => spelled.to_string(),
        };
        let data = python::list((0..tensor.size()).map(cell));
        Ok(format!("{{ dtype: \"{dtype}\", shape: {shape:?}, data: {data} }}"))
    };
    let steps = scene
        .steps
        .iter()
        .enumerate()
        .map(|(k, step)| format!("\n    {},", object(scene.written(k, step))))
        .join("");
    let (topology, mut fields, mut others) = (result.topology(), vec![], String::new());
    for (name, source) in scene.given() {
        match tensor(&name, &source.build()?)? {
            written if name == "x" => fields.push(format!("input: {written}")),
            written => others += &format!("\n    {name}: {written},"),
        }
    }
    fields.extend((!others.is_empty()).then(|| format!("tensors: {{{others}\n  }}")));
    fields.push(match &scene.script {
        Some(script) => format!("code: {}", json!(script.code)),
        None => format!("steps: [{steps}\n  ]"),
    });
    let last = scene.steps.len();
    let differentiated = topology
        .given()
        .filter(|&id| result.has_gradient(id) && result.check_backward(id).is_ok())
        .collect_vec();
    if !differentiated.is_empty()
        && !matches!(result.upstream(), Upstream::Picked(UpstreamPick::Ones))
    {
        fields.push(format!("upstream: {}", tensor("dy", &result.backward(last)?)?));
    }
    if scene.target != Target::default() {
        fields.push(format!("target: {}", object(json!(scene.target))));
    }
    let coded_mesh = scene.script.as_ref().and_then(|script| script.mesh.as_ref());
    if let Some(mesh) = scene.mesh.as_ref().filter(|&own| Some(own) != coded_mesh) {
        let mut axes =
            mesh.axes().iter().map(|axis| format!("{}: {}", json!(axis.name), axis.size));
        fields.push(format!("mesh: {{ {} }}", axes.join(", ")));
    }
    let placement = scene.own_placement();
    if !placement.is_empty() {
        fields.push(format!("placement: {}", json!(placement)));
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
    let gradient =
        differentiated.iter().map(|&id| if id == 0 { json!(0) } else { json!(topology.names[id]) });
    let gradient =
        gradient.map(|key| format!("console.log(result.gradient({key}).toJSON());\n")).join("");
    let collectives =
        if scene.mesh.is_some() { "console.log(result.collectives());\n" } else { "" };
    Ok(format!(
        "{imports}\n\nawait init();\n{loads}const result = run({{\n  {},\n}});\n\
         console.log(result.value({last}).toJSON());\n{gradient}{collectives}",
        fields.join(",\n  ")
    ))
}
