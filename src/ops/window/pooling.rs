//! What both pools share: their windows, and which cells those join.

use itertools::Itertools;
use serde_json::{Value, json};

use super::geometry::{
    Placing, cells_under, counted_axes, in_words, per_axis, stops_over, taps_at,
};
use super::{Footprint, MaxPool, Padding, Sliding, SlidingAxis};
use crate::error::{At, Result, refuse};
use crate::kernels::{Part, WindowAxis};
use crate::lowering::{Block, Flow, Transfer, View};
use crate::ops::{Field, FieldKind, Mark, Paths, Starter};
use crate::tensor::{Whole, shape};
use crate::writing::notation::and_list;

pub const WINDOW: Field =
    Field { key: "window", label: "window", kind: FieldKind::Wholes, default: None };
pub const STRIDES: Field = Field::optional("strides", FieldKind::Wholes, "the window");
pub const PADS: Field = Field::optional("pads", FieldKind::Pads(Padding::WORDS), "valid");
pub const AXES: Field = Field::optional("axes", FieldKind::Wholes, "the last ones");
pub const CEIL: Field =
    Field::optional("ceil", FieldKind::Flag, "false").labelled("keep a last, partial window");

#[derive(Clone, Debug)]
pub struct Pooling {
    /// One for every axis of the input.
    pub windows: Vec<WindowAxis>,
    /// Those that are pooled, in rising order.
    pub axes: Vec<usize>,
    pub ceil: bool,
}

impl Pooling {
    pub fn new(options: &MaxPool, input: &[usize]) -> Result<Self> {
        let (rank, count) =
            (input.len(), options.axes.as_ref().map_or(options.window.len(), Vec::len));
        if !(1..=rank).contains(&count) {
            refuse!(about "this rank", at "window", "the window has {}, but needs at least one and the input has {rank}", counted_axes(count));
        }
        let axes = match &options.axes {
            Some(axes) => shape::distinct_axes(axes, rank).at("axes")?,
            None => (rank - count..rank).collect(),
        };
        let taps = per_axis("window", Some(&options.window), count, 1)?;
        let strides =
            per_axis("strides", options.strides.as_deref().or(Some(&options.window)), count, 1)?;
        let mut windows = input.iter().copied().map(WindowAxis::identity).collect_vec();
        for (i, &axis) in axes.iter().enumerate() {
            let (taps, stride, padding) = (taps[i], strides[i], &options.pads);
            let placing = Placing {
                noun: "window",
                path: "window",
                axis,
                among: [i, count],
                taps,
                stride,
                dilation: 1,
                padding,
            };
            let window = placing.over(input[axis], options.ceil)?;
            if [0, window.stops.saturating_sub(1)]
                .iter()
                .any(|&stop| window.taps_inside(stop).is_empty())
            {
                refuse!(about "a window wholly in the pads", at "pads", "along axis {axis}, a window of {taps} would hold only pads, which have no value");
            }
            windows[axis] = window;
        }
        shape::checked(windows.iter().map(|window| window.stops as i128))?;
        Ok(Self { windows, axes: axes.into_iter().sorted().collect(), ceil: options.ceil })
    }

    pub fn input_shape(&self) -> Vec<usize> {
        self.windows.iter().map(|window| window.len).collect()
    }

    pub fn result_shape(&self) -> Vec<usize> {
        self.windows.iter().map(|window| window.stops).collect()
    }

    pub fn pooled(&self) -> Vec<WindowAxis> {
        self.axes.iter().map(|&axis| self.windows[axis]).collect()
    }

    /// How many cells the windows read in all.
    pub fn work(&self) -> f64 {
        self.windows.iter().map(|window| window.stops as f64 * window.taps as f64).product()
    }

    fn mapped(&self, block: &Block, along: fn(&WindowAxis, &[usize]) -> Vec<usize>) -> Vec<Block> {
        vec![self.windows.iter().zip(block).map(|(window, given)| along(window, given)).collect()]
    }

    pub fn paths(&self) -> Paths {
        Paths::default().by_axis(
            &self.input_shape(),
            &self.result_shape(),
            &|paths, axis, lanes| match self.axes.contains(&axis) {
                true => paths.windowed(lanes, &self.windows[axis], [Part::Image, Part::Features]),
                false => paths,
            },
        )
    }

    /// The cells of one window, in row-major order.
    pub fn cells_at(&self, result: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
        let cells =
            self.windows.iter().zip(result).map(|(window, &stop)| cells_under(window, &[stop]));
        cells.collect_vec().into_iter().multi_cartesian_product()
    }

    pub fn count_at(&self, result: &[usize]) -> usize {
        self.windows
            .iter()
            .zip(result)
            .map(|(window, &stop)| window.taps_inside(stop).len())
            .product()
    }

    /// Each tile fetches the cells under its windows.
    pub fn fetch_cells(&self, from: View, to: View) -> Transfer {
        let pooling = self.clone();
        Transfer { from, to, flow: Flow::read(move |block| pooling.mapped(block, cells_under)) }
    }

    /// Going back, each tile fetches what belongs to the windows over its cells.
    pub fn fetch_stops(&self, from: View, to: View) -> Transfer {
        let pooling = self.clone();
        Transfer { from, to, flow: Flow::read(move |block| pooling.mapped(block, stops_over)) }
    }

    pub fn mark(&self, source: &[usize]) -> Option<Mark> {
        let mut axes = self.windows.iter().zip(source);
        axes.any(|(window, &cell)| window.readers(cell).next().is_none()).then_some(Mark::Unread)
    }

    pub fn sliding(&self, pad_text: &'static str) -> Sliding {
        let along =
            |&axis: &usize| SlidingAxis::counting_stops(axis, &self.windows[axis], self.ceil);
        Sliding {
            axes: self.axes.iter().map(along).collect(),
            is_transposed: false,
            kernel_axes: vec![],
            axis_names: Default::default(),
            pad_text,
        }
    }

    pub fn footprint(&self, stop: &[usize]) -> Vec<Footprint> {
        let taps = self.windows.iter().zip(stop).map(|(window, &stop)| taps_at(window, stop));
        vec![Footprint { taps: taps.collect(), weights: vec![], sum: None }]
    }
}

/// What follows "the maxima" or "the means".
pub fn described(options: &MaxPool, x: &str, extra: Option<&str>) -> String {
    let along =
        options.axes.as_ref().map(|axes| format!(" along axis {}", axes.iter().join(" and axis ")));
    let parts = [
        in_words("strides", options.strides.as_deref().or(Some(&options.window)), 0),
        Some(options.pads.to_string()),
        options.ceil.then(|| "any last, partial window kept".into()),
        extra.map(String::from),
    ];
    let parts = parts.into_iter().flatten().collect_vec();
    let window: &[Whole] = &options.window;
    format!(
        "of {x} over windows of {}{}, with {}",
        shape::describe(window),
        along.unwrap_or_default(),
        and_list(&parts)
    )
}

/// Halves the last two axes, or a photograph's first two.
pub fn starter(shape: &[usize]) -> Starter {
    let sides = shape[shape.len().saturating_sub(2)..].iter().map(|len| len.clamp(&1, &2));
    Starter::options(match *shape {
        [height, width, 1 | 3 | 4] if height.min(width) > 4 => {
            json!({"window": [2, 2], "axes": [0, 1]})
        }
        _ => json!({"window": sides.collect_vec()}),
    })
}

pub fn example() -> Value {
    let data = [1, 3, 2, 9, 7, 4, 1, 5, 8, 5, 2, 3, 4, 8, 6, 0];
    let input = json!({"dtype": "float32", "shape": [4, 4], "data": data});
    json!({"input": input, "step": {"window": [2, 2]}, "upstream": {"kind": "count"}})
}
