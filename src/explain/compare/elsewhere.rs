//! What a step's numbers would mean if they were copied, as they stand, into another framework.

use itertools::Itertools;
use serde::Serialize;

use super::verdicts::{Contender, Trial};
use crate::ops::{Operator, Step};
use crate::rules::{Rules, pytorch::implicit_dim};
use crate::tensor::{Whole, shape};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Elsewhere {
    pub title: String,
    pub readings: Vec<Reading>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Reading {
    pub name: String,
    pub meaning: String,
    pub outcome: String,
    pub step: Step,
}

/// Each order in which frameworks list pad amounts.
const ORDERS: [(Rules, &str, &str); 3] = [
    (Rules::Numpy, "NumPy, JAX", "a pair for each axis in turn"),
    (Rules::Onnx, "ONNX", "every before, then every after"),
    (Rules::Pytorch, "PyTorch", "pairs from the last axis back"),
];

pub fn of(trial: &Trial, own: &Contender) -> Option<Elsewhere> {
    let (input, rank) = (&trial.input, trial.input.rank());
    let tensor = shape::describe(&input.shape);
    match &own.step {
        Step::Pad(pad) if rank > 1 => {
            let numbers = own.rules.pad_order().write(&pad.pads);
            let reading = |(rules, name, meaning): (Rules, &str, &str)| {
                let mut read = pad.clone();
                let pads = rules.pad_order().read(&numbers);
                read.pads = pads.into_iter().map(|pair| pair.map(Whole)).collect();
                let step = Step::Pad(read);
                let outcome = match Rules::Default.resolve(&step, trial.setting(own.opset)) {
                    Ok(op) => shape::describe(&op.output().shape),
                    Err(_) => "refused".into(),
                };
                Reading { name: name.into(), meaning: meaning.into(), outcome, step }
            };
            let title = format!("Pads {} on a {tensor} tensor", numbers.iter().join(", "));
            Some(Elsewhere { title, readings: ORDERS.map(reading).into() })
        }
        Step::Softmax(softmax) if rank > 1 => {
            let usual = [
                ("JAX, ONNX from opset 13", "the last axis", rank as i64 - 1),
                ("ONNX before opset 13", "with every axis after it", 1),
                ("PyTorch", "0 at ranks 1 and 3, and else 1", implicit_dim(rank)),
            ];
            let reading = |(name, meaning, axis): (&str, &str, i64)| Reading {
                name: name.into(),
                meaning: meaning.into(),
                outcome: format!("axis {axis}"),
                step: Step::Softmax(softmax.clone().axis(axis)),
            };
            let title = format!("A softmax of a {tensor} tensor with no axis given");
            Some(Elsewhere { title, readings: usual.map(reading).into() })
        }
        _ => None,
    }
}
