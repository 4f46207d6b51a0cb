//! Operators that keep their input's shape, and work along one axis. A result cell reads cells of
//! its own lane alone, and all that follows from that is here.

mod log_softmax;
pub(super) mod scan;
pub(super) mod sort;

use std::{fmt::Debug, ops::Range};

pub use self::{log_softmax::LogSoftmax, scan::Scan, sort::Sort};
use super::labels::Labels;
use super::operator::{computed, differentiated};
use super::{
    Explain, GradientFlow, Labelling, Op, Operand, Operator, Paths, Read, Slope, Tensors, Uncut,
    ValueRange, no_origins,
};
use crate::error::{At, Result};
use crate::kernels::{Axes, AxisRule};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Lanes, Signature, Tensor, Whole, shape};
use crate::writing::Working;

/// A result, seen from the axis that is worked along.
#[derive(Clone, Debug)]
struct Along {
    /// Empty for a scalar, which is a lane of one cell.
    axes: Range<usize>,
    lanes: Lanes,
    output: Signature,
}

impl Along {
    fn new(axis: Whole, output: Signature) -> Result<Self> {
        let axes = shape::lane_axis(axis, output.rank()).at("axis")?;
        Ok(Self { lanes: Lanes::along(axes.clone(), &output.shape), axes, output })
    }

    fn by(self, rule: impl LaneRule) -> Op {
        Op::array(LaneOp { along: self, rule })
    }

    fn position(&self, index: &[usize]) -> usize {
        index[self.axes.clone()].first().copied().unwrap_or(0)
    }

    /// The cell at another position of the same lane.
    fn moved(&self, index: &[usize], position: usize) -> Vec<usize> {
        let mut index = index.to_vec();
        index[self.axes.clone()].fill(position);
        index
    }
}

/// The cells of its lane that a result cell reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Whole,
    UpToItself,
    FromItself,
}

impl Reach {
    /// The cells that read one.
    fn mirrored(self) -> Self {
        match self {
            Self::Whole => Self::Whole,
            Self::UpToItself => Self::FromItself,
            Self::FromItself => Self::UpToItself,
        }
    }
}

/// What is an operator's own.
trait LaneRule: Clone + Debug + Send + Sync + 'static {
    fn title(&self) -> &'static str;

    fn reach(&self) -> Reach {
        Reach::Whole
    }

    fn forward(&self, along: &Along, x: &Tensor) -> Result<Tensor>;

    fn backward(&self, along: &Along, x: &Tensor, y: &Tensor, dy: &Tensor) -> Result<Tensor>;

    /// What the backward pass reads beside the gradient.
    fn saved(&self) -> Option<Read>;

    fn value(&self, along: &Along, at: &Tensors, result: &[usize]) -> Working;

    fn slope<'a>(&self, along: &Along, at: &'a Tensors, cells: [&[usize]; 2]) -> Slope<'a>;

    fn uncut(&self, along: &Along, at: &Tensors) -> Result<Option<Uncut>>;

    /// Whether it puts a lane's cells in another order.
    fn reorders(&self) -> bool {
        false
    }

    /// Where each result cell is one cell of the input, the origins of those cells.
    fn moved_origins(&self, _: &Along, _x: &Tensor, _origins: &Tensor) -> Result<Option<Tensor>> {
        Ok(None)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }
}

#[derive(Clone, Debug)]
struct LaneOp<Rule> {
    along: Along,
    rule: Rule,
}

impl<Rule: LaneRule> Operator for LaneOp<Rule> {
    fn output(&self) -> &Signature {
        &self.along.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::along(operands, self.along.axes.clone()).reading(self.rule.saved().as_slice())
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        self.rule.forward(&self.along, &inputs[0])
    }

    fn backward(&self, _: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        self.rule.backward(&self.along, &inputs[0], y, dy)
    }

    fn gradient_flow(&self, _: usize) -> GradientFlow {
        if self.output().dtype.is_float() { GradientFlow::Flows } else { GradientFlow::Zero }
    }
}

impl Along {
    /// What brings `read` to the tiles of `to`. A scan passes only its running result along a lane.
    fn transfers(&self, graph: &mut Graph, reach: Reach, read: &[View], to: View) -> Vec<Transfer> {
        let (shape, len) = (&self.output.shape, self.lanes.len);
        if reach == Reach::Whole {
            let own: Axes = (0..shape.len()).map(Some).collect();
            let mut apart = own.clone();
            self.axes.clone().for_each(|axis| apart[axis] = Some(shape.len()));
            let sizes = [&shape[..], &[len]].concat();
            let labels = Labels { sizes, inputs: vec![], result: vec![] };
            return read.iter().map(|&from| labels.fetch((from, &apart), (to, &own))).collect();
        }
        let mut transfers = vec![];
        if len > 1 {
            let [early, late] = [0..len - 1, 1..len]
                .map(|cells| graph.index_axis(to, self.axes.start, AxisRule::range(len, cells)));
            let (from, to) = if reach == Reach::UpToItself { (early, late) } else { (late, early) };
            transfers.push(Transfer { from, to, flow: Flow::Operand });
        }
        transfers.extend(read.iter().map(|&from| Transfer { from, to, flow: Flow::Operand }));
        transfers
    }

    fn paths(&self, reach: Reach) -> Paths {
        if reach == Reach::Whole {
            return Paths::within_lanes(&self.output.shape, |axis| self.axes.contains(&axis));
        }
        // Each stage doubles how far a cell has got along its lane.
        let len = self.lanes.len;
        let shifts = std::iter::successors(Some(1), |shift| Some(2 * shift));
        shifts.take_while(|&shift| shift < len).fold(Paths::default(), |paths, shift| {
            let [from, to] = if reach == Reach::UpToItself { [0, shift] } else { [shift, 0] };
            paths.in_runs(self.lanes, len, vec![[0, 0, len], [from, to, len - shift]])
        })
    }
}

impl<Rule: LaneRule> Lower for LaneOp<Rule> {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (to, reach) = (site.allocate(graph, self.output(), Some(site.x())), self.rule.reach());
        let transfers = self.along.transfers(graph, reach, &[site.x()], to);
        let y = computed(self, graph, site, self.rule.title(), to, transfers);
        let traffic = match reach {
            Reach::Whole => "A tile fetches the whole of each lane that it holds a part of.",
            _ => "Where a lane goes on to another tile, only the running result is sent.",
        };
        graph.note(format!("{traffic} {}", site.whereabouts(Some(site.x()))));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let read: Vec<_> = [site.incoming]
            .into_iter()
            .chain(
                self.rule.saved().map(|read| if read == Read::Result { site.y } else { site.x() }),
            )
            .collect();
        let transfers = self.along.transfers(graph, self.rule.reach().mirrored(), &read, to);
        Ok(differentiated(self, graph, site, "Go back along each lane", to, transfers))
    }
}

impl<Rule: LaneRule> Explain for LaneOp<Rule> {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(self.along.paths(self.rule.reach()))
    }

    fn uncut(&self, at: &Tensors, _: usize) -> Result<Option<Uncut>> {
        self.rule.uncut(&self.along, at)
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        self.rule.value(&self.along, at, result)
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        self.rule.slope(&self.along, at, [source, result])
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn keeps_positions(&self, result_axis: usize) -> bool {
        !(self.rule.reorders() && self.along.axes.contains(&result_axis))
    }

    fn origins(&self, at: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        let moved = self.rule.moved_origins(&self.along, &at.inputs[0].values, &of_inputs[0])?;
        moved.map_or_else(|| no_origins(&self.output().shape), Ok)
    }

    fn range(&self) -> ValueRange {
        self.rule.range()
    }
}
