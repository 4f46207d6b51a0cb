//! Text files: tables, nested lists, prints, and tensors as scenes write them.

use super::{Decode, Entry};
use crate::error::Result;
use crate::formats::text::{LabelJudge, check_cells, from_text_with};
use crate::limits::MAX_RANK;
use crate::scene::{Source, json};

pub fn entry(name: &str, file: &[u8], decode: Decode, judge: LabelJudge) -> Result<Entry> {
    let text = decode(file);
    if text.trim_start().starts_with('{') {
        // Commas separate the cells, but also the sizes and the three keys.
        check_cells(text.matches(',').count().saturating_sub(MAX_RANK + 2))?;
        return Ok(source_entry(name, Source::from_json(json::parse(&text)?)?));
    }
    let read = from_text_with(&text, judge)?;
    let entry = source_entry(name, Source::Tensor(read.build()?));
    Ok(Entry { notes: read.notes, doubts: read.doubts, implied: read.implied, ..entry })
}

fn source_entry(name: &str, source: Source) -> Entry {
    let of = source.signature();
    let shape = of.shape.iter().map(|&size| size as u64).collect();
    Entry::new(name, Ok(of.dtype), shape, move |_| source.build())
}
