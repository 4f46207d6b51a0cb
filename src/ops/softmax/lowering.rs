//! SoftmaxV3, and a gradient for it.

use crate::error::Result;
use crate::lowering::{Graph, Lower, Mapping, Rows, Site, View};
use crate::ops::{Operator, SoftmaxOp};
use crate::tensor::{DType, Signature};
use crate::tiles::Spread;

impl Lower for SoftmaxOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        if self.output().size() == 0 {
            return Ok(without_cells(graph, site.name, self.output()));
        }
        let (dtype, wide) = (self.output().dtype, self.output().dtype.accumulator());
        let rows = Rows::new(&self.output().shape, self.axes.clone(), self.lanes);
        let input = rows.enter(graph, "the input", site.incoming);
        let storage = by_rows(graph, site.name, dtype, rows.matrix);
        let mut x = match graph.signature(input).dtype == dtype {
            true => graph.copy("Remap by rows", input, storage),
            false => graph.map(&format!("Remap by rows, as {dtype}"), storage, [input], |[x]| x),
        };
        graph.note(
            "One grain is one row, so no row straddles two tiles and every later step is local.",
        );

        let column = [rows.matrix[0], 1];
        if self.stable {
            let storage = by_rows(graph, "max", dtype, column);
            let max = graph.reduce_rows("Row maximum", storage, x, f64::NEG_INFINITY, f64::max);
            x = graph.map("Subtract the maximum", x, [x, max], |[x, max]| x - max);
            graph.note("Every cell is now at most 0, so its exponential cannot overflow.");
        }
        let exp = graph.map("Exponentiate", x, [x], |[x]| x.exp());
        let storage = by_rows(graph, "sum", wide, column);
        let sum = graph.reduce_rows(
            &format!("Sum each row in {wide}"),
            storage,
            exp,
            0.0,
            |sum, term| sum + term,
        );
        let reciprocal = graph.map("Reciprocal", sum, [sum], |[sum]| 1.0 / sum);
        let storage =
            if dtype == wide { reciprocal } else { by_rows(graph, "reciprocal", dtype, column) };
        let cast = graph
            .map(&format!("Cast to {dtype}"), storage, [reciprocal], |[reciprocal]| reciprocal);
        if dtype == wide {
            graph.note("The reciprocal already has the input's type, so nothing changes.");
        }
        let y = graph.map("Multiply", exp, [exp, cast], |[exp, reciprocal]| exp * reciprocal);
        Ok(rows.leave(graph, y))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        if self.output().size() == 0 {
            return Ok(without_cells(graph, site.name, self.output()));
        }
        let wide = self.output().dtype.accumulator();
        let rows = Rows::new(&self.output().shape, self.axes.clone(), self.lanes);
        let y = rows.enter(graph, "the output", site.y);
        let dy = rows.enter(graph, "the gradient", site.incoming);
        let storage = by_rows(graph, "products", wide, rows.matrix);
        let products =
            graph.map("Multiply the gradient by the output", storage, [dy, y], |[dy, y]| dy * y);
        graph
            .note("SoftmaxV3 has no gradient. This model works by rows, as the forward pass does.");
        let storage = by_rows(graph, "sum", wide, [rows.matrix[0], 1]);
        let sum = graph.reduce_rows("Sum each row", storage, products, 0.0, |sum, term| sum + term);
        let centred =
            graph.map("Subtract the sum from the gradient", products, [dy, sum], |[dy, sum]| {
                dy - sum
            });
        let centred = rows.leave(graph, centred);
        let storage = graph.allocate_like(site.name, site.x());
        let dx = graph
            .map("Multiply by the output", storage, [centred, site.y], |[centred, y]| centred * y);
        graph.note("The result takes the forward input's layout.");
        Ok(dx)
    }
}

/// An empty tensor may still have millions of rows, which need no maximum and no sum.
fn without_cells(graph: &mut Graph, name: &str, of: &Signature) -> View {
    let storage = graph.allocate(name, of.clone(), graph.linear(of));
    graph.fill("Make an empty tensor", storage, 0)
}

/// A matrix mapped with a minimum of 1 and a grain of one row.
fn by_rows(graph: &mut Graph, name: &str, dtype: DType, shape: [usize; 2]) -> View {
    let matrix = Signature::new(dtype, shape);
    let spread =
        Spread { grain: shape[1] as u64, minimum: 1, ..Spread::of(&matrix, &graph.target) };
    graph.allocate(name, matrix, Mapping::Linear(spread))
}
