mod from_forms;
mod rewriting;

use serde_json::{Value, json};

use super::code;
use crate::frameworks::Rules;
use crate::ops::testing::{for_each_operator, try_run};
use crate::scene::{Run, Scene, json, run};
use crate::tensor::Tensor;
use crate::testing::{agree, check_accepted, scenes, test};

const LIBRARIES: [Rules; 4] = [Rules::Numpy, Rules::Pytorch, Rules::Jax, Rules::Tensorflow];

/// The operators whose every spelling code can read. A dropout is not one: a library draws its own mask.
const READ_BACK: &str = "pad slice subsample one_hot softmax gelu cast reshape transpose broadcast concat
    gather sum mean max einsum conv conv_transpose max_pool avg_pool resize normalize add sub mul div pow
    maximum minimum less greater equal where relu sigmoid tanh sin cos erf exp log sqrt matmul cross_entropy";

fn scene(written: Value) -> Scene {
    json::scene(written, Default::default()).unwrap()
}

fn are_alike(a: &Tensor, b: &Tensor) -> bool {
    let (cells, others) = (a.cells().unwrap(), b.cells().unwrap());
    a.signature() == b.signature()
        && (0..a.size()).all(|i| agree(cells.number(i), others.number(i), 1e-4))
}

/// None if the library refuses the scene.
fn paste_back(written: &Value, library: Rules) -> Option<()> {
    let mut written = written.clone();
    written["rules"] = json!(library);
    let first: Run = try_run(&written)?;
    let text = code(first.scene(), library).ok()?.text;
    let again = match Scene::from_code(&text, &[]).and_then(|scene| run(&scene)) {
        Err(error) if error.reason().contains("rank 9") => return None,
        other => other.unwrap_or_else(|error| panic!("{error}\n{text}")),
    };
    let y = again.value(again.id("y").unwrap()).unwrap();
    assert!(are_alike(&first.value(1).unwrap(), &y), "{text}");
    let has_backward = ["grad(", "vjp(", "gradient("].iter().any(|call| text.contains(call));
    if let (true, Ok(Some(dx))) = (has_backward, first.gradient(0)) {
        assert!(
            are_alike(&dx, &again.gradient(again.id("x").unwrap()).unwrap().unwrap()),
            "{text}"
        );
    }
    Some(())
}

#[test]
fn copied_code_of_each_operator_gives_the_same_when_pasted_back() {
    let checked = std::cell::Cell::new(0);
    for_each_operator(&["float32", "float32", "float64", "int64"], |run, written| {
        if !READ_BACK.split_whitespace().any(|name| name == run.scene().steps[0].name()) {
            return;
        }
        checked.set(
            checked.get()
                + LIBRARIES.iter().filter_map(|&library| paste_back(written, library)).count(),
        );
    });
    assert!(checked.get() > 4000, "{}", checked.get());
}

#[test]
fn copied_code_of_the_first_operators_gives_the_same_when_pasted_back() {
    let cases = (
        scenes(&["pad", "slice", "subsample", "one_hot", "softmax"], &["float32", "int64"]),
        proptest::sample::select(LIBRARIES.to_vec()),
    );
    check_accepted(1200, 400, cases, |(written, library)| paste_back(&written, library));
}

#[test]
fn a_copied_pool_drops_a_last_window_that_starts_in_the_pads() {
    let input = json!({"dtype": "float32", "shape": [1, 1, 3], "data": [1, 2, 4]});
    for mut step in [
        json!({"op": "max_pool"}),
        json!({"op": "avg_pool"}),
        json!({"op": "avg_pool", "countPads": true}),
    ] {
        (step["window"], step["pads"], step["ceil"]) = (json!([2]), json!([[1, 2]]), json!(true));
        let written = json!({"input": input, "steps": [step]});
        assert_eq!(try_run(&written).unwrap().value(1).unwrap().shape(), [1, 1, 2]);
        for library in LIBRARIES {
            assert!(paste_back(&written, library).is_some(), "{library:?}");
        }
    }
}

#[test]
fn copied_dropout_keeps_its_ratio_when_pasted_back() {
    let input =
        json!({"dtype": "float32", "shape": [40, 50], "fill": {"kind": "constant", "value": 3}});
    let dropout =
        scene(json!({"input": input, "steps": [{"op": "dropout", "ratio": 0.25, "seed": 1}]}));
    for library in LIBRARIES {
        let again =
            run(&Scene::from_code(&code(&dropout, library).unwrap().text, &[]).unwrap()).unwrap();
        let y = again.value(again.id("y").unwrap()).unwrap().to_vec::<f32>().unwrap();
        assert!(y.iter().all(|&cell| cell == 0.0 || cell == 4.0), "{library:?}");
        assert!((420..580).contains(&y.iter().filter(|&&cell| cell == 0.0).count()), "{library:?}");
    }
}
