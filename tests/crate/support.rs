use half::{bf16, f16};
use serde_json::{Value, json};
use tilescope::{DType, Element, Error, Run, Scene, Tensor, run};

use crate::testing::agree;

pub fn try_run(scene: &Value) -> Result<Run, Error> {
    run(&Scene::from_json(&scene.to_string())?)
}

pub fn tensor(dtype: &str, shape: &[usize], data: Value) -> Value {
    json!({"dtype": dtype, "shape": shape, "data": data})
}

pub fn counting(dtype: &str, shape: &[usize]) -> Value {
    json!({"dtype": dtype, "shape": shape, "fill": {"kind": "count", "start": 1}})
}

pub fn numbers(tensor: &Tensor) -> Vec<f64> {
    fn read<T: Element>(tensor: &Tensor, widen: fn(T) -> f64) -> Vec<f64> {
        tensor.to_vec().unwrap().into_iter().map(widen).collect()
    }
    match tensor.dtype() {
        DType::Bool => read::<bool>(tensor, f64::from),
        DType::Int8 => read::<i8>(tensor, f64::from),
        DType::Int16 => read::<i16>(tensor, f64::from),
        DType::Int32 => read::<i32>(tensor, f64::from),
        DType::Int64 => read::<i64>(tensor, |cell| cell as f64),
        DType::Uint8 => read::<u8>(tensor, f64::from),
        DType::Uint16 => read::<u16>(tensor, f64::from),
        DType::Uint32 => read::<u32>(tensor, f64::from),
        DType::Uint64 => read::<u64>(tensor, |cell| cell as f64),
        DType::Float16 => read::<f16>(tensor, f64::from),
        DType::Bfloat16 => read::<bf16>(tensor, f64::from),
        DType::Float32 => read::<f32>(tensor, f64::from),
        _ => read::<f64>(tensor, f64::from),
    }
}

/// Single digits in rows, such as `001/122`.
pub fn digits(tensor: &Tensor) -> String {
    let cells: Vec<String> = numbers(tensor).iter().map(f64::to_string).collect();
    let columns = tensor.shape().last().map_or(1, |&len| len.max(1));
    cells.chunks(columns).map(<[String]>::concat).collect::<Vec<_>>().join("/")
}

#[track_caller]
pub fn assert_numbers(actual: &Tensor, wanted: &[f64], tolerance: f64, case: &Value) {
    let actual = numbers(actual);
    let close = actual.len() == wanted.len()
        && actual.iter().zip(wanted).all(|(&a, &b)| agree(a, b, tolerance));
    assert!(close, "{case}\n   got {actual:?}\nwanted {wanted:?}");
}
