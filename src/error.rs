//! The one error type: a reason, and the place in the scene that it concerns.

use std::fmt::Display;

/// A refusal. It displays as `path: reason`.
///
/// ```
/// use tilescope::{Subsample, Tensor};
///
/// let x = Tensor::from_vec(&[2], vec![1.0_f32, 2.0])?;
/// let error = x.subsample(&Subsample::new([0])).unwrap_err();
/// assert_eq!(error.path(), "strides[0]");
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{path}{}{reason}", if path.is_empty() { "" } else { ": " })]
pub struct Error {
    path: String,
    reason: String,
    topic: Option<&'static str>,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Where the cause lies, such as `steps[0].pads[1]`. Empty when it is the whole argument.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The cause, without the path.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    pub(crate) fn new(reason: impl Into<String>) -> Self {
        Self { path: String::new(), reason: reason.into(), topic: None }
    }

    /// What is refused, in words that can follow "PyTorch refuses". Frameworks whose refusals have
    /// one topic have one reason.
    pub(crate) fn topic(&self) -> Option<&'static str> {
        self.topic
    }

    pub(crate) fn about(self, topic: &'static str) -> Self {
        Self { topic: Some(topic), ..self }
    }

    /// Puts `parent` in front of the path.
    pub(crate) fn at(mut self, parent: impl Display) -> Self {
        let parent = parent.to_string();
        let joined = parent.is_empty() || self.path.is_empty() || self.path.starts_with('[');
        self.path = format!("{parent}{}{}", if joined { "" } else { "." }, self.path);
        self
    }
}

/// [`Error::at`] on a result.
pub(crate) trait At {
    fn at(self, parent: impl Display) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, parent: impl Display) -> Self {
        self.map_err(|error| error.at(parent))
    }
}

/// Returns a refusal, with an optional topic and path. The path and the reason are format strings.
macro_rules! refuse {
    (about $topic:expr, at $path:literal, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).about($topic).at(format_args!($path)))
    };
    (about $topic:expr, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).about($topic))
    };
    (at $path:literal, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).at(format_args!($path)))
    };
    ($($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)))
    };
}
pub(crate) use refuse;
