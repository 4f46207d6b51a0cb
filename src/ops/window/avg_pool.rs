//! Average pooling, with the pads counted as zeros or not counted at all.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::pooling::{self, AXES, CEIL, PADS, STRIDES, WINDOW};
use super::{Footprint, MaxPool, Padding, Pooling, Sliding};
use crate::error::Result;
use crate::kernels::{WindowAxis, convert, pool};
use crate::lowering::{Graph, Lower, Site, View};
use crate::ops::operator::{computed, differentiated};
use crate::ops::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, Mark, Op, Operand,
    Operator, Paths, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::tensor::{Signature, Tensor, Whole, memory};
use crate::writing::notation::counted;
use crate::writing::{Factor, SumOfProducts, Working};

/// The options of an average pool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct AvgPool {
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
    /// Whether the pads count, as zeros; false by default.
    #[serde(default)]
    pub(crate) count_pads: bool,
}

impl AvgPool {
    /// Averages over the windows of a max pool.
    pub fn over(MaxPool { window, axes, strides, pads, ceil }: MaxPool) -> Self {
        Self { window, axes, strides, pads, ceil, count_pads: false }
    }

    /// Chooses whether the pads count, as zeros.
    pub fn count_pads(self, count_pads: bool) -> Self {
        Self { count_pads, ..self }
    }

    pub(crate) fn windows(&self) -> MaxPool {
        let Self { window, axes, strides, pads, ceil, .. } = self.clone();
        MaxPool { window, axes, strides, pads, ceil }
    }
}

impl Tensor {
    /// The mean of each window. Integers give float32.
    pub fn avg_pool(&self, options: &AvgPool) -> Result<Self> {
        Step::AvgPool(options.clone()).applied_to(&[self])
    }
}

impl Definition for AvgPool {
    fn about(&self) -> About {
        const COUNT_PADS: Field = Field::optional("countPads", FieldKind::Flag, "false")
            .labelled("count the pads, as zeros");
        About {
            title: "Average pool",
            family: Family::Window,
            summary: "takes the mean of each window",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: &[WINDOW, STRIDES, PADS, AXES, CEIL, COUNT_PADS],
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let Signature { dtype, shape } = &operands[0].signature;
        let pooling = Pooling::new(&self.windows(), shape)?;
        let dtype = if dtype.is_float() { *dtype } else { (typing.quotient)(*dtype) };
        let output = Signature::new(dtype, pooling.result_shape());
        Ok(Op::array(AvgPoolOp { pooling, count_pads: self.count_pads, output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let pads =
            if self.count_pads { "the pads counted as zeros" } else { "the pads not counted" };
        let pads = Some(pads).filter(|_| !self.pads.is_valid());
        format!("the means {}", pooling::described(&self.windows(), &operands[0], pads))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        pooling::starter(shape)
    }

    fn example(&self) -> Value {
        pooling::example()
    }
}

#[derive(Clone, Debug)]
struct AvgPoolOp {
    pooling: Pooling,
    count_pads: bool,
    output: Signature,
}

impl AvgPoolOp {
    /// How many of a window's taps count along one axis. What overhangs the pads never does.
    fn counted_taps(&self, window: &WindowAxis, stop: usize) -> usize {
        let padded = WindowAxis {
            len: window.len + window.pads[0] + window.pads[1],
            pads: [0, 0],
            ..*window
        };
        if self.count_pads { &padded } else { window }.taps_inside(stop).len()
    }

    fn averages(&self, tensor: &Tensor, is_spreading: bool) -> Result<Tensor> {
        let windows = &self.pooling.windows;
        let counts = |window: &WindowAxis| {
            memory::collected((0..window.stops).map(|stop| self.counted_taps(window, stop) as u32))
        };
        let counts: Vec<_> = windows.iter().map(counts).collect::<Result<_>>()?;
        let tensor = convert(tensor, self.output.dtype)?;
        convert(&pool::averages(&tensor, windows, &counts, is_spreading)?, self.output.dtype)
    }

    fn divisor(&self, result: &[usize]) -> usize {
        self.pooling
            .windows
            .iter()
            .zip(result)
            .map(|(window, &stop)| self.counted_taps(window, stop))
            .product()
    }

    fn share<'a>(&self, result: &[usize]) -> Factor<'a> {
        let count = self.divisor(result);
        Factor::formula(format!("(1/{count})"), 1.0 / count as f64)
    }
}

impl Operator for AvgPoolOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).with_whole(&self.pooling.axes)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        self.averages(&inputs[0], false)
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.averages(dy, true)
    }

    fn multiplications(&self) -> f64 {
        self.pooling.work()
    }
}

impl Lower for AvgPoolOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, None);
        let cells = self.pooling.fetch_cells(site.x(), to);
        let y = computed(self, graph, site, "Average each window", to, vec![cells]);
        graph.note("A tile fetches once each element under its windows. Pads are never stored.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let shares = self.pooling.fetch_stops(site.incoming, to);
        Ok(differentiated(
            self,
            graph,
            site,
            "Share each gradient among its window's cells",
            to,
            vec![shares],
        ))
    }
}

impl Explain for AvgPoolOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(self.pooling.paths())
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let terms = self
            .pooling
            .cells_at(result)
            .map(|index| vec![at.inputs[0].factor(index), self.share(result)]);
        let (working, cells) = (SumOfProducts::new(terms).working(), self.pooling.count_at(result));
        let whole: usize =
            self.pooling.windows.iter().fold(1, |size, window| window.taps.saturating_mul(size));
        let reason = match self.divisor(result) - cells {
            0 if cells < whole => "what lies outside the input is not counted".into(),
            0 => return working,
            pads => format!("the mean counts {} as well", counted(pads as u64, "pad")),
        };
        Working { reason, ..working }
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, _: &[usize], result: &[usize]) -> Slope<'a> {
        Slope::product(vec![self.share(result)])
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
        Some(self.pooling.sliding(if self.count_pads { "0" } else { "" }))
    }

    fn footprint(&self, _: &Tensors, stop: &[usize]) -> Vec<Footprint> {
        self.pooling.footprint(stop)
    }
}
