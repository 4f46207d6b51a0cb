//! Resize, which has more ways to place and round a position than a step has.

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Row, Source};
use crate::error::{Result, refuse};
use crate::tensor::{Whole, shape};

/// A lookup writes an index for each cell along an axis.
const MAX_LOOKED_UP: usize = 1 << 16;

pub const TABLE: &[Row] = &[("Resize Upsample", 1, resize)];

/// One axis that changes.
struct Stretch {
    axis: usize,
    from: usize,
    to: usize,
    scale: f32,
}

impl Stretch {
    /// Whether its positions follow from its two sizes, as a step's do.
    fn is_plain(&self) -> bool {
        self.scale == self.to as f32 / self.from as f32
    }

    /// The cell that is nearest to result cell `i`. Runtimes work this out in float32.
    fn nearest(&self, i: usize, positions: &str, rounding: &str) -> Result<usize> {
        let at = match positions {
            "half_pixel" => (i as f32 + 0.5) / self.scale - 0.5,
            "asymmetric" => i as f32 / self.scale,
            "align_corners" => (i as f32 * (self.from as f32 - 1.0)) / (self.to.max(2) - 1) as f32,
            other => refuse!("Tilescope has no steps for {other:.40} positions"),
        };
        let cell = match rounding {
            "floor" => at.floor(),
            "ceil" => at.ceil(),
            "round_prefer_floor" => (at - 0.5).ceil(),
            "round_prefer_ceil" => (at + 0.5).floor(),
            other => refuse!("there is no nearest_mode \"{other:.40}\""),
        };
        Ok((cell as usize).min(self.from.saturating_sub(1)))
    }
}

fn stretches(s: &Source, is_old: bool) -> Result<Vec<Stretch>> {
    let own = s.of(0)?.shape;
    let axes = s.node.ints("axes").unwrap_or((0..own.len() as i64).collect());
    let axes = shape::distinct_axes(&Whole::list(axes), own.len())?;
    let listed = s
        .node
        .attribute("scales")
        .map(|given| given.floats.iter().map(|&scale| scale.into()).collect());
    let (scales, sizes) =
        (listed.unwrap_or_else(|| s.floats(if is_old { 1 } else { 2 })), s.floats(3));
    if scales.len().max(sizes.len()) != axes.len()
        || s.text("keep_aspect_ratio_policy", "stretch") != "stretch"
    {
        refuse!(
            "Tilescope has steps for a resize that is given a plain scale or size for each axis"
        );
    }
    let stretch = |(i, axis): (usize, usize)| {
        let from = own[axis];
        let (to, scale) = match sizes.get(i) {
            Some(&size) => (size as usize, size as f32 / from as f32),
            None => (
                (from as f32 * scales.get(i).map_or(1.0, |&scale| scale as f32)) as usize,
                scales.get(i).map_or(1.0, |&scale| scale as f32),
            ),
        };
        Stretch { axis, from, to, scale }
    };
    Ok(axes.into_iter().enumerate().map(stretch).filter(|one| one.scale != 1.0).collect())
}

fn resize(s: &mut Source) -> Result<Value> {
    let is_old = s.draft.opset < 11;
    let [positions, rounding] =
        if is_old { ["asymmetric", "floor"] } else { ["half_pixel", "round_prefer_floor"] };
    let (positions, rounding) =
        (s.text("coordinate_transformation_mode", positions), s.text("nearest_mode", rounding));
    let (mode, stretches, mut x) = (s.text("mode", "nearest"), stretches(s, is_old)?, s.input(0)?);
    if stretches.is_empty() {
        return s.in_own_type(x, true);
    }
    let coordinates = |one: &Stretch| match positions.as_str() {
        "pytorch_half_pixel" if one.to > 1 => "half_pixel",
        "pytorch_half_pixel" => "asymmetric",
        other => other,
    };
    for (coordinates, group) in &stretches.iter().chunk_by(|one| coordinates(one)) {
        let group = group.collect_vec();
        let as_a_step = if coordinates == "asymmetric" { "floor" } else { "round_prefer_ceil" };
        let mut is_a_step = group.iter().all(|one| one.is_plain());
        let mut lookups = vec![];
        for one in group.iter().filter(|_| mode == "nearest") {
            if one.to > MAX_LOOKED_UP {
                refuse!(as Limit, "axis {} would have {} cells, past the limit of {MAX_LOOKED_UP} for a nearest resize", one.axis, one.to);
            }
            let cells = |rounding| {
                (0..one.to)
                    .map(|i| one.nearest(i, coordinates, rounding))
                    .collect::<Result<Vec<_>>>()
            };
            is_a_step &= cells(&rounding)? == cells(as_a_step)?;
            lookups.push((one.axis, cells(&rounding)?));
        }
        if mode != "nearest" && (mode != "linear" || !is_a_step || s.is_set("antialias")) {
            refuse!(
                "Tilescope has steps for a nearest resize, and for a linear one to a whole number of cells with no antialiasing"
            );
        }
        if is_a_step {
            let (axes, sizes): (Vec<_>, Vec<_>) =
                group.iter().map(|one| (one.axis, one.to)).unzip();
            x = s.with(
                "resize",
                x,
                json!({"axes": axes, "shape": sizes, "mode": mode, "coordinates": coordinates}),
            );
            continue;
        }
        for (axis, cells) in lookups {
            let indices = s.draft.tensor(
                "nearest",
                json!({"dtype": "int64", "shape": [cells.len()], "data": cells}),
            );
            x = s.draft.step("gather", &[x, json!(indices)], json!({"axis": axis}));
        }
    }
    Ok(x)
}
