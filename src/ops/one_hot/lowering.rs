//! OneHot and OneHotGrad.

use crate::error::Result;
use crate::kernels::AxisRule;
use crate::kernels::one_hot::{Lookup, hot_position};
use crate::lowering::{
    ActionKind, Flow, Graph, Lower, Mapping, Rows, Site, Transfer, View, arithmetic,
};
use crate::ops::{Combine, OneHotOp, Operator};
use crate::tensor::{DType, Signature, Tensor};
use crate::tiles::Spread;

impl Lower for OneHotOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (output, dtype) = (self.output(), self.output().dtype);
        let rows = Rows::new(&output.shape, self.axis..self.axis + 1, self.lanes);
        let storage = graph.allocate(site.name, output.clone(), graph.linear(output));
        let zeros = graph.fill("Zero a new tensor", storage, 0);
        graph.note("It is mapped linearly over the final shape. The views that follow leave its tiles as they are.");
        let matrix = rows.enter(graph, site.name, zeros);
        let a = encode(graph, self.lookup, site.x(), matrix);

        let values = self.values.map(|bits| dtype.decode(bits));
        let [off, on] = values.map(|value| value.to_f64());
        let combined = match self.combine {
            Combine::Select => {
                let result = graph.signature(a).clone();
                graph.compute("Select on where a is 1, else off", a, &[a], move |a| {
                    let a = a[0].cells()?;
                    Tensor::from_fn(&result, &mut |cell| values[a.number(cell) as usize])
                })
            }
            Combine::Blend => {
                let spare = graph.allocate_like("off part", a);
                let cold =
                    graph.map("−(a − 1) × off", spare, [a], move |[a]| -(a - 1.0) * off);
                let hot = graph.map("a × on", a, [a], move |[a]| a * on);
                let sum =
                    graph.map("Add the two parts", hot, [hot, cold], |[hot, cold]| hot + cold);
                graph.note("A blend, not a selection: 0 × ∞ is NaN, so an infinite value spoils the other cells.");
                sum
            }
        };
        Ok(rows.leave(graph, combined))
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (output, dtype) = (self.output(), self.output().dtype);
        let rows = Rows::new(&output.shape, self.axis..self.axis + 1, self.lanes);
        let upstream = rows.enter(graph, "the gradient", site.incoming);
        let matrix = Signature::new(dtype, rows.matrix);
        let storage = graph.allocate("indicator", matrix.clone(), graph.linear(&matrix));
        let a = encode(graph, self.lookup, site.x(), storage);
        graph.note("The indicator is rebuilt, mapped linearly with the hot axis last.");

        let pair = Signature::new(dtype, [2]);
        let on_tile_zero = Spread { tiles: 1, ..Spread::of(&pair, &graph.target) };
        let sums = graph.allocate("d(off, on)", pair, Mapping::Linear(on_tile_zero));
        let combine = self.combine;
        let parts = [("(1 − a)", 0), ("a", 1)].map(|(weight, slot)| {
            let name = format!("{weight} × gradient");
            let terms = graph.allocate_like(&name, a);
            let terms = graph.map(&name, terms, [a, upstream], move |[a, cell]| {
                let weight = if slot == 1 { a } else { 1.0 - a };
                if combine == Combine::Select && weight == 0.0 { 0.0 } else { weight * cell }
            });
            let sum = graph.index(sums, &[AxisRule::range(2, slot..slot + 1)]);
            let wide = if combine == Combine::Blend { DType::Float32 } else { DType::Float64 };
            sum_all(graph, &format!("Sum into d {}", ["off", "on"][slot]), sum, terms, wide)
        });
        let joined = graph.concat(parts.to_vec(), 0);
        graph.record(ActionKind::View, "Concat the two sums", joined, vec![]);
        graph.note("PopART assigns this result no tile; the model puts it on tile 0.");
        Ok(joined)
    }
}

/// Writes the 0/1 indicator `a` into `matrix`, one row per index.
fn encode(graph: &mut Graph, lookup: Lookup, indices: View, matrix: View) -> View {
    let result = graph.signature(matrix).clone();
    let column = graph.reshape(indices, &[result.shape[0], 1]);
    let a = graph.compute("Encode the indicator a", matrix, &[column], move |indices| {
        let (indices, depth) = (indices[0].cells()?, result.shape[1]);
        Tensor::from_fn(&result, &mut |cell| {
            (hot_position(indices.number(cell), depth, lookup) == Some(cell % depth)).into()
        })
    });
    graph.note(
        "a is 1 where the column equals the row's index. An index out of range matches no column.",
    );
    a
}

fn sum_all(graph: &mut Graph, title: &str, slot: View, terms: View, wide: DType) -> View {
    let dtype = graph.signature(slot).dtype;
    let transfer = Transfer {
        from: terms,
        to: graph.broadcast(slot, &graph.shape(terms)),
        flow: Flow::Partial,
    };
    let sum = graph.write(slot, &[terms], move |terms| {
        arithmetic::fold_rows(&Signature::new(wide, [1]), &terms[0], 0.0, |sum, term| sum + term)?
            .in_type(dtype)
    });
    graph.record(ActionKind::Compute, title, sum, vec![transfer])
}
