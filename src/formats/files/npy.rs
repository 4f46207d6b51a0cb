//! NumPy's `.npy`, versions 1 to 3.

use std::io::Read;

use prost::bytes::Bytes;

use super::{Entry, damaged};
use crate::error::{Error, Result, refuse};
use crate::formats::save::{NPY_MAGIC, NPY_TYPES};
use crate::tensor::{DType, Signature, Tensor, memory};

/// NumPy itself distrusts headers past 10,000 bytes. Only record types come near that.
const MAX_HEADER_BYTES: u64 = 1 << 20;

pub struct Header {
    dtype: Result<DType>,
    shape: Vec<u64>,
    big_endian: bool,
    fortran_order: bool,
}

pub fn entry(name: &str, file: Bytes) -> Result<Entry> {
    let mut rest = &file[..];
    let header = Header::read(&mut rest)?;
    let cells = file.slice_ref(rest);
    Ok(header.entry(name, move |_| Ok(cells.clone())))
}

impl Header {
    /// Leaves `file` at the first cell.
    pub fn read(file: &mut dyn Read) -> Result<Self> {
        let mut take = |count: u64| {
            let mut bytes = vec![];
            file.take(count).read_to_end(&mut bytes).map_err(damaged("a .npy file"))?;
            if bytes.len() as u64 != count {
                refuse!("the file ends inside its .npy header");
            }
            Ok(bytes)
        };
        let start = take(8)?;
        let length_bytes = match start.strip_prefix(NPY_MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            Some([major, _]) => {
                refuse!("this is .npy version {major}, and only versions 1 to 3 exist")
            }
            _ if start[0] == 0x80 => refuse!(
                "this is a Python pickle, which only Python can read. Save the array with np.save"
            ),
            _ => refuse!("this is not a .npy file: it does not start with NumPy's mark"),
        };
        let length =
            take(length_bytes)?.iter().rfold(0, |length, &byte| length << 8 | u64::from(byte));
        if length > MAX_HEADER_BYTES {
            refuse!(as Limit, "the .npy header claims {length} bytes, past the limit of {MAX_HEADER_BYTES}");
        }
        let text = String::from_utf8_lossy(&take(length)?).replace('"', "'").replace(' ', "");
        Self::parse(&text).ok_or_else(|| {
            Error::new(format!("the .npy header cannot be read: {:.120}", text.trim()))
        })
    }

    /// The header is a Python dict with three keys, in any order.
    fn parse(text: &str) -> Option<Self> {
        let value = |key: &str| Some(text.rsplit_once(&format!("'{key}':"))?.1);
        let sizes = value("shape")?.strip_prefix('(')?.split_once(')')?.0.split_terminator(',');
        // Python 2 wrote `3L` and `u'<f4'`.
        let shape =
            sizes.map(|size| size.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
        let descr = value("descr")?.trim_start_matches('u');
        let descr =
            descr.strip_prefix('\'').and_then(|rest| rest.split('\'').next()).unwrap_or("V");
        let order = value("fortran_order")?;
        let fortran_order = ["False", "True"].iter().position(|word| order.starts_with(word))? == 1;
        Some(Self { dtype: dtype(descr), shape, big_endian: descr.starts_with('>'), fortran_order })
    }

    /// Makes the entry for this header. `cells` returns what follows the header, and is told the
    /// most bytes that are needed.
    pub fn entry(self, name: &str, cells: impl Fn(u64) -> Result<Bytes> + 'static) -> Entry {
        let Self { dtype, shape, big_endian, fortran_order } = self;
        Entry::new(name, dtype, shape, move |of| {
            let mut bytes = cells(of.bytes())?;
            bytes.truncate(of.bytes() as usize);
            if big_endian {
                let mut swapped = memory::collected(bytes.iter().copied())?;
                swapped.chunks_mut(of.dtype.width()).for_each(<[u8]>::reverse);
                bytes = swapped.into();
            }
            if !fortran_order {
                return Tensor::from_le_bytes(of, &bytes);
            }
            let reversed =
                Signature::new(of.dtype, of.shape.iter().rev().copied().collect::<Vec<_>>());
            let stored = Tensor::from_le_bytes(&reversed, &bytes)?;
            (0..of.rank()).try_fold(stored, |tensor, axis| tensor.move_axis(of.rank() - 1, axis))
        })
    }
}

fn dtype(descr: &str) -> Result<DType> {
    // NumPy also takes C's one-letter codes, and other writers use them.
    let code = match descr.trim_start_matches(['<', '>', '|', '=']) {
        "?" => "b1",
        "b" => "i1",
        "B" => "u1",
        "h" => "i2",
        "H" => "u2",
        "i" => "i4",
        "I" => "u4",
        "q" => "i8",
        "Q" => "u8",
        "e" => "f2",
        "f" => "f4",
        "d" => "f8",
        sized => sized,
    };
    if let Some((_, dtype)) = NPY_TYPES.into_iter().find(|&(known, _)| known == code) {
        return Ok(dtype);
    }
    let kind = match code.chars().next() {
        Some('O') => "pickled Python objects",
        Some('V') if code == "V2" => {
            "raw 2-byte records, which is how NumPy saves bfloat16. Cast it to float32 first"
        }
        Some('V') => "a record type. Save one field at a time",
        Some('c') => "complex numbers",
        Some('U' | 'S') => "strings",
        Some('M' | 'm') => "dates or durations",
        _ => refuse!("the array's type is {descr:.20}, which tensors here do not have"),
    };
    refuse!("the array holds {kind}")
}
