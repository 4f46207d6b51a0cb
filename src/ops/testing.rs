//! Random scenes of every operator. They are made from the operator's own definition, so a
//! new one is tested as soon as it is in the list.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::catalog::{FirstStep, first_step};
use super::{Family, Field, FieldKind, Step};
use crate::scene::{Run, json, run};
use crate::testing::{ALL_TYPES, check};

/// For each operator. Scenes that are refused do not count.
const CASES: u32 = 40;
/// For the many rows of the elementwise table, which share all but a formula.
const ROW_CASES: u32 = 10;
const EQUATIONS: &[&str] = &[
    "ii",
    "ii->i",
    "ij->j",
    "...i->...",
    "iji->j",
    "i,i",
    "i,j",
    "ij,jk",
    "ij,ij->i",
    "ii,i->i",
    "...i,...i->...",
    "b...,b->...",
    "ij,k->i",
    "i,ij,j",
    "i,i,i->i",
    "ij,jk,kl->li",
];

/// Runs `property` on one-step scenes of each operator, with inputs of these types.
pub fn for_each_operator(dtypes: &'static [&'static str], property: impl Fn(&Run, &Value)) {
    for step in Step::all() {
        let family = step.about().family;
        if family == Family::Logic && dtypes.iter().all(|dtype| dtype.contains("float")) {
            continue;
        }
        let is_a_row = matches!(family, Family::Function | Family::Rounding | Family::Logic);
        let accepted =
            scenes(&step, dtypes).prop_filter("refused", |scene| try_run(scene).is_some());
        check(if is_a_row { ROW_CASES } else { CASES }, accepted, |mut scene| {
            let y = try_run(&scene).unwrap().value(1).unwrap();
            if y.dtype().is_float() {
                scene["upstream"] = random(&y.dtype().to_string(), y.shape(), 9);
            }
            property(&try_run(&scene).unwrap(), &scene);
        });
    }
}

pub fn try_run(scene: &Value) -> Option<Run> {
    run(&json::scene(scene.clone(), Default::default()).ok()?).ok()
}

fn random(dtype: &str, shape: &[usize], seed: u32) -> Value {
    let low = if dtype == "bool" || dtype.starts_with('u') { 0 } else { -1 };
    json!({"dtype": dtype, "shape": shape, "fill": {"kind": "uniform", "seed": seed, "low": low, "high": 2}})
}

/// Sizes are few, so that shapes often fit. Some rows are long enough for the vector loops.
fn shapes() -> impl Strategy<Value = Vec<usize>> {
    let size = prop_oneof![1 => Just(0), 6 => Just(1), 4 => Just(2), 12 => Just(3), 2 => Just(11)];
    prop::collection::vec(size, 0..4)
}

fn option(field: &Field) -> BoxedStrategy<(&'static str, Value)> {
    let value = match field.kind {
        FieldKind::Whole => (-2..3).prop_map(Value::from).boxed(),
        FieldKind::Wholes => prop::collection::vec(-1..4, 0..4).prop_map(Value::from).boxed(),
        FieldKind::Flag => any::<bool>().prop_map(Value::from).boxed(),
        FieldKind::Type => select(ALL_TYPES).prop_map(Value::from).boxed(),
        FieldKind::Number => select(&[1e-5, 0.01, 1.0][..]).prop_map(Value::from).boxed(),
        FieldKind::Choice(words) => select(words).prop_map(Value::from).boxed(),
        FieldKind::Pads(words) => {
            let pairs = prop::collection::vec([0..3, 0..3], 1..4).prop_map(|pairs| json!(pairs));
            match words {
                [] => pairs.boxed(),
                _ => prop_oneof![select(words).prop_map(Value::from), pairs].boxed(),
            }
        }
        FieldKind::Text => select(EQUATIONS).prop_map(Value::from).boxed(),
    };
    (Just(field.key), value).boxed()
}

/// The step as the page would begin it, with some of its options and operands drawn anew.
fn scenes(step: &Step, dtypes: &'static [&'static str]) -> impl Strategy<Value = Value> + use<> {
    let (name, about) = (step.name(), step.about());
    let tensor = move || (select(dtypes), shapes(), any::<u32>());
    let options: Vec<_> =
        about.fields.iter().map(|field| prop::option::weighted(0.7, option(field))).collect();
    let others = prop::collection::vec(tensor(), about.arity.least - 1..about.arity.most.min(3));
    (tensor(), options, prop::option::weighted(0.7, others)).prop_map(move |((dtype, shape, seed), options, others)| {
        let FirstStep { mut step, mut tensors } = first_step(name, "x", &shape, &[]).unwrap();
        options.into_iter().flatten().for_each(|(key, value)| step[key] = value);
        if let Some(others) = others {
            let named = ["a", "b"].into_iter().zip(&others);
            tensors = named.map(|(name, (dtype, shape, seed))| (name, random(dtype, shape, *seed))).collect();
            step["inputs"] = json!(["x", "a", "b"][..=others.len()]);
        }
        let target = json!({"tiles": 3, "grain": 1, "minElements": 1});
        json!({"input": random(dtype, &shape, seed), "tensors": tensors, "steps": [step], "target": target})
    })
}
