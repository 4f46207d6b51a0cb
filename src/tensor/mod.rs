//! Element types, shapes and the immutable [`Tensor`].

mod cells;
mod dtype;
mod element;
mod integers;
pub(crate) mod memory;
mod scalar;
pub(crate) mod shape;
mod strides;

use std::{borrow::Cow, fmt, sync::Arc};

use bytemuck::Pod;
use ndarray::{ArrayView4, Dimension, IxDyn};

pub use self::{dtype::DType, element::Element, scalar::Scalar};
use self::{element::Storage, memory::Lease, strides::Strides};
pub(crate) use self::{
    element::{Float, Word, append_if_32_bit, by_float, by_width},
    integers::{Bound, Seed, Whole},
    shape::{Lanes, Signature},
    strides::Window,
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
pub struct Tensor(Arc<Parts>);

struct Parts {
    dtype: DType,
    shape: IxDyn,
    size: usize,
    place: Place,
}

/// Where a tensor's cells lie.
enum Place {
    Own {
        storage: Storage,
        _lease: Lease,
    },
    /// In the storage of a tensor that has its own, from `first` on. Without strides they are in row-major order.
    Within {
        owner: Tensor,
        first: usize,
        strides: Option<Strides>,
    },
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
        if T::DTYPE != self.dtype() {
            refuse!("the tensor holds {}, not {}", self.dtype(), T::DTYPE);
        }
        memory::collected(self.words()?.iter().map(|&word| T::from_word(word)))
    }

    /// The type of the cells.
    pub fn dtype(&self) -> DType {
        self.0.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        self.0.shape.slice()
    }

    /// The number of cells.
    pub fn size(&self) -> usize {
        self.0.size
    }

    /// Of a tensor with the same signature.
    pub(crate) fn has_bits_of(&self, other: &Self) -> bool {
        by_width!(self.dtype(), W => matches!((self.words::<W>(), other.words::<W>()), (Ok(a), Ok(b)) if a == b))
    }

    pub(crate) fn signature(&self) -> Signature {
        Signature::new(self.dtype(), self.shape())
    }

    pub(crate) fn from_words<W: Word>(dtype: DType, shape: &[usize], words: Vec<W>) -> Self {
        assert!(words.len() == shape::size_of(shape), "a word for each cell");
        let _lease = Lease::new(size_of_val(&words[..]) as u64);
        Self::at_place(dtype, shape, Place::Own { storage: W::store(words), _lease })
    }

    fn at_place(dtype: DType, shape: &[usize], place: Place) -> Self {
        Self(Arc::new(Parts { dtype, shape: IxDyn(shape), size: shape::size_of(shape), place }))
    }

    /// The tensor that owns its storage, and where its cells lie there.
    #[inline]
    fn whereabouts(&self) -> (&Self, usize, Option<&Strides>) {
        match &self.0.place {
            Place::Own { .. } => (self, 0, None),
            Place::Within { owner, first, strides } => (owner, *first, strides.as_ref()),
        }
    }

    #[inline]
    fn own_words<W: Word>(&self) -> &[W] {
        let Place::Own { storage, .. } = &self.0.place else {
            unreachable!("an owner has storage")
        };
        W::stored(storage)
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
        if dtype == self.dtype() {
            return Ok(self.clone());
        }
        let cells = self.cells()?;
        Self::from_fn(&Signature::new(dtype, self.shape()), &mut |offset| cells.get(offset))
    }

    /// The cells' bits in row-major order, copied only if this is a strided view.
    pub(crate) fn words<W: Word>(&self) -> Result<Cow<'_, [W]>> {
        let (owner, first, strides) = self.whereabouts();
        Ok(match strides {
            None => Cow::Borrowed(&owner.own_words()[first..][..self.size()]),
            Some(strides) => Cow::Owned(strides.collect(owner.own_words(), first, self.shape())?),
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
        let (owner, first, None) = self.whereabouts() else { unreachable!("it is contiguous") };
        by_width!(self.dtype(), W => bytemuck::cast_slice(&owner.own_words::<W>()[first..][..self.size()]))
    }

    /// From numbers whose bits are those of `dtype`.
    pub(crate) fn from_numbers<T: Pod>(dtype: DType, shape: &[usize], cells: Vec<T>) -> Self {
        by_width!(dtype, W => Self::from_words::<W>(dtype, shape, bytemuck::cast_vec(cells)))
    }

    /// Reads one cell.
    pub(crate) fn at(&self, index: &[usize]) -> Scalar {
        let is_within = index.iter().zip(self.shape()).all(|(i, len)| i < len);
        assert!(is_within && index.len() == self.shape().len(), "the tensor has this cell");
        let (owner, first, strides) = self.whereabouts();
        let offset = match strides {
            None => first + shape::offset_of(index, self.shape()),
            Some(strides) => strides.offset_of(first, index),
        };
        self.dtype().decode(by_width!(self.dtype(), W => bits(owner.own_words::<W>()[offset])))
    }

    /// A strided view of the same storage.
    pub(crate) fn view(&self, windows: &[Window]) -> Self {
        let (owner, first, strides) = self.whereabouts();
        let strides = strides.cloned().unwrap_or_else(|| Strides::packed(self.shape()));
        let shape: Vec<_> = windows.iter().map(|window| window.count).collect();
        let (first, strides) = strides.through(first, windows);
        Self::at_place(self.dtype(), &shape, Place::Within { owner: owner.clone(), first, strides })
    }

    /// The same row-major sequence under another shape of equal size.
    pub(crate) fn with_shape(&self, shape: &[usize]) -> Result<Self> {
        assert!(shape::size_of(shape) == self.size(), "the shapes are of one size");
        Ok(match self.whereabouts() {
            (_, _, None) if shape == self.shape() => self.clone(),
            (owner, first, None) => {
                let place = Place::Within { owner: owner.clone(), first, strides: None };
                Self::at_place(self.dtype(), shape, place)
            }
            (_, _, Some(_)) => by_width!(self.dtype(), W => {
                Self::from_words(self.dtype(), shape, self.words::<W>()?.into_owned())
            }),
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
        by_width!(self.dtype(), W => {
            let words = self.words::<W>()?;
            let blocks = ArrayView4::from_shape(blocks, &words).expect("the blocks span the shape");
            let mut moved = memory::reserve(words.len())?;
            blocks.permuted_axes([0, 2, 1, 3]).iter().for_each(|&word| moved.push(word));
            Ok(Self::from_words(self.dtype(), &shape, moved))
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
