//! Element types, shapes and the immutable [`Tensor`].

mod cells;
mod dtype;
mod element;
mod integers;
pub(crate) mod memory;
mod scalar;
pub(crate) mod shape;

use std::{borrow::Cow, fmt, sync::Arc};

use bytemuck::Pod;
use ndarray::{ArcArray, ArrayView4, IxDyn, Slice};

pub use self::{dtype::DType, element::Element, scalar::Scalar};
use self::{element::Storage, memory::Lease};
pub(crate) use self::{
    element::{Float, Word, by_float, by_width},
    integers::{Bound, Seed, Whole},
    shape::{Lanes, Signature},
};
use crate::error::{At, Result, refuse};

/// An immutable array of rank 0 to 8. Clones and in-place views share their storage.
///
/// ```
/// use tilescope::{DType, Tensor};
///
/// let x = Tensor::from_vec(&[2, 3], vec![1_i32, 2, 3, 4, 5, 6])?;
/// assert_eq!((x.dtype(), x.shape(), x.size()), (DType::Int32, &[2, 3][..], 6));
/// assert_eq!(x.to_vec::<i32>()?[4], 5);
/// # Ok::<(), tilescope::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor {
    dtype: DType,
    storage: Storage,
    lease: Arc<Lease>,
}

impl Tensor {
    /// Makes a tensor from its cells in row-major order.
    pub fn from_vec<T: Element>(shape: &[usize], data: Vec<T>) -> Result<Self> {
        let shape = shape::checked(shape.iter().map(|&size| size as i128)).at("shape")?;
        check_cell_count(&shape, data.len())?;
        Ok(Self::from_words(T::DTYPE, &shape, data.into_iter().map(T::to_word).collect()))
    }

    /// A row-major copy of the cells. `T` must match the element type.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        if T::DTYPE != self.dtype {
            refuse!("the tensor holds {}, not {}", self.dtype, T::DTYPE);
        }
        memory::collected(self.words()?.iter().map(|&word| T::from_word(word)))
    }

    /// The type of the cells.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        by_width!(self.dtype, W => W::stored(&self.storage).shape())
    }

    /// The number of cells.
    pub fn size(&self) -> usize {
        self.shape().iter().product()
    }

    /// Of a tensor with the same signature.
    pub(crate) fn has_bits_of(&self, other: &Self) -> bool {
        by_width!(self.dtype, W => W::stored(&self.storage) == W::stored(&other.storage))
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature::new(self.dtype, self.shape())
    }

    pub(crate) fn from_words<W: Word>(dtype: DType, shape: &[usize], words: Vec<W>) -> Self {
        let lease = Arc::new(Lease::new(size_of_val(&words[..]) as u64));
        let array = ArcArray::from_shape_vec(IxDyn(shape), words).expect("a word for each cell");
        Self { dtype, storage: W::store(array), lease }
    }

    pub(crate) fn from_floats<F: Float>(shape: &[usize], cells: Vec<F>) -> Self {
        Self::from_words::<F::Word>(F::DTYPE, shape, bytemuck::cast_vec(cells))
    }

    /// From cells stored little-endian, as files hold them.
    #[cfg(feature = "formats")]
    pub(crate) fn from_le_bytes(of: &Signature, bytes: &[u8]) -> Result<Self> {
        if bytes.len() as u64 != of.bytes() {
            refuse!("{of} takes {} bytes, but the file holds {} for it", of.bytes(), bytes.len());
        }
        let is_bool = of.dtype == DType::Bool;
        by_width!(of.dtype, W => {
            let word = |cell: &[u8]| W::from_le(bytemuck::pod_read_unaligned(cell));
            let words = bytes.chunks_exact(size_of::<W>()).map(word);
            let words = words.map(|word| if is_bool { word.min(1) } else { word });
            Ok(Self::from_words(of.dtype, &of.shape, memory::collected(words)?))
        })
    }

    /// A tensor whose every cell has these bits.
    pub(crate) fn full(of: &Signature, bits: u64) -> Result<Self> {
        by_width!(of.dtype, W => {
            let words = memory::filled(of.size(), W::from_low_bits(bits))?;
            Ok(Self::from_words(of.dtype, &of.shape, words))
        })
    }

    /// Asks for each cell by its offset. A value that does not fit is refused at `[offset]`.
    pub(crate) fn from_fn(of: &Signature, cell: &mut dyn FnMut(usize) -> Scalar) -> Result<Self> {
        by_width!(of.dtype, W => {
            let mut words = memory::reserve(of.size())?;
            for offset in 0..of.size() {
                let bits = of.dtype.encode(cell(offset)).at(format_args!("[{offset}]"))?;
                words.push(W::from_low_bits(bits));
            }
            Ok(Self::from_words(of.dtype, &of.shape, words))
        })
    }

    /// The same numbers in another element type. One that an integer type cannot hold is refused.
    pub(crate) fn in_type(&self, dtype: DType) -> Result<Self> {
        if dtype == self.dtype {
            return Ok(self.clone());
        }
        let cells = self.cells()?;
        Self::from_fn(&Signature::new(dtype, self.shape()), &mut |offset| cells.get(offset))
    }

    /// The cells' bits in row-major order, copied only if this is a strided view.
    pub(crate) fn words<W: Word>(&self) -> Result<Cow<'_, [W]>> {
        let array = W::stored(&self.storage);
        Ok(match array.as_slice() {
            Some(words) => Cow::Borrowed(words),
            None => Cow::Owned(memory::collected(array.iter().copied())?),
        })
    }

    pub(crate) fn floats<F: Float>(&self) -> Result<Cow<'_, [F]>> {
        Ok(match self.words::<F::Word>()? {
            Cow::Borrowed(words) => Cow::Borrowed(bytemuck::cast_slice(words)),
            Cow::Owned(words) => Cow::Owned(bytemuck::cast_vec(words)),
        })
    }

    /// The tensor itself, or a row-major copy if it is a strided view.
    pub(crate) fn contiguous(&self) -> Result<Self> {
        self.with_shape(self.shape())
    }

    /// The cells of a [`Self::contiguous`] tensor, as numbers of its width.
    pub(crate) fn contiguous_as<T: Pod>(&self) -> &[T] {
        by_width!(self.dtype, W => {
            bytemuck::cast_slice(W::stored(&self.storage).as_slice().expect("it is contiguous"))
        })
    }

    /// From numbers whose bits are those of `dtype`.
    pub(crate) fn from_numbers<T: Pod>(dtype: DType, shape: &[usize], cells: Vec<T>) -> Self {
        by_width!(dtype, W => Self::from_words::<W>(dtype, shape, bytemuck::cast_vec(cells)))
    }

    /// Reads one cell.
    pub(crate) fn at(&self, index: &[usize]) -> Scalar {
        self.dtype.decode(by_width!(self.dtype, W => bits(W::stored(&self.storage)[index])))
    }

    /// A strided view of the same storage.
    pub(crate) fn view(&self, slices: &[Slice]) -> Self {
        let storage = by_width!(self.dtype, W => {
            let mut array = W::stored(&self.storage).clone();
            array.slice_each_axis_inplace(|axis| slices[axis.axis.index()]);
            W::store(array)
        });
        Self { storage, dtype: self.dtype, lease: self.lease.clone() }
    }

    /// The same row-major sequence under another shape of equal size.
    pub(crate) fn with_shape(&self, shape: &[usize]) -> Result<Self> {
        by_width!(self.dtype, W => {
            Ok(match W::stored(&self.storage).clone().into_shape_with_order(shape) {
                Ok(array) => Self { storage: W::store(array), ..self.clone() },
                Err(_) => Self::from_words(self.dtype, shape, self.words::<W>()?.into_owned()),
            })
        })
    }

    /// Moves one axis to another position, as NumPy's `moveaxis` does.
    pub(crate) fn move_axis(&self, from: usize, to: usize) -> Result<Self> {
        let mut shape = self.shape().to_vec();
        // The moved axis trades places with the block of axes that it passes.
        let (start, end) = (from.min(to), from.max(to) + 1);
        let middle = if from < to { from + 1 } else { from };
        let blocks = [0..start, start..middle, middle..end, end..shape.len()]
            .map(|axes| shape[axes].iter().product::<usize>());
        shape[start..end].rotate_left(middle - start);
        by_width!(self.dtype, W => {
            let words = self.words::<W>()?;
            let blocks = ArrayView4::from_shape(blocks, &words).expect("the blocks span the shape");
            let mut moved = memory::reserve(words.len())?;
            blocks.permuted_axes([0, 2, 1, 3]).iter().for_each(|&word| moved.push(word));
            Ok(Self::from_words(self.dtype, &shape, moved))
        })
    }
}

fn bits(word: impl Word) -> u64 {
    word.into()
}

pub(crate) fn check_cell_count(shape: &[usize], given: usize) -> Result<()> {
    let size: usize = shape.iter().product();
    if given != size {
        let shape = shape::describe(shape);
        refuse!(at "data", "shape {shape} takes {size} values, but there are {given}");
    }
    Ok(())
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Tensor({})", self.signature())
    }
}
