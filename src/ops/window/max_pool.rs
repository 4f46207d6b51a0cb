//! Max pooling. The first maximum of each window, in row-major order, gets its gradient.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pooling::{self, AXES, CEIL, PADS, STRIDES, WINDOW};
use super::{Footprint, Padding, Pads, Pooling, Sliding};
use crate::error::Result;
use crate::kernels::{add_taken, pool, take};
use crate::lowering::{Graph, Lower, Site, View};
use crate::ops::operator::{computed, differentiated};
use crate::ops::{
    About, Arity, Cut, Definition, Explain, Family, Labelling, Mark, Op, Operand, Operator, Paths,
    Read, Slope, Starter, Step, Tensors, Typing, Uncut, ValueRange,
};
use crate::tensor::{DType, Lanes, Signature, Tensor, Whole};
use crate::writing::Working;
use crate::writing::notation::list;

/// The options of a max pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct MaxPool {
    /// The window's size along each axis.
    pub(crate) window: Vec<Whole>,
    /// The axes that it slides along; the last ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
    /// How far it moves along each; its own size by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strides: Option<Vec<Whole>>,
    /// How far it may reach past the input; not at all by default.
    #[serde(default, skip_serializing_if = "Padding::is_valid")]
    pub(crate) pads: Padding,
    /// Whether a last window that does not fit is kept; false by default.
    #[serde(default)]
    pub(crate) ceil: bool,
}

impl MaxPool {
    /// A window of this size over the last axes, which moves by its own size.
    pub fn new(window: impl IntoIterator<Item = i64>) -> Self {
        Self { window: Whole::list(window), ..Self::default() }
    }

    /// Sets the axes that the window slides along.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)), ..self }
    }

    /// Sets how far the window moves along each axis.
    pub fn strides(self, strides: impl IntoIterator<Item = i64>) -> Self {
        Self { strides: Some(Whole::list(strides)), ..self }
    }

    /// Sets how far the window may reach past the input.
    pub fn pads(self, pads: Pads) -> Self {
        Self { pads: Padding(pads), ..self }
    }

    /// Chooses whether a last window that does not fit is kept.
    pub fn ceil(self, ceil: bool) -> Self {
        Self { ceil, ..self }
    }
}

impl Tensor {
    /// The greatest cell of each window. NaN wins.
    pub fn max_pool(&self, options: &MaxPool) -> Result<Self> {
        Step::MaxPool(options.clone()).applied_to(&[self])
    }
}

impl Definition for MaxPool {
    fn about(&self) -> About {
        About {
            title: "Max pool",
            family: Family::Window,
            summary: "keeps the greatest cell of each window",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[WINDOW, STRIDES, PADS, AXES, CEIL],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let Signature { dtype, shape } = &operands[0].signature;
        let pooling = Pooling::new(self, shape)?;
        Ok(Op::array(MaxPoolOp { output: Signature::new(*dtype, pooling.result_shape()), pooling }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("the maxima {}", pooling::described(self, &operands[0], None))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        pooling::starter(shape)
    }

    fn example(&self) -> Value {
        pooling::example()
    }
}

#[derive(Clone, Debug)]
struct MaxPoolOp {
    pooling: Pooling,
    output: Signature,
}

fn flat(x: &Tensor) -> Lanes {
    Lanes::along(0..1, &[x.size()])
}

impl MaxPoolOp {
    /// The cells of `table` that lie where the maxima of `x` do.
    fn at_maxima(&self, x: &Tensor, table: &Tensor) -> Result<Tensor> {
        take(table, flat(x), &pool::winners(x, &self.pooling.windows)?, &self.output.shape)
    }

    fn winner(&self, x: &Tensor, result: &[usize]) -> Vec<usize> {
        let better = |best: Vec<usize>, cell: Vec<usize>| {
            if pool::beats(x.at(&cell), x.at(&best)) { cell } else { best }
        };
        self.pooling.cells_at(result).reduce(better).expect("no window is empty")
    }
}

impl Operator for MaxPoolOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).with_whole(&self.pooling.axes).reading(&[Read::Input(0)])
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        match self.output.dtype {
            DType::Float32 => pool::maxima(&inputs[0], &self.pooling.windows),
            _ => self.at_maxima(&inputs[0], &inputs[0]),
        }
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let x = &inputs[0];
        add_taken(dy, flat(x), &pool::winners(x, &self.pooling.windows)?, &x.signature())
    }

    fn multiplications(&self) -> f64 {
        self.pooling.work()
    }
}

impl Lower for MaxPoolOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, None);
        let cells = self.pooling.fetch_cells(site.x(), to);
        let y = computed(self, graph, site, "Take the maximum of each window", to, vec![cells]);
        graph.note("A tile fetches once each element under its windows. Pads are never stored.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let transfers = [site.incoming, site.y].map(|from| self.pooling.fetch_stops(from, to));
        Ok(differentiated(
            self,
            graph,
            site,
            "Pass each gradient to its window's maximum",
            to,
            transfers.into(),
        ))
    }
}

impl Explain for MaxPoolOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(self.pooling.paths())
    }

    fn uncut(&self, at: &Tensors, _: usize) -> Result<Option<Uncut>> {
        let x = &at.inputs[0].values;
        Ok(Cut::Choice.leaving(Paths::picking(x.size(), &pool::winners(x, &self.pooling.windows)?)))
    }

    fn rivals(&self, _: usize, result: &[usize]) -> Vec<Vec<usize>> {
        self.pooling.cells_at(result).collect()
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (x, count) = (&at.inputs[0], self.pooling.count_at(result));
        let numbers = list(self.pooling.cells_at(result).map(|index| x.exact(&index)), count, ", ");
        Working::formula(format!("max({numbers}) = {}", x.cell(&self.winner(&x.values, result))))
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let x = &at.inputs[0];
        match self.winner(&x.values, result) {
            winner if winner == source => Slope::one(),
            winner if x.number(&winner) == x.number(source) => Slope::none(format!(
                "{} ties with {}, but comes first",
                x.cell(&winner),
                x.cell(source)
            )),
            winner => Slope::none(format!("{} is the greatest in its window", x.cell(&winner))),
        }
    }

    fn origins(&self, at: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        self.at_maxima(&at.inputs[0].values, &of_inputs[0])
    }

    fn mark_source(&self, _: usize, _: &Tensor, source: &[usize]) -> Option<Mark> {
        self.pooling.mark(source)
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }

    fn sliding(&self) -> Option<Sliding> {
        Some(self.pooling.sliding(""))
    }

    fn footprint(&self, _: &Tensors, stop: &[usize]) -> Vec<Footprint> {
        self.pooling.footprint(stop)
    }
}
