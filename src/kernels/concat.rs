//! Joins tensors along an axis, straight into row-major order.

use crate::error::Result;
use crate::tensor::{Tensor, by_width, memory};

pub fn concat(parts: &[Tensor], axis: usize) -> Result<Tensor> {
    let (dtype, mut shape) = (parts[0].dtype(), parts[0].shape().to_vec());
    shape[axis] = parts.iter().map(|part| part.shape()[axis]).sum();
    let outer: usize = if shape.contains(&0) { 0 } else { shape[..axis].iter().product() };
    by_width!(dtype, W => {
        let parts = parts.iter().map(Tensor::words::<W>).collect::<Result<Vec<_>>>()?;
        let mut words = memory::reserve(shape.iter().product())?;
        for block in 0..outer {
            for part in &parts {
                let len = part.len() / outer;
                words.extend_from_slice(&part[block * len..][..len]);
            }
        }
        Ok(Tensor::from_words(dtype, &shape, words))
    })
}
