//! Brings a stored scene to the newest version. Version 1 differs only where a scene has code.

mod doubts;
mod numbering;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_json::{Map, Value, json};

use self::numbering::Numbering;
use super::{Plan, Scene, json};
use crate::error::Result;
use crate::writing::notation::and_list;

type Fields = Map<String, Value>;

/// How a scene differs from what was stored.
#[derive(Clone, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Upgrade {
    /// Keys of the scene, with their new values.
    #[cfg_attr(target_family = "wasm", tsify(type = "object"))]
    pub changes: Fields,
    /// What could not be carried over.
    pub notices: Vec<String>,
}

/// Upgrades a scene's fields, and reads them with `read`, which takes the newest version. The
/// upgrade is returned even if the scene is refused, since code that fails is still opened to be
/// mended.
pub fn upgraded(
    version: i64,
    mut fields: Fields,
    read: impl FnOnce(Fields) -> Result<Scene>,
) -> (Upgrade, Result<Scene>) {
    let mut upgrade = Upgrade::default();
    upgrade.changes.insert("version".into(), json::VERSION.into());
    if version > 1 || fields.get("code").is_none_or(Value::is_null) {
        return (upgrade, read(fields));
    }
    for (key, value) in [("random", json!("own")), ("strict", json!(false))] {
        if fields.get(key).is_none_or(Value::is_null) {
            fields.insert(key.into(), value.clone());
            upgrade.changes.insert(key.into(), value);
        }
    }
    let pointers = ["placement", "view"].map(|key| fields.get(key).cloned().unwrap_or_default());
    let scene = read(fields).and_then(|scene| upgrade.follow(scene, pointers));
    (upgrade, scene)
}

impl Upgrade {
    fn follow(&mut self, mut scene: Scene, [placement, view]: [Value; 2]) -> Result<Scene> {
        scene.placement.clear();
        let mut follower =
            Follower { scene: &scene, numbering: Numbering::of(&scene)?, dropped: vec![] };
        let now = [follower.placement(&placement, "the placement of"), follower.view(&view)];
        if !follower.dropped.is_empty() {
            self.notices.push(format!(
                "This scene’s code becomes other steps than it did in the release that stored it, so it opens without {}.",
                and_list(&follower.dropped)
            ));
        }
        let own = json::placements(now[0].as_object().cloned().unwrap_or_default())?;
        for ((key, old), now) in [("placement", placement), ("view", view)].into_iter().zip(now) {
            self.changes.extend((now != old).then(|| (key.into(), now)));
        }
        Ok(scene.overruled(None, own))
    }
}

/// Translates each old name and number. Malformed values are left as they are, for their own
/// readers to refuse.
struct Follower<'a> {
    scene: &'a Scene,
    numbering: Numbering,
    dropped: Vec<String>,
}

impl Follower<'_> {
    fn name(&mut self, old: &str, what: &str) -> Option<String> {
        let name = self.numbering.name(old);
        self.dropped.extend(name.is_none().then(|| format!("{what} {old:.64}")));
        name
    }

    /// Translates placements, and drops that of a result which has become a view, since it can no
    /// longer be placed.
    fn placement(&mut self, old: &Value, what: &str) -> Value {
        let Some(old) = old.as_object() else { return old.clone() };
        let (mut kept, mut tried) = (Fields::new(), self.scene.clone());
        for (name, placement) in old {
            let Some(now) = self.name(name, what) else { continue };
            let before = tried.placement.clone();
            let own = json::placements(Fields::from_iter([(now.clone(), placement.clone())]));
            tried.placement.extend(own.unwrap_or_default());
            if Plan::new(&tried).is_err() && Plan::new(self.scene).is_ok() {
                tried.placement = before;
                self.dropped.push(format!("{what} {name:.64}"));
            } else {
                kept.insert(now, placement.clone());
            }
        }
        kept.into()
    }

    fn view(&mut self, old: &Value) -> Value {
        let Some(mut view) = old.as_object().cloned() else { return old.clone() };
        self.rename(&mut view, "input", "the fields of");
        self.rename(&mut view, "tilesOf", "the tiles of");
        if let Some(Value::Object(selection)) = view.get_mut("selection") {
            self.rename(selection, "of", "the tile grid of");
            if !self.rename(selection, "tensor", "the selected cell of") {
                view.remove("selection");
            }
        }
        if let Some(Value::Object(labels)) = view.get_mut("labels") {
            let follow =
                |(name, words): (String, _)| Some((self.name(&name, "the labels of")?, words));
            *labels = std::mem::take(labels).into_iter().filter_map(follow).collect();
        }
        if let Some(pinned) = view.get_mut("pinned") {
            *pinned = self.placement(pinned, "the pinned placement of");
        }
        if let Some(Value::Array(sliders)) = view.get_mut("sliders") {
            *sliders = self.sliders(sliders);
        }
        self.step(&mut view);
        self.spotlight(&mut view);
        view.into()
    }

    /// Returns false if the key is dropped.
    fn rename(&mut self, fields: &mut Fields, key: &str, what: &str) -> bool {
        let Some(old) = fields.get(key).and_then(Value::as_str) else { return true };
        let name = self.name(old, what);
        fields.remove(key);
        fields.extend(name.clone().map(|name| (key.into(), name.into())));
        name.is_some()
    }

    /// Translates the step on show. If its number is not known, it becomes the step that makes the
    /// selected tensor.
    fn step(&mut self, view: &mut Fields) {
        let Some(old) = view.get("step").and_then(Value::as_u64) else { return };
        let step = self.numbering.step(old as usize).or_else(|| {
            self.dropped.push("its choice of the step on show".into());
            view.remove("action");
            self.numbering.maker(view.get("selection")?.get("tensor")?.as_str()?)
        });
        view.remove("step");
        view.extend(step.map(|step| ("step".into(), step.into())));
    }

    fn spotlight(&mut self, view: &mut Fields) {
        let path = view.get("spotlight").and_then(Value::as_str).unwrap_or_default().to_owned();
        let now = if let Some(name) = path.strip_prefix("placement.") {
            self.numbering.name(name).map(|name| format!("placement.{name}"))
        } else if let Some((k, rest)) =
            path.strip_prefix("steps[").and_then(|at| at.split_once(']'))
            && let Ok(k) = k.parse()
        {
            self.numbering.step(k).map(|k| format!("steps[{k}]{rest}"))
        } else {
            return;
        };
        self.dropped.extend(now.is_none().then(|| "the light on a control".into()));
        view.remove("spotlight");
        view.extend(now.map(|path| ("spotlight".into(), path.into())));
    }

    /// Translates the sliders' positions, which are listed by tensor id.
    fn sliders(&mut self, old: &[Value]) -> Vec<Value> {
        let (mut sliders, mut is_whole) = (vec![], true);
        for (id, positions) in old.iter().enumerate().filter(|&(_, held)| *held != json!([])) {
            match self.numbering.id(id) {
                Some(id) => {
                    sliders.resize(sliders.len().max(id + 1), json!([]));
                    sliders[id] = positions.clone();
                }
                None => is_whole = false,
            }
        }
        self.dropped.extend((!is_whole).then(|| "the positions of some sliders".into()));
        sliders
    }
}
