//! Exceptions and refusals: how they travel up the frames, and how they are reported.

use itertools::Itertools;

use super::Machine;
use super::calls::After;
use super::code::Author;
use super::value::{Object, Value};
use crate::error::{Error, ErrorKind, Span};

pub type Outcome<T = Value> = Result<T, Box<Failure>>;

/// Why the code cannot go on where it is.
pub struct Failure {
    cause: FailureCause,
    trace: Option<Traceback>,
}

enum FailureCause {
    Raised(Value),
    /// An exception of this built-in class, which is only made if something catches it.
    Failed(&'static str, Error),
    /// A refusal by Tilescope, which no `except` can catch.
    Refused(Error),
}

#[derive(Clone, Default)]
pub struct Traceback {
    /// The user's expressions that were under way, the innermost first.
    spans: Vec<Span>,
    /// If false, a library raised it, and naming its class would add nothing to the message.
    is_from_user: bool,
    /// The step's original error, with its kind and any shapes that clash.
    error: Option<Error>,
    /// The library's layer that was running, and where it was built.
    layer: Option<(String, Span)>,
}

impl Failure {
    pub fn failed(class: &'static str, error: Error) -> Box<Self> {
        let cause = match error.kind() {
            ErrorKind::Limit | ErrorKind::Unmodelled => FailureCause::Refused(error),
            ErrorKind::Invalid | ErrorKind::Unsupported => FailureCause::Failed(class, error),
        };
        Box::new(Self { cause, trace: None })
    }
}

impl From<Error> for Box<Failure> {
    fn from(error: Error) -> Self {
        Failure::failed("RuntimeError", error)
    }
}

/// Returns an exception of a built-in class, or with `as` a refusal of that kind.
macro_rules! fail {
    (as $kind:ident, $($reason:tt)+) => {
        return Err($crate::Error::new(format!($($reason)+)).of_kind($crate::ErrorKind::$kind).into())
    };
    ($class:ident, $($reason:tt)+) => {
        return Err($crate::python::Failure::failed(stringify!($class), $crate::Error::new(format!($($reason)+))))
    };
}
pub(crate) use fail;

impl Machine {
    /// What `raise` does with a class or an instance.
    pub(super) fn raise<T>(&mut self, mut exception: Value) -> Outcome<T> {
        if let Some(Object::Class(_)) = self.heap.get(exception) {
            exception = self.call(exception, &[])?;
        }
        let base = self.builtin("BaseException")?;
        if !self.is_instance(exception, base) {
            fail!(TypeError, "exceptions must derive from BaseException");
        }
        let trace =
            match self.own_attribute(exception, "_trace").and_then(|kept| self.heap.get(kept)) {
                Some(Object::Trace(trace)) => Some(Traceback::clone(trace)),
                _ => None,
            };
        Err(Box::new(Failure { cause: FailureCause::Raised(exception), trace }))
    }

    /// Goes to the nearest handler above `floor`, or else leaves those frames and passes the stop on.
    pub(super) fn unwind(&mut self, mut stop: Box<Failure>, floor: usize) -> Outcome<()> {
        stop.trace.get_or_insert_with(|| Traceback {
            spans: self.user_spans().take(8).collect(),
            is_from_user: self.author() == Author::User,
            error: None,
            layer: self.library_layer(),
        });
        while self.frames.len() > floor {
            let frame = self.frames.last_mut().expect("a frame is open");
            let handler = frame.place().handler.filter(|handler| match &stop.cause {
                FailureCause::Refused(error) => {
                    handler.forgives && error.kind() != ErrorKind::Limit
                }
                FailureCause::Raised(_) | FailureCause::Failed(..) => true,
            });
            if let Some(handler) = handler {
                frame.next = handler.target as usize;
                self.stack.truncate(frame.base + frame.code.locals.len());
                let exception = self.caught(*stop)?;
                self.stack.push(exception);
                return Ok(());
            }
            self.stack.truncate(frame.base - 1);
            let is_users = frame.code.author == Author::User;
            if let Some(After::Resumed(generator)) = self.frames.pop().map(|frame| frame.after) {
                self.finish_generator(generator);
                if let (true, &FailureCause::Raised(exception)) = (is_users, &stop.cause)
                    && self.is_instance(exception, self.builtin("StopIteration")?)
                {
                    let error = Error::new("generator raised StopIteration");
                    stop.cause = FailureCause::Failed("RuntimeError", error);
                }
            }
        }
        Err(stop)
    }

    fn caught(&mut self, Failure { cause, mut trace }: Failure) -> Outcome {
        let (class, error) = match cause {
            FailureCause::Raised(exception) => return self.with_trace(exception, trace),
            FailureCause::Failed(class, error) => (class, error),
            FailureCause::Refused(error) => ("RuntimeError", error),
        };
        let (maker, name, reason) =
            (self.builtin("_failure")?, self.new_text(class), self.new_text(error.reason()));
        let exception = self.call(maker, &[name, reason])?;
        trace.iter_mut().for_each(|trace| trace.error = Some(error.clone()));
        self.with_trace(exception, trace)
    }

    fn with_trace(&mut self, exception: Value, trace: Option<Traceback>) -> Outcome {
        if let Some(trace) = trace {
            let (name, kept) =
                (self.heap.symbol("_trace"), self.heap.add(Object::Trace(trace.into())));
            self.set_own_attribute(exception, name, kept.into())?;
        }
        Ok(exception)
    }

    /// Turns an exception that nothing caught into an error at the innermost line of the user's
    /// code.
    pub fn report(&mut self, Failure { cause, trace }: Failure) -> Error {
        let Traceback { spans, is_from_user, error, layer } = trace.unwrap_or_default();
        let (class, error) = match cause {
            FailureCause::Refused(error) => (None, error),
            FailureCause::Failed(class, error) => (Some(class.to_string()), error),
            FailureCause::Raised(exception) => {
                let said =
                    || Error::new(format!("{:.500}", self.str(exception).unwrap_or_default()));
                let error = error.unwrap_or_else(said);
                (Some(self.type_name(exception)), error)
            }
        };
        let reason = match class {
            Some(class) if error.reason().is_empty() => class,
            Some(class) if is_from_user => format!("{class}: {}", error.reason()),
            _ => error.reason().into(),
        };
        let line = |span: &Span| span.line_in(&self.text);
        let led = spans.iter().copied().dedup_by(|a, b| line(a) == line(b)).skip(1);
        let led = led.unique_by(line).collect_vec();
        let callers = led.iter().map(|span| format!("line {}", line(span))).join(", from ");
        let error = error.called_from(led).after_printing(self.printed());
        let error = error.in_layer(layer.as_ref().map(|&(_, built)| built));
        let built =
            layer.map(|(class, span)| format!("in the {class} built at line {}", line(&span)));
        let whence = built
            .into_iter()
            .chain((!callers.is_empty()).then(|| format!("called from {callers}")))
            .join("; ");
        let error =
            error.reworded(if whence.is_empty() { reason } else { format!("{reason} ({whence})") });
        spans.first().map_or(error.clone(), |&span| error.within(span))
    }
}
