use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::json;
use zip::write::SimpleFileOptions;

use super::*;
use crate::formats::save::{SavedFormat, to_file};
use crate::tensor::Scalar;
use crate::testing::{ALL_TYPES, agree, check, shapes, test};

fn npy(version: u8, header: &str, cells: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32).to_le_bytes();
    [
        b"\x93NUMPY",
        &[version, 0][..],
        &length[..if version == 1 { 2 } else { 4 }],
        header.as_bytes(),
        cells,
    ]
    .concat()
}

fn plain(descr: &str, shape: &str, cells: &[u8]) -> Vec<u8> {
    npy(1, &format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}\n"), cells)
}

fn npz(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(vec![]));
    for (name, bytes) in members {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn safetensors(header: &serde_json::Value, cells: &[u8]) -> Vec<u8> {
    let header = header.to_string();
    [&(header.len() as u64).to_le_bytes(), header.as_bytes(), cells].concat()
}

fn first(bytes: Vec<u8>, name: &str) -> Result<Tensor> {
    list(bytes.into(), name, &utf8, LabelJudge::default())?[0].read()
}

fn cells(tensor: &Tensor) -> Vec<Scalar> {
    let cells = tensor.cells().unwrap();
    (0..tensor.size()).map(|offset| cells.get(offset)).collect()
}

#[test]
fn every_saved_format_reads_back_for_any_bits() {
    let formats =
        [(SavedFormat::Npy, "a.npy"), (SavedFormat::Csv, "a.csv"), (SavedFormat::Json, "a.json")];
    check(300, (select(ALL_TYPES), shapes(), any::<u64>()), |(dtype, shape, seed)| {
        let of = Signature::new(serde_json::from_value(json!(dtype)).unwrap(), shape);
        let noise: Vec<u8> =
            (0..of.bytes()).map(|i| crate::kernels::split_mix(seed, i) as u8).collect();
        let tensor = Tensor::from_le_bytes(&of, &noise).unwrap();
        for (format, name) in formats {
            let read = first(to_file(&tensor, format).unwrap(), name).unwrap();
            assert_eq!(read.shape(), of.shape, "{name}");
            // CSV names no type, and NumPy has no bfloat16.
            assert!(read.dtype() == of.dtype || name == "a.csv" || of.dtype == DType::Bfloat16);
            let same = |(a, b): (Scalar, Scalar)| {
                a.to_integer() == b.to_integer() && agree(a.to_f64(), b.to_f64(), 0.0)
            };
            assert!(
                cells(&read.in_type(of.dtype).unwrap()).into_iter().zip(cells(&tensor)).all(same),
                "{name} {of}"
            );
        }
    });
}

#[test]
fn every_way_of_storing_a_matrix_reads_the_same() {
    let little = [1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0];
    let files = [
        ("a.NPY", plain("'<i2'", "(2, 3)", &little)),
        ("a.npy", plain("u'>i2'", "(2L, 3L)", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6])),
        (
            "a.npy",
            npy(
                3,
                "{\"shape\":(2,3),\"fortran_order\":True,\"descr\":\"|u1\"}",
                &[1, 4, 2, 5, 3, 6],
            ),
        ),
        (
            "a.npz",
            npz(&[(
                "w.npy",
                npy(2, "{'descr':'<u2','fortran_order':False,'shape':(2,3)}", &little),
            )]),
        ),
        (
            "a.safetensors",
            safetensors(
                &json!({"w": {"dtype": "I16", "shape": [2, 3], "data_offsets": [0, 12]}}),
                &little,
            ),
        ),
        ("a.pb", vec![8, 2, 8, 3, 16, 3, 42, 6, 1, 2, 3, 4, 5, 6]),
        ("a.v2.TXT", "é\tb\tc\r\n1\t2\t3\r\n4\t5\t6\r\n".into()),
        ("a.csv", b"temp \xb0C;b;c\n1;2;3\n4;5;6".to_vec()),
    ];
    for (name, bytes) in files {
        let tensor = first(bytes, name).unwrap().in_type(DType::Int32).unwrap();
        assert_eq!(
            (tensor.shape(), tensor.to_vec::<i32>().unwrap()),
            (&[2, 3][..], vec![1, 2, 3, 4, 5, 6]),
            "{name}"
        );
    }
}

#[test]
fn refusals_name_their_cause() {
    let mut bomb = npz(&[("w.npy", plain("'<f4'", "()", &[0; 4]))]);
    let directory = bomb.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    bomb[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    let cases = [
        ("a.npy", plain("'|O'", "(1,)", &[]), "pickled"),
        ("a.npy", plain("[('shape', '<f4')]", "(1,)", &[0; 4]), "record type"),
        ("a.npy", plain("'<c8'", "(1,)", &[0; 8]), "complex"),
        ("a.npy", plain("'<f8'", "(60000000,)", &[0; 8]), "the file holds 8"),
        ("a.npy", plain("'<f8'", "(1000000, 1000000)", &[]), "past the limit"),
        ("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "header claims"),
        ("a.npz", npz(&[("w.npy", plain("'<f8'", "(60000000,)", &[0; 8]))]), "header claims"),
        ("a.npz", bomb, "unpacks to"),
        ("a.npz", b"text".to_vec(), "not an .npz archive"),
        ("a.safetensors", vec![255; 16], "not a safetensors file"),
        ("a.pb", vec![8, 9, 16, 1], "the file holds 0"),
        ("a.pt", vec![], "pickle"),
        ("a.xlsx", vec![], "The formats are"),
    ];
    for (name, bytes, cause) in cases {
        let error = first(bytes, name).unwrap_err().to_string();
        assert!(error.contains(cause), "{name}: {error}");
    }
}

#[test]
fn an_unsupported_entry_leaves_the_others_readable() {
    let archive = npz(&[
        ("notes.txt", b"some words".to_vec()),
        ("names.npy", plain("'<U1'", "(1,)", &[0; 4])),
        ("w.npy", plain("'|b1'", "()", &[7])),
    ]);
    let entries = list(archive.into(), "a.npz", &utf8, LabelJudge::default()).unwrap();
    assert_eq!(
        entries.iter().map(|entry| entry.read().is_ok()).collect::<Vec<_>>(),
        [false, false, true]
    );
    assert_eq!(entries[2].read().unwrap().to_vec::<bool>().unwrap(), [true]);
}

#[test]
fn a_damaged_file_is_read_or_refused() {
    let array = plain("'<f2'", "(2, 1)", &[0; 4]);
    let stored = safetensors(
        &json!({"w": {"dtype": "BF16", "shape": [2], "data_offsets": [0, 4]}}),
        &[0; 4],
    );
    let files = vec![
        ("npz", npz(&[("w.npy", array.clone())])),
        ("npy", array),
        ("png", image([1, 2], ::png::ColorType::Rgb, 8, &[0; 6])),
        ("safetensors", stored),
        ("txt", b",a,\"b\"\n0,1,2\n1,3,4".to_vec()),
    ];
    check(
        3000,
        (select(files), any::<Index>(), any::<u8>()),
        |((extension, mut bytes), place, byte)| {
            *place.get_mut(&mut bytes) = byte;
            assert!(exercise(&bytes, extension) <= 1);
        },
    );
}

#[test]
fn one_letter_type_codes_are_read() {
    let mask = first(plain("'?'", "(2,)", &[0, 1]), "a.npy").unwrap();
    assert_eq!(mask.to_vec::<bool>().unwrap(), [false, true]);
    assert_eq!(first(plain("'<f'", "()", &[0; 4]), "a.npy").unwrap().dtype(), DType::Float32);
}

fn image(size: [u32; 2], colour: ::png::ColorType, bits: u8, rows: &[u8]) -> Vec<u8> {
    let mut file = vec![];
    let mut encoder = ::png::Encoder::new(&mut file, size[1], size[0]);
    encoder.set_color(colour);
    encoder.set_depth(::png::BitDepth::from_u8(bits).unwrap());
    if colour == ::png::ColorType::Indexed {
        encoder.set_palette(vec![0, 0, 0, 10, 20, 30, 40, 50, 60]);
    }
    encoder.write_header().unwrap().write_image_data(rows).unwrap();
    file
}

#[test]
fn a_png_keeps_every_level() {
    use ::png::ColorType::{Grayscale, Indexed, Rgba};
    let deep = first(image([1, 2], Grayscale, 16, &[1, 2, 255, 254]), "a.png").unwrap();
    assert_eq!(deep.to_vec::<u16>().unwrap(), [258, 258, 258, 65534, 65534, 65534]);
    let faint = [201, 99, 7, 1, 5, 6, 7, 0];
    assert_eq!(
        first(image([2, 1], Rgba, 8, &faint), "a.png").unwrap().to_vec::<u8>().unwrap(),
        faint
    );
    assert_eq!(first(image([1, 1], Rgba, 8, &[1, 2, 3, 255]), "a.png").unwrap().shape(), [1, 1, 3]);
    let wide = first(image([2, 70_000], Grayscale, 8, &vec![9; 140_000]), "a.png").unwrap();
    assert_eq!((wide.shape(), wide.at(&[1, 69_999, 2])), (&[2, 70_000, 3][..], Scalar::Int(9)));

    let labels = image([2, 3], Indexed, 2, &[0b0001_1000, 0b1010_0100]);
    let entries = list(labels.into(), "labels.png", &utf8, LabelJudge::default()).unwrap();
    assert_eq!(entries[0].read().unwrap().to_vec::<u8>().unwrap()[3..9], [10, 20, 30, 40, 50, 60]);
    assert_eq!(entries[1].name, "labels (palette indices)");
    assert_eq!(entries[1].read().unwrap().to_vec::<u8>().unwrap(), [0, 1, 2, 2, 2, 1]);
}
