//! Draws another problem like a given one: the same operators and modes, with other numbers.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Ask, Exercise, MAX_READ_CELLS, Task};
use crate::error::{Result, refuse};
use crate::explain::Explainer;
use crate::kernels::split_mix;
use crate::ops::{AvgPool, Conv, ConvTranspose, MaxPool, Op, Pad, PadMode, Pads, Slice, Step};
use crate::scene::{Scene, Upstream, UpstreamPick, json, run};
use crate::tensor::{Bound, DType, Signature, Whole, shape};

/// Many draws are refused, too long to work by hand, or have the old answer.
const TRIES: u64 = 200;

/// The `input`, `tensors`, `steps` and `upstream` of problem number `draw`, as JSON.
pub fn another(set: &Explainer, task: Task, draw: u32) -> Result<Value> {
    if set.run.scene().script.is_some() {
        refuse!("code sets its own numbers, so no other problem can be drawn for it");
    }
    let (scene, old) = (set.run.scene(), exact_answers(set, task.ask)?);
    let mut dice = Dice { seed: split_mix(draw.into(), 0), rolls: 0, is_bold: false };
    let mut attempt = |is_bold| -> Result<_> {
        dice.is_bold = is_bold;
        let drawn = dice.scene(set, task.ask)?;
        let problem = Scene {
            target: scene.target,
            rules: scene.rules,
            opset: scene.opset,
            mesh: scene.mesh.clone(),
            placement: scene.placement.clone(),
            ..json::scene(drawn.clone(), Default::default())?
        };
        let problem = Explainer::new(run(&problem)?);
        let new = exact_answers(&problem, task.ask)?;
        let is_fair = (old.len().div_ceil(2)..=old.len() * 3 / 2 + 2).contains(&new.len());
        let is_empty = task.ask == Ask::Shape && new.iter().any(|size| size == "0");
        let is_alike = task.ask == Ask::Shape || edge_cases(&problem)? == edge_cases(set)?;
        Ok((is_fair && is_alike && !is_empty && new != old).then_some(drawn))
    };
    match (0..2 * TRIES).find_map(|tried| attempt(tried >= TRIES).unwrap_or(None)) {
        Some(drawn) => Ok(drawn),
        None => refuse!("no other problem like this one was found"),
    }
}

/// For each step, whether it has the edge case that an exercise may be about, or be meant to spare: an
/// index out of range, a mask that both keeps and drops, or a border that runs past the far end.
fn edge_cases(problem: &Explainer) -> Result<Vec<bool>> {
    let edge_case = |(k, op): (usize, &Op)| {
        Ok(match op {
            Op::OneHot(op) => op.first_outside(&problem.run.inputs(k)[0])?.is_some(),
            Op::Dropout(op) if op.drops() => {
                let mask = op.indicator()?;
                let cells = mask.cells()?;
                !(0..mask.size()).map(|i| cells.number(i) == 0.0).all_equal()
            }
            Op::Pad(op) if !matches!(op.mode, PadMode::Constant | PadMode::Edge) => {
                op.indexed.rules.iter().any(|rule| {
                    let widest = rule.core().start.max(rule.len - rule.core().end);
                    widest > 0 && widest + usize::from(op.mode == PadMode::Reflect) > rule.count
                })
            }
            _ => false,
        })
    };
    problem.run.ops().iter().enumerate().map(edge_case).collect()
}

/// The right answers in full, by which problems are told apart.
fn exact_answers(problem: &Explainer, ask: Ask) -> Result<Vec<String>> {
    let asked = Exercise { scene: problem }.asked(ask)?;
    let table = match ask {
        Ask::Shape => return Ok(problem.shape(asked)?.iter().map(usize::to_string).collect()),
        Ask::Layout => problem.tiles(asked)?,
        _ => problem.values(asked)?,
    };
    let cells = table.cells()?;
    Ok((0..table.size()).map(|i| cells.get(i).to_string()).collect())
}

struct Dice {
    seed: u64,
    rolls: u64,
    /// Set once no other problem has been found with numbers in the first problem's range.
    is_bold: bool,
}

impl Dice {
    /// Both ends are included.
    fn between(&mut self, least: i64, most: i64) -> i64 {
        self.rolls += 1;
        least + (split_mix(self.seed, self.rolls) % (most.max(least).abs_diff(least) + 1)) as i64
    }

    /// A size near `old`. An axis of one cell or none is there for a reason, and stays.
    fn near(&mut self, old: i64) -> i64 {
        if old < 2 { old } else { self.between((old - 2).max(2), old + 2) }
    }

    fn scene(&mut self, set: &Explainer, ask: Ask) -> Result<Value> {
        let scene = set.run.scene();
        let resizes = matches!(ask, Ask::Shape | Ask::Layout);
        let topology = set.run.topology();
        let mut operands = scene.given_operands(topology);
        // Axes that have equal sizes must keep equal sizes, since their tensors may meet.
        let mut sizes = BTreeMap::new();
        for id in topology.given().filter(|_| resizes) {
            let resized = |&len: &usize| {
                let drawn = self.near(len as i64);
                if topology.is_chain() { drawn } else { *sizes.entry(len).or_insert(drawn) }.into()
            };
            operands[id].signature.shape =
                shape::checked(operands[id].shape().iter().map(resized))?;
        }
        let mut drawn = json!({});
        for id in topology.given() {
            let tensor = self.input(set, id, &operands[id].signature)?;
            match id {
                0 => drawn["input"] = tensor,
                _ => drawn["tensors"][&topology.names[id]] = tensor,
            }
        }
        let mut steps = vec![];
        for (k, step) in scene.steps.iter().enumerate() {
            let read = topology.of_inputs(k, &operands);
            let step = self.step(step, read[0].shape(), resizes);
            operands[topology.result(k)] =
                scene.rules.resolve(&step, scene.setting(&read))?.output().clone().into();
            steps.push(scene.written(k, &step));
        }
        drawn["steps"] = steps.into();
        drawn["upstream"] = self.upstream(&scene.upstream, &operands[topology.last()].signature);
        Ok(drawn)
    }

    fn input(&mut self, set: &Explainer, id: usize, of: &Signature) -> Result<Value> {
        if of.size() > MAX_READ_CELLS {
            return Ok(json!({"dtype": of.dtype, "shape": of.shape, "fill": {"kind": "constant"}}));
        }
        let old = set.run.value(id)?;
        let cells = old.cells()?;
        let numbers = (0..old.size()).map(|i| cells.number(i)).collect_vec();
        if old.shape() == of.shape && !numbers.iter().all(|cell| cell.is_finite()) {
            let data = self.masked(&numbers, &of.shape);
            return Ok(json!({"dtype": of.dtype, "shape": of.shape, "data": data}));
        }
        let finite = numbers.iter().filter(|cell| cell.is_finite());
        let whole = finite.map(|cell| cell.round().clamp(-99.0, 99.0) as i64);
        let (least, most) = whole.minmax().into_option().unwrap_or((1, 1));
        let steps = &set.run.scene().steps;
        let data = match steps
            .iter()
            .find(|step| matches!(step, Step::OneHot(_) | Step::Softmax(_)))
        {
            _ if of.dtype == DType::Bool => self.cells(of, 0, 1),
            // Scores that were all equal stay so. An index out of range is refused, and drawn again.
            _ if self.is_bold && of.dtype.is_float() && least == most => {
                vec![self.between(least - 2, most + 2); of.size()]
            }
            _ if self.is_bold => self.cells(of, (least - 2).max(least.min(0)), most + 2),
            // Indices stay in range, and factors stay small.
            _ if !set.run.topology().is_chain() => self.cells(of, least, most),
            Some(Step::OneHot(step)) => self.cells(of, least.min(0), most.max(step.depth.0 - 1)),
            Some(_) => self.cells(of, least, most.max(least + 2)),
            // Distinct numbers show where each cell went.
            None => {
                let mut cells = (least..=99).cycle().take(of.size()).collect_vec();
                self.shuffle(&mut cells);
                cells
            }
        };
        Ok(json!({"dtype": of.dtype, "shape": of.shape, "data": data}))
    }

    /// Cells that are not finite are a mask, and the point of the problem. So each axis is shuffled
    /// and the numbers move up together, which keeps what is masked or equal in each row.
    fn masked(&mut self, old: &[f64], of: &[usize]) -> Vec<String> {
        let mut orders = of.iter().map(|&len| (0..len).collect_vec()).collect_vec();
        orders.iter_mut().for_each(|order| self.shuffle(order));
        let rise = self.between(0, 3) as f64;
        let cell = |index: Vec<usize>| (old[shape::offset_of(&index, of)] + rise).to_string();
        orders.into_iter().multi_cartesian_product().map(cell).collect()
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).for_each(|i| items.swap(i, self.between(0, i as i64) as usize));
    }

    fn cells(&mut self, of: &Signature, least: i64, most: i64) -> Vec<i64> {
        (0..of.size()).map(|_| self.between(least, most)).collect()
    }

    fn step(&mut self, old: &Step, shape: &[usize], resizes: bool) -> Step {
        let mut step = old.clone();
        match &mut step {
            Step::Pad(pad) => self.pad(pad),
            Step::Slice(slice) => self.slice(slice, shape),
            Step::Subsample(step) => {
                step.strides.iter_mut().for_each(|stride| stride.0 = self.stride(stride.0))
            }
            Step::OneHot(step) if resizes => step.depth.0 = self.near(step.depth.0),
            Step::Dropout(step) => {
                let mask = step.shape.iter_mut().flatten().rev().zip(shape.iter().rev());
                mask.filter(|(size, _)| size.0 != 1)
                    .for_each(|(size, &len)| *size = Whole(len as i64));
                *step = step.clone().seed(self.between(0, 9999) as u64);
            }
            Step::Conv(Conv { strides, pads, .. })
            | Step::ConvTranspose(ConvTranspose { strides, pads, .. })
            | Step::MaxPool(MaxPool { strides, pads, .. })
            | Step::AvgPool(AvgPool { strides, pads, .. })
                if resizes =>
            {
                strides.iter_mut().flatten().for_each(|stride| stride.0 = self.stride(stride.0));
                if let Pads::Amounts(pairs) = &mut pads.0 {
                    pairs
                        .iter_mut()
                        .filter(|pair| **pair != [0; 2])
                        .for_each(|pair| *pair = [self.between(1, 2); 2]);
                }
            }
            _ => {}
        }
        step
    }

    fn stride(&mut self, old: i64) -> i64 {
        if old.unsigned_abs() == 1 {
            old
        } else {
            old.signum() * self.between(2, old.saturating_abs().clamp(3, 99))
        }
    }

    /// An untouched axis stays so, and a crop stays a crop.
    fn pad(&mut self, pad: &mut Pad) {
        for pair in pad.pads.iter_mut().filter(|pair| **pair != [Whole(0); 2]) {
            let most = pair[0].0.max(pair[1].0).clamp(2, 99);
            *pair = pair.map(|Whole(old)| {
                Whole(if old < 0 {
                    self.between(old.clamp(-99, -2), -1)
                } else {
                    self.between(old.min(1), most)
                })
            });
        }
    }

    fn slice(&mut self, slice: &mut Slice, shape: &[usize]) {
        for i in 0..slice.starts.len() {
            let axis = slice.axes.as_ref().map_or(i as i64, |axes| axes[i].0);
            let len = shape[axis.rem_euclid(shape.len() as i64) as usize] as i64;
            let (low, high) = (self.between(0, (len - 1) / 2), self.between(len / 2 + 1, len));
            let step = slice.steps.as_mut().map_or(1, |steps| {
                steps[i].0 = self.stride(steps[i].0);
                steps[i].0
            });
            let [start, end] = if step > 0 {
                [low, high]
            } else {
                [high - 1, if low > 0 { low - 1 } else { i64::MIN }]
            };
            (slice.starts[i], slice.ends[i]) = (Bound(start), Bound(end));
        }
    }

    fn upstream(&mut self, old: &Upstream, of: &Signature) -> Value {
        let mut within = |len: usize| self.between(0, len as i64 - 1);
        match old {
            Upstream::Picked(UpstreamPick::Cell { .. }) => {
                json!({"kind": "cell", "index": of.shape.iter().map(|&len| within(len)).collect_vec()})
            }
            // A label past the last class is refused, and drawn again.
            Upstream::Picked(UpstreamPick::CrossEntropy { .. }) => {
                json!({"kind": "cross_entropy", "label": within(of.shape.iter().copied().max().unwrap_or(1))})
            }
            Upstream::Picked(UpstreamPick::Auto) if !self.is_bold => json!({"kind": "auto"}),
            Upstream::Picked(UpstreamPick::Ones) if !self.is_bold => json!({"kind": "ones"}),
            _ if of.size() > MAX_READ_CELLS || !of.dtype.is_float() => json!({"kind": "ones"}),
            _ => json!({"dtype": of.dtype, "shape": of.shape, "data": self.cells(of, 1, 9)}),
        }
    }
}
