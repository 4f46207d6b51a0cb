//! A scene of forms as code on the same inputs, with the same numbers.

use itertools::Itertools;
use serde::Serialize;

use super::imports::{free_names, imports};
use super::likeness::are_close;
use super::sharding::Sharder;
use super::{Forward, MAX_WRITTEN_CELLS, array};
use crate::error::{Result, refuse};
use crate::frameworks::{Rules, python};
use crate::ops::{DropoutOp, Operator};
use crate::scene::{CollectiveCall, Direction, Plan, Run, Scene, Topology, run};
use crate::script::Conditions;
use crate::tensor::{Signature, Tensor, shape};

#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Converted {
    pub code: String,
    /// The results that code has to call something else, each with that name.
    pub renamed: Vec<(String, String)>,
    /// The tensors whose placements the code cannot keep.
    pub unplaced: Vec<String>,
    /// Whether the code makes the mesh and places the tensors, so that the scene no longer should.
    pub sharded: bool,
    /// A sentence on each thing that will be different, and why.
    pub changes: Vec<String>,
}

/// Writes the scene in the first library that keeps every value, gradient and placement, or else in
/// the first that can write the steps at all.
pub fn as_code(forms: &Run) -> Result<Converted> {
    let mut first: Option<Result<Converted>> = None;
    for library in libraries(forms.scene()) {
        match converted(forms, library) {
            Ok(whole) if whole.changes.is_empty() => return Ok(whole),
            other if first.as_ref().is_none_or(|first| first.is_err() && other.is_ok()) => {
                first = Some(other)
            }
            _ => {}
        }
    }
    first.expect("there are libraries")
}

/// The steps as a person would write them in each library, so a dropout draws its own mask.
pub fn in_each_library(scene: &Scene) -> impl Iterator<Item = (Rules, Result<String>)> {
    let code = |library| {
        let topology = Topology::new(scene)?;
        program(&topology, library, None, &Forward::new(scene, &topology, library)?.lines)
    };
    libraries(scene).map(move |library| (library, code(library)))
}

/// The code of the first library that gives a result of the right type and shape.
pub fn as_calls(scene: &Scene) -> Result<String> {
    let wanted = Plan::new(scene)?.operands.swap_remove(scene.steps.len());
    let mut attempts = in_each_library(scene).map(|(library, code)| {
        let code = code?;
        let result = run(&scene.clone().rules(library).with_code(&code, scene.given())?)?;
        check_result(&result, &wanted.signature, library).map(|()| code)
    });
    let first = attempts.next().expect("there are libraries");
    first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))
}

fn libraries(scene: &Scene) -> impl Iterator<Item = Rules> {
    let all = [Rules::Pytorch, Rules::Numpy, Rules::Jax, Rules::Tensorflow];
    let can_shard = |library| scene.mesh.is_some() && library == Rules::Jax;
    all.into_iter().sorted_by_key(|&library| (library != scene.rules, !can_shard(library)))
}

fn check_result(coded: &Run, wanted: &Signature, library: Rules) -> Result<()> {
    match coded.value(coded.scene().steps.len())?.signature() {
        same if same == *wanted => Ok(()),
        other => refuse!("{} would make the result {other}, and not {wanted}", library.title()),
    }
}

fn program(
    topology: &Topology,
    library: Rules,
    sharder: Option<&Sharder>,
    lines: &[String],
) -> Result<String> {
    let renamed = topology
        .given()
        .map(|id| &topology.names[id])
        .filter(|name| python::variable(name) != **name);
    let loads =
        renamed.map(|name| format!("{} = np.load(\"{name}.npy\")\n", python::variable(name)));
    let placing = sharder.map(|own| format!("{}\n{}\n\n", own.opening(), own.inputs().join("\n")));
    let body = loads.chain(placing).chain(lines.iter().map(|line| format!("{line}\n"))).join("");
    Ok(format!("{}\n{body}", imports(&free_names(&body)?, library)))
}

pub(super) fn converted(forms: &Run, library: Rules) -> Result<Converted> {
    let (scene, topology) = (forms.scene(), forms.topology());
    let mut lines = Forward::new(scene, topology, library)?.lines;
    for (k, line) in lines.iter_mut().enumerate() {
        if let Some(masked) = with_its_mask(forms, k, library)? {
            *line = masked;
        }
    }
    let sharder = Sharder::new(scene, topology, library)?;
    sharder.iter().for_each(|own| own.constrain(&mut lines));
    let code = program(topology, library, sharder.as_ref(), &lines)?;
    // The page drops the scene's rules, so the code itself must show which library it uses.
    let conditions =
        Conditions { opset: scene.opset, target: scene.target, ..Conditions::default() };
    let mut coded = Scene {
        upstream: scene.upstream.clone(),
        mesh: scene.mesh.clone(),
        ..Scene::coded(&code, scene.given(), conditions)?
    };
    let renamed = topology
        .results()
        .map(|id| &topology.names[id])
        .map(|name| (name.clone(), python::variable(name)));
    let renamed = renamed.filter(|(old, new)| old != new).collect_vec();
    let now = |name: &String| {
        renamed.iter().find(|(old, _)| old == name).map_or(name, |(_, new)| new).clone()
    };

    let (mut unplaced, mut changes, title) = (vec![], vec![], library.title());
    for (name, placement) in scene.placement.iter().filter(|_| sharder.is_none()) {
        coded.placement.insert(now(name), placement.clone());
        if let Err(error) = Plan::new(&coded) {
            coded.placement.remove(&now(name));
            changes
                .push(format!("{name} loses its placement, since in {title} {}", error.reason()));
            unplaced.push(name.clone());
        }
    }
    let coded = run(&coded)?;
    check_result(&coded, &forms.value(topology.last())?.signature(), library)?;
    changes.extend(first_difference(forms, &coded, &now, title)?);
    if scene.mesh.is_some() && traffic(forms)? != traffic(&coded)? {
        changes.push(format!("the collectives are others, since {title}'s calls take other steps"));
    }
    Ok(Converted { code, renamed, unplaced, sharded: sharder.is_some(), changes })
}

/// Each collective, apart from its place among the steps.
fn traffic(run: &Run) -> Result<Vec<(bool, String, String, u64)>> {
    let gist = |own: CollectiveCall| {
        (own.pass == Direction::Backward, own.op.to_string(), own.over, own.bytes.to_bits())
    };
    Ok(run.collectives()?.into_iter().map(gist).sorted().collect())
}

/// A dropout as a product with its mask, since no library would draw the same one.
fn with_its_mask(forms: &Run, k: usize, library: Rules) -> Result<Option<String>> {
    let (topology, is_small) =
        (forms.topology(), |op: &&DropoutOp| op.mask.mask.size() <= MAX_WRITTEN_CELLS);
    let Some(op) = forms.ops()[k].masking().filter(is_small) else { return Ok(None) };
    let [x, y] =
        [topology.inputs[k][0], topology.result(k)].map(|id| python::variable(&topology.names[id]));
    let mut names =
        std::iter::successors(Some(format!("{y}_mask")), |name| Some(format!("{name}_")));
    let name = names.find(|name| !topology.names.contains(name)).expect("the names never end");
    // The first cells along each broadcast axis are the mask's own.
    let ones = Tensor::from_fn(op.output(), &mut |_| 1.into())?;
    let (kept, of) = (op.forward(&[ones])?, &op.mask.mask);
    let leading = vec![0; kept.shape().len() - of.rank()];
    let mask = Tensor::from_fn(of, &mut |offset| {
        let index = [leading.clone(), shape::index_of(offset, &of.shape)].concat();
        i64::from(kept.size() > 0 && kept.at(&index).to_f64() > 0.0).into()
    })?;
    let scaled =
        if op.ratio == 1.0 { name.clone() } else { format!("({name} / (1 - {}))", op.ratio) };
    let remark = "Dropout, with its mask written out: the library would draw another.";
    Ok(Some(format!("# {remark}\n{}\n{y} = {x} * {scaled}", array(&name, &mask, library)?)))
}

/// The first value that the code changes, or else the first input's gradient.
fn first_difference(
    forms: &Run,
    coded: &Run,
    now: &dyn Fn(&String) -> String,
    title: &str,
) -> Result<Option<String>> {
    let (topology, rules) = (forms.topology(), forms.scene().rules.title());
    for (k, id) in topology.results().enumerate() {
        let name = &topology.names[id];
        if !are_close(&forms.value(id)?, &coded.value(coded.id(&now(name))?)?)? {
            return Ok(Some(match forms.ops()[k].masking() {
                Some(_) => format!(
                    "{name} has a new mask, since one of over {MAX_WRITTEN_CELLS} cells is not written out"
                ),
                None => format!(
                    "{name} has other values, since {title} and {rules} differ on this {}",
                    forms.scene().steps[k].name()
                ),
            }));
        }
    }
    for id in topology.given() {
        let name = &topology.names[id];
        // A gradient that the scene's rules refuse does not have to be kept.
        let Ok(Some(own)) = forms.gradient(id) else { continue };
        let is_kept = match coded.gradient(coded.id(name)?) {
            Ok(Some(other)) => are_close(&own, &other)?,
            Ok(None) | Err(_) => false,
        };
        if !is_kept {
            return Ok(Some(format!(
                "{name} has another gradient, since {title}'s calls pass it back otherwise"
            )));
        }
    }
    Ok(None)
}
