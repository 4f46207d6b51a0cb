//! ShapedDropout. Its gradient is the same operator with the same seed.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::error::Result;
use crate::lowering::{ActionKind, Graph, Lower, Site, View};
use crate::ops::DropoutOp;
use crate::tensor::Scalar;
use crate::tiles::Occupancy;

impl Lower for DropoutOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let input = site.incoming;
        if !self.drops() {
            let copy = graph.clone_and_copy(site.name, input);
            graph.note(match self.training {
                true => "Every cell is kept at this ratio, so the result is a plain copy.",
                false => "In inference the result is a plain copy.",
            });
            return Ok(copy);
        }
        let mask = draw(graph, self);
        let [kept, dropped] = self.factors;
        let title =
            format!("Scale the mask by {}", Scalar::from(kept).written_as(self.mask.mask.dtype));
        let scaled =
            graph.map(&title, mask, [mask], move |[keep]| if keep == 1.0 { kept } else { dropped });
        let factors = graph.broadcast(scaled, &graph.shape(input));
        graph.viewed("Broadcast the mask", scaled, factors);
        graph.mask = Some(factors);

        let full_sized = self.mask.mask.size() == graph.signature(input).size();
        let mask_wins = full_sized && is_spread_better(graph, factors, input)?;
        let storage = graph.allocate_like(site.name, if mask_wins { factors } else { input });
        let product =
            graph.map("Multiply", storage, [input, factors], |[cell, factor]| cell * factor);
        graph.note(match (full_sized, mask_wins) {
            (false, _) => "A broadcast mask contains aliases, so the product takes the other operand's layout.",
            (true, true) => "The product takes the mask's layout, which is spread better than the other operand's.",
            (true, false) => "The mask is spread no better than the other operand, whose layout the product takes.",
        });
        Ok(product)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        self.lower(graph, site)
    }
}

fn draw(graph: &mut Graph, op: &DropoutOp) -> View {
    let (reference, threshold) = (&op.mask.mask, op.mask.threshold);
    let storage = graph.allocate("mask", reference.clone(), graph.linear(reference));
    let drawn = op.clone();
    let mask = graph.write(storage, &[], move |_| drawn.indicator());
    graph.record(ActionKind::Compute, "Draw the mask", mask, vec![]);
    graph.note(format!(
        "The mask is mapped like a linear reference tensor of its shape. Each tile's six workers have a \
         random stream each, and take turns to decide 8 bytes: a cell is kept when its 16 bits are \
         below {threshold}. The same seed draws the same mask going back."
    ));
    if let Some(action) = graph.actions.last_mut() {
        action.draw = Some(op.mask.clone());
    }
    mask
}

/// PopLibs prefers the lighter heaviest tile, then more tiles, then fewer regions.
fn is_spread_better(graph: &Graph, view: View, than: View) -> Result<bool> {
    let unevenness = |tiles: &[u16]| {
        let occupancy = Occupancy::new(graph.target.tile_count(), tiles.iter().copied());
        (occupancy.heaviest(), Reverse(occupancy.tiles_used()), tiles.iter().dedup().count())
    };
    let (layout, other) = (graph.tiles(view)?, graph.tiles(than)?);
    let (layout, other) = (layout.words::<u16>()?, other.words::<u16>()?);
    Ok(layout != other && unevenness(&layout) < unevenness(&other))
}
