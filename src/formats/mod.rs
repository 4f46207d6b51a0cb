//! Reading and writing tensors and models. Text and saving are in the page's wasm module;
//! `files` needs heavier libraries, and is built into one of its own.

#[cfg(feature = "formats")]
pub mod files;
mod save;
mod text;

#[cfg(feature = "page")]
pub use self::text::{Records, read_records};
pub use self::{
    save::{SavedFormat, to_file},
    text::{
        Doubt, Edges, LabelJudge, TypedTensor, edited, from_text, from_text_with, is_editable,
        to_text,
    },
};
