//! What unit tests and the tests of the public API share: one `#[test]` for native and browser
//! runs, seeded properties, and random scenes.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

#[cfg(not(target_family = "wasm"))]
pub use core::prelude::v1::test;
#[cfg(target_family = "wasm")]
pub use wasm_bindgen_test::wasm_bindgen_test as test;

// On the page's own thread, a long test would leave the browser's driver unanswered until it gave up.
#[cfg(target_family = "wasm")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_dedicated_worker);

pub const FLOATS: &[&str] = &["float16", "bfloat16", "float32", "float64"];
pub const ALL_TYPES: &[&str] = &[
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16",
    "bfloat16", "float32", "float64",
];

/// Checks a property on the same random cases every time.
pub fn check<S: Strategy>(cases: u32, strategy: S, property: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |case| {
        property(case);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// As [`check`], for a property that gives none where a case is refused. So that it cannot pass by
/// checking nothing, at least `least` cases must get to its end.
pub fn check_accepted<S: Strategy>(
    cases: u32,
    least: u32,
    strategy: S,
    property: impl Fn(S::Value) -> Option<()>,
) {
    let checked = std::cell::Cell::new(0);
    check(cases, strategy, |case| {
        checked.update(|count| count + u32::from(property(case).is_some()))
    });
    assert!(checked.get() >= least, "only {} of {cases} cases were checked", checked.get());
}

/// Ranks 0 to 8, with empty axes, and rows long enough for the vector loops.
pub fn shapes() -> impl Strategy<Value = Vec<usize>> {
    let axes = prop::collection::vec;
    prop_oneof![4 => axes(1..6_usize, 0..4), 1 => axes(0..3_usize, 1..5), 1 => axes(1..3_usize, 5..9), 1 => axes(7..23_usize, 1..3)]
}

/// Options for `op` that suit `shape`. Some are still refused, such as a crop past the end.
pub fn steps(op: &str, shape: &[usize]) -> BoxedStrategy<Value> {
    let (rank, flag) = (shape.len(), any::<bool>);
    let axes = rank.max(1) as i64;
    let per_axis = |range: std::ops::Range<i64>| prop::collection::vec(range, rank);
    let some_axes = prop::sample::subsequence((0..rank).collect::<Vec<_>>(), 0..=rank);
    match op {
        "pad" => {
            let amount = || if rank > 4 { 0..2 } else if rank > 2 { -1..3 } else { -2..8 };
            let modes = select(&["constant", "constant", "edge", "reflect", "symmetric", "wrap"][..]);
            (prop::collection::vec([amount(), amount()], rank), modes, some_axes, flag())
                .prop_map(|(pads, mode, flips, in_place)| {
                    json!({"op": "pad", "pads": pads, "mode": mode, "value": 1, "flips": flips, "inPlace": in_place})
                })
                .boxed()
        }
        "slice" => (some_axes.prop_shuffle(), per_axis(-4..4), per_axis(-30..30), per_axis(-3..4), flag())
            .prop_map(|(axes, starts, ends, steps, in_place)| {
                let n = axes.len();
                let steps: Vec<i64> = steps[..n].iter().map(|&step| if step == 0 { 1 } else { step }).collect();
                json!({"op": "slice", "axes": axes, "starts": starts[..n], "ends": ends[..n], "steps": steps, "inPlace": in_place})
            })
            .boxed(),
        "subsample" => (per_axis(1..5), flag())
            .prop_map(|(strides, in_place)| json!({"op": "subsample", "strides": strides, "inPlace": in_place}))
            .boxed(),
        "one_hot" => (0..6, -(rank as i64) - 1..=rank as i64, select(FLOATS))
            .prop_map(|(depth, axis, dtype)| {
                json!({"op": "one_hot", "depth": depth, "axis": axis, "off": -0.25, "on": 3, "dtype": dtype})
            })
            .boxed(),
        "dropout" => {
            let shape = shape.to_vec();
            (select(&[0.0, 0.1, 0.5, 0.75, 1.0][..]), some_axes, 0..=rank, any::<u32>(), 0..8)
                .prop_map(move |(ratio, shared, skipped, seed, mode)| {
                    let mask: Vec<_> = (skipped..rank).map(|axis| if shared.contains(&axis) { 1 } else { shape[axis] }).collect();
                    json!({"op": "dropout", "ratio": ratio, "shape": mask, "seed": seed, "training": mode > 0})
                })
                .boxed()
        }
        "softmax" => (prop_oneof![Just(-1), -axes..axes], flag())
            .prop_map(|(axis, stable)| json!({"op": "softmax", "axis": axis, "stable": stable}))
            .boxed(),
        other => panic!("{other} takes its cases from its definition"),
    }
}

/// A scene of one random step of one of `ops`, on random numbers of one of `dtypes`.
pub fn scenes(ops: &'static [&str], dtypes: &'static [&str]) -> impl Strategy<Value = Value> {
    let target = (1..7, 1..4, 0..5).prop_map(
        |(tiles, grain, least)| json!({"tiles": tiles, "grain": grain, "minElements": least}),
    );
    (select(ops), select(dtypes), shapes(), any::<u32>(), target).prop_flat_map(|(op, dtype, shape, seed, target)| {
        let (low, high) = match dtype {
            "bool" => (0, 2),
            _ if dtype.starts_with('u') => (0, 6),
            _ => (-3, 5),
        };
        steps(op, &shape).prop_map(move |step| {
            let fill = json!({"kind": "uniform", "seed": seed, "low": low, "high": high});
            json!({"input": {"dtype": dtype, "shape": shape, "fill": fill}, "steps": [step], "target": target})
        })
    })
}

/// Whether two numbers agree to a relative tolerance. At zero tolerance, so must signs of zero.
pub fn agree(actual: f64, wanted: f64, tolerance: f64) -> bool {
    actual.to_bits() == wanted.to_bits()
        || (actual.is_nan() && wanted.is_nan())
        || (actual - wanted).abs() < tolerance * wanted.abs().max(1.0)
}

/// A few units in the last place of a float type.
pub fn rounding_of(dtype: &str) -> f64 {
    match dtype {
        "bfloat16" => 2e-2,
        "float16" => 3e-3,
        "float32" => 2e-6,
        _ => 1e-14,
    }
}
