//! The steps that a step is easily mistaken for.

use itertools::Itertools;

use super::elsewhere::ORDERS;
use super::masks::SeenMask;
use super::verdicts::{Candidate, Trial};
use crate::frameworks::Rules;
use crate::ops::{Dropout, Op, Pad, PadMode, Softmax, Step};
use crate::tensor::{Bound, Tensor, Whole, shape};

type NamedSteps = Vec<(String, Step)>;

/// Lists the near misses, each a different step. Some are read off the `observed` result if there
/// is one, such as its pad value.
pub fn of(trial: &Trial, own: &Candidate, observed: Option<&Tensor>) -> Vec<Candidate> {
    let rank = trial.input.rank() as i64;
    let steps: NamedSteps = match &own.step {
        Step::Pad(pad) => {
            [misordered(pad, own.rules), other_borders(trial, own, pad, observed)].concat()
        }
        Step::Softmax(softmax) => (0..rank)
            .map(|axis| (format!("Axis {axis}"), Step::Softmax(softmax.clone().axis(axis))))
            .collect(),
        Step::OneHot(one_hot) => {
            let along = |axis| (format!("Axis {axis}"), Step::OneHot(one_hot.clone().axis(axis)));
            let swapped = Step::OneHot(one_hot.clone().off(one_hot.on).on(one_hot.off));
            (0..=rank).map(along).chain([("Off and on swapped".into(), swapped)]).collect()
        }
        Step::Dropout(dropout) => other_masks(trial, dropout, observed),
        Step::Slice(slice) => {
            let mut longer = slice.clone();
            for (i, Bound(end)) in longer.ends.iter_mut().enumerate() {
                let onward = slice.steps.as_ref().map_or(1, |steps| steps[i].0.signum());
                // Going past the last cell or the first would cross zero, to the axis's other end.
                let is_outermost = matches!((*end, onward), (-1, 1) | (0, -1));
                *end = if is_outermost { onward * i64::MAX } else { end.saturating_add(onward) };
            }
            vec![("Ends included".into(), Step::Slice(longer))]
        }
        Step::Subsample(subsample) => {
            let mut reversed = subsample.clone();
            reversed.strides.resize(rank as usize, Whole(1));
            reversed.strides.reverse();
            vec![("The strides in reverse order".into(), Step::Subsample(reversed))]
        }
        _ => vec![],
    };
    let mut misses: Vec<Candidate> = vec![];
    for (name, step) in steps {
        let is_accepted = own.rules.resolve(&step, trial.setting(own.opset)).is_ok();
        let rules = if is_accepted { own.rules } else { Rules::Default };
        if misses.iter().all(|miss| miss.step != step) {
            misses.push(Candidate { name, rules, opset: own.opset, step });
        }
    }
    if let Step::Softmax(softmax) = &own.step {
        misses.extend((0..rank - 1).map(|axis| flattened(softmax, axis)));
    }
    misses
}

fn flattened(softmax: &Softmax, axis: i64) -> Candidate {
    let usual = if axis == 1 { ", its default," } else { "" };
    Candidate {
        name: format!("ONNX at opset 11 with axis {axis}{usual} and all after it"),
        rules: Rules::Onnx,
        opset: 11,
        step: Step::Softmax(softmax.clone().axis(axis)),
    }
}

/// The same amounts written in one framework's order and read in another's. A call may list every
/// axis, or only a run of them that holds the padded ones.
fn misordered(pad: &Pad, own: Rules) -> NamedSteps {
    let padded = pad.pads.iter().positions(|pair| *pair != [Whole(0); 2]);
    let Some((first, last)) = padded.minmax().into_option() else { return vec![] };
    let with_pads = |pads| Step::Pad(pad.clone().with_pads(pads));
    let mut steps = vec![];
    let writers = [own.pad_order()].into_iter().chain(ORDERS.map(|(rules, ..)| rules.pad_order()));
    let runs = (0..=first).rev().cartesian_product(last + 1..=pad.pads.len());
    for (writer, (start, end)) in writers.cartesian_product(runs) {
        let numbers = writer.write(&pad.pads[start..end]);
        for (reader, name, _) in ORDERS {
            let mut pads = pad.pads.clone();
            let read = reader.pad_order().read(&numbers).into_iter().map(|pair| pair.map(Whole));
            pads.splice(start..end, read);
            steps.push((
                format!("{} in the order of {name}", numbers.iter().join(", ")),
                with_pads(pads),
            ));
        }
    }
    let mirrored = pad.pads.iter().map(|&[before, after]| [after, before]).collect();
    steps.push(("Before and after swapped".into(), with_pads(mirrored)));
    // Channels first against channels last.
    let (mut earlier, mut later) = (pad.pads.clone(), pad.pads.clone());
    earlier.rotate_left(usize::from(first > 0));
    later.rotate_right(usize::from(last + 1 < pad.pads.len()));
    steps.push(("The same pads one axis earlier".into(), with_pads(earlier)));
    steps.push(("The same pads one axis later".into(), with_pads(later)));
    steps
}

fn other_borders(
    trial: &Trial,
    own: &Candidate,
    pad: &Pad,
    observed: Option<&Tensor>,
) -> NamedSteps {
    let with_mode = |mode| (format!("Mode {mode}"), Step::Pad(pad.clone().mode(mode)));
    let mut steps = PadMode::ALL.map(with_mode).to_vec();
    let constant = pad.clone().mode(PadMode::Constant);
    // If there is any border, the first cell or the last is in it.
    let starts_in_border = pad.pads.iter().any(|[before, _]| before.0 > 0);
    if let Some(observed) = observed
        && let (Ok(op), Ok(cells)) = (trial.verdict(own), observed.cells())
        && observed.size() == op.output().size()
        && let Some(last) = observed.size().checked_sub(1)
    {
        let value = cells.get(if starts_in_border { 0 } else { last }).as_typed();
        steps.push((format!("The constant {value}"), Step::Pad(constant.value(value))));
    }
    steps
}

fn other_masks(trial: &Trial, dropout: &Dropout, observed: Option<&Tensor>) -> NamedSteps {
    let mode = if dropout.training { "Inference" } else { "Training" };
    let mut steps = vec![(mode.into(), Step::Dropout(dropout.clone().training(!dropout.training)))];
    let full = Step::Dropout(Dropout { shape: None, training: true, ..dropout.clone() });
    if let (Ok(Op::Dropout(op)), Some(input)) =
        (Rules::Default.resolve(&full, trial.setting(0)), trial.first_cells())
        && let Some(observed) = observed
        && observed.size() == input.size()
        && let Ok(seen) = SeenMask::of(&op, input, observed)
    {
        let least = seen.least_shape();
        let shared = dropout.clone().training(true).shape(least.iter().map(|&len| len as i64));
        steps.push(("A mask for every cell".into(), full));
        if least != input.shape() {
            steps.push((
                format!("A mask of shape {}", shape::describe(&least)),
                Step::Dropout(shared),
            ));
        }
    }
    steps
}
