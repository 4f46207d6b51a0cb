//! Resize: more or fewer cells along some axes, each read from a position in the input.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::floats;
use super::operator::{computed, differentiated};
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, OnShards, Op, Operand,
    Operator, Paths, Slope, Starter, Step, Tensors, Typing, ValueRange, no_origins,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{Sample, convert, interpolate, spread_samples, take};
use crate::lowering::{Block, Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{Lanes, Signature, Tensor, Whole, memory, shape};
use crate::writing::notation::{self, term};
use crate::writing::{Factor, SumOfProducts, Working};

/// The options of a resize. There is no antialiasing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Resize {
    /// The new size of each resized axis.
    pub(crate) shape: Vec<Whole>,
    /// The axes to resize; the last ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
    /// How a position between cells is read; nearest by default.
    #[serde(default)]
    pub(crate) mode: ResizeMode,
    /// Where the result's cells fall on the input; half-pixel by default.
    #[serde(default)]
    pub(crate) coordinates: Coordinates,
}

/// What is read at a position between two cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ResizeMode {
    /// The nearer cell, or the later one at a tie. With asymmetric coordinates, the earlier cell.
    #[default]
    Nearest,
    /// A blend of both.
    Linear,
}

/// Where cell i of m lies among the n cells of the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Coordinates {
    /// At (i + ½)·n/m − ½, so that the outer edges line up.
    #[default]
    HalfPixel,
    /// At i·(n − 1)/(m − 1), so that the first and last cells line up.
    AlignCorners,
    /// At i·n/m, so that only the first cells line up.
    Asymmetric,
}

impl Coordinates {
    pub(crate) const ALL: [Self; 3] = [Self::HalfPixel, Self::AlignCorners, Self::Asymmetric];

    pub(crate) fn name(self) -> &'static str {
        COORDINATES[self as usize]
    }

    /// As a numerator and a denominator, so that a tie is exact. It is clamped to the input.
    fn position(self, i: usize, [n, m]: [usize; 2]) -> [u64; 2] {
        let [i, n, m] = [i, n, m].map(|size| size as u64);
        let [above, below] = match self {
            Self::HalfPixel => [((2 * i + 1) * n).saturating_sub(m), 2 * m],
            Self::AlignCorners => [i * (n - 1), (m - 1).max(1)],
            Self::Asymmetric => [i * n, m],
        };
        [above.min((n - 1) * below), below]
    }
}

const COORDINATES: &[&str] = &["half_pixel", "align_corners", "asymmetric"];

impl Resize {
    /// Gives the last axes these sizes, by the nearest cell.
    pub fn new(shape: impl IntoIterator<Item = i64>) -> Self {
        Self { shape: Whole::list(shape), ..Self::default() }
    }

    /// Sets the axes to resize.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)), ..self }
    }

    /// Sets what is read between two cells.
    pub fn mode(self, mode: ResizeMode) -> Self {
        Self { mode, ..self }
    }

    /// Sets where the result's cells lie in the input.
    pub fn coordinates(self, coordinates: Coordinates) -> Self {
        Self { coordinates, ..self }
    }

    /// The resized axes in rising order, and the result's shape.
    pub(crate) fn axes_and_shape(&self, input: &[usize]) -> Result<(Vec<usize>, Vec<usize>)> {
        let (rank, sizes) = (input.len(), shape::from_options(&self.shape).at("shape")?);
        let axes = match &self.axes {
            Some(axes) => shape::distinct_axes(axes, rank).at("axes")?,
            None => (rank.saturating_sub(sizes.len())..rank).collect(),
        };
        if axes.len() != sizes.len() || axes.is_empty() {
            refuse!(about "this rank", at "shape", "this takes a size for each resized axis, but has {} for {}", sizes.len(), axes.len());
        }
        let mut result = input.to_vec();
        for (&axis, len) in axes.iter().zip(sizes) {
            if len == 0 || input[axis] == 0 {
                refuse!(about "an empty axis", at "shape", "axis {axis} cannot go from {} cells to {len}", input[axis]);
            }
            result[axis] = len;
        }
        let result = shape::checked(result.into_iter().map(|len| len as i128)).at("shape")?;
        Ok((axes.into_iter().sorted().collect(), result))
    }
}

impl Tensor {
    /// Gives some axes more or fewer cells. Integers give float32 in linear mode.
    pub fn resize(&self, options: &Resize) -> Result<Self> {
        Step::Resize(options.clone()).applied_to(&[self])
    }
}

impl Definition for Resize {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field { key: "shape", label: "to sizes", kind: FieldKind::Wholes, default: None },
            Field::optional("mode", FieldKind::Choice(&["nearest", "linear"]), "nearest"),
            Field::optional("coordinates", FieldKind::Choice(COORDINATES), "half_pixel")
                .labelled("positions"),
            Field::optional("axes", FieldKind::Wholes, "the last ones"),
        ];
        About {
            title: "Resize",
            family: Family::Window,
            summary: "scales up or down, as interpolate and upsample do",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: FIELDS,
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let input = &operands[0].signature;
        let (axes, shape) = self.axes_and_shape(&input.shape)?;
        let is_kept = self.mode == ResizeMode::Nearest || input.dtype.is_float();
        let dtype = if is_kept { input.dtype } else { (typing.quotient)(input.dtype) };
        // Axes that shrink go first, so that nothing on the way is larger than both ends.
        let changed = axes.into_iter().rev().filter(|&axis| shape[axis] != input.shape[axis]);
        let axes = changed.sorted_by_key(|&axis| shape[axis] > input.shape[axis]).collect();
        let (&Self { mode, coordinates, .. }, output) = (self, Signature::new(dtype, shape));
        Ok(Op::array(ResizeOp { axes, mode, coordinates, input: input.shape.clone(), output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let along = self
            .axes
            .as_ref()
            .map(|axes| format!(" along axis {}", axes.iter().join(" and axis ")));
        let mode = match self.mode {
            ResizeMode::Nearest => "by the nearest cell",
            ResizeMode::Linear => "linearly",
        };
        let (shape, coordinates) = (shape::describe(&self.shape), self.coordinates.name());
        format!(
            "{} resized to {shape}{} {mode}, with {coordinates} positions",
            operands[0],
            along.unwrap_or_default()
        )
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        Starter::options(match *shape {
            [height, width, 1 | 3 | 4] if height.min(width) > 4 => {
                json!({"shape": [height.div_ceil(4), width.div_ceil(4)], "axes": [0, 1]})
            }
            _ => {
                json!({"shape": shape[shape.len().saturating_sub(2)..].iter().map(|len| 2 * len).collect_vec()})
            }
        })
    }

    fn example(&self) -> Value {
        json!({"input": floats(&[2, 2], &[0.0, 16.0, 32.0, 48.0]), "step": {"shape": [4, 4], "mode": "linear"}})
    }
}

#[derive(Clone, Debug)]
struct ResizeOp {
    /// Those that change size, in the order in which they are done.
    axes: Vec<usize>,
    mode: ResizeMode,
    coordinates: Coordinates,
    input: Vec<usize>,
    output: Signature,
}

impl ResizeOp {
    fn position(&self, axis: usize, i: usize) -> [u64; 2] {
        self.coordinates.position(i, [self.input[axis], self.output.shape[axis]])
    }

    fn sample(&self, axis: usize, i: usize) -> Sample {
        let [above, below] = self.position(axis, i);
        let (whole, rest) = ((above / below) as u32, above % below);
        match (self.mode, self.coordinates) {
            (ResizeMode::Linear, _) => Sample { below: whole, share: rest as f64 / below as f64 },
            (ResizeMode::Nearest, Coordinates::Asymmetric) => Sample { below: whole, share: 0.0 },
            (ResizeMode::Nearest, _) => {
                Sample { below: whole + u32::from(2 * rest >= below), share: 0.0 }
            }
        }
    }

    fn samples(&self, axis: usize) -> Result<Vec<Sample>> {
        memory::collected((0..self.output.shape[axis]).map(|i| self.sample(axis, i)))
    }

    /// The one or two cells that position `i` of an axis reads, each with its weight.
    fn weights(&self, axis: usize, i: usize) -> Vec<(usize, f64)> {
        let Sample { below, share } = self.sample(axis, i);
        let cells = [(below as usize, 1.0 - share), (below as usize + 1, share)];
        cells.into_iter().filter(|&(_, weight)| weight > 0.0).collect()
    }

    fn read_by(&self, results: &Block) -> Vec<Block> {
        let along = |(axis, given): (usize, &Vec<usize>)| {
            let cells = given.iter().flat_map(|&i| self.weights(axis, i)).map(|(cell, _)| cell);
            cells.sorted_unstable().dedup().collect()
        };
        vec![results.iter().enumerate().map(along).collect()]
    }

    fn reading(&self, sources: &Block) -> Vec<Block> {
        let along = |(axis, given): (usize, &Vec<usize>)| {
            let (Some(first), Some(last)) = (given.first(), given.last()) else { return vec![] };
            // No position lies more than a cell or two from where a plain scaling would put it.
            let [n, m] = [self.input[axis], self.output.shape[axis]].map(|len| len as u64);
            let near =
                (*first as u64).saturating_sub(2) * m / n..m.min((*last as u64 + 3) * m / n + 2);
            let reads = |&i: &usize| {
                self.weights(axis, i).iter().any(|(cell, _)| given.binary_search(cell).is_ok())
            };
            ((near.start as usize).saturating_sub(1)..near.end as usize).filter(reads).collect()
        };
        vec![sources.iter().enumerate().map(along).collect()]
    }

    fn nearest(&self, table: &Tensor) -> Result<Tensor> {
        self.axes.iter().try_fold(table.clone(), |table, &axis| {
            let (mut shape, lanes) =
                (table.shape().to_vec(), Lanes::along(axis..axis + 1, table.shape()));
            shape[axis] = self.output.shape[axis];
            let rows = memory::collected((0..shape[axis]).map(|i| self.sample(axis, i).below))?;
            take(&table, lanes, &rows, &shape)
        })
    }

    fn weight<'a>(weight: f64) -> Vec<Factor<'a>> {
        if weight == 1.0 { vec![] } else { vec![Factor::formula(term(weight), weight)] }
    }
}

impl Operator for ResizeOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).with_whole(&self.axes).on_shards(OnShards::InPlace)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        if self.mode == ResizeMode::Nearest {
            return self.nearest(&inputs[0]);
        }
        // Axes that shrink go first. The last axis is the slowest to read, so it is taken when the
        // tensor is at its smallest.
        let is_growing = |axis: usize| self.output.shape[axis] > self.input[axis];
        let order = self.axes.iter().copied();
        let order =
            order.sorted_by_key(|&axis| if is_growing(axis) { usize::MAX - axis } else { axis });
        let axes: Vec<_> =
            order.map(|axis| Ok((axis, self.samples(axis)?))).collect::<Result<_>>()?;
        let x = convert(&inputs[0], self.output.dtype)?;
        convert(&interpolate(&x, &axes)?, self.output.dtype)
    }

    fn backward(&self, _: usize, _: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let along = |so_far: Tensor, &axis: &usize| {
            spread_samples(&so_far, axis, &self.samples(axis)?, self.input[axis])
        };
        convert(&self.axes.iter().rev().try_fold(dy.clone(), along)?, self.output.dtype)
    }
}

impl Lower for ResizeOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (op, to) = (self.clone(), site.allocate(graph, &self.output, None));
        let cells =
            Transfer { from: site.x(), to, flow: Flow::read(move |block| op.read_by(block)) };
        let y = computed(self, graph, site, "Read each position", to, vec![cells]);
        graph.note("A tile fetches once each element that its cells read.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (op, to) = (self.clone(), graph.allocate_like(site.name, site.x()));
        let shares =
            Transfer { from: site.incoming, to, flow: Flow::read(move |block| op.reading(block)) };
        Ok(differentiated(
            self,
            graph,
            site,
            "Add each gradient into the cells that it read",
            to,
            vec![shares],
        ))
    }
}

impl Explain for ResizeOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::default().by_axis(&self.input, &self.output.shape, &|paths, axis, lanes| {
            let len = self.output.shape[axis];
            let read = |i| self.weights(axis, i).into_iter().map(move |(cell, _)| (cell, i));
            if self.axes.contains(&axis) {
                paths.paired(lanes, len, &mut (0..len).flat_map(read))
            } else {
                paths
            }
        }))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let corners = result
            .iter()
            .enumerate()
            .map(|(axis, &i)| self.weights(axis, i))
            .multi_cartesian_product();
        let blend = |corner: Vec<(usize, f64)>| {
            let (index, weights): (Vec<_>, Vec<_>) = corner.into_iter().unzip();
            [vec![at.inputs[0].factor(index)], Self::weight(weights.iter().product())].concat()
        };
        let place = |(axis, &i): (usize, &usize)| {
            let [above, below] = self.position(axis, i);
            notation::significant(above as f64 / below as f64, 4)
        };
        let reason = format!(
            "it lies at ({}) in {}",
            result.iter().enumerate().map(place).join(", "),
            at.inputs[0]
        );
        Working { reason, ..SumOfProducts::new(corners.map(blend)).working() }
    }

    fn slope<'a>(&self, _: &'a Tensors, _: usize, source: &[usize], result: &[usize]) -> Slope<'a> {
        let along = |axis: usize| {
            self.weights(axis, result[axis]).into_iter().find(|&(cell, _)| cell == source[axis])
        };
        let weight: Option<f64> = (0..source.len()).map(|axis| Some(along(axis)?.1)).product();
        weight.map_or(Slope::none(String::new()), |weight| Slope::product(Self::weight(weight)))
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        match self.mode {
            ResizeMode::Nearest => self.nearest(&of_inputs[0]),
            ResizeMode::Linear => no_origins(&self.output.shape),
        }
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
