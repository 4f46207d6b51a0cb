//! The one error type: a reason, and the place in the scene that it concerns.

use std::fmt::Display;

use serde::Serialize;

/// A refusal. It displays as `path: reason`, or as `line 3: reason` if it is about a scene's code.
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
#[error("{}{reason}", self.prefix())]
pub struct Error {
    path: String,
    reason: String,
    kind: ErrorKind,
    topic: Option<&'static str>,
    marks: Box<Marks>,
}

/// What the page can point at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Marks {
    clash: Option<Clash>,
    span: Option<Span>,
    /// Where the code built the library's layer that was running.
    layer: Option<Span>,
    /// Whether it is past a limit that shapes alone do not have.
    is_too_large: bool,
    /// The reason, without the line number that was put before it.
    unplaced: Option<String>,
    /// The calls that led to the span, the innermost first.
    callers: Vec<Span>,
    /// What the code printed before it stopped.
    printed: String,
}

/// A stretch of code, in bytes until it goes to the page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CodeSpan"))]
pub struct Span {
    pub from: usize,
    pub to: usize,
}

impl Span {
    pub fn of(self, text: &str) -> &str {
        &text[self.from..self.to]
    }

    /// The same span in UTF-16 units, as JavaScript counts.
    pub fn in_utf16(self, text: &str) -> Self {
        let [from, to] = [self.from, self.to].map(|at| text[..at].encode_utf16().count());
        Self { from, to }
    }

    /// The number of the line that it starts on.
    pub fn line_in(self, text: &str) -> usize {
        text[..self.from].matches('\n').count() + 1
    }

    pub fn holds(self, other: Self) -> bool {
        self.from <= other.from && other.to <= self.to
    }
}

/// Why something was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ErrorKind {
    /// It has no meaning under any rules.
    Invalid,
    /// The framework whose rules the scene follows refuses it, although the default rules do not.
    Unsupported,
    /// Tilescope has no model of what that framework does with it.
    Unmodelled,
    /// It is past a limit on size or work.
    Limit,
}

/// Two operands whose shapes do not fit, for the page to draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Clash {
    pub sides: [ClashSide; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct ClashSide {
    /// Which of the step's inputs it is.
    pub slot: usize,
    /// Its title, where it is a tensor of a scene.
    pub name: Option<String>,
    pub shape: Vec<usize>,
    pub axis: usize,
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

    /// Which kind of refusal it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(reason: impl Into<String>) -> Self {
        let (path, kind) = (String::new(), ErrorKind::Invalid);
        Self { path, reason: reason.into(), kind, topic: None, marks: Box::default() }
    }

    pub(crate) fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn in_layer(mut self, built: Option<Span>) -> Self {
        self.marks.layer = built;
        self
    }

    pub(crate) fn layer(&self) -> Option<Span> {
        self.marks.layer
    }

    pub(crate) fn too_large(mut self) -> Self {
        self.marks.is_too_large = true;
        self.of_kind(ErrorKind::Limit)
    }

    /// Whether the scene might open with shapes alone.
    pub(crate) fn is_too_large(&self) -> bool {
        self.marks.is_too_large
    }

    pub(crate) fn reworded(self, reason: String) -> Self {
        Self { reason, ..self }
    }

    pub(crate) fn clash(&self) -> Option<&Clash> {
        self.marks.clash.as_ref()
    }

    pub(crate) fn between(mut self, sides: [ClashSide; 2]) -> Self {
        self.marks.clash = Some(Clash { sides });
        self
    }

    /// Names the two sides of a clash by their places among the operands. None leaves a side as it is.
    pub(crate) fn naming(mut self, name: impl Fn(usize) -> Option<String>) -> Self {
        self.marks
            .clash
            .iter_mut()
            .flat_map(|clash| &mut clash.sides)
            .for_each(|side| side.name = name(side.slot).or(side.name.take()));
        self
    }

    pub(crate) fn span(&self) -> Option<Span> {
        self.marks.span
    }

    /// Points at a stretch of code, unless it already points at a part of that.
    pub(crate) fn within(mut self, span: Span) -> Self {
        self.marks.span.get_or_insert(span);
        self
    }

    pub(crate) fn called_from(mut self, callers: Vec<Span>) -> Self {
        self.marks.callers.extend(callers);
        self
    }

    pub(crate) fn after_printing(mut self, printed: &str) -> Self {
        self.marks.printed = printed.into();
        self
    }

    /// What a scene's code printed before it stopped.
    pub fn printed(&self) -> &str {
        &self.marks.printed
    }

    #[cfg(target_family = "wasm")]
    pub(crate) fn callers(&self) -> &[Span] {
        &self.marks.callers
    }

    /// Turns it into an error in this code, whose reason starts with the line number.
    pub(crate) fn in_code(mut self, code: &str) -> Self {
        let span = self.span().unwrap_or_default();
        let reason = format!("line {}: {}", span.line_in(code), self.reason);
        self.marks.span = Some(span.in_utf16(code));
        self.marks.callers.iter_mut().for_each(|caller| *caller = caller.in_utf16(code));
        self.marks.layer = self.marks.layer.map(|span| span.in_utf16(code));
        self.marks.unplaced = Some(self.reason);
        Self { path: "code".into(), reason, ..self }
    }

    /// The reason for code of one line, whose line number would say nothing.
    pub(crate) fn reason_without_line(&self) -> &str {
        self.marks.unplaced.as_deref().unwrap_or(&self.reason)
    }

    fn prefix(&self) -> String {
        let is_bare = self.path.is_empty() || self.span().is_some();
        if is_bare { String::new() } else { format!("{}: ", self.path) }
    }

    /// What is refused, in words that can follow "PyTorch refuses". Refusals with the same topic
    /// are reported together.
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

/// Returns a refusal, with an optional kind or topic, and path. The path and the reason are format
/// strings.
macro_rules! refuse {
    (as Size, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).too_large())
    };
    (as $kind:ident, at $path:literal, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).of_kind($crate::ErrorKind::$kind).at(format_args!($path)))
    };
    (as $kind:ident, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).of_kind($crate::ErrorKind::$kind))
    };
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
