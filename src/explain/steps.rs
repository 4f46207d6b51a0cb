//! A lowering as a list of steps, with the tensor that one of them leaves.

use serde::Serialize;

use super::picture::{Cell, Colouring, tile_paint};
use super::scale::Scale;
use super::storage::{LoweredPass, PassRef};
use super::{CellRef, Explainer};
use crate::error::Result;
use crate::lowering::{Action, ActionKind};
use crate::tensor::Tensor;
use crate::writing::notation::{counted, term};

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct StepsReport {
    pub actions: Vec<ActionInfo>,
    /// None if the pass does nothing.
    pub shown: Option<Intermediate>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ActionInfo {
    pub kind: ActionKind,
    pub title: String,
    pub note: String,
    pub bytes_moved: u64,
    pub bytes_allocated: u64,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Intermediate {
    pub action: usize,
    pub shape: Vec<usize>,
    pub caption: String,
    pub scale: Scale,
    /// The range of its values, and how many are not finite.
    pub summary: String,
    /// None past the size that is shown in detail.
    pub cells: Option<Vec<AnchoredCell>>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct AnchoredCell {
    pub cell: Cell,
    /// The cells of the scene that it stands for.
    pub anchors: Vec<CellRef>,
    /// The worker that drew it, in a mask.
    pub worker: Option<usize>,
}

impl Explainer {
    /// Shows the result of action number `shown`, or of the last if there are fewer.
    pub fn steps_report(
        &self,
        pass: PassRef,
        shown: usize,
        colouring: Colouring,
        limit: Option<f64>,
    ) -> Result<StepsReport> {
        let lowered = self.lowered(pass)?;
        let mut allocated = lowered.pass.variables.start;
        let info = |action: &Action| {
            let bytes_allocated = lowered
                .bytes_of(std::mem::replace(&mut allocated, action.variables)..action.variables);
            let (title, note) = (action.title.clone(), action.note.clone());
            Ok(ActionInfo {
                kind: action.kind,
                title,
                note,
                bytes_moved: action.bytes_moved(lowered.graph, &lowered.values)?,
                bytes_allocated,
            })
        };
        let actions: Vec<_> = lowered.actions.iter().map(info).collect::<Result<_>>()?;
        let shown = actions
            .len()
            .checked_sub(1)
            .map(|last| self.intermediate(&lowered, shown.min(last), colouring, limit));
        Ok(StepsReport { actions, shown: shown.transpose()? })
    }

    fn intermediate(
        &self,
        lowered: &LoweredPass,
        action: usize,
        colouring: Colouring,
        limit: Option<f64>,
    ) -> Result<Intermediate> {
        let Action { result, draw, .. } = &lowered.actions[action];
        let values = lowered.value(*result)?;
        let scale = Scale::of(std::slice::from_ref(&values), false)?.pinned(limit);
        let detail = || {
            let (anchors, elements) = (self.anchors(lowered)?, lowered.elements(*result)?);
            let (cells, tiles) = (values.cells()?, lowered.graph.tiles(*result)?.to_vec::<u16>()?);
            let cell = |(offset, &tile): (usize, &u16)| {
                let paint = if colouring == Colouring::Tile {
                    tile_paint(tile)
                } else {
                    scale.paint(cells.number(offset))
                };
                AnchoredCell {
                    cell: Cell::new(cells.get(offset), values.dtype(), paint, tile),
                    anchors: anchors.get(&elements[offset]).cloned().unwrap_or_default(),
                    worker: draw.as_ref().map(|draw| draw.worker(offset)),
                }
            };
            Ok(tiles.iter().enumerate().map(cell).collect())
        };
        let cells = lowered.is_small().then(detail).transpose()?;
        let (shape, caption) = (values.shape().to_vec(), values.signature().to_string());
        Ok(Intermediate { action, shape, caption, scale, summary: summary(&values)?, cells })
    }
}

fn summary(tensor: &Tensor) -> Result<String> {
    let cells = tensor.cells()?;
    let (mut least, mut greatest, mut infinite, mut nan) = (f64::INFINITY, f64::NEG_INFINITY, 0, 0);
    for value in (0..tensor.size()).map(|offset| cells.number(offset)) {
        match value {
            _ if value.is_nan() => nan += 1,
            _ if value.is_infinite() => infinite += 1,
            _ => (least, greatest) = (least.min(value), greatest.max(value)),
        }
    }
    let parts = [
        Some(counted(tensor.size() as u64, "cell")),
        (least <= greatest)
            .then(|| format!("finite values from {} to {}", term(least), term(greatest))),
        (infinite > 0).then(|| format!("{infinite} infinite")),
        (nan > 0).then(|| format!("{nan} NaN")),
    ];
    Ok(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}
