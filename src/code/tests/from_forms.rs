use serde_json::{Value, json};

use super::{are_alike, scene};
use crate::code::{Converted, as_code};
use crate::scene::run;
use crate::testing::test;

/// The code, and whether it gives the same y and dx when it takes the steps' place.
fn converted(mut written: Value) -> (Converted, bool) {
    let forms = run(&scene(written.clone())).unwrap();
    let converted = as_code(&forms).unwrap();
    let fields = written.as_object_mut().unwrap();
    fields.retain(|key, _| !["steps", "rules", "placement"].contains(&key.as_str()));
    fields.insert("code".into(), json!(converted.code));
    let coded = run(&scene(written)).unwrap();
    let [before, after] = [forms, coded].map(|own| {
        [own.value(own.scene().steps.len()).unwrap(), own.gradient(0).unwrap().unwrap()]
    });
    (converted, before.iter().zip(&after).all(|(a, b)| are_alike(a, b)))
}

fn counting(shape: &[usize]) -> Value {
    json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count", "start": 1}})
}

#[test]
fn forms_become_code_in_a_library_that_can_say_them() {
    let padded = |mode| {
        let steps = json!([{"op": "pad", "pads": [[1, 1]], "mode": mode}]);
        converted(json!({"input": counting(&[3]), "steps": steps})).0.code
    };
    assert!(
        padded("constant").ends_with("import torch.nn.functional as F\n\ny = F.pad(x, (1, 1))\n")
    );
    assert_eq!(
        padded("symmetric"),
        "import numpy as np\n\ny = np.pad(x, ((1, 1),), \"symmetric\")\n"
    );
}

#[test]
fn code_keeps_the_mask_and_the_gradients() {
    let steps = [
        json!({"op": "dropout", "seed": 7}),
        json!({"op": "dropout", "ratio": 0.3, "shape": [4, 1], "seed": 1}),
        json!({"op": "dropout", "ratio": 1, "shape": [5]}),
        json!({"op": "softmax", "axis": 0}),
    ];
    for rules in ["default", "numpy", "pytorch", "jax"] {
        for step in &steps {
            let upstream = match step["op"] == "softmax" {
                true => json!({"kind": "cross_entropy", "label": 1}),
                false => json!({"kind": "count"}),
            };
            let written = json!({"input": counting(&[4, 5]), "steps": [step], "rules": rules, "upstream": upstream});
            let (code, is_same) = converted(written);
            assert!(is_same && code.changes.is_empty(), "{rules} {step}: {code:?}");
        }
    }
}

#[test]
fn code_says_what_it_cannot_keep() {
    let (large, is_same) =
        converted(json!({"input": counting(&[70, 70]), "steps": [{"op": "dropout", "seed": 7}]}));
    assert!(!is_same && large.changes[0].starts_with("y has a new mask"), "{large:?}");
}

#[test]
fn code_keeps_placements_and_tells_of_new_names() {
    // PyTorch's y would be a view of a pad with a further axis, and a view has no place of its own.
    let steps =
        json!([{"op": "relu", "name": "e"}, {"op": "pad", "pads": [[1, 1]], "mode": "edge"}]);
    let placement = json!({"e": {"split": [2]}, "y": {"split": [2]}});
    let (code, is_same) =
        converted(json!({"input": counting(&[3]), "steps": steps, "placement": placement}));
    assert!(is_same && code.unplaced.is_empty() && code.code.contains("np.pad(e_"), "{code:?}");
    assert_eq!(code.renamed, [("e".into(), "e_".into())]);
}
