//! PNG images, with every stored level as it is. A browser's own decoder cuts levels to 8 bits, and
//! changes colours under low alpha.

use std::io::Cursor;

use ::png::{BitDepth, ColorType, Decoder, Limits, OutputInfo, Transformations};
use prost::bytes::Bytes;

use super::{Entry, damaged};
use crate::error::Result;
use crate::limits::MAX_FILE_BYTES;
use crate::tensor::{DType, Tensor, Word, memory, shape};

const KIND: &str = "a PNG image";

/// The colours and, if they come from a palette, each pixel's index in it, which is how a
/// segmentation mask keeps its labels.
pub fn list(name: &str, file: Bytes) -> Result<Vec<Entry>> {
    let (stored, info) = decode(&file, Transformations::EXPAND)?;
    let colours = match info.bit_depth {
        BitDepth::Sixteen => {
            let level = |i: usize| u16::from_be_bytes([stored[2 * i], stored[2 * i + 1]]);
            colours(DType::Uint16, &info, level, u16::MAX)
        }
        _ => colours(DType::Uint8, &info, |i| stored[i], u8::MAX),
    }?;
    let sizes: Vec<u64> = colours.shape().iter().map(|&size| size as u64).collect();
    let mut entries =
        vec![Entry::new(name, Ok(colours.dtype()), sizes.clone(), move |_| Ok(colours.clone()))];
    let mut decoder = Decoder::new(Cursor::new(&file[..]));
    if decoder.read_header_info().map_err(damaged(KIND))?.color_type == ColorType::Indexed {
        let name = format!("{name} (palette indices)");
        entries
            .push(Entry::new(&name, Ok(DType::Uint8), sizes[..2].into(), move |_| indices(&file)));
    }
    Ok(entries)
}

fn decode(file: &[u8], transformations: Transformations) -> Result<(Vec<u8>, OutputInfo)> {
    let limits = Limits { bytes: MAX_FILE_BYTES as usize };
    let mut decoder = Decoder::new_with_limits(Cursor::new(file), limits);
    decoder.set_transformations(transformations);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged(KIND))?.size();
    shape::checked([height.into(), width.into(), 3])?;
    let mut reader = decoder.read_info().map_err(damaged(KIND))?;
    let size = reader.output_buffer_size().expect("a shape within the limits fits in memory");
    let mut stored = memory::zeroed(size)?;
    let info = reader.next_frame(&mut stored).map_err(damaged(KIND))?;
    Ok((stored, info))
}

/// Height × width × 3, or × 4 if any pixel is transparent. Grey fills all three colours.
fn colours<W: Word + PartialEq>(
    dtype: DType,
    info: &OutputInfo,
    level: impl Fn(usize) -> W,
    opaque: W,
) -> Result<Tensor> {
    let samples = info.color_type.samples();
    let pixels = info.width as usize * info.height as usize;
    let (has_alpha, alpha) = (samples.is_multiple_of(2), samples - 1);
    let is_transparent = has_alpha && (0..pixels).any(|i| level(i * samples + alpha) != opaque);
    let sources = if samples < 3 { [0, 0, 0, alpha] } else { [0, 1, 2, alpha] };
    let sources = &sources[..if is_transparent { 4 } else { 3 }];
    let shape = shape::checked([info.height.into(), info.width.into(), sources.len() as i128])?;
    let mut levels = memory::reserve(pixels * sources.len())?;
    for pixel in 0..pixels {
        for source in sources {
            levels.push(level(pixel * samples + source));
        }
    }
    Ok(Tensor::from_words(dtype, &shape, levels))
}

/// Indices of fewer than 8 bits are packed from each byte's high end, and each row starts a byte.
fn indices(file: &[u8]) -> Result<Tensor> {
    let (stored, info) = decode(file, Transformations::IDENTITY)?;
    let (bits, width, height) =
        (info.bit_depth as usize, info.width as usize, info.height as usize);
    let index = |pixel: usize| {
        let (row, bit) = (pixel / width, pixel % width * bits);
        (stored[row * info.line_size + bit / 8] << (bit % 8)) >> (8 - bits)
    };
    let indices = memory::collected((0..width * height).map(index))?;
    Ok(Tensor::from_words(DType::Uint8, &[height, width], indices))
}
