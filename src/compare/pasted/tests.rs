use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::PastedCall;
use crate::compare::Comparer;
use crate::error::Result;
use crate::explain::Explainer;
use crate::frameworks::Rules::{self, Jax, Numpy, Onnxruntime, Pytorch, Tensorflow};
use crate::scene::{json, run};
use crate::testing::{check, check_accepted, scenes, test};

fn floats(shape: &[usize]) -> Value {
    json!({"dtype": "float32", "shape": shape, "fill": {"kind": "uniform", "seed": 1}})
}

fn paste(scene: &Value, text: &str) -> Result<PastedCall> {
    let scene =
        Explainer::new(run(&json::scene(scene.clone(), Default::default()).unwrap()).unwrap());
    Comparer { scene: &scene }.pasted(0, text)
}

fn on(shape: &[usize]) -> Value {
    json!({"input": floats(shape), "steps": [{"op": "neg"}]})
}

fn with_kernel(image: &[usize], kernel: &[usize]) -> Value {
    json!({"input": floats(image), "tensors": {"w": floats(kernel)}, "steps": [{"op": "conv", "inputs": ["x", "w"]}]})
}

/// Each call is that one step, with at least these options.
fn check_steps(scene: &Value, cases: &[(&str, Rules, Value)]) {
    let fault = |(text, rules, options): &(&str, Rules, Value)| {
        let is_right = |own: &PastedCall| {
            let step = json!(own.step);
            let has = |(key, value): (&String, &Value)| {
                step[key] == *value || value.is_number() && step[key].as_f64() == value.as_f64()
            };
            own.rules == *rules
                && own.graph.is_none()
                && own.result.is_some()
                && options.as_object().unwrap().iter().all(has)
        };
        match paste(scene, text) {
            Ok(own) if is_right(&own) => None,
            Ok(own) => Some(format!(
                "{text}: {:?} {} {:?} {:?}",
                own.rules,
                json!(own.step),
                own.graph.map(|own| own.steps.len()),
                own.refusal
            )),
            Err(error) => Some(format!("{text}: {error}")),
        }
    };
    let faults = cases.iter().filter_map(fault).join("\n");
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn a_call_sets_the_step_and_the_rules() {
    let pad = |pads: [[i64; 2]; 2], mode| json!({"op": "pad", "pads": pads, "mode": mode});
    let softmax = |axis: i64| json!({"op": "softmax", "axis": axis});
    check_steps(
        &on(&[2, 8]),
        &[
            (r#"np.pad(x, ((1, 2), (0, 3)), "reflect")"#, Numpy, pad([[1, 2], [0, 3]], "reflect")),
            ("numpy.pad(a, pad_width=1, mode='edge')", Numpy, pad([[1, 1], [1, 1]], "edge")),
            ("jax.numpy.pad(x, [(1, 2)])", Jax, pad([[1, 2], [1, 2]], "constant")),
            (r#"F.pad(x, (0, 3, 1, 2), mode="circular")"#, Pytorch, pad([[1, 2], [0, 3]], "wrap")),
            (
                r#"F.pad(x[None], (0, 3, 1, 2), mode="circular")[0]"#,
                Pytorch,
                pad([[1, 2], [0, 3]], "wrap"),
            ),
            (
                "y = torch.nn.functional.pad(x, [-1, 2],)  # crop",
                Pytorch,
                pad([[0, 0], [-1, 2]], "constant"),
            ),
            (">>> x = F.pad(x, (1, 2 * 2))", Pytorch, pad([[0, 0], [1, 4]], "constant")),
            ("return F.pad(input, (1, 0))", Pytorch, pad([[0, 0], [1, 0]], "constant")),
            ("nn.ReflectionPad2d(1)", Pytorch, pad([[1, 1], [1, 1]], "reflect")),
            ("nn.ZeroPad1d((1, 2))(x)", Pytorch, pad([[0, 0], [1, 2]], "constant")),
            (
                "tf.pad(x, [[0, 0], [0, 1]], 'REFLECT')",
                Tensorflow,
                pad([[0, 0], [0, 1]], "reflect"),
            ),
            ("Pad(x, [1, 2, 3, 4], mode=\"edge\")", Onnxruntime, pad([[1, 3], [2, 4]], "edge")),
            ("np.pad(x, 1, constant_values=(4, 4))", Numpy, json!({"op": "pad", "value": 4})),
            ("x.softmax(dim=0)", Pytorch, softmax(0)),
            ("F.softmax(self.scores)", Pytorch, softmax(1)),
            ("soft = nn.Softmax(0)\ny = soft(logits)", Pytorch, softmax(0)),
            ("F.softmax(x, dim=-1, dtype=torch.float32)", Pytorch, softmax(-1)),
            ("x.softmax(-1, torch.float).float()", Pytorch, softmax(-1)),
            ("jax.nn.softmax(x, axis=(1,))", Jax, softmax(1)),
            (
                "F.dropout1d(x, p=0.25)",
                Pytorch,
                json!({"op": "dropout", "ratio": 0.25, "shape": [2, 1]}),
            ),
            (
                "nn.Dropout(0.25, False)",
                Pytorch,
                json!({"op": "dropout", "ratio": 0.25, "training": true}),
            ),
            ("F.dropout(x, 0.25, False)", Pytorch, json!({"op": "dropout", "training": false})),
            ("tf.nn.dropout(x, 0.25)", Tensorflow, json!({"op": "dropout", "ratio": 0.25})),
            ("torch.sum(x, dim=1)", Pytorch, json!({"op": "sum", "axes": [1]})),
            ("x[::-1, 1:7:2]", Numpy, json!({"op": "slice", "steps": [-1, 2]})),
        ],
    );
    let labels = json!({"input": {"dtype": "int64", "shape": [2], "data": [0, 2]}, "steps": [{"op": "neg"}]});
    let one_hot = |dtype| json!({"op": "one_hot", "depth": 3, "dtype": dtype});
    check_steps(
        &labels,
        &[
            ("F.one_hot(x, num_classes=3)", Pytorch, one_hot("int64")),
            ("F.one_hot(x)", Pytorch, one_hot("int64")),
            ("F.one_hot(labels, 3).float()", Pytorch, one_hot("float32")),
            ("F.one_hot(x, 3).to(torch.int8)", Pytorch, one_hot("int8")),
            ("np.eye(3)[x]", Numpy, one_hot("float64")),
            ("np.identity(3, dtype=np.int32)[x]", Numpy, one_hot("int32")),
            (
                "jax.nn.one_hot(x, 3, axis=0)",
                Jax,
                json!({"op": "one_hot", "axis": 0, "dtype": "float64"}),
            ),
            ("tf.one_hot(x, 3)", Tensorflow, one_hot("float32")),
        ],
    );
}

#[test]
fn a_subscript_stays_with_the_scenes_library_if_that_takes_it() {
    let mut scene = on(&[3]);
    scene["rules"] = json!("pytorch");
    check_steps(
        &scene,
        &[("x[1:]", Pytorch, json!({"op": "slice"})), ("x[::-1]", Numpy, json!({"op": "slice"}))],
    );
}

#[test]
fn a_pasted_layer_takes_its_librarys_defaults() {
    check_steps(
        &on(&[1, 4, 4, 4]),
        &[
            (
                "F.avg_pool2d(x, 3, 1, 1)",
                Pytorch,
                json!({"op": "avg_pool", "pads": [[1, 1], [1, 1]], "countPads": true}),
            ),
            (
                "tf.nn.avg_pool2d(x, 3, 1, 'SAME')",
                Tensorflow,
                json!({"op": "avg_pool", "pads": "same"}),
            ),
            (
                "F.interpolate(x, scale_factor=2)",
                Pytorch,
                json!({"op": "resize", "shape": [8, 8], "coordinates": "asymmetric"}),
            ),
            (
                "keras.layers.LayerNormalization()",
                Tensorflow,
                json!({"op": "normalize", "epsilon": 0.001}),
            ),
            ("keras.layers.AvgPool2D(2)", Tensorflow, json!({"op": "avg_pool", "window": [2, 2]})),
            ("nn.LayerNorm(4)", Pytorch, json!({"op": "normalize", "epsilon": 1e-5})),
            ("nn.BatchNorm2d(4)", Pytorch, json!({"op": "normalize", "axes": [0, 2, 3]})),
            ("nn.InstanceNorm2d(4)", Pytorch, json!({"op": "normalize", "axes": [2, 3]})),
            (
                "MaxPool(x, kernel_shape=[2, 2], ceil_mode=1)",
                Onnxruntime,
                json!({"op": "max_pool", "strides": [1, 1], "ceil": true}),
            ),
        ],
    );
    let strided = json!({"op": "conv", "strides": [2, 2], "channels": "first"});
    check_steps(
        &with_kernel(&[1, 4, 6, 6], &[8, 4, 3, 3]),
        &[
            ("nn.Conv2d(4, 8, 3, stride=2)", Pytorch, strided.clone()),
            ("F.conv2d(weight=k, input=a, stride=2)", Pytorch, strided.clone()),
            ("F.conv2d(h, self.weight, stride=2)", Pytorch, strided),
            (
                "tf.keras.layers.Conv2D(8, 3, padding='same')(x)",
                Tensorflow,
                json!({"op": "conv", "pads": "same", "channels": "first"}),
            ),
        ],
    );
}

#[test]
fn a_layer_is_fitted_to_a_picture_with_no_batch_or_channels() {
    let scene = with_kernel(&[6, 6], &[3, 3]);
    for (text, shape) in [
        ("F.conv2d(x, w, stride=2)", "2×2"),
        ("tf.nn.conv2d(x, w, 1, 'SAME')", "6×6"),
        ("F.max_pool2d(x, 2)", "3×3"),
        ("tf.nn.max_pool2d(x, 2, 2, 'VALID')", "3×3"),
        ("F.interpolate(x, (4, 5))", "4×5"),
        ("tf.image.resize(x, (4, 5))", "4×5"),
    ] {
        let pasted = paste(&scene, text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert!(
            pasted.graph.is_none() && pasted.caveat.unwrap().starts_with("as written"),
            "{text}"
        );
        assert!(pasted.result.unwrap().caption.starts_with(shape), "{text}");
    }
}

#[test]
fn a_call_of_several_steps_becomes_them_all() {
    let tensors = json!({"scale": floats(&[3]), "bias": floats(&[3]), "w": floats(&[3, 3])});
    let one = json!({"input": floats(&[3, 3]), "tensors": tensors, "steps": [{"op": "normalize"}]});
    let mut two = one.clone();
    two["steps"] = json!([{"op": "matmul", "inputs": ["x", "w"]}]);
    let affine = r#"normalize("x") mul("normalize","scale") add("mul","bias")"#;
    let cases = [
        (&one, "LayerNormalization(x, scale, bias)", affine),
        (&one, "LayerNormalization(x, [1, 2, 3])", r#"normalize("x") mul("normalize","scale2")"#),
        (&one, "F.layer_norm(x, (3,), scale, bias)", affine),
        (&one, "F.softmax(x.T, dim=0)", r#"transpose("x") softmax("transpose")"#),
        (&one, "F.pad(x, (1, 1)).half()", r#"pad("x") cast("pad")"#),
        (&one, "jax.nn.softmax(x, axis=None)", r#"logsumexp("x") sub("x","logsumexp") exp("sub")"#),
        (&one, "x * 3", r#"mul("x",3)"#),
        (&two, "w @ x", r#"matmul("w","x")"#),
    ];
    for (scene, text, wanted) in cases {
        let pasted = paste(scene, text).unwrap_or_else(|error| panic!("{text}: {error}"));
        let (graph, result) = (pasted.graph.expect(text), pasted.result.expect(text));
        let written = |step: &Value| {
            format!(
                "{}({})",
                step["op"].as_str().unwrap(),
                step["inputs"].as_array().unwrap().iter().join(",")
            )
        };
        assert_eq!(graph.steps.iter().map(written).join(" "), wanted, "{text}");

        let mut used = scene.clone();
        (used["steps"], used["rules"]) = (json!(graph.steps), json!(pasted.rules));
        let further: serde_json::Map<_, _> = serde_json::from_str(&graph.tensors).unwrap();
        used["tensors"].as_object_mut().unwrap().extend(further);
        let used = run(&json::scene(used, Default::default()).unwrap()).unwrap();
        assert!(
            result
                .caption
                .starts_with(&used.value(graph.steps.len()).unwrap().signature().to_string()),
            "{text}"
        );
    }
}

#[test]
fn what_is_not_understood_is_named() {
    let cases = [
        ("np.pad(x, width)", "width has no value"),
        ("np.pad(x, 1, 'median')", "median"),
        ("F.pad(x, (1, 2, 3))", "not 3"),
        ("cupy.pad(x, 1)", "cupy"),
        ("os.system('ls')", "os is taken for a tensor"),
        ("np.pad(x, 1", ")"),
        ("x[:, :, :]", "3"),
        ("x.softmax()", "dim"),
        ("torch.softmax(x)", "dim"),
        ("np.pad(x, 1, 'edge', constant_values=3)", "constant_values"),
        ("F.pad(x, (1, 1), 'reflect', 3)", "no value"),
        ("nn.Dropout(0.5, training=False)", "training"),
        ("conv(x)", "conv"),
        ("x.shape", "no step"),
        ("torch.max(x, 1)", "one tensor"),
        ("torch.ones(3).sum()", "no step"),
        ("LayerNormalization(x, scale, bias)", "scale has no value"),
        ("Mul(x.T, x)", "transposed"),
        ("Relu(x, alpha=0.1)", "attribute alpha"),
    ];
    let fault = |&(text, named): &(&str, &str)| match paste(&on(&[2, 8]), text) {
        Err(error) if error.reason().contains(named) && !error.reason().starts_with("line") => None,
        other => Some(format!("{text}: {:?}", other.map(|own| own.step))),
    };
    let faults = cases.iter().filter_map(fault).join("\n");
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn no_text_panics() {
    let pieces = [
        "np.pad", "F.pad", "Pad", "x", "(", ")", "[", "]", ",", ":", "-", "1", "9e99", "'", "=",
        ".", "é", " ", "...", "\n",
    ];
    let scene = on(&[2, 8]);
    check(2000, prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..12), |text| {
        let outcome = paste(&scene, &text.concat());
        assert!(outcome.is_ok() || !outcome.unwrap_err().reason().is_empty());
    });
    assert!(paste(&scene, &"(".repeat(100_000)).is_err());
}

#[test]
fn a_spelled_call_reads_back_as_the_same_result() {
    let cases = (
        scenes(&["pad", "slice", "subsample"], &["float32"]),
        prop::sample::select(vec![Numpy, Pytorch, Jax, Tensorflow, Onnxruntime]),
    );
    check_accepted(400, 150, cases, |(mut written, rules)| {
        written["steps"][0].as_object_mut().unwrap().remove("flips");
        written["rules"] = json!(rules);
        let mut scene = json::scene(written.clone(), Default::default()).unwrap();
        let (result, input) = (run(&scene).ok()?, [scene.input.signature().into()]);
        let text = rules.spell(&scene.steps[0], &["x".into()], scene.setting(&input)).unwrap();
        let pasted = paste(&written, &text).unwrap_or_else(|error| panic!("{text}: {error}"));
        if pasted.graph.is_some() {
            // A pad that only PyTorch allows stays the several steps that it is written as.
            assert!(run(&scene.rules(Rules::Default)).is_err(), "{text} on {written}");
            return None;
        }
        scene.steps[0] = pasted.step;
        let [first, again] = [result, run(&scene).unwrap()].map(|run| run.value(1).unwrap());
        assert_eq!(
            (first.shape(), first.to_vec::<f32>().unwrap()),
            (again.shape(), again.to_vec().unwrap()),
            "{text}"
        );
        Some(())
    });
}
