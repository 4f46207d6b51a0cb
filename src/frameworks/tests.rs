use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::scene::{json, run};
use crate::tensor::DType;
use crate::testing::{check, check_accepted, scenes, test};

fn read(rules: Rules, text: &str, shape: &[usize]) -> Result<(Rules, Step)> {
    let (input, target) = ([Signature::new(DType::Float32, shape).into()], Target::default());
    let read = rules.read(text, Setting::new(&input, DEFAULT_OPSET, &target))?;
    Ok((read.rules, read.step))
}

fn step(options: Value) -> Step {
    let input = json!({"dtype": "float32", "shape": [], "data": [0]});
    json::scene(json!({"input": input, "steps": [options]}), Default::default())
        .unwrap()
        .steps
        .remove(0)
}

#[test]
fn a_call_sets_the_step_and_the_rules() {
    use Rules::{Jax, Numpy, Onnxruntime, Pytorch};
    let pad = |pads: [[i64; 2]; 2], mode| json!({"op": "pad", "pads": pads, "mode": mode});
    let cases = [
        (r#"np.pad(x, ((1, 2), (0, 3)), "reflect")"#, Numpy, pad([[1, 2], [0, 3]], "reflect")),
        ("numpy.pad(a, pad_width=1, mode='edge')", Numpy, pad([[1, 1], [1, 1]], "edge")),
        ("jax.numpy.pad(x, [(1, 2)])", Jax, pad([[1, 2], [1, 2]], "constant")),
        (r#"F.pad(x, (0, 3, 1, 2), mode="circular")"#, Pytorch, pad([[1, 2], [0, 3]], "wrap")),
        (
            "y = torch.nn.functional.pad(x, [-1, 2],)  # crop",
            Pytorch,
            pad([[0, 0], [-1, 2]], "constant"),
        ),
        ("nn.ReflectionPad2d(1)", Pytorch, pad([[1, 1], [1, 1]], "reflect")),
        ("Pad(x, [1, 2, 3, 4], mode=\"edge\")", Onnxruntime, pad([[1, 3], [2, 4]], "edge")),
        ("x.softmax(dim=0)", Pytorch, json!({"op": "softmax", "axis": 0})),
        ("F.softmax(x)", Pytorch, json!({"op": "softmax", "axis": 1})),
        (
            "F.one_hot(x, num_classes=5)",
            Pytorch,
            json!({"op": "one_hot", "depth": 5, "dtype": "int64"}),
        ),
        ("jax.nn.one_hot(x, 3, axis=0)", Jax, json!({"op": "one_hot", "depth": 3, "axis": 0})),
        (
            "F.dropout1d(x, p=0.25)",
            Pytorch,
            json!({"op": "dropout", "ratio": 0.25, "shape": [2, 1]}),
        ),
        ("nn.Dropout(0.25, False)", Pytorch, json!({"op": "dropout", "ratio": 0.25})),
        (
            "F.dropout(x, 0.25, False)",
            Pytorch,
            json!({"op": "dropout", "ratio": 0.25, "training": false}),
        ),
        ("F.softmax(x, dim=-1, dtype=torch.float32)", Pytorch, json!({"op": "softmax"})),
        ("x.softmax(-1, torch.float).float()", Pytorch, json!({"op": "softmax"})),
        (
            "F.one_hot(input=x, num_classes=3).to(torch.long)",
            Pytorch,
            json!({"op": "one_hot", "depth": 3, "dtype": "int64"}),
        ),
        (
            "np.pad(x, 1, constant_values=(4, 4))",
            Numpy,
            json!({"op": "pad", "pads": [[1, 1], [1, 1]], "value": 4}),
        ),
        ("jax.nn.softmax(x, axis=(1,))", Jax, json!({"op": "softmax", "axis": 1})),
        ("F.one_hot(labels, 3).float()", Pytorch, json!({"op": "one_hot", "depth": 3})),
        (
            "F.one_hot(x, 3).to(torch.int8)",
            Pytorch,
            json!({"op": "one_hot", "depth": 3, "dtype": "int8"}),
        ),
    ];
    for (text, rules, options) in cases {
        let (found, read) =
            read(Rules::Default, text, &[2, 8]).unwrap_or_else(|e| panic!("{text}: {e}"));
        assert_eq!((found, json!(read)), (rules, json!(step(options))), "{text}");
    }
}

#[test]
fn a_subscript_takes_what_python_takes() {
    let x = Tensor::from_vec(&[2, 8], (0..16).map(|i| i as f32).collect()).unwrap();
    let cases: [(&str, &[f32]); 4] = [
        ("x[::-1, 1:7:2]", &[9.0, 11.0, 13.0, 1.0, 3.0, 5.0]),
        ("x[..., -2:]", &[6.0, 7.0, 14.0, 15.0]),
        ("x[1:, ::4]", &[8.0, 12.0]),
        ("x[:1, 2::-1]", &[2.0, 1.0, 0.0]),
    ];
    for (text, cells) in cases {
        let (_, step) = read(Rules::Default, text, x.shape()).unwrap();
        let result = run(&crate::Scene::new(x.clone()).step(step)).unwrap();
        assert_eq!(result.value(1).unwrap().to_vec::<f32>().unwrap(), cells, "{text}");
    }
    assert_eq!(read(Rules::Pytorch, "x[1:]", &[3]).unwrap().0, Rules::Pytorch);
    assert_eq!(read(Rules::Pytorch, "x[::-1]", &[3]).unwrap().0, Rules::Numpy);
}

#[test]
fn what_is_not_understood_is_named() {
    let cases = [
        ("np.pad(x, width)", "width"),
        ("np.pad(x, 1, 'median')", "median"),
        ("np.pad(x, 1, reflect_type='odd')", "reflect_type"),
        ("np.pad(x, (1, 2, 3, 4))", "1, 2, 3, 4"),
        ("F.pad(x, (1, 2, 3))", "not 3"),
        ("cupy.pad(x, 1)", "cupy.pad"),
        ("os.system('ls')", "os.system"),
        ("np.pad(x, 1", ")"),
        ("x[:, :, :]", "3"),
        ("F.softmax(x.T, dim=0)", "transposed"),
        ("x.T[::2]", "transposed"),
        ("np.pad(x, 1).T", ".T is another step"),
        ("np.pad(x, 1).sum()", ".sum() is another step"),
        ("F.pad(x, (1, 1)).half()", "float16"),
        ("F.one_hot(x)", "num_classes"),
        ("x.softmax()", "raises a TypeError"),
        ("torch.softmax(x)", "raises a TypeError"),
        ("np.pad(x, 1, 'edge', constant_values=3)", "raises a ValueError"),
        ("F.pad(x, (1, 1), 'reflect', 3)", "raises a RuntimeError"),
        ("nn.ZeroPad2d(1, 5)", "takes no value"),
        ("nn.Dropout(0.5, training=False)", "training is not understood"),
        ("np.pad(x, 1, constant_values=(4, 5))", "one value for every side"),
    ];
    for (text, named) in cases {
        let error = read(Rules::Default, text, &[2, 8]).unwrap_err();
        assert!(error.reason().contains(named), "{text}: {error}");
    }
}

#[test]
fn no_text_panics() {
    let pieces = [
        "np.pad", "F.pad", "x", "(", ")", "[", "]", ",", ":", "-", "1", "9e99", "'", "=", ".", "é",
        " ", "...",
    ];
    check(2000, prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..12), |text| {
        let outcome = read(Rules::Default, &text.concat(), &[2, 8]);
        assert!(outcome.is_ok() || !outcome.unwrap_err().reason().is_empty());
    });
    assert!(read(Rules::Default, &"(".repeat(100_000), &[2]).is_err());
}

#[test]
fn a_spelled_call_reads_back_as_the_same_result() {
    let libraries = [Rules::Numpy, Rules::Pytorch, Rules::Jax, Rules::Onnxruntime];
    let cases = (
        scenes(&["pad", "slice", "subsample"], &["float32"]),
        prop::sample::select(libraries.to_vec()),
    );
    check_accepted(600, 250, cases, |(mut written, rules)| {
        written["steps"][0].as_object_mut().unwrap().remove("flips");
        let mut scene = json::scene(written, Default::default()).unwrap().rules(rules);
        let (result, input) = (run(&scene).ok()?, [scene.input.signature().into()]);
        let text = rules.spell(&scene.steps[0], &["x".into()], scene.setting(&input)).unwrap();
        scene.steps[0] =
            rules.read(&text, scene.setting(&input)).unwrap_or_else(|e| panic!("{text}: {e}")).step;
        let [first, again] = [result, run(&scene).unwrap()].map(|run| run.value(1).unwrap());
        assert_eq!(
            (first.shape(), first.to_vec::<f32>().unwrap()),
            (again.shape(), again.to_vec().unwrap()),
            "{text}"
        );
        Some(())
    });
}

#[test]
fn a_jax_softmax_over_no_axis_spans_them_all() {
    let scene = crate::Scene::new(Tensor::from_vec(&[2, 2], vec![0.0_f32; 4]).unwrap());
    let read = Rules::Jax
        .read("jax.nn.softmax(x, axis=None)", scene.setting(&[scene.input.signature().into()]))
        .unwrap();
    assert!(read.caveat.is_some());
    let result = run(&scene.step(read.step).rules(read.rules).opset(read.opset as u32)).unwrap();
    assert_eq!(result.value(1).unwrap().to_vec::<f32>().unwrap(), [0.25; 4]);
}

#[test]
fn refusals_name_what_they_hold_for() {
    let refusal = |rules: Rules, opset, dtype, options| {
        let (input, target) = ([Signature::new(dtype, [3]).into()], Target::default());
        rules.resolve(&step(options), Setting::new(&input, opset, &target)).err()
    };
    let brain_float = || json!({"op": "one_hot", "depth": 2, "dtype": "bfloat16"});
    assert!(
        refusal(Rules::Onnx, 27, DType::Int64, brain_float())
            .unwrap()
            .reason()
            .contains("opset 28")
    );
    assert_eq!(refusal(Rules::Onnx, 28, DType::Int64, brain_float()), None);
    let error = refusal(Rules::Popart, 21, DType::Float32, json!({"op": "softmax"})).unwrap();
    assert!(error.reason().starts_with("PopART's SoftmaxV3"));
}

#[test]
fn a_pasted_layer_takes_its_librarys_defaults() {
    let cases = [
        (
            "F.avg_pool2d(x, 3, 1, 1)",
            json!({"op": "avg_pool", "window": [3, 3], "strides": [1, 1], "pads": [[1, 1], [1, 1]], "countPads": true}),
        ),
        (
            "tf.nn.avg_pool2d(x, 3, 1, 'SAME')",
            json!({"op": "avg_pool", "window": [3, 3], "strides": [1, 1], "pads": "same", "axes": [-3, -2]}),
        ),
        (
            "nn.Conv2d(4, 8, 3, stride=2)",
            json!({"op": "conv", "strides": [2, 2], "channels": "first"}),
        ),
        (
            "tf.keras.layers.Conv2D(8, 3, padding='same')(x)",
            json!({"op": "conv", "pads": "same", "channels": "last"}),
        ),
        (
            "F.interpolate(x, scale_factor=2)",
            json!({"op": "resize", "shape": [8, 8], "coordinates": "asymmetric"}),
        ),
        ("keras.layers.LayerNormalization()", json!({"op": "normalize", "epsilon": 0.001})),
        (
            "MaxPool(x, kernel_shape=[2, 2], ceil_mode=1)",
            json!({"op": "max_pool", "window": [2, 2], "strides": [1, 1], "ceil": true}),
        ),
        (
            "tf.pad(x, [[0, 0], [0, 1]], 'REFLECT')",
            json!({"op": "pad", "pads": [[0, 0], [0, 1]], "mode": "reflect"}),
        ),
    ];
    for (text, options) in cases {
        let (_, read) = read(Rules::Default, text, &[1, 4, 4, 4])
            .unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(json!(read), json!(step(options)), "{text}");
    }
}
