//! Cells as they cross to the page. A few long lists take a fraction of the time that an
//! object for each cell does, both out of wasm and out of the worker.

use js_sys::Int32Array;
use serde::Serialize;
use tsify::Tsify;

use crate::explain::Cell;
use crate::ops::Mark;

#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CellColumns {
    /// A line for each cell.
    texts: String,
    exacts: String,
    /// For each cell in turn: its paint, its tile, its origin or else −1, and its mark as an index
    /// into `markKinds`.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    numbers: Int32Array,
    #[tsify(type = "(Mark | undefined)[]")]
    mark_kinds: Vec<Option<Mark>>,
}

impl CellColumns {
    pub fn of(cells: &[Cell]) -> Self {
        let (mut texts, mut exacts) = (String::new(), String::new());
        let (mut numbers, mut mark_kinds) = (Vec::with_capacity(4 * cells.len()), vec![]);
        for cell in cells {
            for (lines, text) in [(&mut texts, &cell.text), (&mut exacts, &cell.exact)] {
                lines.push_str(text);
                lines.push('\n');
            }
            let mark = mark_kinds.iter().position(|&kind| kind == cell.mark).unwrap_or_else(|| {
                mark_kinds.push(cell.mark);
                mark_kinds.len() - 1
            });
            let origin = cell.origin.map_or(-1, |offset| offset as i32);
            numbers.extend_from_slice(&[cell.paint.into(), cell.tile as i32, origin, mark as i32]);
        }
        Self { texts, exacts, numbers: numbers[..].into(), mark_kinds }
    }
}
