use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::storage::PassRef;
use super::*;
use crate::ops::Mark;
use crate::scene::{json, run};
use crate::tensor::shape;
use crate::testing::{ALL_TYPES, FLOATS, check, check_accepted, scenes, steps, test};

fn try_explain(scene: Value) -> Result<Explainer> {
    Ok(Explainer::new(run(&json::scene(scene, Default::default())?)?))
}

fn explain(shape: &[usize], steps: Value) -> Explainer {
    let input = json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count", "start": 1}});
    try_explain(json!({"input": input, "steps": steps, "target": {"tiles": 4, "grain": 1, "minElements": 1}})).unwrap()
}

impl Explainer {
    fn whole_trace(&self, cell: &CellRef) -> Result<Trace> {
        self.trace(cell, None, &InSight::default())
    }
}

fn whole(explainer: &Explainer, name: &str, colouring: Colouring) -> Window {
    let ranges = explainer.tensor(name).unwrap().shape().iter().map(|&len| [0, len]).collect();
    Window {
        tensor: name.into(),
        ranges,
        colouring,
        limit: None,
        tile: None,
        alone: false,
        plane: None,
        letters: None,
    }
}

const FORWARD: PassRef = PassRef { step: 0, backward: false };
const BACKWARD: PassRef = PassRef { step: 0, backward: true };

fn actions(explainer: &Explainer, pass: PassRef) -> Vec<(String, u64)> {
    let report = explainer.steps_report(pass, 0, Colouring::Value, None).unwrap();
    report.actions.into_iter().map(|action| (action.title, action.bytes_moved)).collect()
}

#[test]
fn the_arithmetic_is_spelled_out() {
    let reflect = json!({"op": "pad", "pads": [[2, 1]], "mode": "reflect"});
    let one_hot = json!({"op": "one_hot", "depth": 3});
    let cases: [(&Value, &str, &[u32], &str); 8] = [
        (&reflect, "y", &[0], "y[0] = x[2] = 3: reflect mode sends index −2 to 2 on axis 0"),
        (&reflect, "x", &[1], "x[1] = 2 goes to y[1], y[3], y[5]"),
        (&reflect, "dx", &[1], "dx[1] = dy[1] + dy[3] + dy[5] = 1 + 1 + 1 = 3"),
        (
            &json!({"op": "slice", "starts": [2], "ends": [-9], "steps": [-2]}),
            "y",
            &[1],
            "y[1] = x[2 − 1·2] = x[0] = 1",
        ),
        (
            &json!({"op": "subsample", "strides": [2]}),
            "dx",
            &[1],
            "dx[1] = 0: no cell of y reads x[1]",
        ),
        (&one_hot, "x", &[2], "x[2] = 3 lies outside depth 3, so all of y[2,:] is off"),
        (&one_hot, "dv", &[1], "d on = dy[0,1] + dy[1,2] = 1 + 1 = 2"),
        (
            &json!({"op": "dropout", "ratio": 1, "shape": [1]}),
            "y",
            &[2],
            "y[2] = x[2] × mask[0] × 0 = 3 × 0 × 0 = 0",
        ),
    ];
    for (step, tensor, index, wanted) in cases {
        let trace = explain(&[3], json!([step]))
            .whole_trace(&CellRef { tensor: tensor.into(), index: index.into() });
        assert_eq!(trace.unwrap().lines[0], wanted);
    }
}

#[test]
fn a_trace_lights_the_cells_that_the_gradient_reaches() {
    check(
        200,
        (scenes(&["pad", "slice", "subsample"], &["float32"]), any::<prop::sample::Index>()),
        |(mut scene, pick)| {
            let Ok(y) = try_explain(scene.clone()).and_then(|explainer| explainer.tensor("y"))
            else {
                return;
            };
            if y.size() == 0 {
                return;
            }
            let index = shape::index_of(pick.index(y.size()), y.shape());
            scene["upstream"] = json!({"kind": "cell", "index": index});
            let explainer = try_explain(scene).unwrap();
            let (trace, dx) = (
                explainer.whole_trace(&explainer.cell_ref(Subject::Gradient(1), &index)).unwrap(),
                explainer.tensor("dx").unwrap(),
            );
            let blocks = &trace.lit.iter().find(|lit| lit.tensor == "dx").unwrap().blocks;
            for cell in dx.shape().iter().map(|&len| 0..len).multi_cartesian_product() {
                let within = |(runs, i): (&Vec<[usize; 2]>, &usize)| {
                    runs.iter().any(|&[begin, end]| (begin..end).contains(i))
                };
                assert_eq!(
                    blocks.iter().any(|block| block.iter().zip(&cell).all(within)),
                    dx.at(&cell).to_f64() == 1.0
                );
            }
        },
    );
}

#[test]
fn every_report_of_a_random_chain_is_whole() {
    const OPS: &[&str] = &["pad", "slice", "subsample", "one_hot", "dropout", "softmax"];
    let chains =
        (scenes(OPS, ALL_TYPES), prop::sample::select(OPS)).prop_flat_map(|(scene, op)| {
            let shape = try_explain(scene.clone())
                .and_then(|first| first.tensor("y"))
                .map_or(vec![], |y| y.shape().to_vec());
            steps(op, &shape).prop_map(
                move |step| json!({"input": scene["input"], "steps": [scene["steps"][0], step]}),
            )
        });
    check_accepted(200, 80, chains, |scene| {
        let explainer = try_explain(scene).ok()?;
        for info in explainer
            .overview()
            .unwrap()
            .tensors
            .iter()
            .filter(|info| info.shape.iter().product::<usize>() < 2000)
        {
            let (window, size) = (
                whole(&explainer, &info.name, Colouring::Origin),
                info.shape.iter().product::<usize>(),
            );
            assert_eq!(explainer.cells(&window).unwrap().len(), size);
            assert!(
                explainer.tile_report(&info.name).unwrap().bytes.iter().sum::<u64>()
                    <= (size * info.dtype.width()) as u64
            );
            if size > 0 {
                let middle = shape::index_of(size / 2, &info.shape);
                assert!(
                    !explainer
                        .whole_trace(&explainer.cell_ref(info.subject, &middle))
                        .unwrap()
                        .lines
                        .is_empty()
                );
            }
        }
        for (step, backward) in [0, 1].into_iter().cartesian_product([false, true]) {
            let pass = PassRef { step, backward };
            let Ok(report) = explainer.steps_report(pass, usize::MAX, Colouring::Value, None)
            else {
                assert!(backward && !explainer.exists(Subject::Gradient(step)));
                continue;
            };
            let by_actions: u64 = report.actions.iter().map(|action| action.bytes_allocated).sum();
            assert_eq!(explainer.memory_report(pass).unwrap().bytes_allocated, by_actions);
        }
        Some(())
    });
}

#[test]
fn in_place_allocates_nothing() {
    let allocated = |in_place| {
        let explainer =
            explain(&[6, 6], json!([{"op": "subsample", "strides": [2, 3], "inPlace": in_place}]));
        explainer.memory_report(FORWARD).unwrap().bytes_allocated
    };
    assert_eq!([allocated(true), allocated(false)], [0, 24]);
}

#[test]
fn bytes_moved_count_what_crosses_tiles() {
    // 00112233 remapped to one row on tile 0 moves six float32 cells.
    assert_eq!(
        actions(&explain(&[1, 8], json!([{"op": "softmax"}])), FORWARD)[0],
        ("Remap by rows".into(), 24)
    );
    // One mask element, on tile 0, is sent once to each of the three other tiles.
    let dropout = actions(&explain(&[8], json!([{"op": "dropout", "shape": [1]}])), FORWARD);
    assert_eq!(dropout.last().unwrap(), &("Multiply".into(), 12));
    // Each of the three other tiles sends one partial sum.
    let one_hot = actions(&explain(&[2], json!([{"op": "one_hot", "depth": 4}])), BACKWARD);
    assert!(one_hot.contains(&("Sum into d off".into(), 12)), "{one_hot:?}");
}

#[test]
fn border_strips_are_copied_only_beside_aliases() {
    let copies_strips = |mode| {
        let explainer = explain(
            &[3],
            json!([{"op": "pad", "pads": [[1, 0]], "mode": mode}, {"op": "pad", "pads": [[1, 1]], "inPlace": true}]),
        );
        actions(&explainer, PassRef { step: 1, ..FORWARD })
            .iter()
            .any(|(title, _)| title == "Copy the border strips")
    };
    assert_eq!([copies_strips("reflect"), copies_strips("constant")], [true, false]);
}

#[test]
fn tiles_count_aliases_once_and_warn_when_full() {
    let input = json!({"dtype": "float32", "shape": [4], "fill": {"kind": "count"}});
    let report = |bytes: u64| {
        let target = json!({"tiles": 2, "grain": 1, "minElements": 1, "bytesPerTile": bytes});
        let explainer = try_explain(json!({"input": input, "steps": [{"op": "pad", "pads": [[5, 0]], "mode": "edge"}], "target": target})).unwrap();
        explainer.tile_report("y").unwrap()
    };
    assert_eq!((report(999).bytes, report(999).warning), (vec![8, 8], None));
    assert_eq!(report(999).aliases, Some(vec![1, 2, 3, 4, 5]));
    assert_eq!(
        report(7).warning.unwrap(),
        "y exceeds the memory of 2 tiles: tile 0 needs 8 of its 7 bytes."
    );
    assert!(report(8).warning.unwrap().contains("the scene's storage"));
}

#[test]
fn cells_are_marked() {
    let explainer = explain(&[3], json!([{"op": "pad", "pads": [[1, -1]]}]));
    let marks = |name| {
        explainer
            .cells(&whole(&explainer, name, Colouring::Value))
            .unwrap()
            .iter()
            .map(|cell| cell.mark)
            .collect_vec()
    };
    assert_eq!(marks("x"), [None, None, Some(Mark::Unread)]);
    assert_eq!(marks("y"), [Some(Mark::Constant), None, None]);
}

#[test]
fn one_outlier_does_not_flatten_the_scale() {
    let scale = Scale::of(
        &[Tensor::from_vec(&[6], vec![1.0, -2.0, 3.0, 4.0, 1e6, f64::INFINITY]).unwrap()],
        false,
    )
    .unwrap();
    assert_eq!((scale.limit, scale.largest, scale.signed), (4.0, 1e6, true));
}

#[test]
fn neither_a_mask_nor_noise_sets_the_scale() {
    let limit = |cells: Vec<f32>| {
        Scale::of(&[Tensor::from_vec(&[cells.len()], cells).unwrap()], false).unwrap().limit
    };
    assert_eq!(limit(vec![2.0, f32::MIN, f32::MIN, -3.0]), 3.0);
    assert_eq!(limit(vec![2.0, -9999.0, -10_001.0, -9998.5]), 2.0);
    assert_eq!(limit(vec![1e-8, -2e-8, 1e-8, 3e-8, 1e-8, 0.5]), 0.5);
    assert_eq!(limit(vec![-20_000.0, 15_000.0]), 20_000.0);

    // With ones upstream, a softmax's gradient is zero but for rounding.
    let input = json!({"dtype": "float32", "shape": [4, 7], "fill": {"kind": "uniform"}});
    let steps = json!([{"op": "sin"}, {"op": "exp"}, {"op": "softmax"}]);
    let scene = try_explain(json!({"input": input, "steps": steps})).unwrap();
    for id in 0..3 {
        let scale = scene.scale(Subject::Gradient(id)).unwrap();
        assert!(scale.largest > 0.0 && scale.limit == 1.0 && scale.gradient);
    }
}

#[test]
fn a_raster_of_a_stride_has_no_stripes() {
    let input = json!({"dtype": "float32", "shape": [256, 256], "fill": {"kind": "count"}});
    let scene =
        try_explain(json!({"input": input, "steps": [{"op": "subsample", "strides": [2, 2]}]}))
            .unwrap();
    let window = serde_json::from_value(
        json!({"tensor": "dx", "ranges": [[0, 256], [0, 256]], "colouring": "value"}),
    );
    let palette = std::array::from_fn(|paint| [paint as u8; 4]);
    let raster = scene.raster(&window.unwrap(), 256, [200, 200], &palette).unwrap();
    assert!(raster.pixels.iter().all(|&pixel| pixel == raster.pixels[0]));
}

#[test]
fn a_raster_keeps_a_lone_nan() {
    let mut data = vec![json!(1); 64];
    data[62] = json!("nan");
    let explainer =
        try_explain(json!({"input": {"dtype": "float32", "shape": [8, 8], "data": data}})).unwrap();
    let palette = std::array::from_fn(|paint| [paint as u8; 4]);
    let raster =
        explainer.raster(&whole(&explainer, "x", Colouring::Value), 8, [2, 2], &palette).unwrap();
    assert_eq!(raster.pixels.iter().map(|pixel| pixel[0]).collect_vec(), [252, 252, 252, 255]);
}

/// The value of arithmetic such as `(−2)×0.5 + 1`, `3 / 4` or `⌊(1 − 0.25) × 65536⌋`, if it is only that.
fn evaluate(text: &str) -> Option<f64> {
    let text = text.trim();
    if let Some(inner) = text.strip_prefix('⌊').and_then(|rest| rest.strip_suffix('⌋')) {
        return evaluate(inner).map(f64::floor);
    }
    type Operation = fn(f64, f64) -> f64;
    let operators: [(&str, Operation); 4] =
        [(" + ", |a, b| a + b), (" − ", |a, b| a - b), ("×", |a, b| a * b), ("/", |a, b| a / b)];
    for (sign, apply) in operators {
        let is_outside =
            |&at: &usize| text[..at].matches('(').count() == text[..at].matches(')').count();
        if let Some(at) = text.rmatch_indices(sign).map(|(at, _)| at).find(is_outside) {
            return Some(apply(evaluate(&text[..at])?, evaluate(&text[at + sign.len()..])?));
        }
    }
    match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        Some(inner) => evaluate(inner),
        None => text.parse::<crate::Scalar>().ok().map(crate::Scalar::to_f64),
    }
}

/// Says how many pairs of sides were held against each other.
fn check_equations(line: &str) -> usize {
    let equation = line.split([':']).next().unwrap().split(", which").next().unwrap();
    let equation = equation.find('⌊').map_or(equation, |start| &equation[start..]);
    let sides = equation.split(['=', '≈']).filter_map(evaluate).collect_vec();
    for (a, b) in sides.iter().tuple_windows() {
        assert!(a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= 2e-5 * b.abs(), "{line}");
    }
    sides.len().saturating_sub(1)
}

#[test]
fn every_printed_line_evaluates_to_its_result() {
    let checked = std::cell::Cell::new(0);
    let cases = (
        scenes(&["pad", "one_hot", "dropout", "softmax"], FLOATS),
        prop::sample::select(&[1e-6, 1.0, 12.0, 3000.0][..]),
        prop::sample::select(&[0.1, 0.25, 0.99999, 1e-5][..]),
        prop::sample::select(&["ones", "count", "cross_entropy"][..]),
        prop::sample::select(&["default", "default", "popart", "pytorch"][..]),
        any::<prop::sample::Index>(),
    );
    check(500, cases, |(mut scene, size, ratio, upstream, rules, pick)| {
        scene["input"]["fill"]["low"] = json!(-size);
        scene["input"]["fill"]["high"] = json!(size);
        scene["upstream"] = json!({"kind": upstream});
        scene["rules"] = json!(rules);
        if upstream == "cross_entropy" {
            scene["upstream"]["label"] = json!(0);
        }
        if scene["steps"][0]["op"] == "dropout" {
            scene["steps"][0]["ratio"] = json!(ratio);
        }
        let Ok(explainer) = try_explain(scene) else { return };
        for info in explainer.overview().unwrap().tensors {
            let size @ 1.. = info.shape.iter().product() else { continue };
            let cell =
                explainer.cell_ref(info.subject, &shape::index_of(pick.index(size), &info.shape));
            let lines = explainer.whole_trace(&cell).unwrap().lines;
            checked.update(|count| {
                count + lines.iter().map(|line| check_equations(line)).sum::<usize>()
            });
        }
    });
    assert!(checked.get() > 300, "only {} equations were checked", checked.get());
}

#[test]
fn working_has_the_digits_that_its_result_needs() {
    let line = |dtype, data: Value, step: Value, tensor: &str| {
        let input = json!({"dtype": dtype, "shape": [2], "data": data});
        let scene = json!({"input": input, "steps": [step], "upstream": {"kind": "cross_entropy", "label": 1}});
        try_explain(scene)
            .unwrap()
            .whole_trace(&CellRef { tensor: tensor.into(), index: vec![1] })
            .unwrap()
            .lines
            .remove(0)
    };
    let softmax = json!({"op": "softmax"});
    assert_eq!(
        line("float32", json!([9.82, 0]), softmax.clone(), "dx"),
        "dx[1] = dy[:] · J = 0×(−5.4348e−5) + (−18399)×5.4348e−5 ≈ −0.99994564"
    );
    assert_eq!(
        line("float16", json!([12, 11]), softmax, "y"),
        "y[1] = exp(x[1] − 12) / Σ exp(x[:] − 12) = 0.36792 / 1.36792 ≈ 0.268963, which float16 arithmetic rounds to 0.26904297"
    );
    let dropout = json!({"op": "dropout", "ratio": 0.99999, "seed": 1});
    assert_eq!(
        line("float32", json!([1, 2]), dropout, "y"),
        "y[1] = x[1] × mask[1] × 1/(1 − 0.99999) = 2 × 0 × 100000 = 0"
    );
}

#[test]
fn no_table_of_a_lowering_dwarfs_the_tensors() {
    let cases = [
        (
            json!([1, 8192]),
            json!({"op": "pad", "mode": "edge", "pads": [[0, 20_000], [0, -8191]]}),
            "popart",
        ),
        (json!([67_108_864, 0]), json!({"op": "softmax"}), "default"),
        (json!([0, 67_108_864]), json!({"op": "softmax", "axis": 0}), "default"),
    ];
    for (shape, step, rules) in cases {
        let input = json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count"}});
        let explainer =
            try_explain(json!({"input": input, "steps": [step], "rules": rules})).unwrap();
        let graph = &explainer.run.full_program().unwrap().graph;
        assert!(graph.actions.iter().all(|action| graph.signature(action.result).size() <= 20_001));
    }
}
