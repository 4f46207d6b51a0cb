use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::exchange::Ends;
use super::storage::PassRef;
use super::{Cost, Explainer};
use crate::exercise::Budget;
use crate::ops::testing::{for_each_operator, try_run};
use crate::ops::{Family, Step, all_cells};
use crate::scene::{json, run};
use crate::tensor::shape;
use crate::testing::test;

const FORWARD: PassRef = PassRef { step: 0, backward: false };

fn counting(shape: &[usize]) -> Value {
    json!({"dtype": "float32", "shape": shape, "fill": {"kind": "count"}})
}

fn explained(scene: Value) -> Explainer {
    Explainer::new(run(&json::scene(scene, Default::default()).unwrap()).unwrap())
}

fn halo(split: [u8; 2]) -> Explainer {
    explained(json!({
        "input": counting(&[16, 16]),
        "tensors": {"w": counting(&[3, 3])},
        "steps": [{"op": "conv", "inputs": ["x", "w"], "pads": "same"}],
        "target": {"tiles": 4},
        "placement": {"x": {"split": split}, "y": {"split": split}},
    }))
}

/// Bytes by sender and receiver, from each result cell's own list of sources.
fn cell_by_cell(scene: &Explainer) -> BTreeMap<[u16; 2], u64> {
    let (run, at) = (&scene.run, scene.tensors_of(0).unwrap());
    let step = &run.scene().steps[0];
    let scan = if let Step::Cumsum(scan) | Step::Cumprod(scan) = step { Some(scan) } else { None };
    let is_reduction = step.about().family == Family::Reduction
        && !matches!(step, Step::Normalize(_) | Step::CrossEntropy);
    let tile = |id, index: &[usize]| run.layout(id).unwrap().at(index).to_f64() as u16;
    let (y, mut messages) = (&at.y.values, BTreeSet::new());
    for result in all_cells(y.shape()).filter(|_| *step != Step::StopGradient) {
        // A scan reads its own cell, and the result before it.
        if let Some(scan) = scan {
            messages.insert(([tile(0, &result), tile(1, &result)], 0, result.clone()));
            for axis in shape::lane_axis(scan.axis, result.len()).unwrap() {
                let mut before = result.clone();
                before[axis] = before[axis].wrapping_add_signed(if scan.reverse { 1 } else { -1 });
                if before[axis] < y.shape()[axis] {
                    messages.insert(([tile(1, &before), tile(1, &result)], 1, before));
                }
            }
            continue;
        }
        for (slot, &id) in run.topology().inputs[0]
            .iter()
            .enumerate()
            .filter(|&(_, &id)| !run.topology().is_number(id))
        {
            for source in scene.read_by(0, slot, &result).unwrap().cells() {
                let route = [tile(id, &source), tile(1, &result)];
                let (carried, cell) = if is_reduction { (1, result.clone()) } else { (id, source) };
                messages.insert((route, carried, cell));
            }
        }
    }
    let crossing = messages.into_iter().filter(|([from, to], ..)| from != to);
    let bytes = crossing.map(|(route, id, _)| (route, run.values()[id].dtype().width() as u64));
    bytes.into_grouping_map().sum().into_iter().collect()
}

#[test]
fn the_exchange_is_what_each_operators_rule_for_a_cell_gives() {
    for_each_operator(&["float32", "int64"], |run, scene| {
        // These send what PopART's lowerings send, and not only what their cells read.
        if run.scene().steps[0].about().family == crate::ops::Family::Core {
            return;
        }
        let mut scene = scene.clone();
        let rank = run.values()[1].shape().len();
        if !run.plan().is_view(1) && rank > 0 && run.values()[0].size() % 2 == 1 {
            let split = (0..rank).map(|axis| if axis + 1 == rank { 3 } else { 1 }).collect_vec();
            scene["placement"] = json!({"y": {"split": split}});
        }
        let explained = Explainer::new(try_run(&scene).unwrap());
        let routes = explained.run.exchange(1).unwrap();
        let counted =
            routes.iter().map(|route| ([route.from, route.to], route.bytes)).collect_vec();
        assert_eq!(counted, cell_by_cell(&explained).into_iter().collect_vec(), "{scene}");

        let total: u64 = routes.iter().map(|route| route.bytes).sum();
        assert_eq!(explained.cost_report(true).unwrap().passes[0].1.bytes, total, "{scene}");
        explained.exchange_report(FORWARD).unwrap();
        explained.trace_exchange(FORWARD, Ends { tile: 1, from: None }).unwrap();
    });
}

#[test]
fn a_tensor_that_is_read_twice_is_fetched_once() {
    let placement = json!({"x": {"tile": 0}, "y": {"tile": 1}});
    for op in ["mul", "matmul"] {
        let steps = json!([{"op": op, "inputs": ["x", "x"]}]);
        let scene =
            explained(json!({"input": counting(&[2, 2]), "steps": steps, "placement": placement}));
        assert_eq!(scene.run.exchange(1).unwrap()[0].bytes, 16, "{op}");
    }
}

#[test]
fn a_halo_is_smaller_in_blocks_than_in_strips() {
    let [strips, blocks] = [[4, 1], [2, 2]].map(halo);
    let summary = |scene: &Explainer| scene.exchange_report(FORWARD).unwrap().summary;
    assert_eq!(summary(&strips), "The tiles fetch 384 bytes of x and 108 bytes of w.");
    assert_eq!(summary(&blocks), "The tiles fetch 272 bytes of x and 108 bytes of w.");

    let corner = blocks.trace_exchange(FORWARD, Ends { tile: 0, from: Some(3) }).unwrap();
    assert_eq!(corner.lines, ["From tile 3 to tile 0: 4 bytes of x"]);
    assert_eq!(corner.lit[0].blocks, [[[[8, 9]], [[8, 9]]]]);
    assert_eq!(
        strips.trace_exchange(FORWARD, Ends { tile: 1, from: None }).unwrap().lines,
        [
            "Tile 1 holds 256 bytes of x and 256 bytes of y",
            "It fetches 128 bytes of x and 36 bytes of w, from tiles 0, 2",
            "It does 576 operations"
        ]
    );
}

#[test]
fn memory_counts_only_what_is_live() {
    let steps = json!([{"op": "exp"}, {"op": "exp"}, {"op": "exp"}, {"op": "exp"}]);
    let target = json!({"tiles": 1, "bytesPerTile": 200});
    let scene = explained(json!({"input": counting(&[10]), "steps": steps, "target": target}));
    let [forward, both] = [false, true].map(|back| scene.cost_report(back).unwrap());
    assert_eq!((forward.whole, forward.warning), (Cost { bytes: 0, work: 40, memory: 120 }, None));
    // Going back through the last step needs x, four results and two gradients.
    assert_eq!(both.warning.unwrap(), "At its peak, tile 0 needs 280 bytes, but it has only 200.");
}

#[test]
fn the_first_six_keep_their_lowerings_and_are_copied_into_place() {
    let steps = json!([{"op": "pad", "pads": [[0, 2]], "mode": "edge"}]);
    let placement = json!({"x": {"tile": 2}, "y": {"tile": 0}});
    let scene = explained(json!({"input": counting(&[3]), "steps": steps, "placement": placement}));
    assert_eq!(scene.run.layout(1).unwrap().to_vec::<u16>().unwrap(), [0; 5]);
    assert_eq!(json!(scene.run.exchange(1).unwrap()), json!([{"from": 2, "to": 0, "bytes": 12}]));
}

#[test]
fn a_placement_that_cannot_be_says_why() {
    for (placement, message) in [
        (
            json!({"x": {"split": [3, 3]}}),
            "placement.x.split: a split of 3×3 makes more blocks than the machine's 8 tiles",
        ),
        (json!({"x": {"split": [2]}}), "has rank 2 (2×3)"),
        (
            json!({"x": {"split": [2, 0]}}),
            "placement.x.split[1]: an axis cannot be cut into 0 parts",
        ),
        (json!({"x": {"tile": 8}}), "the machine has tiles 0 to 7"),
        (json!({"x": {"tile": 0, "split": [1, 1]}}), "a placement is"),
        (json!({"y": {"tile": 0}}), "y is a view"),
        (json!({"z": {"tile": 0}}), "placement.z: there is no tensor named \"z\""),
    ] {
        let scene = json!({"input": counting(&[2, 3]), "steps": [{"op": "transpose"}], "placement": placement});
        let error =
            json::scene(scene, Default::default()).and_then(|scene| run(&scene)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_budget_takes_any_placement_that_is_as_cheap_and_as_even() {
    let scene = halo([2, 2]);
    let verdict = |answers: [&str; 2]| {
        let marked = Budget { scene: &scene }.mark(&answers.map(String::from)).unwrap();
        json!(marked.verdicts[0]).to_string()
    };
    assert!(verdict(["2x2", "split (2, 2)"]).contains("right"));
    assert!(verdict(["4×1", "4×1"]).contains("moves 492 bytes"));
    assert!(verdict(["tile 0", "on tile 0"]).contains("2,304 operations"));
    assert!(verdict(["3×3", "2×2"]).contains("more blocks"));
    assert!(verdict(["rows", ""]).contains("not a placement"));
}
