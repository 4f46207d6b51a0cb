//! Text files: tables, nested lists, prints, and tensors as scenes write them.

use super::{Decode, Entry};
use crate::error::{Result, refuse};
use crate::formats::text::{MAX_TEXT_BYTES, from_text};
use crate::scene::{Source, json};

pub fn entry(name: &str, file: &[u8], decode: Decode) -> Result<Entry> {
    if file.len() > MAX_TEXT_BYTES {
        refuse!(
            "the text takes {} bytes, past the limit of {MAX_TEXT_BYTES} (32 MiB). Save it as .npy",
            file.len()
        );
    }
    let text = decode(file);
    let sizes = |shape: &[usize]| shape.iter().map(|&size| size as u64).collect();
    if text.trim_start().starts_with('{') {
        let source = Source::from_json(json::parse(&text)?)?;
        let of = source.signature();
        return Ok(Entry::new(name, Ok(of.dtype), sizes(&of.shape), move |_| source.build()));
    }
    let read = from_text(&text)?;
    let skipped = read.skipped.clone();
    let entry =
        Entry::new(name, Ok(read.element_type()), sizes(&read.shape), move |_| read.build());
    Ok(Entry { skipped, ..entry })
}
