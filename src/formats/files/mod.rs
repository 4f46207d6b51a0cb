//! Files of tensors, and ONNX models. Listing a file reads only its headers.

mod npy;
mod npz;
pub mod onnx;
mod png;
mod safetensors;
#[cfg(test)]
mod tests;
mod text;

use prost::bytes::Bytes;

use super::text::{Doubt, LabelJudge};
use crate::error::{Error, Result, refuse};
use crate::limits::MAX_FILE_BYTES;
use crate::tensor::{DType, Signature, Tensor, shape};

/// One tensor of a file. One that cannot be read is still listed, and is refused when it is read.
pub struct Entry {
    pub name: String,
    /// None for a type that tensors here do not have.
    pub dtype: Option<DType>,
    pub shape: Vec<u64>,
    /// A sentence on each thing in a text file that was skipped or filled in.
    pub notes: Vec<String>,
    pub doubts: Vec<Doubt>,
    /// The type that a printed tensor had, though its print may name none.
    pub implied: Option<DType>,
    read: Box<dyn Fn() -> Result<Tensor>>,
}

impl Entry {
    /// `read` is called only with a type that exists and a shape within the limits.
    fn new(
        name: &str,
        dtype: Result<DType>,
        shape: Vec<u64>,
        read: impl Fn(&Signature) -> Result<Tensor> + 'static,
    ) -> Self {
        let sizes = shape::checked(shape.iter().map(|&size| size.into()));
        let signature = dtype.clone().and_then(|dtype| Ok(Signature::new(dtype, sizes?)));
        let read = Box::new(move || read(&signature.clone()?));
        Self {
            name: name.into(),
            dtype: dtype.ok(),
            shape,
            notes: vec![],
            doubts: vec![],
            implied: None,
            read,
        }
    }

    pub fn read(&self) -> Result<Tensor> {
        (self.read)()
    }
}

/// Turns bytes into text. The host does this, since Rust's library for it would double the module's
/// size.
pub type Decode<'a> = &'a dyn Fn(&[u8]) -> String;

/// The extension of `file_name` says what the bytes are.
pub fn list(
    bytes: Bytes,
    file_name: &str,
    decode: Decode,
    judge: LabelJudge,
) -> Result<Vec<Entry>> {
    check_size("the file", bytes.len() as u64)?;
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    match extension.to_ascii_lowercase().as_str() {
        "npy" => Ok(vec![npy::entry(stem, bytes)?]),
        "npz" => npz::list(bytes),
        "safetensors" => safetensors::list(&bytes),
        "png" => png::list(stem, bytes),
        "pb" => Ok(vec![onnx::tensor_file(stem, bytes)?]),
        "onnx" => onnx::weights(bytes),
        "csv" | "tsv" | "txt" | "tab" | "dat" | "json" | "" => {
            Ok(vec![text::entry(stem, &bytes, decode, judge)?])
        }
        "pt" | "pth" | "pkl" | "pickle" | "ckpt" => {
            refuse!(
                "a .{extension} file is a Python pickle, which only Python can read. Save the tensor with np.save or safetensors"
            )
        }
        _ => refuse!(
            "a .{extension:.20} file cannot be read. The formats are npy, npz, safetensors, pb, onnx, csv, tsv, txt, json, png and jpeg"
        ),
    }
}

fn check_size(what: &str, bytes: u64) -> Result<()> {
    if bytes > MAX_FILE_BYTES {
        refuse!(as Limit, "{what} takes {bytes} bytes, past the limit of {MAX_FILE_BYTES} (512 MiB)");
    }
    Ok(())
}

/// Turns a library's error into a refusal of the file.
fn damaged<E: std::fmt::Display>(kind: &'static str) -> impl Fn(E) -> Error {
    move |cause| Error::new(format!("this is not {kind}, or it is damaged: {cause}"))
}

#[cfg(any(test, fuzzing))]
fn utf8(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

/// Reads all that can be read of some bytes, for fuzzers and tests. Returns how much that was.
#[cfg(any(test, fuzzing))]
pub fn exercise(bytes: &[u8], extension: &str) -> usize {
    if extension == "onnx" {
        let model = onnx::Model::new(bytes.to_vec());
        return model.map_or(0, |model| {
            model.report(onnx::Scope { all_nodes: true, with_cells: true }).nodes.len()
        });
    }
    let entries = list(
        bytes.to_vec().into(),
        &format!("file.{extension}"),
        &utf8,
        LabelJudge::new(Default::default(), true),
    )
    .unwrap_or_default();
    // A short JSON fill can ask for a large tensor, which is valid but slow.
    let is_small =
        |entry: &&Entry| extension != "txt" || entry.shape.iter().product::<u64>() < 1 << 16;
    entries.iter().filter(is_small).filter(|entry| entry.read().is_ok()).count()
}
