//! Gather: slices of a table, looked up by index, as NumPy's `take` does.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::definition::counting;
use super::operator::{computed, differentiated};
use super::typing::require_indices;
use super::{
    About, Arity, Definition, Explain, Family, Field, FieldKind, Labelling, OnShards, Op, Operand,
    Operator, Paths, Read, Slope, Starter, Step, Tensors, Typing, ValueRange,
};
use crate::error::{At, Result, refuse};
use crate::kernels::{Axes, add_taken, take};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::tensor::{DType, Lanes, Signature, Tensor, Whole, memory, shape};
use crate::writing::Working;

/// The options of a gather. An index counts from the end when negative.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Gather {
    /// The axis of the table that the indices count along; 0 by default.
    #[serde(default)]
    pub(crate) axis: Whole,
}

impl Gather {
    /// Looks up rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the axis of the table that the indices count along.
    pub fn axis(self, axis: i64) -> Self {
        Self { axis: Whole(axis) }
    }
}

impl Tensor {
    /// Looks up a slice of this table for each of `indices`.
    pub fn gather(&self, indices: &Self, options: &Gather) -> Result<Self> {
        Step::Gather(options.clone()).applied_to(&[self, indices])
    }
}

impl Definition for Gather {
    fn about(&self) -> About {
        About {
            title: "Gather",
            family: Family::Indexing,
            summary: "looks up rows by index, as take and an embedding do",
            operands: &["table", "indices"],
            arity: Arity::tensors(2),
            fields: &[Field {
                key: "axis",
                label: "axis",
                kind: FieldKind::Whole,
                default: Some("0"),
            }],
        }
    }

    fn resolve(&self, operands: &[Operand], _: &Typing) -> Result<Op> {
        let (table, indices) = (&operands[0].signature, &operands[1].signature);
        require_indices(operands, 1)?;
        let axis = shape::axis(self.axis, table.rank()).at("axis")?;
        let sizes = [&table.shape[..axis], &indices.shape, &table.shape[axis + 1..]].concat();
        let shape = shape::checked(sizes.into_iter().map(|len| len as i128)).at("inputs")?;
        Ok(Op::array(GatherOp {
            lanes: Lanes::along(axis..axis + 1, &table.shape),
            index_axes: axis..axis + indices.rank(),
            output: Signature::new(table.dtype, shape),
        }))
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("{} looked up at {} along axis {}", operands[0], operands[1], self.axis)
    }

    fn starter(&self, _: &[usize]) -> Starter {
        Starter::default().with("ids", json!({"dtype": "int64", "shape": [3], "data": [0, -1, 0]}))
    }

    fn example(&self) -> Value {
        let ids = json!({"dtype": "int64", "shape": [3], "data": [2, 0, 2]});
        json!({"input": counting(&[4, 3]), "tensors": {"ids": ids}, "upstream": {"kind": "count"}})
    }
}

#[derive(Clone, Debug)]
struct GatherOp {
    /// The table, seen from the axis that is looked up.
    lanes: Lanes,
    /// The axes of the result that are the indices' own. They start at that axis.
    index_axes: Range<usize>,
    output: Signature,
}

impl GatherOp {
    /// The indices, each counted from the start.
    fn rows(&self, indices: &Tensor) -> Result<Vec<u32>> {
        let (cells, len) = (indices.cells()?, self.lanes.len as f64);
        let (mut rows, mut outside) = (memory::reserve(indices.size())?, None);
        cells.in_runs(0, 1, indices.size(), &mut |run| {
            let fault = run.iter().position(|index| !(-len..len).contains(index));
            outside = outside.or(fault.map(|i| rows.len() + i));
            rows.extend(
                run.iter().map(|&index| if index < 0.0 { index + len } else { index } as u32),
            );
        });
        if let Some(index) = outside.map(|offset| cells.get(offset)) {
            refuse!(about "an index outside the table", at "inputs[1]", "there is no index {index} on axis {} of the table, which has {len} cells", self.index_axes.start)
        }
        Ok(rows)
    }

    fn row(&self, indices: &Tensor, index: &[usize]) -> usize {
        (indices.at(index).to_f64() as i64).rem_euclid(self.lanes.len as i64) as usize
    }

    /// Each cell of the result is matched with the cell of the table that it copies.
    fn between_table_and_result(&self, site: &Site, graph: &Graph, is_forward: bool) -> Flow {
        let (op, table) = (self.clone(), graph.signature(site.inputs[0]).clone());
        Flow::matched(vec![site.inputs[1]], move |indices| {
            let keys = memory::collected(1..table.size() as u32 + 1)?;
            let keys = Tensor::from_words(DType::Uint32, &table.shape, keys);
            let taken = op.forward(&[keys.clone(), indices[0].clone()])?;
            Ok(if is_forward { [keys, taken] } else { [taken, keys] })
        })
    }
}

impl Operator for GatherOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, _: &[Operand]) -> Labelling {
        // A device with some of the table's rows gives zeros for the others, so the rows are summed.
        let (axes, rank) = (&self.index_axes, self.output.rank());
        let table = (0..axes.start).chain([rank]).chain(axes.end..rank).map(Some).collect();
        let inputs = vec![table, axes.clone().map(Some).collect()];
        Labelling::new(inputs, (0..rank).map(Some).collect())
            .reading(&[Read::Input(1)])
            .on_shards(OnShards::InPlace)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        take(&inputs[0], self.lanes, &self.rows(&inputs[1])?, &self.output.shape)
    }

    fn backward(&self, _: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        add_taken(dy, self.lanes, &self.rows(&inputs[1])?, &inputs[0].signature())
    }
}

impl Lower for GatherOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = site.allocate(graph, &self.output, None);
        let after = vec![1; self.output.rank() - self.index_axes.end];
        let column = graph.reshape(site.inputs[1], &[graph.shape(site.inputs[1]), after].concat());
        let transfers = vec![
            Transfer {
                from: site.inputs[0],
                to,
                flow: self.between_table_and_result(site, graph, true),
            },
            Transfer { from: graph.broadcast(column, &self.output.shape), to, flow: Flow::Operand },
        ];
        let y = computed(self, graph, site, "Look up each index", to, transfers);
        graph.note(format!(
            "{} A tile fetches once each element that it reads.",
            site.whereabouts(None)
        ));
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let to = graph.allocate_like(site.name, site.x());
        let flow = self.between_table_and_result(site, graph, false);
        let sent = Transfer { from: site.incoming, to, flow };
        Ok(differentiated(self, graph, site, "Add each slice into its place", to, vec![sent]))
    }
}

impl Explain for GatherOp {
    fn paths(&self, at: &Tensors, slot: usize) -> Result<Paths> {
        let shape = &self.output.shape;
        if slot == 1 {
            let [indices, all]: [Axes; 2] =
                [self.index_axes.clone(), 0..shape.len()].map(|axes| axes.map(Some).collect());
            return Ok(Paths::default().relabelled(&indices, &all, shape));
        }
        let rows = self.rows(&at.inputs[1].values)?;
        let mut pairs = rows.iter().map(|&row| row as usize).zip(0..);
        Ok(Paths::default().paired(self.lanes, rows.len(), &mut pairs))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let ([table, indices], own) =
            ([0, 1].map(|slot| &at.inputs[slot]), self.index_axes.clone());
        let (index, mut source) = (&result[own.clone()], result.to_vec());
        source.splice(own, [self.row(&indices.values, index)]);
        Working {
            reason: format!("{} is {}", indices.cell(index), indices.exact(index)),
            ..Working::formula(table.cell(&source))
        }
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        _: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        // A widened set of readers holds cells that look up other rows.
        let row = self.row(&at.inputs[1].values, &result[self.index_axes.clone()]);
        if row == source[self.index_axes.start] { Slope::one() } else { Slope::none(String::new()) }
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        let Range { start, end } = self.index_axes;
        match (slot, self.index_axes.contains(&result_axis)) {
            (0, false) if result_axis < start => Some(result_axis),
            (0, false) => Some(result_axis - end + start + 1),
            (1, true) => Some(result_axis - start),
            _ => None,
        }
    }

    fn origins(&self, at: &Tensors, of_inputs: &[Tensor]) -> Result<Tensor> {
        self.forward(&[of_inputs[0].clone(), at.inputs[1].values.clone()])
    }

    fn range(&self) -> ValueRange {
        ValueRange::Inherited
    }
}
