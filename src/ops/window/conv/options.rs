//! The options of a convolution and of a transposed one, and how the page offers each.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{BIAS, ConvLayout};
use crate::error::{Result, refuse};
use crate::ops::definition::{counting, floats, weights};
use crate::ops::window::geometry::in_words;
use crate::ops::{
    About, Arity, Channels, Definition, Family, Field, FieldKind, Op, Operand, Padding, Pads,
    Refit, Starter, Step, Typing,
};
use crate::tensor::{Tensor, Whole};
use crate::writing::notation::and_list;

/// The options of a convolution.
///
/// ```
/// use tilescope::{Conv, Pads, Tensor};
///
/// let x = Tensor::from_vec(&[4], vec![1.0_f32, 2.0, 3.0, 4.0])?;
/// let w = Tensor::from_vec(&[3], vec![1.0_f32, 10.0, 100.0])?;
/// let y = x.conv(&w, None, &Conv::new().strides([2]).pads(Pads::Same))?;
/// assert_eq!(y.to_vec::<f32>()?, [321.0, 43.0]);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct Conv {
    /// How far the kernel moves along each axis; ones by default. One number stands for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strides: Option<Vec<Whole>>,
    /// How far apart its taps lie; ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dilations: Option<Vec<Whole>>,
    /// The zeros around the input; none by default.
    #[serde(default, skip_serializing_if = "Padding::is_valid")]
    pub(crate) pads: Padding,
    /// How many sets the channels are split into, each with kernels of its own; 1 by default.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub(crate) groups: Whole,
    /// Where the channel axis is; by default none up to rank 2, and first above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) channels: Option<Channels>,
}

/// The options of a transposed convolution. They are those of the convolution that it reverses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(deny_unknown_fields, rename_all = "camelCase", expecting = "an object")]
pub struct ConvTranspose {
    /// How far the kernel moves along each axis; ones by default. One number stands for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) strides: Option<Vec<Whole>>,
    /// How far apart its taps lie; ones by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dilations: Option<Vec<Whole>>,
    /// A pair of amounts to crop from each axis of the result; none by default.
    #[serde(default, skip_serializing_if = "Padding::is_valid")]
    pub(crate) pads: Padding,
    /// How many sets the channels are split into, each with kernels of its own; 1 by default.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub(crate) groups: Whole,
    /// Where the channel axis is; by default none up to rank 2, and first above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) channels: Option<Channels>,
    /// The cells to add at the end of each axis of the result; zeros by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) output_padding: Option<Vec<Whole>>,
}

fn one() -> Whole {
    Whole(1)
}

fn is_one(groups: &Whole) -> bool {
    groups.0 == 1
}

impl Default for Conv {
    fn default() -> Self {
        Self {
            strides: None,
            dilations: None,
            pads: Padding::default(),
            groups: one(),
            channels: None,
        }
    }
}

impl Default for ConvTranspose {
    fn default() -> Self {
        Self::reversing(Conv::default())
    }
}

impl Conv {
    /// A stride of 1, and no pads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how far the kernel moves along each axis.
    pub fn strides(self, strides: impl IntoIterator<Item = i64>) -> Self {
        Self { strides: Some(Whole::list(strides)), ..self }
    }

    /// Sets how far apart the kernel's taps lie on each axis.
    pub fn dilations(self, dilations: impl IntoIterator<Item = i64>) -> Self {
        Self { dilations: Some(Whole::list(dilations)), ..self }
    }

    /// Sets the zeros around the input.
    pub fn pads(self, pads: Pads) -> Self {
        Self { pads: Padding(pads), ..self }
    }

    /// Splits the channels into this many sets, each with kernels of its own.
    pub fn groups(self, groups: i64) -> Self {
        Self { groups: Whole(groups), ..self }
    }

    /// Says which axes hold channels.
    pub fn channels(self, channels: Channels) -> Self {
        Self { channels: Some(channels), ..self }
    }

    pub(crate) fn layout(&self, operands: &[Operand]) -> Result<ConvLayout> {
        ConvLayout::new(self, None, operands)
    }

    fn in_words(&self, operands: &[String], extra: Option<String>) -> String {
        let parts = [
            operands.get(BIAS).map(|bias| format!("the bias {bias}")),
            in_words("strides", self.strides.as_deref(), 1),
            in_words("dilations", self.dilations.as_deref(), 1),
            Some(self.pads.to_string()),
            extra,
            (self.groups != one()).then(|| format!("{} groups", self.groups)),
            (self.channels == Some(Channels::Last)).then(|| "channels last".into()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        format!("of {} by {}, with {}", operands[0], operands[1], and_list(&parts))
    }
}

impl ConvTranspose {
    /// The adjoint of a convolution, whose pads must be amounts.
    pub fn reversing(Conv { strides, dilations, pads, groups, channels }: Conv) -> Self {
        Self { strides, dilations, pads, groups, channels, output_padding: None }
    }

    /// Sets the cells to add at the end of each axis of the result.
    pub fn output_padding(self, amounts: impl IntoIterator<Item = i64>) -> Self {
        Self { output_padding: Some(Whole::list(amounts)), ..self }
    }

    pub(crate) fn reversed(&self) -> Conv {
        let Self { strides, dilations, pads, groups, channels, .. } = self.clone();
        Conv { strides, dilations, pads, groups, channels }
    }

    pub(crate) fn layout(&self, operands: &[Operand]) -> Result<ConvLayout> {
        if matches!(self.pads.0, Pads::Same | Pads::SameLower) {
            refuse!(at "pads", "a transposed convolution takes its pads as amounts, since libraries differ on what “same” means for it");
        }
        ConvLayout::new(&self.reversed(), Some(self.output_padding.as_deref()), operands)
    }
}

impl Tensor {
    /// Slides a kernel over this tensor, and sums the products at each stop.
    pub fn conv(&self, kernel: &Self, bias: Option<&Self>, options: &Conv) -> Result<Self> {
        Step::Conv(options.clone()).applied_to(&[&[self, kernel], bias.as_slice()].concat())
    }

    /// Lays down the kernel once for each cell, times that cell, and adds where copies overlap.
    pub fn conv_transpose(
        &self,
        kernel: &Self,
        bias: Option<&Self>,
        options: &ConvTranspose,
    ) -> Result<Self> {
        Step::ConvTranspose(options.clone())
            .applied_to(&[&[self, kernel], bias.as_slice()].concat())
    }
}

const STRIDES: Field = Field::optional("strides", FieldKind::Wholes, "1");
const DILATIONS: Field = Field::optional("dilations", FieldKind::Wholes, "1");
const GROUPS: Field = Field::optional("groups", FieldKind::Whole, "1");
const CHANNELS: Field =
    Field::optional("channels", FieldKind::Choice(&["none", "first", "last"]), "by rank");

const fn about(title: &'static str, summary: &'static str, fields: &'static [Field]) -> About {
    let arity = Arity { least: 2, most: 3, numbers: false };
    About {
        title,
        family: Family::Window,
        summary,
        operands: &["input", "kernel", "bias"],
        arity,
        fields,
    }
}

/// A kernel of up to `taps` cells a side that keeps the channels. A photograph's colours stay apart.
fn starter(shape: &[usize], taps: usize, mut options: Value) -> Starter {
    let side = |&len: &usize| taps.min(len.max(1));
    let kernel: Vec<usize> = match *shape {
        [height, width, 1 | 3 | 4] if height.min(width) > 4 => {
            options["channels"] = "last".into();
            vec![taps, taps]
        }
        [_, channels, ref spatial @ ..] if !spatial.is_empty() => {
            [channels, channels].into_iter().chain(spatial.iter().map(side)).collect()
        }
        _ => shape.iter().map(side).collect(),
    };
    Starter::options(options).with("w", weights(&kernel))
}

/// A matrix may have taken a photograph's place.
fn refit(channels: Option<Channels>, shape: &[usize]) -> Option<Refit> {
    (channels == Some(Channels::Last) && shape.len() == 2).then(|| Refit {
        changes: json!({"channels": null}),
        notice: format!(
            "Shape {}×{} has no channels, so the convolution now has none.",
            shape[0], shape[1]
        ),
    })
}

impl Definition for Conv {
    fn about(&self) -> About {
        const PADS: Field = Field::optional("pads", FieldKind::Pads(Padding::WORDS), "valid");
        let summary = "slides a kernel over the input, and sums the products";
        about("Convolution", summary, &[STRIDES, PADS, DILATIONS, GROUPS, CHANNELS])
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        self.layout(operands)?.resolve(operands, typing)
    }

    fn describe(&self, operands: &[String]) -> String {
        format!("the convolution {}", self.in_words(operands, None))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        starter(shape, 3, json!({"pads": "same"}))
    }

    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        refit(self.channels, shape)
    }

    fn example(&self) -> Value {
        let w = floats(&[3, 3], &[1.0, 0.0, -1.0, 2.0, 0.0, -2.0, 1.0, 0.0, -1.0]);
        // A bright bar on a dark ground, whose two sides the kernel finds.
        let [dark, bar] = [[1.0; 6], [1.0, 1.0, 5.0, 5.0, 1.0, 1.0]];
        let x = floats(&[5, 6], [dark, dark, bar, bar, bar].as_flattened());
        json!({"input": x, "tensors": {"w": w}, "step": {}})
    }
}

impl Definition for ConvTranspose {
    fn about(&self) -> About {
        const PADS: Field = Field::optional("pads", FieldKind::Pads(&["valid"]), "valid");
        const EXTRA: Field =
            Field::optional("outputPadding", FieldKind::Wholes, "0").labelled("extra cells");
        let summary =
            "lays down the kernel once for each cell, to upsample; also called deconvolution";
        about(
            "Transposed convolution",
            summary,
            &[STRIDES, PADS, EXTRA, DILATIONS, GROUPS, CHANNELS],
        )
    }

    fn resolve(&self, operands: &[Operand], typing: &Typing) -> Result<Op> {
        self.layout(operands)?.resolve(operands, typing)
    }

    fn describe(&self, operands: &[String]) -> String {
        let extra = in_words("output padding", self.output_padding.as_deref(), 0);
        format!("the transposed convolution {}", self.reversed().in_words(operands, extra))
    }

    fn starter(&self, shape: &[usize]) -> Starter {
        starter(shape, 2, json!({"strides": [2]}))
    }

    fn refit(&self, shape: &[usize]) -> Option<Refit> {
        refit(self.channels, shape)
    }

    fn example(&self) -> Value {
        let w = floats(&[3, 3], &[1.0, 2.0, 1.0, 2.0, 4.0, 2.0, 1.0, 2.0, 1.0]);
        json!({"input": counting(&[2, 2]), "tensors": {"w": w}, "step": {"strides": [2]}})
    }
}
