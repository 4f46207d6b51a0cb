//! Strings, and printing.

use std::rc::Rc;

use super::Native;
use crate::limits::MAX_PRINTED_BYTES;
use crate::python::{Machine, Outcome, Value, fail};
use crate::tensor::Scalar;

pub static NATIVES: &[Native] = &[
    Native("str._make", 0..=1, |m, [value, ..]| {
        value.bound().map_or(Ok(String::new()), |value| m.str(value)).map(|text| m.new_text(&text))
    }),
    Native("_repr", 1..=1, |m, [value, ..]| m.repr(value).map(|text| m.new_text(&text))),
    Native("format", 1..=2, |m, [value, spec, ..]| {
        let spec = spec.bound().unwrap_or_else(|| m.new_text(""));
        m.format(value, spec)
    }),
    Native("_write", 1..=1, |m, [text, ..]| {
        let text = m.text_of(text)?;
        if m.printed.len() + text.len() > MAX_PRINTED_BYTES {
            fail!(as Limit, "the code prints more than {MAX_PRINTED_BYTES} bytes, which is the limit");
        }
        m.printed += &text;
        Ok(Value::None)
    }),
    Native("_printed_length", 0..=0, |m, _| Ok(m.printed.len().into())),
    Native("ord", 1..=1, |m, [text, ..]| match read(m, text)?.chars().collect::<Vec<_>>()[..] {
        [letter] => Ok(Value::Int(u32::from(letter).into())),
        ref letters => fail!(
            TypeError,
            "ord() expected a character, but string of length {} found",
            letters.len()
        ),
    }),
    Native("chr", 1..=1, |m, [code, ..]| {
        match u32::try_from(m.index(code)?).ok().and_then(char::from_u32) {
            Some(letter) => Ok(m.new_text(&letter.to_string())),
            None => fail!(ValueError, "chr() arg not in range(0x110000)"),
        }
    }),
    Native("_join", 2..=2, |m, [separator, parts, ..]| {
        let separator = m.text_of(separator)?;
        let parts: Vec<_> =
            m.items(parts)?.into_iter().map(|part| m.text_of(part)).collect::<Outcome<_>>()?;
        m.heap
            .make_room(parts.iter().map(|part| (part.len() + separator.len()) as u64).sum(), 1)?;
        Ok(m.new_text(&parts.join(&separator)))
    }),
    Native("_split", 3..=3, |m, [text, separator, most, ..]| {
        let (text, most) = (read(m, text)?, usize::try_from(m.index(most)?).unwrap_or(usize::MAX));
        m.make_room(text.len().min(most) as u64 / 4)?;
        let parts: Vec<&str> =
            match separator.given().map(|separator| m.text_of(separator)).transpose()? {
                Some(separator) if separator.is_empty() => fail!(ValueError, "empty separator"),
                Some(separator) => text.splitn(most.saturating_add(1), &*separator).collect(),
                None => {
                    let mut words: Vec<_> = text.split_whitespace().take(most).collect();
                    let end = words
                        .last()
                        .map_or(0, |last| last.as_ptr().addr() + last.len() - text.as_ptr().addr());
                    words.extend(Some(text[end..].trim_start()).filter(|rest| !rest.is_empty()));
                    words
                }
            };
        m.make_room(5 * parts.len() as u64)?;
        let parts = parts.into_iter().map(|part| m.new_text(part)).collect();
        Ok(m.new_list(parts))
    }),
    Native("str.lstrip", 1..=2, |m, [text, letters, ..]| strip(m, text, letters, true)),
    Native("str.rstrip", 1..=2, |m, [text, letters, ..]| strip(m, text, letters, false)),
    Native("str.upper", 1..=1, |m, [text, ..]| {
        read(m, text).map(|text| m.new_text(&text.to_uppercase()))
    }),
    Native("str.lower", 1..=1, |m, [text, ..]| {
        read(m, text).map(|text| m.new_text(&text.to_lowercase()))
    }),
    Native("str.isalpha", 1..=1, |m, [text, ..]| is_all(m, text, char::is_alphabetic)),
    Native("str.isalnum", 1..=1, |m, [text, ..]| is_all(m, text, char::is_alphanumeric)),
    Native("str.isnumeric", 1..=1, |m, [text, ..]| is_all(m, text, char::is_numeric)),
    Native("str.isspace", 1..=1, |m, [text, ..]| is_all(m, text, char::is_whitespace)),
    Native("_read_float", 1..=1, |m, [text, ..]| {
        Ok(read(m, text)?.trim().replace('_', "").parse().map_or(Value::None, Value::Float))
    }),
    Native("_read_int", 2..=2, |m, [text, radix, ..]| {
        let radix = m.index(radix)?.clamp(2, 36) as u32;
        match i128::from_str_radix(&read(m, text)?.trim().replace('_', ""), radix) {
            Ok(whole) => Ok(m.new_number(Scalar::Int(whole))),
            Err(error)
                if matches!(
                    error.kind(),
                    std::num::IntErrorKind::PosOverflow | std::num::IntErrorKind::NegOverflow
                ) =>
            {
                fail!(as Limit, "this whole number is past 128 bits")
            }
            Err(_) => Ok(Value::None),
        }
    }),
];

/// Returns a string's text, and counts the work of going through it.
fn read(m: &mut Machine, text: Value) -> Outcome<Rc<str>> {
    let text = m.text_of(text)?;
    m.spend(text.len() as u64 / 2).map(|()| text)
}

fn strip(m: &mut Machine, text: Value, letters: Value, is_start: bool) -> Outcome {
    let (text, letters) =
        (read(m, text)?, letters.given().map(|letters| m.text_of(letters)).transpose()?);
    m.spend(text.len() as u64 * letters.as_ref().map_or(0, |letters| letters.len() as u64 / 64))?;
    let goes = |letter: char| {
        letters.as_ref().map_or(letter.is_whitespace(), |letters| letters.contains(letter))
    };
    Ok(m.new_text(if is_start {
        text.trim_start_matches(goes)
    } else {
        text.trim_end_matches(goes)
    }))
}

fn is_all(m: &mut Machine, text: Value, is_so: fn(char) -> bool) -> Outcome {
    read(m, text).map(|text| (!text.is_empty() && text.chars().all(is_so)).into())
}
