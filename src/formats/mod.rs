//! Reading and writing tensors and models. Text and saving are in the main wasm module; `files`
//! needs heavier libraries, and is built into a second one.

#[cfg(feature = "formats")]
pub mod files;
mod save;
mod text;

pub use self::{
    save::to_file,
    text::{edited, from_text, to_text},
};
