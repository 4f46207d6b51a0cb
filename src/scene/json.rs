//! Reads scenes so that every error has a path. Serde loses the path inside tagged and untagged
//! enums, so those choices are made here, on the parsed tree.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::upgrade::{Upgrade, upgraded};
use super::{Captions, Scene, Source, Trainer, Upstream, Wiring};
use crate::error::{At, Error, Result, refuse};
use crate::frameworks::{DEFAULT_OPSET, Rules};
use crate::mesh::Mesh;
use crate::ops::Step;
use crate::script::{Conditions, Position};
use crate::tensor::{Tensor, Whole, shape};
use crate::tiles::{LinearMapping, Placement, Target};

pub const VERSION: i64 = 2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a scene object")]
struct Outline {
    input: Option<Value>,
    #[serde(default)]
    tensors: Map<String, Value>,
    #[serde(default)]
    steps: Vec<Value>,
    #[serde(default)]
    titles: BTreeMap<String, String>,
    #[serde(default)]
    weights: Vec<String>,
    code: Option<String>,
    iteration: Option<Value>,
    strict: Option<bool>,
    random: Option<Stream>,
    values: Option<bool>,
    upstream: Option<Value>,
    target: Option<Value>,
    mesh: Option<Value>,
    #[serde(default)]
    placement: Map<String, Value>,
    rules: Option<Rules>,
    opset: Option<Whole>,
    #[serde(default, rename = "view")]
    _view: serde::de::IgnoredAny,
}

/// Whose random numbers code draws after a seed.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Stream {
    Own,
}

pub fn parse(text: &str) -> Result<Value> {
    let mut json: Value = serde_json::from_str(text)
        .map_err(|cause| Error::new(format!("this is not JSON: {cause}")))?;
    // A parsed object sorts its keys, but the order of a mesh's axes numbers its devices. So the
    // mesh is read as a list of pairs.
    if let Some(mesh) = json.get_mut("mesh").filter(|mesh| mesh.is_object())
        && let Ok(WithMesh { mesh: Pairs(pairs) }) = serde_json::from_str(text)
    {
        *mesh = serde_json::json!(pairs);
    }
    Ok(json)
}

#[derive(Deserialize)]
struct WithMesh {
    mesh: Pairs,
}

/// An object's entries as they are written.
struct Pairs(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: serde::Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
        text.deserialize_map(Self(vec![]))
    }
}

impl<'de> serde::de::Visitor<'de> for Pairs {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Self)
    }
}

fn mesh(json: Value) -> Result<Mesh> {
    let axes: Vec<(String, Value)> = match json {
        Value::Object(axes) => axes.into_iter().collect(),
        other => read(other)
            .or_else(|_| refuse!(r#"a mesh gives each axis its size, as in {{"X": 2, "Y": 4}}"#))?,
    };
    let axis = |(name, size): (String, Value)| {
        let Whole(size) = read(size).at(format_args!("{name:.64}"))?;
        Ok((name, size))
    };
    Mesh::new(axes.into_iter().map(axis).collect::<Result<Vec<_>>>()?)
}

/// Tensors that are already in memory, and stand in for those parts of a scene.
#[derive(Default)]
pub struct Supplied {
    pub input: Option<Tensor>,
    pub tensors: Vec<(String, Tensor)>,
    pub upstream: Option<Tensor>,
    /// If true, code that fails gives the scene of what ran before the error.
    pub ends_at_error: bool,
    /// May already have the run of this code, and keeps it afterwards.
    pub trainer: Trainer,
    /// If true, code that trains for long gives its first iteration, unless the scene names
    /// another.
    pub is_hurried: bool,
}

pub fn scene(json: Value, held: Supplied) -> Result<Scene> {
    opened(json, held).1
}

/// Reads a scene of any version, and also returns the changes that bring its JSON to the newest.
pub fn opened(json: Value, held: Supplied) -> (Upgrade, Result<Scene>) {
    match versioned(json) {
        Ok((version, fields)) => upgraded(version, fields, |fields| newest(fields.into(), held)),
        Err(error) => (Upgrade::default(), Err(error)),
    }
}

/// Reads the version first, since a later version may have keys that would be refused.
fn versioned(mut json: Value) -> Result<(i64, Map<String, Value>)> {
    let mut fields = std::mem::take(object(&mut json, "a scene")?);
    let Whole(version) = fields.remove("version").map_or(Ok(Whole(VERSION)), read).at("version")?;
    if !(1..=VERSION).contains(&version) {
        refuse!(at "version", "this scene is version {version}, but this release reads versions 1 to {VERSION}");
    }
    Ok((version, fields))
}

fn newest(json: Value, held: Supplied) -> Result<Scene> {
    let outline: Outline = read(json)?;
    shape::with_values(outline.values.unwrap_or(true), || outlined(outline, held))
}

fn outlined(
    outline: Outline,
    Supplied { input, tensors, upstream, ends_at_error, trainer, is_hurried }: Supplied,
) -> Result<Scene> {
    let input = match (input, outline.input) {
        (Some(tensor), _) => Some(Source::Tensor(tensor)),
        (None, json) => json.map(Source::from_json).transpose().at("input")?,
    };
    let upstream = match (upstream, outline.upstream) {
        (Some(tensor), _) => Some(Upstream::Given(Source::Tensor(tensor))),
        (None, json) => json.map(Upstream::from_json).transpose().at("upstream")?,
    };
    let held = tensors.into_iter().map(|(name, tensor)| Ok((name, Source::Tensor(tensor))));
    let written = outline.tensors.into_iter().map(|(name, json)| {
        let source = Source::from_json(json).at(format_args!("tensors.{name}"))?;
        Ok((name, source))
    });
    let tensors: Vec<_> = held.chain(written).collect::<Result<_>>()?;
    let steps = outline.steps.into_iter().enumerate();
    let steps = steps.map(|(i, json)| wired_step(json).at(format_args!("steps[{i}]")));
    let (steps, wiring): (Vec<_>, _) = steps.collect::<Result<_>>()?;
    let target = outline.target.map_or(Ok(Target::default()), target).at("target")?;
    let (mesh, placement) =
        (outline.mesh.map(mesh).transpose().at("mesh")?, placements(outline.placement)?);
    let opset = outline.opset.map_or(DEFAULT_OPSET, |opset| opset.0);
    let has_values = outline.values.unwrap_or(true);
    let Some(code) = outline.code else {
        let Some(input) = input else { refuse!(at "input", "a scene needs an input, or code") };
        if outline.iteration.is_some() {
            refuse!(at "iteration", "only code has iterations");
        }
        let (upstream, rules) = (upstream.unwrap_or_default(), outline.rules.unwrap_or_default());
        return Ok(Scene {
            input,
            tensors,
            steps,
            wiring,
            captions: Captions { titles: outline.titles, weights: outline.weights },
            upstream,
            target,
            rules,
            opset,
            mesh,
            placement,
            has_values,
            script: None,
        });
    };
    if !steps.is_empty() {
        refuse!(at "steps", "a scene has steps or code, not both");
    }
    if !outline.titles.is_empty() {
        refuse!(at "titles", "code gives its tensors their titles itself");
    }
    if !outline.weights.is_empty() {
        refuse!(at "weights", "code shows by itself which tensors are weights");
    }
    target.check().at("target")?;
    let given = input.map(|input| ("x".into(), input)).into_iter().chain(tensors).collect();
    let unnamed = if is_hurried { Position::Early } else { Position::Whole };
    let position = outline.iteration.map_or(Ok(unnamed), position).at("iteration")?;
    let scene = Scene::coded_at(
        &code,
        given,
        Conditions {
            rules: outline.rules,
            library: Rules::Default,
            opset,
            target,
            is_strict: outline.strict.unwrap_or(true),
            has_own_random: outline.random.is_some(),
            has_values,
            ends_at_error,
        },
        position,
        &trainer,
    )?;
    let upstream = upstream.filter(|upstream| match upstream.is_auto() {
        true => !scene.has_own_backward(),
        false => !ends_at_error,
    });
    let scene = Scene { upstream: upstream.unwrap_or(scene.upstream), ..scene };
    Ok(match ends_at_error {
        true => Scene { mesh: scene.mesh.or(mesh), ..scene },
        false => scene.overruled(mesh, placement),
    })
}

pub fn position(json: Value) -> Result<Position> {
    match json.as_u64().and_then(|number| number.try_into().ok()) {
        Some(number) => Ok(Position::Iteration(number)),
        None if json == "after" => Ok(Position::Closing),
        None => refuse!(
            "an iteration is a whole number from 0, or \"after\", and not {:.40}",
            json.to_string()
        ),
    }
}

fn wired_step(mut json: Value) -> Result<(Step, Wiring)> {
    let fields = object(&mut json, "a step")?;
    let wiring = ["inputs", "name", "scope"]
        .into_iter()
        .filter_map(|key| fields.remove_entry(key))
        .collect();
    Ok((step(json)?, read(Value::Object(wiring))?))
}

pub fn step(mut json: Value) -> Result<Step> {
    let name = take_tag(&mut json, "op", "a step")?;
    options(&name, json)
}

/// Reads the options of the operator with this name, and returns its step.
pub fn options(name: &str, json: Value) -> Result<Step> {
    let mut track = serde_path_to_error::Track::new();
    match Step::read(name, serde_path_to_error::Deserializer::new(json, &mut track)) {
        Some(step) => step.map_err(|error| located(&track.path(), &error.to_string())),
        None => {
            refuse!(at "op", "there is no operator \"{name:.40}\"; there are {}", Step::NAMES.join(", "))
        }
    }
}

fn target(json: Value) -> Result<Target> {
    match json.as_str() {
        Some("mk1") => Ok(Target::mk1()),
        Some("mk2") => Ok(Target::mk2()),
        _ => read(json),
    }
}

pub fn placements(json: Map<String, Value>) -> Result<BTreeMap<String, Placement>> {
    let placement = |json: Value| match json.as_object() {
        Some(keys) if keys.len() == 1 => read(json),
        _ if json == "linear" => read(json),
        _ => refuse!(
            r#"a placement is {{"split": [2, 2]}}, {{"tile": 0}} or "linear", or on a mesh {{"shard": ["X", null]}}"#
        ),
    };
    let named = |(name, json): (String, Value)| {
        let placement = placement(json).at(format_args!("placement.{name:.64}"))?;
        Ok((name, placement))
    };
    json.into_iter().map(named).collect()
}

pub fn linear_mapping(mut json: Value) -> Result<LinearMapping> {
    if let Some(written) = json.get_mut("target") {
        *written = serde_json::json!(target(written.take()).at("target")?);
    }
    read(json)
}

fn object<'a>(json: &'a mut Value, what: &str) -> Result<&'a mut Map<String, Value>> {
    match json {
        Value::Object(fields) => Ok(fields),
        other => refuse!("{what} is an object, not {:.40}", other.to_string()),
    }
}

/// Removes the key that says which kind of thing an object is.
pub fn take_tag(json: &mut Value, key: &str, what: &str) -> Result<String> {
    match object(json, what)?.remove(key) {
        Some(tag) => read(tag).at(key),
        None => refuse!(at "{key}", "{what} needs \"{key}\""),
    }
}

pub fn read<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_path_to_error::deserialize(json)
        .map_err(|error| located(error.path(), &error.inner().to_string()))
}

/// Rewords serde's message for someone who writes JSON, and gives it its path.
fn located(path: &serde_path_to_error::Path, message: &str) -> Error {
    let missing = message.strip_prefix("missing field `").map(|key| key.trim_end_matches('`'));
    let wording = [
        ("unknown field", "unknown key"),
        ("missing field", "missing key"),
        ("unknown variant", "unknown choice"),
        ("invalid type: ", "found "),
        ("invalid length", "found a list of"),
        ("fewer elements in array", "a pair"),
        ("an array of length 2", "a pair"),
        ("a sequence", "a list"),
        ("found sequence", "found a list"),
        ("found map", "found an object"),
        ("`", "\""),
    ];
    let reason =
        wording.iter().fold(message.to_owned(), |text, (theirs, ours)| text.replace(theirs, ours));
    path.iter().rev().fold(Error::new(reason).at(missing.unwrap_or("")), |error, segment| {
        match segment {
            Segment::Seq { index } => error.at(format_args!("[{index}]")),
            Segment::Map { key } => error.at(key),
            _ => error,
        }
    })
}
