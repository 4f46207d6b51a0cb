//! NumPy's two generators: `RandomState` on the Mersenne Twister, and `default_rng` on PCG64.

use std::f64::consts::{FRAC_PI_2, SQRT_2};
use std::sync::LazyLock;

use rand_mt::Mt;
use rand_pcg::{Pcg64, rand_core::Rng};

use crate::error::{Result, refuse};
use crate::frameworks::random::{Law, floats, range_of};
use crate::kernels::{bits_as, from_bits};
use crate::tensor::{DType, Scalar, Signature, Tensor, memory};

#[derive(Clone)]
pub enum NumpyGenerator {
    /// `RandomState`, with any unused second number from a pair of normal draws.
    Legacy(Box<Mt>, Option<f64>),
    /// `default_rng`, with any unused upper half from a 64-bit draw.
    Modern(Pcg64, Option<u32>),
}

impl NumpyGenerator {
    pub fn legacy(seed: u32) -> Self {
        Self::Legacy(Mt::new(seed).into(), None)
    }

    pub fn new(seed: u128) -> Self {
        let words = seed_sequence(seed).map(u128::from);
        let wide =
            |i: usize| (words[i] | words[i + 1] << 32) << 64 | words[i + 2] | words[i + 3] << 32;
        Self::Modern(Pcg64::new(wide(0), wide(4)), None)
    }

    pub fn draw(&mut self, law: Law, of: &Signature, numbers: [Scalar; 2]) -> Result<Tensor> {
        let [first, second] = numbers.map(Scalar::to_f64);
        match law {
            Law::Uniform if of.dtype == DType::Float32 => {
                floats(of, |_| f64::from(self.word() >> 8) / f64::from(1 << 24))
            }
            Law::Uniform => floats(of, |_| first + (second - first) * self.unit()),
            Law::Normal if of.dtype == DType::Float64 => {
                floats(of, |_| first + second * self.normal())
            }
            Law::Integers if of.dtype.width() >= 4 => {
                let (least, span) = range_of(numbers)?;
                from_bits(of, |_| {
                    bits_as(of.dtype, Scalar::Int(least + i128::from(self.bounded(span))))
                })
            }
            Law::Normal | Law::Integers => {
                refuse!(as Unmodelled, "Tilescope has no model of NumPy's seeded draws in {}; draw without a dtype, and convert", of.dtype)
            }
            Law::Permutation => {
                let mut order = memory::collected(0..of.size() as u32)?;
                for i in (1..of.size()).rev() {
                    order.swap(i, self.masked(i as u64) as usize);
                }
                from_bits(of, |offset| bits_as(of.dtype, Scalar::Int(order[offset].into())))
            }
            Law::Bits | Law::Keys => refuse!("only JAX draws bits and keys"),
        }
    }

    fn word(&mut self) -> u32 {
        match self {
            Self::Legacy(twister, _) => twister.next_u32(),
            Self::Modern(pcg, half) => half.take().unwrap_or_else(|| {
                let bits = pcg.next_u64();
                *half = Some((bits >> 32) as u32);
                bits as u32
            }),
        }
    }

    fn wide(&mut self) -> u64 {
        match self {
            Self::Legacy(..) => u64::from(self.word()) << 32 | u64::from(self.word()),
            Self::Modern(pcg, _) => pcg.next_u64(),
        }
    }

    /// As few bits as can reach `most`, and how many those are.
    fn bits_for(&mut self, most: u64) -> (u64, u32) {
        if most <= u32::MAX.into() { (self.word().into(), 32) } else { (self.wide(), 64) }
    }

    fn unit(&mut self) -> f64 {
        let digits = match self {
            Self::Legacy(..) => u64::from(self.word() >> 5) << 26 | u64::from(self.word() >> 6),
            Self::Modern(..) => self.wide() >> 11,
        };
        digits as f64 / (1_u64 << 53) as f64
    }

    /// Draws from 0 to `most`, by drawing again while the low bits are too large.
    fn masked(&mut self, most: u64) -> u64 {
        loop {
            let drawn = self.bits_for(most).0 & u64::MAX >> most.leading_zeros();
            if drawn <= most {
                return drawn;
            }
        }
    }

    /// Draws from 0 to `most`. `default_rng` uses Lemire's method.
    fn bounded(&mut self, most: u64) -> u64 {
        match self {
            _ if most == 0 => 0,
            Self::Legacy(..) => self.masked(most),
            Self::Modern(..) => loop {
                let ((bits, width), count) = (self.bits_for(most), u128::from(most) + 1);
                let product = u128::from(bits) * count;
                if product % (1 << width) >= (1 << width) % count {
                    return (product >> width) as u64;
                }
            },
        }
    }

    fn normal(&mut self) -> f64 {
        let Self::Legacy(_, spare) = self else { return self.ziggurat() };
        if let Some(spare) = spare.take() {
            return spare;
        }
        // Marsaglia's polar method.
        loop {
            let [x, y] = [(); 2].map(|()| 2.0 * self.unit() - 1.0);
            let square = x * x + y * y;
            if let (true, Self::Legacy(_, spare)) = (0.0 < square && square < 1.0, &mut *self) {
                let factor = (-2.0 * libm::log(square) / square).sqrt();
                *spare = Some(factor * x);
                return factor * y;
            }
        }
    }

    /// Marsaglia and Tsang's ziggurat method, with 256 layers of equal area.
    fn ziggurat(&mut self) -> f64 {
        loop {
            let bits = self.wide();
            let (layer, digits) = (bits as usize & 0xff, bits >> 9 & ((1 << 52) - 1));
            let signed = |x: f64, bit: u64| if bit & 1 == 1 { -x } else { x };
            let x = digits as f64 / (1_u64 << 52) as f64 * WIDTHS[layer];
            let inner = if layer == 0 {
                TAIL
            } else if layer == 1 {
                0.0
            } else {
                WIDTHS[layer - 1]
            };
            if x < inner {
                return signed(x, bits >> 8);
            }
            if layer == 0 {
                loop {
                    let beyond = -libm::log1p(-self.unit()) / TAIL;
                    if -2.0 * libm::log1p(-self.unit()) > beyond * beyond {
                        return signed(TAIL + beyond, digits >> 8);
                    }
                }
            }
            let (floor, ceiling) = (bell(WIDTHS[layer]), bell(inner));
            if (ceiling - floor) * self.unit() + floor < bell(x) {
                return signed(x, bits >> 8);
            }
        }
    }
}

/// Where the bottom layer's tail begins.
const TAIL: f64 = 3.654_152_885_361_009;

fn bell(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

/// Layer 0 is the bottom one, widened to stand for its tail too. The rest go from the top down.
static WIDTHS: LazyLock<[f64; 256]> = LazyLock::new(|| {
    let area = TAIL * bell(TAIL) + FRAC_PI_2.sqrt() * libm::erfc(TAIL / SQRT_2);
    let mut widths = [TAIL; 256];
    widths[0] = area / bell(TAIL);
    for layer in (1..255).rev() {
        let below = widths[layer + 1];
        widths[layer] = (-2.0 * libm::log(area / below + bell(below))).sqrt();
    }
    widths
});

/// The eight words that NumPy's `SeedSequence` makes of a seed.
fn seed_sequence(seed: u128) -> [u32; 8] {
    let hasher = |mut factor: u32, step: u32| {
        move |word: u32| {
            let mixed = word ^ factor;
            factor = factor.wrapping_mul(step);
            let product = mixed.wrapping_mul(factor);
            product ^ product >> 16
        }
    };
    let mut hash = hasher(0x43b0_d7e5, 0x931e_8875);
    let mut pool: [u32; 4] = std::array::from_fn(|i| hash((seed >> (32 * i)) as u32));
    for (from, to) in itertools::iproduct!(0..4, 0..4).filter(|(from, to)| from != to) {
        let kept = pool[to].wrapping_mul(0xca01_f9dd);
        let mixed = kept.wrapping_sub(hash(pool[from]).wrapping_mul(0x4973_f715));
        pool[to] = mixed ^ mixed >> 16;
    }
    let mut hash = hasher(0x8b51_f9dd, 0x58f3_8ded);
    std::array::from_fn(|i| hash(pool[i % 4]))
}
