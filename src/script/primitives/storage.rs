//! The primitives that share a tensor's storage, or write to it.

use super::arguments::{array_of, failure, library_of, read, term};
use super::{STEP_WORK, runtime};
use crate::ops::Scatter;
use crate::python::{Native, Value, fail};
use crate::script::arrays::Sharing;

pub static STORAGE: &[Native] = &[
    Native("alias", 3..=3, |m, [x, class, sharing, ..]| {
        let (x, library) = (array_of(m, x)?, library_of(m, class)?);
        let sharing = match &*m.text_of(sharing)? {
            "copy" => None,
            "view" => Some(Sharing::View { is_recorded: true }),
            "detached" => Some(Sharing::Detached),
            "unnoticed" => Some(Sharing::Unnoticed),
            other => fail!(ValueError, "there is no sharing {other:.20}"),
        };
        m.spend(40)?;
        let alias = runtime(m)?.alias(x, library, sharing)?;
        m.new_foreign(class, alias.0)
    }),
    Native("rebind", 2..=2, |m, [x, other, ..]| {
        let (_, other) = (array_of(m, x)?, array_of(m, other)?);
        m.set_foreign(x, other.0);
        runtime(m)?.written = Some(runtime(m)?.root(other));
        Ok(x)
    }),
    Native("storage", 1..=1, |m, [x, ..]| {
        let x = array_of(m, x)?;
        let saved = runtime(m)?.saved(x);
        Ok(m.new_tuple(vec![
            Value::Int(saved.base.0.into()),
            Value::Int(saved.known_writes.into()),
        ]))
    }),
    Native("offsets", 1..=1, |m, [x, ..]| {
        let array = array_of(m, x)?;
        let offsets = runtime(m)?.offsets(array)?;
        let class = m.special(x, "_plain").unwrap_or(Value::None);
        m.new_foreign(class, offsets.0)
    }),
    Native("write", 2..=4, |m, [target, value, offsets, options, ..]| {
        let (array, value) = (array_of(m, target)?, term(m, value)?);
        let offsets = offsets.given().map(|offsets| array_of(m, offsets)).transpose()?;
        let how = options.given().map_or(Ok(Scatter::default()), |options| read(m, options))?;
        m.spend(STEP_WORK)?;
        runtime(m)?
            .write(array, value, offsets, how)
            .map(|()| target)
            .map_err(|error| failure(m, target, error))
    }),
];
