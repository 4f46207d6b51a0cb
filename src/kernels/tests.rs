//! The `simd` crate's loops, past the edges of their blocks and at the values that they treat apart.

use itertools::{Itertools, iproduct};
use ndarray::{Array2, ShapeBuilder};
use simd::exp::{Exp, TAME, exponentiate};
use simd::product::{Matrix, Multiplier, Sums};
use simd::random::{TileStreams, WORKERS, split_mix};
use wide::f32x4;

use super::{Sample, interpolate, permute, standardize};
use crate::tensor::{DType, Tensor};
use crate::testing::test;
use crate::{ArgReduce, Combining, Gelu, Scan, Scatter, Sort, TakeAlong};

/// Seeded cells from −1 to 1.
fn noise(count: usize) -> impl Iterator<Item = f32> {
    (0..count as u64).map(|i| (split_mix(7, i) >> 40) as f32 / (1 << 23) as f32 - 1.0)
}

fn floats(shape: &[usize], cell: impl Fn(f32) -> f32) -> Tensor {
    Tensor::from_vec(shape, noise(shape.iter().product()).map(cell).collect()).unwrap()
}

fn numbers(tensor: Tensor) -> Vec<f64> {
    tensor.in_type(DType::Float64).unwrap().to_vec().unwrap()
}

/// What `work` makes of a float32 tensor, beside what it makes of the same cells in float64.
fn in_both_types(
    x: &Tensor,
    work: impl Fn(&Tensor) -> crate::error::Result<Tensor>,
) -> Vec<(f64, f64)> {
    let wide = x.in_type(DType::Float64).unwrap();
    numbers(work(x).unwrap()).into_iter().zip_eq(numbers(work(&wide).unwrap())).collect()
}

/// Whether a float32 has the bits that a float64 rounds to.
fn is_rounded((narrow, wide): (f64, f64)) -> bool {
    (narrow as f32).to_bits() == (wide as f32).to_bits() || narrow.is_nan() && wide.is_nan()
}

#[test]
fn a_product_agrees_with_ndarray_across_the_edges_of_every_block() {
    let sizes =
        [[1, 9, 61], [1, 515, 1], [5, 1, 3], [37, 7, 1], [3, 515, 9], [6, 512, 137], [9, 13, 17]];
    let mut multiplier = Multiplier::default();
    for ([m, k, n], a_is_turned, b_is_turned) in iproduct!(sizes, [false, true], [false, true]) {
        let whole = |(i, j)| ((i * 7 + j * 3) % 11) as f32 - 5.0;
        let a = Array2::from_shape_fn((m, k).set_f(a_is_turned), whole);
        let b = Array2::from_shape_fn((k, n).set_f(b_is_turned), whole);
        let [left, right] = [(&a, a_is_turned), (&b, b_is_turned)].map(|(array, is_transposed)| {
            let stride = if is_transposed { array.nrows() } else { array.ncols() };
            Matrix { cells: array.as_slice_memory_order().unwrap(), stride, is_transposed }
        });
        let mut sums = Array2::ones((m, n));
        let cells = sums.as_slice_mut().unwrap();
        multiplier.multiply_add(left, right, [m, k, n], Sums { cells, stride: n });
        assert_eq!(sums, a.dot(&b) + 1.0, "{m}×{k}×{n}");
    }
}

#[test]
fn a_transpose_crosses_whole_tiles_and_their_remains() {
    for [rows, columns] in [[128, 64], [263, 133], [3, 70], [130, 2]] {
        let x = Tensor::from_vec(&[rows, columns], (0..(rows * columns) as i32).collect()).unwrap();
        let wanted =
            iproduct!(0..columns, 0..rows).map(|(j, i)| (i * columns + j) as f64).collect_vec();
        for dtype in [DType::Int32, DType::Float64] {
            assert_eq!(numbers(permute(&x.in_type(dtype).unwrap(), &[1, 0]).unwrap()), wanted);
        }
    }
}

#[test]
fn a_long_row_is_standardized_to_a_few_rounding_units() {
    for (mean, spread) in
        [(0.0, 1.0), (1e4, 1.0), (1e7, 1.0), (5.0, 0.0), (0.0, 1e25), (0.0, 1e-25)]
    {
        let x = floats(&[2, 301], |cell| mean + spread * cell);
        for (got, wanted) in in_both_types(&x, |x| standardize::forward(x, 301, 1e-60)) {
            assert!((got - wanted).abs() <= 2.5e-7 * wanted.abs().max(0.2), "{mean} ± {spread}");
        }
    }
}

#[test]
fn gelu_keeps_its_digits_in_the_tail() {
    for reach in [1.0, 12.9, 40.0] {
        let x = floats(&[1500], |cell| reach * cell);
        let both = in_both_types(&x, |x| x.gelu(&Gelu::new()));
        for ((got, wanted), x) in both.into_iter().zip(numbers(x)) {
            // Rounding x² moves the exponential by that much.
            let allowed = (8.0 + x * x) * f64::from(f32::EPSILON) * wanted.abs() + 1e-36;
            assert!((got - wanted).abs() <= allowed, "gelu({x})");
        }
    }
}

#[test]
fn interpolation_reads_no_cell_that_has_no_share() {
    let special = |cell: f32| [-0.0, f32::INFINITY, -2.0, 4.0, 8.0][(cell.abs() * 4.9) as usize];
    for (len, step) in [(9, 0.25), (9, 0.5), (30, 1.5), (3, 0.25)] {
        let positions = (0..).map(|i| f64::from(i) * step).take_while(|&at| at <= (len - 1) as f64);
        let samples =
            positions.map(|at| Sample { below: at as u32, share: at.fract() }).collect_vec();
        let axes = [(1, samples.clone()), (0, samples)];
        let both = in_both_types(&floats(&[len, len], special), |x| interpolate(x, &axes));
        assert!(both.into_iter().all(is_rounded), "{len} by {step}");
    }
}

#[test]
fn scans_and_lookups_in_float32_are_those_of_the_other_types() {
    let corners = [0.0, -0.0, 1.0, -1.5, 3.0, 3.0, f32::NEG_INFINITY, f32::NAN];
    for (kinds, axis) in iproduct!([2.0, 6.0, 7.04], 0..2) {
        let x = floats(&[37, 37], |cell| corners[(cell.abs() * kinds) as usize]);
        let ids = floats(&[37, 37], |cell| (cell * 36.0).round());
        for dtype in [DType::Int32, DType::Int64] {
            let ids = ids.in_type(dtype).unwrap();
            let offsets = ids.abs().unwrap();
            let results = [
                in_both_types(&x, |x| x.cumsum(&Scan::new().axis(axis))),
                in_both_types(&x, |x| x.argmax(&ArgReduce::new().axis(axis))),
                in_both_types(&x, |x| x.argsort(&Sort::new().axis(axis))),
                in_both_types(&x, |x| x.argsort(&Sort::new().axis(axis).descending(true))),
                in_both_types(&x, |x| x.take_along(&ids, &TakeAlong::new().axis(axis))),
                in_both_types(&x, |x| x.scatter(&offsets, x, &Scatter::new())),
                in_both_types(&x, |x| {
                    x.scatter(&offsets, x, &Scatter::new().combine(Combining::Add))
                }),
            ];
            for (case, both) in results.into_iter().enumerate() {
                assert!(both.into_iter().all(is_rounded), "case {case} of {kinds} on axis {axis}");
            }
        }
    }
}

fn exp_one(x: f32) -> f32 {
    Exp::new().of(f32x4::splat(x)).to_array()[0]
}

#[test]
fn exp_is_within_one_unit_in_the_last_place() {
    for step in -110_000..95_000 {
        let x = step as f32 / 1000.0;
        let wanted = f64::from(x).exp() as f32;
        assert!(exp_one(x).to_bits().abs_diff(wanted.to_bits()) <= 1, "exp({x})");
    }
}

#[test]
fn the_short_way_to_exp_gives_the_same_bits() {
    for step in -86_000..=86_000 {
        let x = step as f32 / 86_000.0 * TAME;
        let (n, r) = Exp::new().reduce(f32x4::splat(x));
        assert_eq!(
            Exp::new().finish_tame(n, r).to_array()[0].to_bits(),
            exp_one(x).to_bits(),
            "exp({x})"
        );
    }
}

#[test]
fn in_float64_exp_keeps_15_digits() {
    let x: Vec<_> = (0..7501).map(|i| -f64::from(i) / 9.9).chain([f64::NEG_INFINITY]).collect();
    let mut got = x.clone();
    exponentiate(&mut got);
    for (x, got) in x.into_iter().zip(got) {
        assert!((got - x.exp()).abs() <= 1e-15 * x.exp(), "exp({x})");
    }
}

#[test]
fn exp_keeps_special_values() {
    assert_eq!(exp_one(0.0), 1.0);
    assert_eq!(exp_one(f32::NEG_INFINITY), 0.0);
    assert_eq!(exp_one(f32::INFINITY), f32::INFINITY);
    assert!(exp_one(f32::NAN).is_nan());
}

#[test]
fn generators_give_their_known_outputs() {
    let mut streams = TileStreams::from_states([(1, 2); WORKERS]);
    for wanted in [0x3, 0x0080_0030_0000_C003, 0x0138_40E0_3800_0363] {
        assert_eq!(streams.draw(), [wanted; WORKERS]);
    }
    assert_eq!(split_mix(0, 0), 0xE220_A839_7B1D_CDAF);
}
