//! Cross-entropy: the mean, over rows of logits, of −log softmax at each row's label.

use itertools::Itertools;
use serde_json::{Value, json};

use super::definition::floats;
use super::operator::{computed, differentiated};
use super::typing::require_floats;
use super::{
    About, Arity, Bits, Cut, Definition, Explain, Family, Labelling, Op, Operand, Operator, Paths,
    Read, Slope, Starter, Step, Tensors, Typing, Uncut, ValueRange, all_cells, has_weight,
};
use crate::error::{Result, refuse};
use crate::kernels::exponentiate;
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{DType, Float, Signature, Tensor, by_float, memory, shape};
use crate::writing::notation::{self, list, term};
use crate::writing::{Calculation, Factor, SumOfProducts, Working};

pub(super) struct CrossEntropy;

impl Tensor {
    /// The mean of −log softmax at each label. This tensor holds logits, with the classes last.
    pub fn cross_entropy(&self, labels: &Self) -> Result<Self> {
        Step::CrossEntropy.applied_to(&[self, labels])
    }
}

impl Definition for CrossEntropy {
    fn about(&self) -> About {
        About {
            title: "Cross-entropy",
            family: Family::Reduction,
            summary: "the loss of a classifier: −log softmax at each label, averaged",
            operands: &["logits", "labels"],
            arity: Arity::tensors(2),
            fields: &[],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let (logits, labels) = (&operands[0].signature, &operands[1].signature);
        require_floats("cross-entropy", logits)?;
        if labels.dtype.is_float() || labels.dtype == DType::Bool {
            refuse!(about "this type", at "inputs[1]", "labels are integers, not {}", labels.dtype);
        }
        let Some((&classes @ 1.., rows)) = logits.shape.split_last() else {
            refuse!(about "this rank", at "inputs[0]", "logits need a last axis with at least one class");
        };
        if labels.shape != rows {
            let [logits, wanted, given] =
                [&logits.shape[..], rows, &labels.shape].map(shape::describe);
            refuse!(about "these shapes", at "inputs[1]", "logits of shape {logits}, with the classes last, take labels of shape {wanted}, not {given}");
        }
        Ok(Op::array(CrossEntropyOp { classes, output: Signature::new(logits.dtype, []) }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("the mean cross-entropy of the logits {} at {}", operands[0], operands[1])
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        let rows = &shape[..shape.len().saturating_sub(1)];
        let labels =
            json!({"dtype": "int64", "shape": rows, "fill": {"kind": "constant", "value": 0}});
        Starter::default().with("labels", labels)
    }

    fn example(&self) -> Value {
        let labels = json!({"dtype": "int64", "shape": [2], "data": [0, 1]});
        json!({"input": floats(&[2, 3], &[2.0, 1.0, 0.0, 0.0, 0.0, 3.0]), "tensors": {"labels": labels}})
    }
}

#[derive(Clone, Debug)]
struct CrossEntropyOp {
    classes: usize,
    output: Signature,
}

/// A row's maximum, and the logarithm of its sum of exponentials once that is subtracted.
type Normalizer = [f64; 2];

fn log_probability(logit: f64, [maximum, log_sum]: Normalizer) -> f64 {
    logit - maximum - log_sum
}

impl CrossEntropyOp {
    fn labels(&self, labels: &Tensor) -> Result<Vec<usize>> {
        let (cells, mut read) = (labels.cells()?, memory::reserve(labels.size())?);
        for label in (0..labels.size()).map(|row| cells.get(row)) {
            match label.to_integer().filter(|label| (0..self.classes as i128).contains(label)) {
                Some(label) => read.push(label as usize),
                None => {
                    refuse!(about "a label out of range", at "inputs[1]", "there is no class {label}: the logits have {} classes, 0 to {}", self.classes, self.classes - 1)
                }
            }
        }
        Ok(read)
    }

    /// Each row's maximum, and each logit's exponential once that is subtracted.
    fn exponentials(&self, logits: &Tensor) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut terms = by_float!(logits.dtype(), F => {
            memory::collected(logits.floats::<F>()?.iter().map(|logit| logit.widen()))?
        });
        let mut maxima = memory::reserve(terms.len() / self.classes)?;
        for row in terms.chunks_exact_mut(self.classes) {
            let greater =
                |maximum: f64, &logit: &f64| if logit > maximum { logit } else { maximum };
            let maximum = row.iter().fold(f64::NEG_INFINITY, greater);
            row.iter_mut().for_each(|logit| *logit -= maximum);
            maxima.push(maximum);
        }
        exponentiate(&mut terms);
        Ok((maxima, terms))
    }

    fn normalizers(&self, logits: &Tensor) -> Result<Vec<Normalizer>> {
        let (maxima, terms) = self.exponentials(logits)?;
        let rows = maxima.into_iter().zip(terms.chunks_exact(self.classes));
        memory::collected(rows.map(|(maximum, row)| [maximum, row.iter().sum::<f64>().ln()]))
    }

    /// The logarithm of the softmax of one logit.
    fn log_share(&self, at: &Tensors, index: &[usize]) -> f64 {
        let logits = &at.inputs[0];
        let all =
            at.worked_out.get_or_init(|| self.normalizers(&logits.values).unwrap_or_default());
        let row = shape::offset_of(index, logits.values.shape()) / self.classes;
        all.get(row)
            .map_or(f64::NAN, |&normalizer| log_probability(logits.number(index), normalizer))
    }

    /// The index of each row's logit at its label.
    fn labelled(at: &Tensors) -> impl Iterator<Item = Vec<usize>> {
        let labels = &at.inputs[1];
        all_cells(labels.values.shape())
            .map(|row| [&row[..], &[labels.number(&row) as usize]].concat())
    }

    fn to_the_loss(at: &Tensors, slot: usize) -> Paths {
        Paths::default().relabelled(&[Some(0)], &[], &[at.inputs[slot].values.size()])
    }

    fn mean<'a>(at: &Tensors) -> Vec<Factor<'a>> {
        match at.inputs[1].values.size() {
            1 => vec![],
            rows => vec![Factor::formula(format!("(1/{rows})"), 1.0 / rows as f64)],
        }
    }
}

impl Operator for CrossEntropyOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let rows: Vec<_> = (0..operands[1].shape().len()).map(Some).collect();
        let labelling = Labelling::new(vec![[&rows[..], &[None]].concat(), rows], vec![]);
        Labelling { is_mean: true, ..labelling.reading(&[Read::Input(0), Read::Input(1)]) }
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let (logits, labels) = (inputs[0].cells()?, self.labels(&inputs[1])?);
        let rows = labels.iter().zip(self.normalizers(&inputs[0])?).enumerate();
        let losses = rows.map(|(row, (label, normalizer))| {
            0.0 - log_probability(logits.number(row * self.classes + label), normalizer)
        });
        Tensor::full(
            &self.output,
            self.output.dtype.encode_float(losses.sum::<f64>() / labels.len() as f64),
        )
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let ((_, terms), labels) = (self.exponentials(&inputs[0])?, self.labels(&inputs[1])?);
        let scale = dy.at(&[]).to_f64() / labels.len() as f64;
        by_float!(self.output.dtype, F => {
            let mut gradient = memory::reserve(terms.len())?;
            for (row, &label) in terms.chunks_exact(self.classes).zip(&labels) {
                let (start, sum) = (gradient.len(), row.iter().sum::<f64>());
                gradient.extend(row.iter().map(|term| F::narrow(scale * (term / sum))));
                gradient[start + label] = F::narrow(scale * (row[label] / sum - 1.0));
            }
            Ok(Tensor::from_floats(inputs[0].shape(), gradient))
        })
    }
}

impl Lower for CrossEntropyOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, None);
        let fetch = |&from: &View| Transfer {
            from,
            to: graph.broadcast(to, &graph.shape(from)),
            flow: Flow::Operand,
        };
        let transfers = site.inputs.iter().map(fetch).collect();
        let y = computed(self, graph, site, "Average −log softmax at the labels", to, transfers);
        graph.note("The loss is one cell, and its tile fetches every logit and label.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let (to, shape) = (graph.allocate_like(site.name, site.x()), graph.shape(site.x()));
        let labels = graph.reshape(site.inputs[1], &[&shape[..shape.len() - 1], &[1]].concat());
        let mut transfers = [site.incoming, labels]
            .map(|from| Transfer { from: graph.broadcast(from, &shape), to, flow: Flow::Operand })
            .to_vec();
        let classes = self.classes;
        let rows = Flow::read(move |block| {
            vec![[&block[..block.len() - 1], &[(0..classes).collect()]].concat()]
        });
        transfers.push(Transfer { from: site.x(), to, flow: rows });
        Ok(differentiated(
            self,
            graph,
            site,
            "Take the softmax, less 1 at each label",
            to,
            transfers,
        ))
    }
}

impl Explain for CrossEntropyOp {
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths> {
        Ok(Self::to_the_loss(at, slot))
    }

    fn uncut(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        if slot == 1 {
            return Ok(None);
        }
        let logits = &at.inputs[0].values;
        let (cells, labels) = (logits.cells()?, self.labels(&at.inputs[1].values)?);
        let normalizers = self.normalizers(logits)?;
        let open = Bits::from_fn(logits.size(), &|offset| {
            let (row, class) = (offset / self.classes, offset % self.classes);
            let exponent = log_probability(cells.number(offset), normalizers[row]);
            class == labels[row] || has_weight(exponent, self.output.dtype)
        });
        Ok(Cut::Underflow.outside(open, |open| Paths::through(open).then(Self::to_the_loss(at, 0))))
    }

    fn value(&self, at: &Tensors, _: &[usize]) -> Working {
        if at.inputs[1].values.size() == 0 {
            return Working::formula("0 / 0".into());
        }
        if let Ok(index) = Self::labelled(at).exactly_one() {
            let calculation = Calculation::Function {
                operands: vec![self.log_share(at, &index)],
                write: Box::new(|n| format!("−({})", n[0])),
                evaluate: |n| -n[0],
            };
            return Working {
                calculation: Some(calculation),
                ..Working::formula(format!("−ln {}", notation::cell("p", &index)))
            };
        }
        let loss = |index: Vec<usize>| {
            let (text, value) =
                (format!("(−ln {})", notation::cell("p", &index)), -self.log_share(at, &index));
            [vec![Factor::formula(text, value)], Self::mean(at)].concat()
        };
        SumOfProducts::new(Self::labelled(at).map(loss)).working()
    }

    fn remark(&self, at: &Tensors, _: &[usize]) -> Option<String> {
        let (logits, rows) = (&at.inputs[0], at.inputs[1].values.size());
        let share = |index: Vec<usize>| {
            format!("{} to {}", term(self.log_share(at, &index).exp()), logits.cell(&index))
        };
        let shares = list(Self::labelled(at).map(share), rows, ", ");
        (rows > 0)
            .then(|| format!("p is the softmax of each row of {logits}, which gives {shares}"))
    }

    fn slope<'a>(&self, at: &'a Tensors, _: usize, source: &[usize], _: &[usize]) -> Slope<'a> {
        let ([logits, labels], (&class, row)) = (
            [0, 1].map(|slot| &at.inputs[slot]),
            source.split_last().expect("logits have an axis"),
        );
        let (is_label, share) = (labels.number(row) as usize == class, notation::cell("p", source));
        let factor = Factor::Formula {
            text: if is_label { format!("({share} − 1)") } else { share },
            value: self.log_share(at, source).exp() - f64::from(is_label),
            cells: (0..self.classes.min(1024))
                .map(|class| (logits, [row, &[class]].concat()))
                .collect_vec(),
        };
        let which =
            if is_label { "this is the label's class" } else { "this class is not the label" };
        let reason = format!(
            "p is the softmax of {}, and {which}",
            logits.lane(source, &(row.len()..source.len()))
        );
        Slope { reason, ..Slope::product([vec![factor], Self::mean(at)].concat()) }
    }

    fn source_axis(&self, _: usize, _: usize) -> Option<usize> {
        None
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }
}
