//! Large float32 tensors take other ways through the kernels than small ones. On whole numbers,
//! each must give exactly what float64 gives, whose ways are plain.

use serde_json::{Value, json};
use tilescope::{Cast, DType, Gelu, MaxPool, Scene, Tensor, run};

use crate::testing::test;

fn whole_numbers(dtype: &str, shape: &[usize]) -> Value {
    let data: Vec<_> = (0..shape.iter().product()).map(|i: usize| (i * 31 + i / 7) % 13).collect();
    json!({"dtype": dtype, "shape": shape, "data": data})
}

/// The result and each input's gradient, as float32.
fn passes(dtype: &str, shapes: &[&[usize]], step: &Value) -> Vec<Vec<f32>> {
    let (names, mut step) = (&["x", "w"][..shapes.len()], step.clone());
    step["inputs"] = json!(names);
    let further: Value =
        shapes[1..].iter().map(|shape| ("w", whole_numbers(dtype, shape))).collect();
    let scene =
        json!({"input": whole_numbers(dtype, shapes[0]), "tensors": further, "steps": [step]});
    let result = run(&Scene::from_json(&scene.to_string()).unwrap()).unwrap();
    let gradients =
        names.iter().map(|name| result.gradient(result.id(name).unwrap()).unwrap().unwrap());
    let narrowed =
        |tensor: Tensor| tensor.cast(&Cast::new(DType::Float32)).unwrap().to_vec().unwrap();
    gradients.chain([result.value(1).unwrap()]).map(narrowed).collect()
}

#[test]
fn large_float32_tensors_give_what_float64_does() {
    let pads = [[1, 2], [2, 0]];
    let cases: [(&[&[usize]], Value); 22] = [
        (
            &[&[2, 3, 19, 23], &[5, 3, 3, 2]],
            json!({"op": "conv", "pads": pads, "dilations": [1, 3]}),
        ),
        (&[&[2, 4, 21, 18], &[4, 1, 3, 3]], json!({"op": "conv", "pads": pads, "groups": 4})),
        (&[&[1, 60, 6, 7], &[2, 60, 3, 3]], json!({"op": "conv", "pads": "same"})),
        (&[&[1, 1, 30, 20], &[64, 1, 2, 2]], json!({"op": "conv"})),
        (&[&[1, 2, 70], &[3, 2, 4]], json!({"op": "conv"})),
        (&[&[1, 2, 12, 13], &[2, 3, 2, 2]], json!({"op": "conv_transpose", "pads": pads})),
        (&[&[2, 37, 21], &[21, 19]], json!({"op": "matmul"})),
        (&[&[3, 6, 9], &[3, 9, 6]], json!({"op": "matmul"})),
        (&[&[3, 520], &[520, 2]], json!({"op": "matmul"})),
        (&[&[2, 7, 5], &[2, 3, 7]], json!({"op": "einsum", "equation": "bji,bkj->bik"})),
        (&[&[3, 9, 14]], json!({"op": "transpose", "axes": [0, 2, 1]})),
        (&[&[67, 6], &[6]], json!({"op": "sub"})),
        (&[&[5, 7], &[]], json!({"op": "mul"})),
        (&[&[133, 150]], json!({"op": "transpose"})),
        (&[&[18, 3, 2, 17]], json!({"op": "transpose", "axes": [3, 1, 2, 0]})),
        (&[&[2, 259, 8]], json!({"op": "sum", "axes": [1]})),
        (&[&[3, 301]], json!({"op": "sum", "axes": [1]})),
        (&[&[13, 2, 301], &[1, 301]], json!({"op": "mul"})),
        (&[&[2, 4501], &[2, 1]], json!({"op": "add"})),
        (&[&[2, 3, 6, 16]], json!({"op": "max_pool", "window": [2, 2]})),
        (&[&[70, 19]], json!({"op": "resize", "shape": [140, 38], "mode": "linear"})),
        (&[&[70, 36]], json!({"op": "resize", "shape": [35, 18], "mode": "linear"})),
    ];
    for (shapes, step) in cases {
        assert!(passes("float32", shapes, &step) == passes("float64", shapes, &step), "{step}");
    }
}

#[test]
fn nan_wins_a_wide_pool() {
    let cells = (0..16).map(|i| if i == 11 { f32::NAN } else { i as f32 }).collect();
    let pooled = Tensor::from_vec(&[2, 8], cells).unwrap().max_pool(&MaxPool::new([2, 2])).unwrap();
    assert_eq!(format!("{:?}", pooled.to_vec::<f32>().unwrap()), "[9.0, NaN, 13.0, 15.0]");
}

#[test]
fn tanh_is_float64s_rounded() {
    let corners = [-0.0, 1e-40, 1e-20, 3e38, f32::NEG_INFINITY, f32::NAN];
    let x: Vec<f32> = (-12_000..12_000).map(|i| i as f32 / 1000.0).chain(corners).collect();
    let got: Vec<f32> =
        Tensor::from_vec(&[x.len()], x.clone()).unwrap().tanh().unwrap().to_vec().unwrap();
    for (x, got) in x.into_iter().zip(got) {
        assert_eq!(format!("{got:?}"), format!("{:?}", f64::from(x).tanh() as f32), "{x}");
    }
}

#[test]
fn gelu_is_within_a_few_roundings() {
    let x: Vec<f32> = (-12_000..12_000).map(|i| i as f32 / 1000.0).collect();
    let narrow = Tensor::from_vec(&[x.len()], x.clone()).unwrap();
    let wide = narrow.cast(&Cast::new(DType::Float64)).unwrap();
    let got: Vec<f32> = narrow.gelu(&Gelu::new()).unwrap().to_vec().unwrap();
    let wanted: Vec<f64> = wide.gelu(&Gelu::new()).unwrap().to_vec().unwrap();
    for ((x, got), wanted) in x.into_iter().zip(got).zip(wanted) {
        // Far below zero, the exponential magnifies the rounding of x².
        let roundings = 5.0 + f64::from(x.min(0.0).powi(2)) / 4.0;
        assert!(
            (f64::from(got) - wanted).abs() <= roundings * f64::from(f32::EPSILON) * wanted.abs(),
            "{x}"
        );
    }
}
