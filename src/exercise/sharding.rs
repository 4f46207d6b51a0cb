//! An exercise that asks for shardings. As on tiles, the scene's own placement names the tensors and
//! sets the budget: here, the bytes that a device sends and those that it holds.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::marking::Verdict;
use super::{Ask, Budget, Exercise, MarkedPlacement, Question};
use crate::error::{Result, refuse};
use crate::explain::Explainer;
use crate::mesh::{Layout, Mesh};
use crate::scene::{Direction, Run};
use crate::strategy::{Regime, Sizes, spelling};
use crate::tiles::Placement;
use crate::writing::notation::{and_list, counted, grouped};

pub struct ShardingBudget<'a> {
    scene: &'a Explainer,
    mesh: &'a Mesh,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct MarkedShardings {
    pub marked: MarkedPlacement,
    /// Each answer as JAX spells it.
    pub spelled: Vec<String>,
    /// What a right answer costs, or where a wrong one's excess comes from.
    pub hints: Vec<String>,
    /// What the key costs, and its collectives.
    pub working: Vec<String>,
}

impl<'a> ShardingBudget<'a> {
    /// None for a scene without a mesh, which takes a [`Budget`] for tiles instead.
    pub fn of(scene: &'a Explainer) -> Option<Self> {
        Some(Self { scene, mesh: scene.run.mesh()? })
    }

    fn names(&self) -> Result<Vec<String>> {
        Budget { scene: self.scene }.names()
    }

    pub fn question(&self) -> Result<Question> {
        let (run, names) = (&self.scene.run, self.names()?);
        let budget = sizes(run)?;
        let mut setting = Exercise { scene: self.scene }.setting(Ask::Placement);
        setting.push(format!("The mesh is {}.", self.mesh));
        Ok(Question {
            request: format!(
                "Shard {} so that, in a step of training with Adam, each device sends {} and holds at most {}.",
                and_list(&names.iter().map(|name| self.scene.title_of(name)).collect_vec()),
                if budget.sent > 0.0 {
                    format!("at most {}", bytes(budget.sent))
                } else {
                    "nothing".into()
                },
                bytes(budget.memory.total)
            ),
            setting,
            tensor: run.topology().names[self.scene.last()].clone(),
            given: vec![],
            blank: vec![],
        })
    }

    /// An answer is a placement's JSON.
    pub fn key(&self) -> Result<Vec<String>> {
        let placement = &self.scene.run.scene().placement;
        let written = |name: &String| serde_json::json!(placement[name]).to_string();
        Ok(self.names()?.iter().map(written).collect())
    }

    /// Refuses an exercise that copying every tensor would solve. Copies send nothing, so only the
    /// budget of memory can rule them out.
    pub(super) fn check_fair(&self) -> Result<()> {
        let untouched = vec![String::new(); self.names()?.len()];
        if self.mark(&untouched)?.marked.verdicts[0] == Verdict::Right {
            refuse!(
                "it would open solved, since copies on every device meet this budget; find a sharding that holds less"
            );
        }
        Ok(())
    }

    /// A tensor whose answer is empty is copied. Without any answers, nothing is judged yet.
    pub fn mark(&self, answers: &[String]) -> Result<MarkedShardings> {
        let (set, names) = (&self.scene.run, self.names()?);
        let (mut layouts, mut faults, mut key) = (vec![], vec![], vec![]);
        for (i, (name, own)) in names.iter().zip(self.key()?).enumerate() {
            let shape = set.shape(set.id(name)?)?;
            let read = self.read(answers.get(i).map_or("", String::as_str), shape);
            let title = self.scene.title_of(name);
            faults
                .push(read.as_ref().err().map(|error| format!("For {title}, {}", error.reason())));
            layouts.push(read.unwrap_or_else(|_| Layout::copied(shape.len())));
            key.push(self.read(&own, shape)?);
        }
        let placements = layouts.iter().map(|layout| {
            Placement::shard(layout.written(self.mesh).iter().map(|spec| spec.names().to_vec()))
        });
        let tried: BTreeMap<_, _> = names.iter().cloned().zip(placements).collect();
        let run = set.placed(tried.clone())?;
        let (cost, budget) = (sizes(&run)?, sizes(set)?);
        let is_judged = !answers.is_empty() && faults.iter().all(Option::is_none);

        let (mut excess, mut hints) = (vec![], vec![]);
        if cost.sent > budget.sent {
            excess.push(format!("sends {}", past(cost.sent, budget.sent)));
            hints.extend(costliest_collective(&run)?);
        }
        if cost.memory.total > budget.memory.total {
            excess.push(format!("holds {}", past(cost.memory.total, budget.memory.total)));
            hints.push(format!("{} {}", held(&cost), self.room_to_save(&names, &layouts, &key)?));
        }
        let remark = (!excess.is_empty()).then(|| format!("Each device {}", excess.join(", and ")));
        if remark.is_none() {
            hints.push(spent(&cost));
        }
        let verdict = |fault: Option<String>| match (fault, &remark) {
            (Some(reason), _) => Verdict::Unreadable { reason },
            (None, _) if !is_judged => Verdict::Blank,
            (None, None) => Verdict::Right,
            (None, remark) => Verdict::Wrong { remark: remark.clone() },
        };
        let spell = |layout: &Layout| spelling::jax(layout, self.mesh);
        let solution = names.iter().zip(&key);
        let solution = solution
            .map(|(name, layout)| format!("{} {}", self.scene.title_of(name), spell(layout)))
            .join(", ");
        Ok(MarkedShardings {
            spelled: layouts.iter().map(spell).collect(),
            hints: if is_judged { hints } else { vec![] },
            working: vec![spent(&budget), collectives(set)?],
            marked: MarkedPlacement {
                verdicts: faults.into_iter().map(verdict).collect(),
                names,
                tried,
                solution,
            },
        })
    }

    fn read(&self, answer: &str, shape: &[usize]) -> Result<Layout> {
        if answer.is_empty() {
            return Ok(Layout::copied(shape.len()));
        }
        let placement = serde_json::from_str::<Placement>(answer).ok();
        match placement.as_ref().and_then(Placement::specs) {
            Some(specs) => Layout::read(specs, shape, self.mesh),
            None => refuse!("\"{answer:.40}\" is not a sharding"),
        }
    }

    /// A hint that names the tensor whose shard is furthest above the key's in size.
    fn room_to_save(&self, names: &[String], tried: &[Layout], key: &[Layout]) -> Result<String> {
        let (run, mut spare) = (&self.scene.run, vec![]);
        for (i, name) in names.iter().enumerate() {
            let of = &run.plan().operands[run.id(name)?].signature;
            let [own, keyed] = [tried, key].map(|layouts| layouts[i].shard(of, self.mesh).bytes());
            spare.extend((own > keyed).then(|| (own - keyed, i)));
        }
        Ok(match spare.into_iter().rev().max_by_key(|&(bytes, _)| bytes) {
            Some((_, i)) => {
                let is_copied =
                    |&over: &usize| self.mesh.size(over) > 1 && tried[i].split_by(over).is_none();
                let along = (0..self.mesh.axes().len()).filter(is_copied);
                format!(
                    "Look again at {}, which is copied along {}.",
                    self.scene.title_of(&names[i]),
                    and_list(&along.map(|over| self.mesh.axes()[over].name.clone()).collect_vec())
                )
            }
            None => {
                "Your shards are small enough, so look at what is gathered or worked out from them."
                    .into()
            }
        })
    }
}

fn sizes(run: &Run) -> Result<Sizes> {
    Sizes::of(run, &Regime::default())
}

/// A ring's chunks may be uneven, and a device's bytes are then a mean.
fn number(count: f64) -> String {
    if count.fract() == 0.0 { grouped(count as u64) } else { format!("{count:.1}") }
}

fn bytes(count: f64) -> String {
    if count.fract() == 0.0 { counted(count as u64, "byte") } else { number(count) + " bytes" }
}

fn past(cost: f64, budget: f64) -> String {
    format!("{}, which is {} too many", bytes(cost), number(cost - budget))
}

fn spent(cost: &Sizes) -> String {
    let sent = if cost.sent > 0.0 { bytes(cost.sent) } else { "nothing".into() };
    format!("Each device sends {sent} and holds {}.", bytes(cost.memory.total))
}

fn held(Sizes { memory, .. }: &Sizes) -> String {
    let kinds = [
        ("weights", memory.weights),
        ("gradients", memory.gradients),
        ("Adam’s state", memory.optimizer),
        ("inputs", memory.inputs),
        ("activations", memory.activations),
        ("gathered copies", memory.gathered),
    ];
    let parts = kinds.into_iter().filter(|&(_, count)| count > 0.0);
    let parts = parts.map(|(kind, count)| format!("{} for {kind}", number(count)));
    format!("It needs {}.", and_list(&parts.collect_vec()))
}

/// Each collective's bytes, what it is, and why it is needed.
fn described(run: &Run) -> Result<Vec<(f64, String, String)>> {
    let all = &run.mesh_plan()?.all;
    let described = (0..all.len()).filter_map(|form| {
        let call = run.collective(form)?;
        let pass = if call.pass == Direction::Forward { "forward" } else { "backward" };
        let title = run.title_of_sharded(&all[form]);
        let what = format!("the {} of {title} over {}, going {pass}", call.op, call.over);
        Some((call.bytes, what, call.why))
    });
    Ok(described.collect())
}

fn costliest_collective(run: &Run) -> Result<Option<String>> {
    let costliest = described(run)?.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
    Ok(costliest.map(|(count, what, why)| format!("{} go in {what}. {why}", bytes(count))))
}

fn collectives(run: &Run) -> Result<String> {
    const MOST_NAMED: usize = 4;
    let all = described(run)?.into_iter().map(|(_, what, _)| what).collect_vec();
    Ok(match all.len() {
        0 => "It needs no collective.".into(),
        1..=MOST_NAMED => format!("It needs {}.", all.join("; ")),
        count => format!("It needs {count} collectives."),
    })
}
