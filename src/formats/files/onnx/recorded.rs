//! The shape that a model declares for a value, in which some sizes may be unknown.

use itertools::Itertools;
use serde::Serialize;

use super::facts::Fact;
use super::proto::{DimensionProto, ValueInfo};
use crate::error::{Error, Result, refuse};
use crate::frameworks::onnx::nodes::element_type;
use crate::ops::{Broadcast, Cast, Reduce, Resize, ResizeMode, Slice, Transpose};
use crate::tensor::{DType, Signature, Tensor, shape};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Recorded {
    pub dtype: Option<DType>,
    /// None if even the rank is open.
    pub sizes: Option<Vec<Size>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub enum Size {
    Fixed(i64),
    /// Its name in the model, such as `batch`, or `?`.
    Open(String),
}

impl Size {
    fn of(dim: &DimensionProto) -> Self {
        match dim.value {
            // Some exporters write −1 for an open size.
            Some(size @ 0..) => Self::Fixed(size),
            _ if dim.name.is_empty() => Self::Open("?".into()),
            _ => Self::Open(dim.name.clone()),
        }
    }

    fn admits(&self, len: usize) -> bool {
        !matches!(*self, Self::Fixed(size) if size != len as i64)
    }
}

impl Recorded {
    pub fn of(info: &ValueInfo) -> Self {
        let Some(recorded) = info.tensor_type() else { return Self::default() };
        Self {
            dtype: element_type(recorded.elem_type.into()).ok(),
            sizes: recorded.shape.as_ref().map(|shape| shape.dim.iter().map(Size::of).collect()),
        }
    }

    /// Converts a feed to the recorded type. It is refused if it does not have a size that the
    /// model fixes.
    pub fn conform<'m>(&self, feed: Fact<'m>) -> Result<Fact<'m>> {
        match feed {
            Fact::Shape(given) => self.signature_for(&given).map(Fact::Shape),
            Fact::Value(given) => {
                let wanted = self.signature_for(&given.signature())?;
                let cast =
                    given.in_type(wanted.dtype).map_err(|error| Error::new(error.reason()))?;
                cast.with_shape(&wanted.shape).map(Fact::Value)
            }
            stored @ Fact::Stored(_) => Ok(stored),
        }
    }

    /// Converts a picture for this input. Floats are scaled to 0–1, channels go first unless the
    /// model has them last, and alpha is dropped. It is resized if the model fixes a height and a
    /// width.
    pub fn picture(&self, pixels: &Tensor) -> Result<Tensor> {
        let &[height, width, colours] = pixels.shape() else {
            refuse!("a picture has a height, a width and channels")
        };
        let fixed = |size: &Size| if let Size::Fixed(size) = *size { Some(size) } else { None };
        let sizes =
            self.sizes.as_ref().map_or(vec![None; 4], |sizes| sizes.iter().map(fixed).collect());
        let (channels, rows, columns, order) = match sizes[..] {
            [_, rows, columns, channels @ Some(1 | 3)] if !matches!(rows, Some(1 | 3)) => {
                (channels, rows, columns, [0, 1, 2])
            }
            [_, channels @ (None | Some(1 | 3)), rows, columns] => {
                (channels, rows, columns, [2, 0, 1])
            }
            _ => refuse!("this input does not have the shape of a batch of grey or RGB pictures"),
        };
        let (own, wanted) = (
            if colours < 3 { 1 } else { 3 },
            [rows.unwrap_or(height as i64), columns.unwrap_or(width as i64)],
        );
        let dtype = self.dtype.unwrap_or(DType::Float32);
        let white = if !dtype.is_float() {
            1
        } else if pixels.dtype() == DType::Uint16 {
            65_535
        } else {
            255
        };
        let grey = if channels == Some(1) { vec![2] } else { vec![] };
        let resize = Resize::new(wanted).axes([0, 1]).mode(ResizeMode::Linear);
        let picture = pixels
            .slice(&Slice::new([0], [own]).axes([2]))?
            .cast(&Cast::new(DType::Float32))?
            .mean(&Reduce::new().axes(grey).keep_dims(true))?
            .resize(&resize)?
            .broadcast(&Broadcast::new([wanted[0], wanted[1], channels.unwrap_or(3)]))?
            .transpose(&Transpose::new().axes(order))?
            .div(&Tensor::from_vec(&[], vec![white])?)?
            .cast(&Cast::new(dtype))?;
        picture.with_shape(&[&[1], picture.shape()].concat())
    }

    fn signature_for(&self, given: &Signature) -> Result<Signature> {
        let dtype = self.dtype.unwrap_or(given.dtype);
        match self.sizes.as_deref() {
            // A typed number comes as a list of one.
            Some([]) if given.size() == 1 => Ok(Signature::new(dtype, [])),
            // One example is given for a batch of them.
            Some([batch, rest @ ..])
                if batch.admits(1)
                    && rest.len() == given.rank()
                    && rest.iter().zip(&given.shape).all(|(size, &len)| size.admits(len)) =>
            {
                Ok(Signature::new(dtype, [&[1], &given.shape[..]].concat()))
            }
            _ => match self.sizes_unlike(&given.shape) {
                Some(recorded) => {
                    let given = shape::describe(&given.shape);
                    refuse!("the model records its shape as {recorded}, which {given} does not fit")
                }
                None => Ok(Signature::new(dtype, &given.shape[..])),
            },
        }
    }

    /// The recorded sizes as text, if this shape does not match them.
    pub fn sizes_unlike(&self, shape: &[usize]) -> Option<String> {
        let sizes = self.sizes.as_ref()?;
        let fits = sizes.len() == shape.len()
            && sizes.iter().zip(shape).all(|(size, &len)| size.admits(len));
        let written = sizes.iter().map(|size| match size {
            Size::Fixed(size) => size.to_string(),
            Size::Open(name) => name.clone(),
        });
        (!fits).then(|| shape::describe(&written.collect_vec()))
    }
}
