//! What a model records of a value whose shape it leaves partly open.

use itertools::Itertools;
use serde::Serialize;

use super::facts::Fact;
use super::proto::{Dimension, ValueInfo, dtype};
use crate::error::{Error, Result, refuse};
use crate::tensor::{DType, Signature, shape};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Recorded {
    pub dtype: Option<DType>,
    /// None if even the rank is open.
    pub sizes: Option<Vec<Size>>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Size {
    Fixed(i64),
    /// Its name in the model, such as `batch`, or `?`.
    Open(String),
}

impl Size {
    fn of(dim: &Dimension) -> Self {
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
            dtype: dtype(recorded.elem_type.into()).ok(),
            sizes: recorded.shape.as_ref().map(|shape| shape.dim.iter().map(Size::of).collect()),
        }
    }

    /// A feed in the recorded type. It is refused if it breaks a fixed size.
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

    fn signature_for(&self, given: &Signature) -> Result<Signature> {
        let dtype = self.dtype.unwrap_or(given.dtype);
        match self.sizes.as_deref() {
            // A typed number comes as a list of one.
            Some([]) if given.size() == 1 => Ok(Signature::new(dtype, [])),
            Some(sizes)
                if sizes.len() != given.rank()
                    || !sizes.iter().zip(&given.shape).all(|(size, &len)| size.admits(len)) =>
            {
                let written = sizes.iter().map(|size| match size {
                    Size::Fixed(size) => size.to_string(),
                    Size::Open(name) => name.clone(),
                });
                let (recorded, given) =
                    (shape::describe(&written.collect_vec()), shape::describe(&given.shape));
                refuse!("the model records its shape as {recorded}, which {given} does not fit")
            }
            _ => Ok(Signature::new(dtype, &given.shape[..])),
        }
    }
}
