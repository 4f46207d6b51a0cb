//! A cell of a convolution is a sum of cells times weights.

use itertools::Itertools;

use super::{BIAS, ConvOp, KERNEL};
use crate::error::Result;
use crate::kernels::{Part, labelled};
use crate::lowering::{Block, only};
use crate::ops::window::SlidingAxis;
use crate::ops::window::geometry::taps_at;
use crate::ops::{
    Bits, Cut, Explain, Footprint, Mark, Number, Paths, Sliding, Slope, Tensors, Uncut, ValueRange,
};
use crate::tensor::Tensor;
use crate::writing::notation::{self, counted, list, operand, term};
use crate::writing::{Factor, MAX_TERMS, Product, SumOfProducts, Working};

/// A footprint has this many channels at most, and weights only if there are no more than this.
const MAX_DRAWN_CHANNELS: usize = 512;
const MAX_DRAWN_WEIGHTS: usize = 1024;

fn cells_of(blocks: Vec<Block>) -> impl Iterator<Item = Vec<usize>> {
    blocks.into_iter().flat_map(|block| block.into_iter().multi_cartesian_product())
}

impl ConvOp {
    fn channel_of(&self, index: &[usize]) -> usize {
        self.layout.order(Part::Image).standard(index, 0)[1]
    }

    /// Each cell of the input that a result cell reads, with its weight.
    fn products<'a>(
        &self,
        at: &'a Tensors,
        result: &[usize],
    ) -> impl Iterator<Item = (usize, Product<'a>)> {
        let (layout, part) = (&self.layout, self.layout.part(0));
        cells_of(layout.meeting(layout.result(), &only(result), part)).filter_map(move |source| {
            let weight = layout.third((part, &source), (layout.result(), result))?;
            Some((
                self.channel_of(&source),
                vec![at.inputs[0].factor(source), at.inputs[KERNEL].factor(weight)],
            ))
        })
    }

    /// What each channel of the input adds to a result cell. None if there is one, or too much to add.
    fn sums_by_channel(&self, at: &Tensors, result: &[usize]) -> Option<Vec<(usize, f64)>> {
        let products = self.products(at, result).take(MAX_TERMS + 1).collect_vec();
        let value = |(channel, factors): &(usize, Product)| {
            (*channel, factors.iter().map(Factor::number).product::<f64>())
        };
        let sums = products.iter().map(value).into_grouping_map().sum();
        let sums = sums.into_iter().sorted_by_key(|&(channel, _)| channel).collect_vec();
        (sums.len() > 1 && products.len() <= MAX_TERMS).then_some(sums)
    }

    fn bias_index(&self, at: &Tensors, result: &[usize]) -> Vec<usize> {
        vec![self.channel_of(result); at.inputs[BIAS].values.shape().len()]
    }

    /// How many of a result cell's taps fall on pads.
    fn padded_taps(&self, result: &[usize]) -> usize {
        let sizes = &self.layout.sizes;
        let stops = sizes
            .axes
            .iter()
            .zip(self.layout.order(Part::Features).standard(result, 0).split_off(2));
        let inside: usize = stops.map(|(axis, stop)| axis.taps_inside(stop).len()).product();
        sizes.channels * (sizes.axes.iter().map(|axis| axis.taps).product::<usize>() - inside)
    }
}

impl Explain for ConvOp {
    fn paths(&self, _: &Tensors, slot: usize) -> Result<Paths> {
        let layout = &self.layout;
        if slot != BIAS {
            return Ok(layout.paths(layout.part(slot)));
        }
        let (axes, sizes) =
            (labelled(&layout.order(layout.result()).roles), layout.sizes.shape(layout.result()));
        Ok(Paths::default().relabelled(&[Some(1)], &axes, &sizes))
    }

    fn uncut(&self, at: &Tensors, slot: usize) -> Result<Option<Uncut>> {
        if slot == BIAS {
            return Ok(None);
        }
        let zeros = Bits::of(&at.inputs[KERNEL - slot].values, Number::Zero)?;
        if zeros.is_empty() {
            return Ok(None);
        }
        let (layout, part) = (&self.layout, self.layout.part(slot));
        let paths = layout.paths_past(part, layout.part(KERNEL - slot), zeros.complement());
        // 0 times an infinity is NaN.
        Ok(Cut::Zero.leaving(match Bits::of(&at.inputs[slot].values, Number::NotFinite)? {
            none if none.is_empty() => paths,
            own => paths.or(Paths::through(own).then(layout.paths(part))),
        }))
    }

    fn value(&self, at: &Tensors, result: &[usize]) -> Working {
        let bias = at.inputs.get(BIAS).map(|bias| vec![bias.factor(self.bias_index(at, result))]);
        let products = self.products(at, result).map(|(_, product)| product);
        let sum = SumOfProducts::new(products.chain(bias));
        let padded = if self.layout.is_transposed { 0 } else { self.padded_taps(result) };
        let working = sum.working();
        let reason = match padded {
            0 if sum.terms.is_empty() => "no copy of the kernel reaches it".into(),
            0 => return working,
            _ if !working.reason.is_empty() => return working,
            _ => format!(
                "{} on zero padding",
                counted(padded as u64, "more weight")
                    + if padded == 1 { " falls" } else { " fall" }
            ),
        };
        Working { reason, ..working }
    }

    fn remark(&self, at: &Tensors, result: &[usize]) -> Option<String> {
        let sums = self.sums_by_channel(at, result)?;
        let terms = list(sums.iter().map(|&(_, sum)| operand(&term(sum))), sums.len(), " + ");
        let bias = at.inputs.get(BIAS).map(|bias| {
            format!(", and the bias adds {}", bias.exact(&self.bias_index(at, result)))
        });
        Some(format!("Its {} channels give {terms}{}", sums.len(), bias.unwrap_or_default()))
    }

    fn slope<'a>(
        &self,
        at: &'a Tensors,
        slot: usize,
        source: &[usize],
        result: &[usize],
    ) -> Slope<'a> {
        if slot == BIAS {
            return Slope::one();
        }
        // A widened set of readers holds cells that do not meet the source.
        match self.layout.third((self.layout.part(slot), source), (self.layout.result(), result)) {
            Some(other) => Slope::product(vec![at.inputs[KERNEL - slot].factor(other)]),
            None => Slope::none(String::new()),
        }
    }

    fn mark_source(&self, slot: usize, _: &Tensor, source: &[usize]) -> Option<Mark> {
        let cells = (slot == 0 && !self.layout.is_transposed)
            .then(|| self.layout.order(Part::Image).standard(source, 0))?;
        let mut axes = self.layout.sizes.axes.iter().zip(&cells[2..]);
        axes.any(|(axis, &cell)| axis.readers(cell).next().is_none()).then_some(Mark::Unread)
    }

    fn source_axis(&self, slot: usize, result_axis: usize) -> Option<usize> {
        (slot == 0).then_some(result_axis)
    }

    fn keeps_positions(&self, result_axis: usize) -> bool {
        self.layout.order(Part::Image).axis(1) != Some(result_axis)
    }

    fn range(&self) -> ValueRange {
        ValueRange::Own
    }

    fn sign(&self) -> Option<&'static str> {
        Some("⋆")
    }

    fn sliding(&self) -> Option<Sliding> {
        let (layout, roles) = (&self.layout, 2..2 + self.layout.sizes.axes.len());
        let axes_of = |part| roles.clone().filter_map(move |role| layout.order(part).axis(role));
        let along = |(axis, window)| match layout.is_transposed {
            true => SlidingAxis::counting_cells(axis, window),
            false => SlidingAxis::counting_stops(axis, window, false),
        };
        let named = |part, names: [&'static str; 2]| {
            let order = layout.order(part);
            (0..2).filter_map(|role| Some((order.axis(role)?, names[role]))).collect()
        };
        let of_image = [if layout.is_by_colour { "channel" } else { "sample" }, "channel"];
        let of_kernel =
            if layout.is_transposed { ["channel", "filter"] } else { ["filter", "channel"] };
        Some(Sliding {
            axis_names: [named(Part::Image, of_image), named(Part::Kernel, of_kernel)],
            axes: axes_of(Part::Image).zip(&layout.sizes.axes).map(along).collect(),
            is_transposed: layout.is_transposed,
            kernel_axes: axes_of(Part::Kernel).collect(),
            pad_text: if layout.is_transposed { "" } else { "0" },
        })
    }

    fn footprint(&self, at: &Tensors, stop: &[usize]) -> Vec<Footprint> {
        let (layout, sizes) = (&self.layout, &self.layout.sizes);
        let sums = if layout.is_transposed { None } else { self.sums_by_channel(at, stop) };
        let stop = layout.order(Part::Features).standard(stop, 0);
        let spatial = sizes
            .axes
            .iter()
            .zip(&stop[2..])
            .map(|(axis, &stop)| taps_at(axis, stop))
            .collect_vec();
        let has_weights = sizes.shape(Part::Kernel)[1..].iter().product::<usize>()
            <= MAX_DRAWN_WEIGHTS
            && spatial.iter().zip(&sizes.axes).all(|(drawn, axis)| drawn.len() == axis.taps);
        let on_channel = |member: usize| {
            let channel = stop[1] / sizes.features * sizes.channels + member;
            let weight = |taps: Vec<usize>| {
                let index = layout.order(Part::Kernel).own(&[vec![stop[1], member], taps].concat());
                notation::brief(at.inputs[KERNEL].values.at(&index))
            };
            let taps = sizes.axes.iter().map(|axis| 0..axis.taps).multi_cartesian_product();
            let sum = sums.iter().flatten().find(|&&(own, _)| own == channel);
            Footprint {
                taps: layout.order(Part::Image).own(
                    &[vec![vec![stop[0] as i32], vec![channel as i32]], spatial.clone()].concat(),
                ),
                weights: taps.take_while(|_| has_weights).map(weight).collect(),
                sum: sum.map(|&(_, sum)| notation::brief(sum.into())),
            }
        };
        (0..sizes.channels.min(MAX_DRAWN_CHANNELS)).map(on_channel).collect()
    }
}
