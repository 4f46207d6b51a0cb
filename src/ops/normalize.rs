//! Normalize: a mean of 0 and a variance of 1 over some axes. The axes make it layer, batch or
//! instance norm.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::floats;
use super::labels::Labels;
use super::operator::{computed, differentiated};
use super::typing::require_floats;
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, Op, Operand, Operator,
    Paths, Read, Slope, Step, Tensors, Typing, ValueRange, lane_through,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{Axes, labelled, rearrange, standardize};
use crate::lowering::{Graph, Lower, Site, Transfer, View};
use crate::tensor::{Scalar, Signature, Tensor, Whole, shape};
use crate::writing::notation::{self, counted, operand, term};
use crate::writing::{Calculation, Factor, Named, Working};

/// The options of a normalization: (x − mean) / √(biased variance + epsilon).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Normalize {
    /// The axes that share a mean and a variance; the last by default.
    #[serde(default = "last_axis")]
    pub(crate) axes: Vec<Whole>,
    /// What is added to the variance; 1e-5 by default.
    #[serde(default = "usual_epsilon")]
    pub(crate) epsilon: Scalar,
}

fn last_axis() -> Vec<Whole> {
    vec![Whole::last_axis()]
}

fn usual_epsilon() -> Scalar {
    Scalar::Float(1e-5)
}

impl Default for Normalize {
    fn default() -> Self {
        Self { axes: last_axis(), epsilon: usual_epsilon() }
    }
}

impl Normalize {
    /// Over the last axis, as layer norm is.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axes that share a mean and a variance.
    pub fn axes(self, axes: impl IntoIterator<Item = i64>) -> Self {
        Self { axes: Whole::list(axes), ..self }
    }

    /// Sets what is added to the variance.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon: epsilon.into(), ..self }
    }

    /// In rising order.
    pub(crate) fn axes_of(&self, rank: usize) -> Result<Vec<usize>> {
        if self.axes.is_empty() {
            refuse!(at "axes", "normalize needs at least one axis");
        }
        Ok(shape::distinct_axes(&self.axes, rank).at("axes")?.into_iter().sorted().collect())
    }
}

impl Tensor {
    /// Subtracts the mean along some axes, and divides by the standard deviation.
    pub fn normalize(&self, options: &Normalize) -> Result<Self> {
        Step::Normalize(options.clone()).applied_to(&[self])
    }
}

impl Definition for Normalize {
    fn about(&self) -> About {
        const FIELDS: &[Field] = &[
            Field::optional("axes", FieldKind::Wholes, "-1"),
            Field::optional("epsilon", FieldKind::Number, "1e-5"),
        ];
        About {
            title: "Normalize",
            family: Family::Reduction,
            summary: "gives mean 0 and variance 1: layer, batch or instance norm, by the axes",
            operands: &["input"],
            arity: Arity::tensors(1),
            fields: FIELDS,
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let (input, epsilon) = (&operands[0].signature, self.epsilon.to_f64());
        require_floats("normalize", input)?;
        if !(0.0..f64::INFINITY).contains(&epsilon) {
            refuse!(at "epsilon", "epsilon is {}, but must be a finite number, 0 or more", self.epsilon);
        }
        let shared = self.axes_of(input.rank())?;
        let kept = (0..input.rank()).filter(|axis| !shared.contains(axis)).collect();
        Ok(Op::array(NormalizeOp { kept, shared, epsilon, output: input.clone() }))
    }

    fn describe(&self, operands: &[String]) -> String {
        let (axes, epsilon) = (self.axes.iter().join(" and axis "), term(self.epsilon.to_f64()));
        format!(
            "{} normalized over axis {axes}, with the biased variance and ε = {epsilon}",
            operands[0]
        )
    }

    fn example(&self) -> Value {
        let input =
            floats(&[3, 4], &[1.0, 1.0, 3.0, 3.0, 0.0, 10.0, 20.0, 30.0, 5.0, 4.0, 6.0, 9.0]);
        json!({"input": input, "upstream": {"kind": "cell", "index": [1, 2]}})
    }
}

#[derive(Clone, Debug)]
struct NormalizeOp {
    /// The axes that tell lanes apart, and those that run along a lane.
    kept: Vec<usize>,
    shared: Vec<usize>,
    epsilon: f64,
    output: Signature,
}

impl NormalizeOp {
    fn lane_len(&self) -> usize {
        self.shared.iter().map(|&axis| self.output.shape[axis]).product()
    }

    /// The axes as they are, and with each lane as a row.
    fn orders(&self) -> [Axes; 2] {
        [
            (0..self.output.rank()).map(Some).collect(),
            labelled(&[&self.kept[..], &self.shared].concat()),
        ]
    }

    fn as_rows(&self, tensor: &Tensor) -> Result<Tensor> {
        let [own, rows] = self.orders();
        rearrange(tensor, &own, &rows, &self.output.shape)
    }

    fn as_result(&self, tensor: &Tensor) -> Result<Tensor> {
        let [own, rows] = self.orders();
        rearrange(tensor, &rows, &own, &self.output.shape)
    }

    /// The mean and the variance of a cell's lane.
    fn moments(&self, at: &Tensors, index: &[usize]) -> [f64; 2] {
        let all = at.worked_out.get_or_init(|| {
            let moments = self
                .as_rows(&at.inputs[0].values)
                .and_then(|rows| standardize::moments(&rows, self.lane_len()));
            moments.iter().flatten().map(|lane| [lane.mean, lane.variance]).collect()
        });
        let lane =
            self.kept.iter().fold(0, |lane, &axis| lane * self.output.shape[axis] + index[axis]);
        all.get(lane).copied().unwrap_or([f64::NAN; 2])
    }

    /// Such as `x[0,:]`.
    fn lane_name(&self, tensor: &Named, index: &[usize]) -> String {
        let part = |(axis, i): (usize, &usize)| {
            if self.shared.contains(&axis) { ":".into() } else { i.to_string() }
        };
        notation::cell(&tensor.to_string(), &index.iter().enumerate().map(part).collect_vec())
    }

    fn fetch_lanes(&self, from: View, to: View) -> Transfer {
        let all = (0..self.output.rank()).map(Some).collect_vec();
        // The receiver's cells are told apart only by their lane, so its other axes get labels of their own.
        let rank = self.output.rank();
        let result = (0..rank)
            .map(|axis| Some(if self.kept.contains(&axis) { axis } else { rank + axis }))
            .collect();
        let labels = Labels { sizes: self.output.shape.repeat(2), inputs: vec![all], result };
        labels.fetch((from, &labels.inputs[0]), (to, &labels.result))
    }
}

impl Operator for NormalizeOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        Labelling::alike(operands).with_whole(&self.shared).reading(&[Read::Input(0)])
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        self.as_result(&standardize::forward(
            &self.as_rows(&inputs[0])?,
            self.lane_len(),
            self.epsilon,
        )?)
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let (x, dy) = (self.as_rows(&inputs[0])?, self.as_rows(dy)?);
        self.as_result(&standardize::backward(&x, &dy, self.lane_len(), self.epsilon)?)
    }
}

impl Lower for NormalizeOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, None);
        let y = computed(
            self,
            graph,
            site,
            "Normalize each lane",
            to,
            vec![self.fetch_lanes(site.x(), to)],
        );
        graph.note("A tile fetches once each element of the lanes that its cells are in.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let transfers = [site.incoming, site.x()].map(|from| self.fetch_lanes(from, to));
        Ok(differentiated(
            self,
            graph,
            site,
            "Take out the gradient's mean, and its part along y",
            to,
            transfers.into(),
        ))
    }
}

impl Explain for NormalizeOp {
    fn paths(&self, _: &Tensors, _: usize) -> Result<Paths> {
        Ok(Paths::within_lanes(&self.output.shape, |axis| self.shared.contains(&axis)))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let (x, [mean, variance]) = (&at.inputs[0], self.moments(at, result));
        let calculation = Calculation::Function {
            operands: vec![x.number(result), mean, variance, self.epsilon],
            write: Box::new(|n| {
                format!("({} − {}) / √({} + {})", n[0], operand(&n[1]), n[2], n[3])
            }),
            evaluate: |n| (n[0] - n[1]) / (n[2] + n[3]).sqrt(),
        };
        Working {
            formula: format!("({} − mean) / √(variance + ε)", x.cell(result)),
            calculation: Some(calculation),
            reason: format!(
                "both are over the {} of {}",
                counted(self.lane_len() as u64, "cell"),
                self.lane_name(x, result)
            ),
        }
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        let (y, count, [mean, variance]) = (&at.y, self.lane_len(), self.moments(at, source));
        let deviation = (variance + self.epsilon).sqrt();
        let [a, b] = [source, result].map(|index| (at.inputs[0].number(index) - mean) / deviation);
        let own = if source == result { "1 " } else { "" };
        Slope::product(vec![Factor::Formula {
            text: format!("(({own}− (1 + {}·{})/{count})/σ)", y.cell(source), y.cell(result)),
            value: (f64::from(source == result) - (1.0 + a * b) / count as f64) / deviation,
            cells: vec![(y, source.to_vec()), (y, result.to_vec())],
        }])
    }

    fn gradient(&self, at: &Tensors, dy: &Named, source: &[usize]) -> Option<(Working, String)> {
        let (x, [mean, variance]) = (&at.inputs[0], self.moments(at, source));
        let deviation = (variance + self.epsilon).sqrt();
        let y = |index: &[usize]| (x.number(index) - mean) / deviation;
        let lane = lane_through(source, &self.output.shape, |axis| self.shared.contains(&axis));
        let sums = lane.fold([0.0; 2], |[a, b], index| {
            [a + dy.number(&index), b + dy.number(&index) * y(&index)]
        });
        let [shift, tilt] = sums.map(|sum| sum / self.lane_len() as f64);
        let calculation = Calculation::Function {
            operands: vec![dy.number(source), shift, y(source), tilt, deviation],
            write: Box::new(|n| {
                format!(
                    "({} − {} − {} × {}) / {}",
                    n[0],
                    operand(&n[1]),
                    operand(&n[2]),
                    operand(&n[3]),
                    n[4]
                )
            }),
            evaluate: |n| (n[0] - n[1] - n[2] * n[3]) / n[4],
        };
        let (upstream, result) = (dy, &at.y);
        let formula = format!(
            "({} − mean({upstream}) − {} × mean({upstream}·{result})) / σ",
            dy.cell(source),
            at.y.cell(source)
        );
        let line =
            format!("The means are over {}, and σ is √(variance + ε)", self.lane_name(dy, source));
        Some((Working { formula, calculation: Some(calculation), reason: String::new() }, line))
    }

    fn source_axis(&self, _: usize, result_axis: usize) -> Option<usize> {
        Some(result_axis)
    }

    fn origins(&self, _: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        Ok(of_inputs[0].clone())
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }
}
