//! Sum, mean and max over some axes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::floats;
use super::labels::{Labels, index_at};
use super::operator::{computed, differentiated};
use super::{
    About, Arity, CellSet, Definition, Explain, Family, Field, FieldKind, Op, Operand, Operator,
    Region, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{bits_as, contract, from_bits, labelled, lanes, rearrange};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{DType, Scalar, Signature, Tensor, Whole, memory, shape};
use crate::writing::notation::{self, list};
use crate::writing::{Factor, SumOfProducts, Working};

/// The options of a sum, a mean or a max.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Reduce {
    /// The axes to reduce; all of them by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) axes: Option<Vec<Whole>>,
    /// Whether each reduced axis stays, with one cell; false by default.
    #[serde(default)]
    pub(crate) keep_dims: bool,
}

impl Reduce {
    /// Reduces every axis.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axes to reduce.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Some(Whole::list(axes)), ..self }
    }

    /// Chooses whether each reduced axis stays, with one cell.
    pub fn keep_dims(self, keep_dims: bool) -> Self {
        Self { keep_dims, ..self }
    }
}

impl Tensor {
    /// Adds up the cells along some axes. Integers give int64.
    pub fn sum(&self, options: &Reduce) -> Result<Self> {
        Step::Sum(options.clone()).applied_to(&[self])
    }

    /// Averages the cells along some axes. Integers give float32.
    pub fn mean(&self, options: &Reduce) -> Result<Self> {
        Step::Mean(options.clone()).applied_to(&[self])
    }

    /// The greatest cell along some axes. NaN wins.
    pub fn max(&self, options: &Reduce) -> Result<Self> {
        Step::Max(options.clone()).applied_to(&[self])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Sum,
    Mean,
    Max,
}

pub(super) struct Reduction(Kind, Reduce);

pub(super) fn sum(options: &Reduce) -> Reduction {
    Reduction(Kind::Sum, options.clone())
}

pub(super) fn mean(options: &Reduce) -> Reduction {
    Reduction(Kind::Mean, options.clone())
}

pub(super) fn max(options: &Reduce) -> Reduction {
    Reduction(Kind::Max, options.clone())
}

impl Definition for Reduction {
    fn about(&self) -> About {
        let (title, summary) = match self.0 {
            Kind::Sum => ("Sum", "adds up along axes"),
            Kind::Mean => ("Mean", "averages along axes"),
            Kind::Max => ("Max", "takes the greatest along axes, as amax does"),
        };
        let fields = &[
            Field { key: "axes", label: "axes", kind: FieldKind::Wholes, default: Some("all") },
            Field {
                key: "keepDims",
                label: "keep the axes, with one cell",
                kind: FieldKind::Flag,
                default: Some("false"),
            },
        ];
        About {
            title,
            family: Family::Reduction,
            summary,
            operands: &["input"],
            arity: Arity::tensors(1),
            fields,
        }
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let (Self(kind, options), Signature { dtype, shape }) = (self, &operands[0].signature);
        let all = (0..shape.len()).collect_vec();
        let reduced = match &options.axes {
            Some(axes) => shape::distinct_axes(axes, shape.len()).at("axes")?,
            None => all.clone(),
        };
        if let Some(axis) = reduced.iter().find(|&&axis| *kind == Kind::Max && shape[axis] == 0) {
            refuse!(about "an empty axis", at "axes", "axis {axis} is empty, so it has no greatest cell");
        }
        let result = all.iter().map(|axis| (!reduced.contains(axis)).then_some(*axis));
        let result = result.filter(|label| options.keep_dims || label.is_some()).collect();
        let labels = Labels { sizes: shape.clone(), inputs: vec![labelled(&all)], result };
        let dtype = match kind {
            Kind::Sum if !dtype.is_float() => (typing.total)(*dtype),
            Kind::Mean if !dtype.is_float() => (typing.quotient)(*dtype),
            Kind::Sum | Kind::Mean | Kind::Max => *dtype,
        };
        let count = reduced.iter().map(|&axis| shape[axis]).product();
        let output = Signature::new(dtype, labels.result_shape()?);
        Ok(Op::array(ReduceOp { kind: *kind, labels, count, output }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let along = match self.1.axes.as_deref() {
            None => "all axes".into(),
            Some([]) => "no axis".into(),
            Some(axes) => format!("axis {}", axes.iter().join(" and axis ")),
        };
        let kept = if self.1.keep_dims { ", each kept with one cell" } else { "" };
        format!("the {} of {} over {along}{kept}", self.about().title.to_lowercase(), operands[0])
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        if shape.len() > 1 { Starter::options(json!({"axes": [-1]})) } else { Starter::default() }
    }

    fn example(&self) -> Value {
        let input = floats(&[3, 4], &[3.0, 1.0, 4.0, 0.0, 5.0, 9.0, 2.0, 6.0, 5.0, -3.0, 5.0, 1.0]);
        json!({"input": input, "step": {"axes": [1], "keepDims": true}, "upstream": {"kind": "count"}})
    }
}

#[derive(Clone, Debug)]
struct ReduceOp {
    kind: Kind,
    labels: Labels,
    /// How many cells make one of the result.
    count: usize,
    output: Signature,
}

fn beats(a: Scalar, b: Scalar) -> bool {
    match (a, b) {
        (Scalar::Int(a), Scalar::Int(b)) => a > b,
        _ => a.to_f64() > b.to_f64() || a.to_f64().is_nan(),
    }
}

fn is_maximum(cell: f64, maximum: f64) -> bool {
    cell == maximum || cell.is_nan()
}

impl ReduceOp {
    fn total(&self, x: &Tensor, dtype: DType) -> Result<Tensor> {
        let Labels { sizes, inputs, result } = &self.labels;
        contract(
            &[(x, &inputs[0])],
            (&Signature::new(dtype, &self.output.shape[..]), result),
            sizes,
        )
    }

    fn divided(&self, sums: &Tensor, by: impl Fn(usize) -> f64) -> Result<Tensor> {
        let cells = sums.cells()?;
        from_bits(&self.output, |i| Ok(self.output.dtype.encode_float(cells.number(i) / by(i))))
    }

    /// A tensor of the result's shape, repeated over the reduced axes.
    fn spread(&self, tensor: &Tensor) -> Result<Tensor> {
        rearrange(tensor, &self.labels.result, &self.labels.inputs[0], &self.labels.sizes)
    }

    fn greatest(&self, x: &Tensor) -> Result<Tensor> {
        let Labels { sizes, inputs, result } = &self.labels;
        let rows = rearrange(
            x,
            &inputs[0],
            &[result.clone(), labelled(&self.labels.summed())].concat(),
            sizes,
        )?;
        if x.dtype() == DType::Float32 {
            let greatest =
                memory::collected(rows.floats()?.chunks_exact(self.count).map(lanes::greatest))?;
            return Ok(Tensor::from_floats(&self.output.shape, greatest));
        }
        let cells = rows.cells()?;
        from_bits(&self.output, |row| {
            let row = (row * self.count..(row + 1) * self.count).map(|offset| cells.get(offset));
            bits_as(
                x.dtype(),
                row.reduce(|a, b| if beats(a, b) { a } else { b }).expect("no row is empty"),
            )
        })
    }

    /// Equal maxima share the gradient evenly.
    fn to_maxima(&self, x: &Tensor, y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let (maxima, marks) = (self.spread(y)?, Signature::new(DType::Bool, x.shape()));
        let (cells, maxima) = (x.cells()?, maxima.cells()?);
        let wins = from_bits(&marks, |i| Ok(is_maximum(cells.number(i), maxima.number(i)).into()))?;
        let ties = self.total(&wins, DType::Int64)?;
        let ties = ties.cells()?;
        self.spread(&self.divided(dy, |i| ties.number(i))?).and_then(|shares| {
            wins.r#where(&shares, &Tensor::full(&Signature::new(x.dtype(), []), 0)?)
        })
    }

    /// The input cells that make a cell of the result.
    fn lane(&self, result: &[usize]) -> impl Iterator<Item = Vec<usize>> {
        let points = self.labels.points(&[(&self.labels.result, result)]);
        points.map(|point| index_at(&point, &self.labels.inputs[0]))
    }

    fn share<'a>(count: usize) -> Vec<Factor<'a>> {
        vec![Factor::formula(format!("(1/{count})"), 1.0 / count as f64)]
    }
}

impl Operator for ReduceOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let (x, dtype) = (&inputs[0], self.output.dtype);
        match self.kind {
            Kind::Sum => self.total(x, dtype),
            Kind::Mean => self.divided(&self.total(x, dtype.accumulator())?, |_| self.count as f64),
            Kind::Max => self.greatest(x),
        }
    }

    fn backward(&self, _: usize, inputs: &[Tensor], y: &Tensor, dy: &Tensor) -> Result<Tensor> {
        match self.kind {
            Kind::Sum => self.spread(dy),
            Kind::Mean => self.spread(&self.divided(dy, |_| self.count as f64)?),
            Kind::Max => self.to_maxima(&inputs[0], y, dy),
        }
    }
}

impl Lower for ReduceOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = site.allocate(graph, &self.output, None);
        let to = self.labels.result_over_input(graph, storage);
        let partials = Transfer { from: site.x(), to, flow: Flow::Partial };
        let y = computed(
            self,
            graph,
            site,
            &format!("Reduce: {:?}", self.kind),
            storage,
            vec![partials],
        );
        graph.note(format!(
            "Each tile reduces its own cells first, and sends one partial result for each cell. {}",
            site.whereabouts(None)
        ));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let (title, read) = match self.kind {
            Kind::Sum => ("Copy the gradient to every cell", vec![site.incoming]),
            Kind::Mean => ("Share the gradient among the cells", vec![site.incoming]),
            Kind::Max => ("Share the gradient among the maxima", vec![site.incoming, site.y]),
        };
        let fetch = |view| Transfer {
            from: self.labels.result_over_input(graph, view),
            to,
            flow: Flow::Operand,
        };
        let transfers = read.into_iter().map(fetch).collect();
        Ok(differentiated(self, graph, site, title, to, transfers))
    }
}

impl Explain for ReduceOp {
    fn sources(&self, _: &Tensors, slot: usize, results: &Region) -> Result<CellSet> {
        Ok(self.labels.sources(slot, results))
    }

    fn readers(&self, _: &Tensors, slot: usize, sources: &Region) -> Result<CellSet> {
        Ok(self.labels.readers(slot, sources))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (x, count) = (&at.inputs[0], self.count);
        let share = match self.kind {
            Kind::Sum => vec![],
            Kind::Mean if count == 0 => return Working::formula("0 / 0".into()),
            Kind::Mean => Self::share(count),
            Kind::Max => {
                let names = list(self.lane(result).map(|index| x.cell(&index)), count, ", ");
                let numbers = list(self.lane(result).map(|index| x.exact(&index)), count, ", ");
                return Working::formula(format!("max({names}) = max({numbers})"));
            }
        };
        let term = |index| [vec![x.factor(index)], share.clone()].concat();
        SumOfProducts::new(self.lane(result).map(term)).working()
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let wins = |index: &[usize]| is_maximum(at.inputs[0].number(index), at.y.number(result));
        match self.kind {
            Kind::Sum => Slope::one(),
            Kind::Mean => Slope::product(Self::share(self.count)),
            Kind::Max if !wins(source) => {
                Slope::none(format!("{} is not the greatest", at.inputs[0].cell(source)))
            }
            Kind::Max => match self.lane(result).filter(|index| wins(index)).count() {
                1 => Slope::one(),
                ties => Slope {
                    reason: format!(
                        "{} tie for the maximum",
                        notation::counted(ties as u64, "cell")
                    ),
                    ..Slope::product(Self::share(ties))
                },
            },
        }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        self.labels.source_axis(slot, result_axis)
    }

    fn range(&self) -> ValueRange {
        if self.kind == Kind::Sum { ValueRange::Own } else { ValueRange::Inherited }
    }
}
