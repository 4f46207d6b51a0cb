//! Sums of products over labelled axes. A matrix product is an einsum with fixed labels, and the
//! gradient of each operand is another such sum, of dy and the other operands.

mod cuts;
mod einsum;
mod matmul;

use itertools::Itertools;

pub use self::einsum::Einsum;
pub(super) use self::matmul::Matmul;
use super::labels::{Labels, index_at};
use super::operator::{computed, differentiated};
use super::{
    Explain, Labelling, Op, Operand, Operator, Paths, Picture, Read, Slope, Tensors, Typing, Uncut,
    ValueRange,
};
use crate::error::{At, Result};
use crate::kernels::{Axes, contract, convert, multiplications};
use crate::lowering::{Graph, Lower, Site, View};
use crate::tensor::{Signature, Tensor, shape};
use crate::writing::{MAX_TERMS, Product, SumOfProducts, Working};

#[derive(Clone, Debug)]
struct ContractionOp {
    labels: Labels,
    output: Signature,
    multiplications: f64,
}

fn resolve(labels: Labels, operands: &[Operand], typing: &Typing) -> Result<Op> {
    let dtype = (typing.common)(operands).at("inputs")?;
    let inputs = labels.inputs.iter().map(Vec::as_slice).collect_vec();
    let op = ContractionOp {
        output: Signature::new(dtype, labels.result_shape().at("inputs")?),
        multiplications: multiplications(&inputs, &labels.result, &labels.sizes),
        labels,
    };
    shape::check_work("product", op.multiplications())?;
    Ok(Op::array(op))
}

impl ContractionOp {
    /// The cells of the operands, other than `skipped`, that are multiplied at one point.
    fn product<'a>(&self, at: &'a Tensors, point: &[usize], skipped: Option<usize>) -> Product<'a> {
        let slots = (0..at.inputs.len()).filter(|&slot| Some(slot) != skipped);
        slots
            .map(|slot| at.inputs[slot].factor(index_at(point, &self.labels.inputs[slot])))
            .collect()
    }

    /// What the gradient of one operand is made from: dy, and every other operand.
    fn cofactors<'a, T>(
        &'a self,
        slot: usize,
        inputs: &'a [T],
        dy: &'a T,
    ) -> Vec<(&'a T, &'a Axes)> {
        let mut operands = inputs.iter().zip(&self.labels.inputs).collect_vec();
        operands[slot] = (dy, &self.labels.result);
        operands
    }

    fn contracted(
        &self,
        operands: Vec<(&Tensor, &Axes)>,
        result: (&Signature, &Axes),
    ) -> Result<Tensor> {
        if let [(a, a_axes), (b, b_axes)] = operands[..]
            && [a.dtype(), b.dtype(), result.0.dtype] == [self.output.dtype; 3]
        {
            return contract(&[(a, a_axes), (b, b_axes)], (result.0, result.1), &self.labels.sizes);
        }
        let in_type = |&(tensor, _): &(&Tensor, _)| convert(tensor, self.output.dtype);
        let tensors: Vec<Tensor> = operands.iter().map(in_type).collect::<Result<_>>()?;
        let operands = tensors.iter().zip(&operands).map(|(tensor, (_, axes))| (tensor, &axes[..]));
        let worked = Signature::new(self.output.dtype, &result.0.shape[..]);
        convert(
            &contract(&operands.collect_vec(), (&worked, result.1), &self.labels.sizes)?,
            result.0.dtype,
        )
    }
}

impl Operator for ContractionOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::of(&self.labels).reading_by(|slot| Read::others(operands.len(), slot))
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        self.contracted(
            inputs.iter().zip(&self.labels.inputs).collect(),
            (&self.output, &self.labels.result),
        )
    }

    fn backward(&self, slot: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.contracted(
            self.cofactors(slot, inputs, dy),
            (&inputs[slot].signature(), &self.labels.inputs[slot]),
        )
    }

    fn multiplications(&self) -> f64 {
        self.multiplications
    }
}

impl Lower for ContractionOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = site.allocate(graph, &self.output, None);
        let fetch =
            |(&input, axes)| self.labels.fetch((input, axes), (storage, &self.labels.result));
        let transfers = site.inputs.iter().zip(&self.labels.inputs).map(fetch).collect();
        let y = computed(self, graph, site, "Multiply and sum", storage, transfers);
        graph.note(format!("{} A tile fetches once each element that its cells read. PopLibs plans a product in its own way.", site.whereabouts(None)));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = graph.allocate_like(site.name, site.x());
        let fetch = |(&from, axes)| {
            self.labels.fetch((from, axes), (storage, &self.labels.inputs[site.slot]))
        };
        let transfers =
            self.cofactors(site.slot, site.inputs, &site.incoming).into_iter().map(fetch).collect();
        Ok(differentiated(
            self,
            graph,
            site,
            &format!("Multiply and sum into {}", site.name),
            storage,
            transfers,
        ))
    }
}

impl Explain for ContractionOp {
    fn paths(&self, _: &Tensors, slot: usize) -> Result<Paths> {
        Ok(self.labels.paths(slot))
    }

    fn uncut(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        self.paths_left(at, slot)
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let points = self.labels.points(&[(&self.labels.result, result)]);
        SumOfProducts::new(points.map(|point| self.product(at, &point, None))).working()
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        slot: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let points = self
            .labels
            .points(&[(&self.labels.result, result), (&self.labels.inputs[slot], source)]);
        let terms = points.take(MAX_TERMS + 1).map(|point| self.product(at, &point, Some(slot)));
        Slope { terms: terms.collect(), reason: String::new() }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }

    fn sign(&self) -> Option<&'static str> {
        (self.picture() == Picture::Product).then_some("@")
    }

    /// A product's picture needs the rows of one operand and the columns of the other.
    fn picture(&self) -> Picture {
        let matrices =
            self.labels.inputs.iter().chain([&self.labels.result]).map(|axes| axes.last_chunk());
        match matrices.collect_vec()[..] {
            [Some([row, left]), Some([right, column]), Some(result)]
                if left == right && *result == [*row, *column] =>
            {
                Picture::Product
            }
            _ => Picture::Plain,
        }
    }
}
