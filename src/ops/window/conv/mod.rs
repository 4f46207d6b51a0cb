//! Convolution, which is a cross-correlation as in every deep-learning library, and its adjoint.

mod explanation;
mod lowering;
mod options;
mod paths;
mod reach;

use itertools::Itertools;

pub use self::options::{Conv, ConvTranspose};
use super::geometry::{Placing, counted_axes, per_axis};
use super::{AxisOrder, Channels};
use crate::error::{At, Result, refuse};
use crate::kernels::{Axes, Convolution, Part, contract, convert, labelled, rearrange};
use crate::ops::{Labelling, Op, Operand, Operator, Read, Typing};
use crate::tensor::{DType, Signature, Tensor, Whole, shape};

/// The operands after the input.
const KERNEL: usize = 1;
const BIAS: usize = 2;

/// A convolution's sizes, and where its tensors keep their axes.
#[derive(Clone, Debug)]
pub(crate) struct ConvLayout {
    pub sizes: Convolution,
    pub channels: Channels,
    /// Whether a flat kernel filters each colour of a height × width × colour picture. The colours
    /// then stand for the batch, and there are no channels.
    is_by_colour: bool,
    /// Whether it goes from the features to the image.
    pub is_transposed: bool,
}

impl ConvLayout {
    /// `extra` is a transposed convolution's `outputPadding`.
    fn new(options: &Conv, extra: Option<Option<&[Whole]>>, operands: &[Operand]) -> Result<Self> {
        let (input, kernel) = (operands[0].shape(), operands[KERNEL].shape());
        let usual = if input.len() > 2 { Channels::First } else { Channels::None };
        let channels = options.channels.unwrap_or(usual);
        let is_by_colour = channels == Channels::Last && (input.len(), kernel.len()) == (3, 2);
        let (channels, spatial) = match is_by_colour {
            true => (Channels::None, 2),
            false => (channels, spatial_axes(channels, input, kernel)?),
        };
        let order = image_order(channels, spatial, is_by_colour);
        let (input, kernel) =
            (order.standard(input, 1), channels.kernel_order(spatial).standard(kernel, 1));
        let groups = per_axis("groups", Some(&[options.groups]), 1, 1).map_err(|_| {
            crate::Error::new(format!("there cannot be {} groups", options.groups)).at("groups")
        })?[0];
        if is_by_colour && groups > 1 {
            refuse!(about "these groups", at "groups", "a flat kernel filters each colour apart, so there are no channels to group");
        }
        check_channels(input[1], [kernel[0], kernel[1]], groups, extra.is_some())?;

        let strides = per_axis("strides", options.strides.as_deref(), spatial, 1)?;
        let dilations = per_axis("dilations", options.dilations.as_deref(), spatial, 1)?;
        let extra = extra.map(|extra| per_axis("outputPadding", extra, spatial, 0)).transpose()?;
        let axis = |i: usize| {
            let placing = Placing {
                noun: "kernel",
                path: "inputs[1]",
                axis: order.axis(2 + i).expect("no spatial axis is absent"),
                among: [i, spatial],
                taps: kernel[2 + i],
                stride: strides[i],
                dilation: dilations[i],
                padding: &options.pads,
            };
            match &extra {
                Some(extra) => placing.under(input[2 + i], extra[i]),
                None => placing.over(input[2 + i], false),
            }
        };
        let (axes, features) = ((0..spatial).map(axis).try_collect()?, kernel[0] / groups);
        let sizes = Convolution { batch: input[0], groups, channels: kernel[1], features, axes };
        let layout = Self { sizes, channels, is_by_colour, is_transposed: extra.is_some() };

        let wanted = layout.sizes.shape(layout.result())[1];
        match operands.get(BIAS).map(Operand::shape) {
            Some(bias) if is_by_colour && !matches!(bias, [] | [1]) => {
                refuse!(about "these shapes", at "inputs[2]", "a flat kernel treats every colour alike, so its bias is one number, but this has shape {}", shape::describe(bias))
            }
            Some(bias) if bias != [wanted] && !(bias.is_empty() && wanted == 1) => {
                refuse!(about "these shapes", at "inputs[2]", "the bias takes one cell for each of the result's {wanted} channels, but its shape is {}", shape::describe(bias))
            }
            _ => Ok(layout),
        }
    }

    /// What the input or the kernel is.
    pub fn part(&self, slot: usize) -> Part {
        match slot {
            KERNEL => Part::Kernel,
            _ if self.is_transposed => Part::Features,
            _ => Part::Image,
        }
    }

    pub fn result(&self) -> Part {
        if self.is_transposed { Part::Image } else { Part::Features }
    }

    pub fn order(&self, part: Part) -> AxisOrder {
        match part {
            Part::Kernel => self.channels.kernel_order(self.sizes.axes.len()),
            Part::Image | Part::Features => {
                image_order(self.channels, self.sizes.axes.len(), self.is_by_colour)
            }
        }
    }

    pub fn shape(&self, part: Part) -> Vec<usize> {
        self.order(part).own(&self.sizes.shape(part))
    }

    fn resolve(self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        let dtype = (typing.common)(operands).at("inputs")?;
        if dtype == DType::Bool {
            refuse!(about "this type", at "inputs", "truth values cannot be convolved; cast them first");
        }
        let shape = shape::checked(self.shape(self.result()).into_iter().map(|len| len as i128))?;
        let op = ConvOp { layout: self, output: Signature::new(dtype, shape) };
        shape::check_work("convolution", op.multiplications())?;
        Ok(Op::array(op))
    }
}

fn image_order(channels: Channels, spatial: usize, is_by_colour: bool) -> AxisOrder {
    let mut order = channels.image_order(spatial);
    order.roles.extend(is_by_colour.then_some(0));
    order
}

fn spatial_axes(channels: Channels, input: &[usize], kernel: &[usize]) -> Result<usize> {
    let (others, advice) = match channels {
        Channels::None => (0, "with no channels, it takes rank 1 to 3"),
        Channels::First | Channels::Last => (2, "with a batch and channels, it takes rank 3 to 5"),
    };
    let spatial = input.len().saturating_sub(others);
    if !(1..=3).contains(&spatial) {
        refuse!(about "this rank", at "channels", "a convolution slides along 1 to 3 axes: {advice}, but the input's is {}", input.len());
    }
    if kernel.len() != input.len() {
        let is_flat = (input.len(), kernel.len()) == (3, 2);
        let advice = if is_flat { "; with channels last, it would filter each colour" } else { "" };
        let [input, kernel] =
            [input, kernel].map(|shape| (shape::describe(shape), counted_axes(shape.len())));
        refuse!(about "these shapes", at "inputs[1]", "the kernel needs as many axes as the input, but {} has {} and {} has {}{advice}", kernel.0, kernel.1, input.0, input.1);
    }
    Ok(spatial)
}

/// The kernel has `[features, channels]`, the second being those of one group.
fn check_channels(
    given: usize,
    [features, channels]: [usize; 2],
    groups: usize,
    is_transposed: bool,
) -> Result<()> {
    if !given.is_multiple_of(groups) {
        refuse!(about "these groups", at "groups", "{groups} groups do not divide the input's {given} channels");
    }
    let taken = if is_transposed { features as u64 } else { channels as u64 * groups as u64 };
    if taken != given as u64 {
        let split = if groups > 1 && !is_transposed {
            format!(", {channels} in each of {groups} groups")
        } else {
            String::new()
        };
        refuse!(about "these shapes", at "inputs[1]", "the input has {given} channels, but the kernel is for {taken}{split}; check whether channels come first or last");
    }
    if !features.is_multiple_of(groups) {
        refuse!(about "these groups", at "groups", "{groups} groups do not divide the kernel's {features} output channels");
    }
    Ok(())
}

#[derive(Clone, Debug)]
struct ConvOp {
    layout: ConvLayout,
    output: Signature,
}

impl ConvOp {
    /// One part from the other two, in the standard order and the type that it is worked in.
    fn solve(&self, wanted: Part, mut given: [(Part, &Tensor); 2]) -> Result<Tensor> {
        given.sort_by_key(|&(part, _)| part as u8);
        let [a, b] = given.map(|(part, tensor)| {
            self.layout.order(part).standard_tensor(&convert(tensor, self.output.dtype)?)
        });
        self.layout.sizes.solve(wanted, [&a?, &b?], self.output.dtype)
    }

    /// What the gradient of the input or the kernel is made from, by the place of each.
    fn cofactors<T: Copy>(&self, slot: usize, inputs: [T; 2], dy: T) -> [(Part, T); 2] {
        [(self.layout.part(KERNEL - slot), inputs[KERNEL - slot]), (self.layout.result(), dy)]
    }
}

impl Operator for ConvOp {
    fn output(&self) -> &Signature {
        &self.output
    }

    fn labelling(&self, operands: &[Operand]) -> Labelling {
        let layout = &self.layout;
        // The batch, the features and the channels. A window's axes are whole, and so are grouped channels.
        let axes = |part: Part| -> Axes {
            let labels = match part {
                Part::Image => [0, 2],
                Part::Features => [0, 1],
                Part::Kernel => [1, 2],
            };
            layout.order(part).roles.iter().map(|&role| labels.get(role).copied()).collect()
        };
        let (mut inputs, result) =
            (vec![axes(layout.part(0)), axes(Part::Kernel)], axes(layout.result()));
        let channel = result.iter().copied().find(|&label| label > Some(0)).flatten();
        inputs.extend(operands.get(BIAS).map(|bias| vec![channel; bias.shape().len()]));
        let labelling = Labelling { addend: Some(BIAS), ..Labelling::new(inputs, result) };
        let reads = |slot| if slot == BIAS { vec![] } else { Read::others(BIAS, slot) };
        labelling.with_whole(if layout.sizes.groups > 1 { &[1, 2] } else { &[] }).reading_by(reads)
    }

    fn forward(&self, inputs: &[Tensor]) -> Result<Tensor> {
        let (layout, result) = (&self.layout, self.layout.result());
        let mut y =
            self.solve(result, [0, KERNEL].map(|slot| (layout.part(slot), &inputs[slot])))?;
        if let Some(bias) = inputs.get(BIAS) {
            let bias = convert(&convert(bias, self.output.dtype)?, y.dtype())?;
            let all = labelled(&(0..y.shape().len()).collect_vec());
            y = y.add(&rearrange(&bias, &[Some(1)], &all, y.shape())?)?;
        }
        convert(&layout.order(result).own_tensor(&y)?, self.output.dtype)
    }

    fn backward(&self, slot: usize, inputs: &[Tensor], _: &Tensor, dy: &Tensor) -> Result<Tensor> {
        let layout = &self.layout;
        if slot == BIAS {
            let (result, bias) = (layout.result(), inputs[BIAS].signature());
            let axes = labelled(&layout.order(result).roles);
            let kept = if layout.channels == Channels::None { vec![] } else { vec![Some(1)] };
            return contract(&[(dy, &axes)], (&bias, &kept), &layout.sizes.shape(result));
        }
        let part = layout.part(slot);
        let gradient = self.solve(part, self.cofactors(slot, [&inputs[0], &inputs[KERNEL]], dy))?;
        convert(&layout.order(part).own_tensor(&gradient)?, inputs[slot].dtype())
    }

    fn multiplications(&self) -> f64 {
        let sizes = &self.layout.sizes;
        let factors =
            sizes.shape(Part::Features).into_iter().chain(sizes.shape(Part::Kernel).split_off(1));
        factors.map(|len| len as f64).product()
    }
}
