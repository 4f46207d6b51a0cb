//! The layers of a network in each library. Their calls differ in layout and in what they can
//! say, so each library writes them in its own `layers.rs`, and not from a table.

pub(super) mod frame;

use itertools::Itertools;

use super::Setting;
use super::python::tuple;
use crate::error::{Error, ErrorKind, Result};
use crate::kernels::WindowAxis;
use crate::ops::{AxisOrder, ConvLayout, Coordinates, MaxPool, Pads, Pooling, ResizeMode, Step};
use crate::tensor::DType;

/// Each method but the last writes a layer as an expression in its operands, or refuses what the
/// library cannot express.
pub trait Layers {
    fn conv(&self, layer: &ConvLayer, operands: &[String]) -> Result<String>;
    fn conv_transpose(&self, layer: &ConvLayer, operands: &[String]) -> Result<String>;
    fn pool(&self, layer: &PoolLayer, x: &str) -> Result<String>;
    fn resize(&self, layer: &ResizeLayer, x: &str) -> Result<String>;
    fn normalize(&self, layer: &NormLayer, x: &str) -> Result<String>;
    fn cross_entropy(&self, rank: usize, logits: &str, labels: &str) -> String;

    /// Refuses a call that can be written, but that the library rejects.
    fn check(&self, layer: &LayerCall, at: Setting) -> Result<()>;
}

/// A step with its options worked out against its operands.
pub enum LayerCall {
    Conv(ConvLayer),
    Pool(PoolLayer),
    Resize(ResizeLayer),
    Normalize(NormLayer),
    CrossEntropy { rank: usize },
}

pub struct ConvLayer {
    pub layout: ConvLayout,
    /// The pads as the step writes them, since a library may have the same word, such as "same".
    pub pads: Pads,
    pub bias_rank: Option<usize>,
}

pub struct PoolLayer {
    pub pooling: Pooling,
    pub kind: PoolKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PoolKind {
    Max,
    Average { count_pads: bool },
}

pub struct ResizeLayer {
    pub axes: Vec<usize>,
    pub input: Vec<usize>,
    pub result: Vec<usize>,
    pub mode: ResizeMode,
    pub coordinates: Coordinates,
}

pub struct NormLayer {
    pub axes: Vec<usize>,
    pub shape: Vec<usize>,
    pub epsilon: f64,
}

impl LayerCall {
    /// None if the step is no layer.
    pub fn of(step: &Step, at: Setting) -> Result<Option<Self>> {
        step.arity().check(step.name(), at.operands)?;
        let shape = &at.input.shape;
        let bias_rank = at.operands.get(2).map(|bias| bias.signature.rank());
        let conv =
            |layout, pads: &Pads| Self::Conv(ConvLayer { layout, pads: pads.clone(), bias_rank });
        let pool = |options: &MaxPool, kind| {
            let pooling = Pooling::new(options, shape)?;
            Ok(Some(Self::Pool(PoolLayer { pooling, kind })))
        };
        Ok(Some(match step {
            Step::Conv(options) => conv(options.layout(at.operands)?, &options.pads.0),
            Step::ConvTranspose(options) => conv(options.layout(at.operands)?, &options.pads.0),
            Step::MaxPool(options) => return pool(options, PoolKind::Max),
            Step::AvgPool(options) => {
                return pool(
                    &options.windows(),
                    PoolKind::Average { count_pads: options.count_pads },
                );
            }
            Step::Resize(options) => {
                let ((axes, result), input) = (options.axes_and_shape(shape)?, shape.clone());
                Self::Resize(ResizeLayer {
                    axes,
                    input,
                    result,
                    mode: options.mode,
                    coordinates: options.coordinates,
                })
            }
            Step::Normalize(options) => {
                let (axes, epsilon) = (options.axes_of(shape.len())?, options.epsilon.to_f64());
                Self::Normalize(NormLayer { axes, shape: shape.clone(), epsilon })
            }
            Step::CrossEntropy => Self::CrossEntropy { rank: shape.len() },
            _ => return Ok(None),
        }))
    }

    pub fn written(&self, library: &dyn Layers, operands: &[String]) -> Result<String> {
        let x = &operands[0];
        match self {
            Self::Conv(layer) if layer.layout.is_transposed => {
                library.conv_transpose(layer, operands)
            }
            Self::Conv(layer) => library.conv(layer, operands),
            Self::Pool(layer) => library.pool(layer, x),
            Self::Resize(layer) => library.resize(layer, x),
            Self::Normalize(layer) => library.normalize(layer, x),
            Self::CrossEntropy { rank } => Ok(library.cross_entropy(*rank, x, &operands[1])),
        }
    }
}

impl ConvLayer {
    pub fn axes(&self) -> &[WindowAxis] {
        &self.layout.sizes.axes
    }

    pub fn is_dilated(&self) -> bool {
        self.axes().iter().any(|axis| axis.dilation > 1)
    }

    pub fn is_strided(&self) -> bool {
        self.axes().iter().any(|axis| axis.stride > 1)
    }

    /// `y` plus the bias, where `after` axes follow the channels.
    pub fn biased(&self, y: String, operands: &[String], after: usize) -> String {
        match (operands.get(2), self.bias_rank) {
            (Some(bias), Some(1)) if after > 0 => {
                format!("{y} + {bias}[:{}]", ", None".repeat(after))
            }
            (Some(bias), _) => format!("{y} + {bias}"),
            (None, _) => y,
        }
    }

    /// The bias as a further argument, which has to be a vector.
    pub fn bias_argument(&self, operands: &[String]) -> String {
        let unit = if self.bias_rank == Some(0) { "[None]" } else { "" };
        operands.get(2).map(|bias| format!(", {bias}{unit}")).unwrap_or_default()
    }

    pub fn require_one_group(&self, library: &str) -> Result<()> {
        match self.layout.sizes.groups {
            1 => Ok(()),
            _ => Err(unmodelled(library, "transposed convolution in groups")),
        }
    }
}

/// The cells that a transposed convolution adds at the end of an axis.
pub fn output_padding(axis: &WindowAxis) -> usize {
    (axis.pads[1] as i64 - axis.overrun()) as usize
}

/// The pads that "same" would choose for an axis.
pub fn same_pads(axis: &WindowAxis) -> [usize; 2] {
    let needed = ((axis.len.div_ceil(axis.stride).max(1) - 1) * axis.stride + axis.span())
        .saturating_sub(axis.len);
    [needed / 2, needed.div_ceil(2)]
}

/// The pads that give an axis its windows with no rounding up.
pub fn reached_pads(axis: &WindowAxis) -> [usize; 2] {
    let ([before, after], needed) = (axis.pads, axis.overrun().max(0) as usize);
    // Rounding up drops a last window that starts in the pads, which must then leave no room for it.
    let has_room = after as i128 >= i128::from(axis.overrun()) + axis.stride as i128;
    [before, if has_room { needed } else { after.max(needed) }]
}

impl PoolLayer {
    pub fn is_padded(&self) -> bool {
        self.pooling.windows.iter().any(|axis| reached_pads(axis) != [0, 0])
    }

    /// If windows differ in how many cells count: the shape of a tensor of ones that can be pooled
    /// to count them, and the zeros around it.
    pub fn counted_cells(&self) -> Option<(Vec<usize>, Vec<[usize; 2]>)> {
        let along = |axis: &WindowAxis| match self.kind {
            PoolKind::Average { count_pads: true } => {
                let [before, after] = reached_pads(axis);
                let counted = after.min(axis.pads[1]);
                (before + axis.len + counted, [0, after - counted])
            }
            PoolKind::Average { count_pads: false } | PoolKind::Max => {
                (axis.len, reached_pads(axis))
            }
        };
        let (shape, pads): (Vec<_>, Vec<_>) = self.pooling.windows.iter().map(along).unzip();
        pads.iter().any(|&pair| pair != [0, 0]).then_some((shape, pads))
    }

    /// Writes an average pool for libraries whose own cannot count cells as the step does. `pooled`
    /// is given a tensor and the pads that it needs first, and `ones` a shape.
    pub fn averaged(
        &self,
        x: &str,
        ones: impl Fn(String) -> String,
        pooled: impl Fn(&str, &[[usize; 2]]) -> String,
    ) -> String {
        let means = pooled(x, &self.pooling.windows.iter().map(reached_pads).collect_vec());
        match self.counted_cells() {
            Some((shape, pads)) => format!("{means} / {}", pooled(&ones(tuple(shape)), &pads)),
            None => means,
        }
    }
}

impl ResizeLayer {
    pub fn sizes(&self) -> impl Iterator<Item = usize> + Clone {
        self.axes.iter().map(|&axis| self.result[axis])
    }
}

/// Takes some axes as the spatial ones, and up to two others as the batch and the channels.
pub fn as_image(library: &str, spatial: &[usize], rank: usize, most: usize) -> Result<AxisOrder> {
    let others = rank - spatial.len();
    if others > 2 || spatial.len() > most {
        return Err(unmodelled(library, "layers over this many axes"));
    }
    let role = |axis: usize| match spatial.iter().position(|&own| own == axis) {
        Some(i) => 2 + i,
        None if others == 1 => usize::from(axis > 0),
        None => (0..axis).filter(|earlier| !spatial.contains(earlier)).count(),
    };
    Ok(AxisOrder { roles: (0..rank).map(role).collect(), count: 2 + spatial.len() })
}

pub fn unmodelled(library: &str, what: &str) -> Error {
    Error::new(format!("Tilescope has no model of {library}'s {what}"))
        .of_kind(ErrorKind::Unmodelled)
}

/// Libraries have kernels for few types, and promote none in a convolution.
pub fn check_types(
    library: &str,
    layer: &LayerCall,
    at: Setting,
    modelled: &[DType],
) -> Result<()> {
    let types = at.operands.iter().map(|operand| operand.signature.dtype).collect_vec();
    let what = match layer {
        _ if at.operands.iter().any(|operand| operand.signature.size() == 0) => {
            "layers on empty tensors"
        }
        _ if !modelled.contains(&types[0]) => "layers for this type",
        LayerCall::Conv(_) if !types.iter().all_equal() => "convolution of several types",
        LayerCall::CrossEntropy { .. } if !matches!(types[1], DType::Int32 | DType::Int64) => {
            "cross-entropy for labels of this type"
        }
        _ => return Ok(()),
    };
    Err(unmodelled(library, what))
}

/// One number for all axes if they agree, and otherwise a tuple.
pub fn each(axes: &[WindowAxis], of: fn(&WindowAxis) -> usize) -> String {
    axes.iter()
        .map(of)
        .all_equal_value()
        .map_or_else(|_| tuple(axes.iter().map(of)), |only| only.to_string())
}

/// A further keyword argument, unless it has its usual value.
pub fn unless_usual(name: &str, value: impl ToString, usual: &str) -> String {
    let value = value.to_string();
    if value == usual { String::new() } else { format!(", {name}={value}") }
}

pub fn pairs(pads: impl IntoIterator<Item = [usize; 2]>) -> String {
    super::python::list(pads.into_iter().map(tuple))
}
