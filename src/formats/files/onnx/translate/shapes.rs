//! Nodes that only move cells.

use itertools::Itertools;
use serde_json::{Value, json};

use super::super::steps;
use super::{ALL, Row, Source};
use crate::error::{Result, refuse};
use crate::limits::MAX_RANK;
use crate::tensor::{Whole, shape};

pub const TABLE: &[Row] = &[
    ("Identity", 1, |s| reshaped(s, s.of(0)?.shape)),
    ("Reshape", 1, |s| {
        let mut sizes = s.required("shape", 1)?;
        // A 0 keeps the input's size, unless it is allowed to mean none.
        for (size, own) in sizes.iter_mut().zip(s.of(0)?.shape).filter(|(size, _)| **size == 0) {
            *size = if s.is_set("allowzero") { 0 } else { own as i64 };
        }
        s.only("reshape", json!({"shape": Whole::list(sizes)}))
    }),
    ("Flatten", 1, |s| {
        let own = s.of(0)?.shape;
        let cut = if s.node.int("axis").unwrap_or(1) == own.len() as i64 {
            own.len()
        } else {
            s.axis(1)?
        };
        reshaped(s, [&own[..cut], &own[cut..]].map(|part| part.iter().product()).into())
    }),
    ("Squeeze", 1, |s| {
        let own = s.of(0)?.shape;
        let gone = match s.list("axes", 1)? {
            Some(axes) => shape::distinct_axes(&Whole::list(axes), own.len())?,
            None => own.iter().positions(|&len| len == 1).collect(),
        };
        reshaped(
            s,
            (0..own.len()).filter(|axis| !gone.contains(axis)).map(|axis| own[axis]).collect(),
        )
    }),
    ("Unsqueeze", 1, |s| {
        let (mut sizes, axes) = (s.of(0)?.shape, s.required("axes", 1)?);
        if sizes.len() + axes.len() > MAX_RANK {
            refuse!(as Limit, "the result would have more than {MAX_RANK} axes");
        }
        let rank = sizes.len() + axes.len();
        shape::distinct_axes(&Whole::list(axes), rank)?
            .into_iter()
            .sorted()
            .for_each(|axis| sizes.insert(axis, 1));
        reshaped(s, sizes)
    }),
    ("Transpose", 1, |s| {
        s.only("transpose", json!({"axes": s.node.ints("perm").map(Whole::list)}))
    }),
    ("Expand", 1, |s| {
        // Both shapes stretch, so a 1 in the wanted one keeps the input's size.
        let (own, wanted) = (s.of(0)?.shape, s.required("shape", 1)?);
        let pairs = own.iter().map(|&len| len as i64).rev().zip_longest(wanted.into_iter().rev());
        let sizes = pairs
            .map(|pair| pair.reduce(|own, wanted| if wanted == 1 { own } else { wanted }))
            .collect_vec();
        s.only("broadcast", json!({"shape": Whole::list(sizes.into_iter().rev())}))
    }),
    ("Tile", 1, |s| {
        let (mut tiled, repeats) = (reshaped(s, s.of(0)?.shape)?, s.required("repeats", 1)?);
        for (axis, &count) in repeats.iter().enumerate().filter(|&(_, &count)| count != 1) {
            let Some(count) = u8::try_from(count).ok().filter(|&count| count > 0) else {
                refuse!("Tilescope has steps for 1 to 255 repeats, not {count}")
            };
            tiled = s.draft.step("concat", &vec![tiled; count.into()], json!({"axis": axis}));
        }
        Ok(tiled)
    }),
    ("Concat", ALL, |s| {
        let parts = s.inputs()?;
        Ok(s.draft.step("concat", &parts, json!({"axis": s.node.int("axis").map(Whole)})))
    }),
    ("Gather", 2, |s| {
        let inputs = s.inputs()?;
        Ok(s.draft.step("gather", &inputs, json!({"axis": s.node.int("axis").map(Whole)})))
    }),
    ("Split", 1, |s| {
        let (axis, count) = (s.axis(0)?, s.node.output.len().max(1));
        let even = vec![s.of(0)?.shape[axis].div_ceil(count) as i64; count];
        let sizes = s.list("split", 1)?.unwrap_or(even);
        let [start, end] = [s.output, s.output + 1].map(|parts| {
            sizes.iter().take(parts).fold(0, |sum: i64, &size| sum.saturating_add(size))
        });
        s.only("slice", json!({"starts": [Whole(start)], "ends": [Whole(end)], "axes": [axis]}))
    }),
    ("Pad Slice OneHot Dropout", 1, first_six),
];

fn reshaped(s: &mut Source, sizes: Vec<usize>) -> Result<Value> {
    s.only("reshape", json!({"shape": sizes}))
}

/// On its own such a node opens under ONNX's rules. Among others it must mean the same under the default ones.
fn first_six(s: &mut Source) -> Result<Value> {
    let step = steps::step(s.node, s.draft.opset, &s.of(0)?, s.draft.facts)?;
    let is_backwards = step["steps"]
        .as_array()
        .is_some_and(|steps| steps.iter().any(|by| by.as_i64().is_none_or(|by| by <= 0)));
    let starts_early = step["starts"]
        .as_array()
        .is_some_and(|starts| starts.iter().any(|at| at.as_i64().is_none_or(|at| at < -1)));
    if s.op() == "OneHot" || (is_backwards && starts_early) {
        refuse!("this {} needs ONNX's own rules, and so opens only by itself", s.op());
    }
    s.only(step["op"].as_str().unwrap_or_default(), step.clone())
}
