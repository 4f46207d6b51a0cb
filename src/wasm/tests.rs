use js_sys::{Int32Array, JSON, Reflect, Uint8Array};
use tsify::Ts;
use wasm_bindgen::JsValue;

use super::TensorHandle;
use super::package::{RunHandle, linear_mapping};
use super::session::Inputs;
use crate::testing::test;

fn counting(shape: &str) -> TensorHandle {
    let json = format!(r#"{{"dtype": "float32", "shape": {shape}, "fill": {{"kind": "count"}}}}"#);
    TensorHandle::from_json(&json, "").unwrap()
}

fn floats(handle: &TensorHandle) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(&handle.bytes().unwrap().to_vec())
}

#[test]
fn bytes_cross_both_ways_and_are_cast() {
    let bytes = Uint8Array::from(bytemuck::cast_slice::<f64, u8>(&[0.1, -2.0]));
    let tensor =
        TensorHandle::from_bytes(r#"{"dtype": "float16", "shape": [2]}"#, "float64", &bytes, "")
            .unwrap();
    assert_eq!(floats(&tensor), [0.099_975_586, -2.0]);
}

#[test]
fn a_refusal_is_a_named_error_with_a_path() {
    let scene = r#"{"steps": [{"op": "subsample", "strides": [0]}]}"#;
    let thrown = JsValue::from(
        RunHandle::new(scene, Some(counting("[2]")), None, vec![], vec![]).err().unwrap(),
    );
    assert_eq!(Reflect::get(&thrown, &"name".into()).unwrap(), "TilescopeError");
    assert_eq!(Reflect::get(&thrown, &"path".into()).unwrap(), "steps[0].strides[0]");
    assert_eq!(Reflect::get(&thrown, &"kind".into()).unwrap(), "invalid");
}

#[test]
fn a_fresh_seed_comes_from_the_browser() {
    let seeds = || {
        let run = RunHandle::new(
            r#"{"steps": [{"op": "dropout"}]}"#,
            Some(counting("[2]")),
            None,
            vec![],
            vec![],
        );
        JSON::stringify(&run.unwrap().seeds().unwrap().js_value()).unwrap()
    };
    assert_ne!(seeds(), seeds());
}

#[test]
fn intervals_past_32_bits_are_plain_numbers() {
    let intervals =
        linear_mapping(r#"{"elements": 1099511627776, "target": {"tiles": 2}}"#).unwrap();
    let wanted = r#"[{"tile":0,"begin":0,"end":549755813888},{"tile":1,"begin":549755813888,"end":1099511627776}]"#;
    assert_eq!(JSON::stringify(&intervals.js_value()).unwrap(), wanted);
}

#[test]
fn cells_cross_as_columns() {
    let scene = r#"{"steps": [{"op": "pad", "pads": [[1, 0]], "value": -0.125}]}"#;
    let window = JSON::parse(r#"{"tensor": "y", "ranges": [[0, 3]], "colouring": "value"}"#);
    let session = Inputs::new(&counting("[2]")).run(scene).unwrap();
    let columns = session.cells(Ts::new_unchecked(window.unwrap()), None).unwrap().js_value();
    let column =
        |name: &str| JSON::stringify(&Reflect::get(&columns, &name.into()).unwrap()).unwrap();
    assert_eq!(column("exacts"), r#""−0.125\n0\n1\n""#);
    let numbers = Int32Array::new(&Reflect::get(&columns, &"numbers".into()).unwrap()).to_vec();
    let origins_and_marks: Vec<_> = numbers.chunks(4).map(|cell| [cell[2], cell[3]]).collect();
    assert_eq!(origins_and_marks, [[-1, 0], [0, 1], [1, 1]]);
    assert_eq!(column("markKinds"), r#"["constant",null]"#);
}

#[test]
fn a_raster_is_image_data() {
    let session = Inputs::new(&counting("[4, 6]")).run("{}").unwrap();
    let window =
        JSON::parse(r#"{"tensor": "x", "ranges": [[0, 4], [0, 6]], "colouring": "value"}"#);
    let palette: Vec<u8> = (0..=255).flat_map(|paint| [paint, 0, 0, 255]).collect();
    let image = session.raster(Ts::new_unchecked(window.unwrap()), 6, 3, 2, &palette).unwrap();
    assert_eq!((image.width(), image.height()), (3, 2));
    assert_eq!(image.data()[20..], [252, 0, 0, 255]);
}
