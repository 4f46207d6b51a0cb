use super::*;
use crate::tensor::Tensor;
use crate::testing::test;

fn numbers(text: &str) -> (Vec<usize>, Vec<f64>) {
    let read = from_text(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    (read.shape, read.data.iter().map(Scalar::to_f64).collect())
}

#[test]
fn every_spelling_of_a_matrix_reads_the_same() {
    let spellings = [
        "1 -2.5\n3 4",
        "  1   −2.5  \n\n  3   4\n",
        "1\u{a0}-2.5\r3\u{a0}4",
        "\u{feff}1,-2.5\r\n3,4\r\n,\r\n",
        "1, -2.5,\n3, 4,",
        "\"1\",\"-2.5\"\n\"3\",\"4\"",
        "1\t-2,5\n3\t4\n",
        "1;-2,5\n3;4",
        "# saved by savetxt\n1.000e+00 -2.500e+00\n3.000e+00 4.000e+00",
        ",0,1\n0,1.0,-2.5\n1,3.0,4.0",
        "index,a,b\n0,1,-2.5\n1,3,4",
        "Run #2; weights, final\n\nmass [kg],f(x)\n1,-2.5\n3,4",
        "\"\",\"V1\",\"V2\"\n\"1\",1,-2.5\n\"2\",3,4",
        "\"V1\" \"V2\"\n\"1\" 1 -2.5\n\"2\" 3 4",
        "sep=;\nTitle;;\n;a;b\nup;1;-2,5\n;;\ndown;3;4",
        "Layer 3 weights\n1 -2.5\n3 4",
        "1,\"-2,5\"\n3,4",
        "```csv\n1,-2.5\n3,4\n```",
        "# shape=2x2,,\n1,-2.5,3,4",
        "[[1, -2.5], [3, 4]]",
        "[[ 1.  -2.5]\n [ 3.   4. ]]",
        "[1, -2.5],\n[3, 4]",
        "[1 -2.5; 3 4]",
        "x = np.array([[1, -2.5], [3, 4],])",
        "tensor([[ 1.0000, -2.5000],\n        [ 3.0000,  4.0000]], device='cuda:0', grad_fn=<AddBackward0>)",
        "Array([[ 1. , -2.5],\n       [ 3. ,  4. ]], dtype=float32)",
        "[array([[ 1. , -2.5],\n       [ 3. ,  4. ]], dtype=float32)]",
        "Out[3]:\narray([[ 1. , -2.5],\n       [ 3. ,  4. ]])",
        "In [3]: x[0]\n   ...: + 1\nOut[3]: \narray([[ 1. , -2.5],\n       [ 3. ,  4. ]])\n\nIn [4]: ",
        "In [3]: print(x)\n[[ 1.  -2.5]\n [ 3.   4. ]]",
        ">>> x = torch.ones(2)\n>>> x\ntensor([[1, -2.5], [3, 4]])\n>>> ",
        "logits: tensor([[1, -2.5], [3, 4]], grad_fn=<AddBackward0>)",
        "layer 3 out[0] torch.Size([2, 2]) tensor([[1, -2.5], [3, 4]])",
        "weights (2, 2)\n [[ 1.  -2.5]\n [ 3.   4. ]]",
        "out: [array([[1, -2.5], [3, 4]])]",
        "y: <tf.Tensor: shape=(2, 2), dtype=float32, numpy=array([[1, -2.5], [3, 4]])>",
        "Out[3]:\n   a    b\n0  1 -2.5\n1  3  4.0",
        "0    1\n0  1 -2.5\n1  3  4.0",
        "0\t1\n0\t1\t-2.5\n1\t3\t4.0",
        "a\tb\n0\t1\t-2.5\n1\t3\t4.0\n2 rows × 2 columns",
        ",2020,2021\n0,1.0,-2.5\n1,3.0,4.0",
        ",0.1,0.01\n16,1.0,-2.5\n32,3.0,4.0",
        "batch,0.1,0.01\n16,1.0,-2.5\n32,3.0,4.0",
        "city,2020,2021\nRome,1.0,-2.5\nOslo,3.0,4.0",
        "2020,2021\n1.0,-2.5\n3.0,4.0",
        "date,a,b\n2020-01-01,1.0,-2.5\n2020-01-02,3.0,4.0",
        " 1  -2.5\n3      4",
        "1,  -2.5\n3,   4.0",
        "[1,  -2.5]\n[3,   4.0]",
        "up    1  -2.5\ndown  3   4.0",
        "a,   b\n1, -2.5\n3,    4",
        ",2020,2021,\n0,1.0,-2.5,\n1,3.0,4.0,",
        "  Weights\n1.0  -2.5\n3.0   4.0",
        "x     yy\n1   -2.5\n3      4",
        "torch.Size([2, 2])\ntensor([[1, -2.5], [3, 4]])",
    ];
    for text in spellings {
        assert_eq!(numbers(text), (vec![2, 2], vec![1.0, -2.5, 3.0, 4.0]), "{text:?}");
    }
}

#[test]
fn shapes_follow_the_text() {
    let cases: [(&str, &[usize]); 7] = [
        ("5", &[]),
        ("tensor(2.5)", &[]),
        ("1 2 3", &[3]),
        ("1\n2", &[2, 1]),
        ("[]", &[0]),
        ("[[], []]", &[2, 0]),
        ("[[[1 2]]\n\n [[3 4]]]", &[2, 1, 2]),
    ];
    for (text, shape) in cases {
        assert_eq!(numbers(text).0, shape, "{text:?}");
    }
}

#[test]
fn special_values_and_types_carry_over() {
    let read =
        from_text("tensor([NaN, -Infinity, True, 18446744073709551615], dtype=torch.bfloat16)")
            .unwrap();
    assert_eq!(read.dtype, Some(DType::Bfloat16));
    let data = serde_json::to_string(&read.data).unwrap();
    assert_eq!(data, r#"["nan","-inf",true,"18446744073709551615"]"#);
}

#[test]
fn refusals_name_their_cause() {
    let cases = [
        ("", "no numbers"),
        ("1 2\n\n3", "line 3 has length 1, but line 1 has length 2"),
        ("1 2\n3 four", "line 2: \"four\" is not a number"),
        ("0,1\n1.5,2.5", "column numbers or data"),
        ("value\n1,5\n2,5", "decimal commas"),
        ("n/a,n/a\n1,2", "\"n/a\" is not a number"),
        ("1x\n2", "\"1x\" is not a number"),
        ("# shape=2x3\n1,2", "takes 6 values"),
        ("0,1\n1.5,2.0\n3.0,1e-05", "column numbers or data"),
        ("0\t1\n1.5\t2.5", "column numbers or data"),
        ("0,1\n7,2.0\n8,2.5", "column numbers or data"),
        ("0\n1.5\n2.5", "column numbers or data"),
        (
            "a,b\n1.5,2.5\n,\n3.5,4.5",
            "line 3 is empty, and may be a gap or a row of missing values",
        ),
        ("tensor([1, 2], size=(3,))", "takes 3 values"),
        ("1,5 2,5", "two ways"),
        ("1 2; 3 4", "two ways"),
        ("1,234\t5", "decimals or thousands"),
        ("[[1, 2],\n [3]]", "line 2 has length 1"),
        ("[[1], 2]", "where a list should"),
        ("[1, [2]]", "where a number should"),
        ("[[], 1]", "where a list should"),
        ("[[1, 2]", "not closed"),
        ("[1, 2", "do not match"),
        ("]1[", "do not match"),
        ("][", "do not match"),
        ("[1]]", "never opened"),
        ("1,2\n3,4\n5", "line 3 has length 1"),
        ("[1, 2] 3", "outside the square brackets"),
        ("np.array(1, 2)", "outside the square brackets"),
        ("1,(2)", "\"(2)\" is not a number"),
        ("1,2\n#DIV/0!,4", "line 2: \"#DIV/0!\" is not a number"),
        ("1\t#N/A\n3\t#N/A", "\"#N/A\" is not a number"),
        ("####\t2\n3\t4", "\"####\" is not a number"),
        ("[[[[[[[[[1]]]]]]]]]", "limit of 8"),
        ("[array([1]), array([2])]", "several tensors"),
        ("a: tensor(1., grad_fn=<A>)\nb: tensor(2.)", "several tensors"),
        ("Out[1]: 1\nOut[2]: 2", "2 outputs"),
        ("1,5;12.000\n2.5;3", "point in 12.000 may mark decimals or thousands"),
        ("     0\n0  1.0\n..  ...\n9  1.0\n\n[10 rows x 1 columns]", "print(df.to_csv())"),
        ("   a    b\n0  1  cat", "line 2: \"cat\" is not a number"),
        (",0.1,0.2\n0.5,1.5,2.5\n0.6,3.5,1.5", "column numbers or data"),
        ("[1, 2, ..., 9]", "set_printoptions"),
    ];
    for (text, cause) in cases {
        let error = from_text(text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text:?}: {error}");
    }
}

#[test]
fn written_text_reads_back() {
    for shape in [&[][..], &[1], &[3], &[1, 3], &[3, 1], &[2, 3], &[2, 1, 3], &[2, 2, 2, 2]] {
        let cells: Vec<f32> = (0..shape.iter().product()).map(|i: usize| i as f32 * -1.1).collect();
        let (read_shape, read) =
            numbers(&to_text(&Tensor::from_vec(shape, cells.clone()).unwrap()).unwrap());
        assert_eq!(read_shape, shape);
        assert_eq!(read.into_iter().map(|value| value as f32).collect::<Vec<_>>(), cells);
    }
}

#[test]
fn a_print_gives_its_shape_and_type() {
    use DType::{Bool, Float16, Float32, Float64, Int32, Int64};
    let cases: [(&str, &[usize], DType, &[f64]); 17] = [
        ("array([1., 2.], dtype=float32)", &[2], Float32, &[1.0, 2.0]),
        ("x = np.array([1, 2], dtype=np.int32)", &[2], Int32, &[1.0, 2.0]),
        ("array([1., 2.])", &[2], Float64, &[1.0, 2.0]),
        ("tensor([2, 0, 1])", &[3], Int64, &[2.0, 0.0, 1.0]),
        ("torch.tensor([2, 0], dtype=torch.half)", &[2], Float16, &[2.0, 0.0]),
        ("tensor([ True, False], device='cuda:0')", &[2], Bool, &[1.0, 0.0]),
        ("tensor(3.5000, grad_fn=<SumBackward0>)", &[], Float32, &[3.5]),
        ("Parameter containing:\ntensor([0.5], requires_grad=True)", &[1], Float32, &[0.5]),
        ("tensor([], size=(0, 4))", &[0, 4], Float32, &[]),
        ("array([], shape=(2, 0, 3), dtype=int32)", &[2, 0, 3], Int32, &[]),
        ("Array(1.5, dtype=float32, weak_type=True)", &[], Float32, &[1.5]),
        ("np.int64(3)", &[], Int64, &[3.0]),
        ("[np.float32(1.5), np.float32(-2.0)]", &[2], Float32, &[1.5, -2.0]),
        ("tf.Tensor(\n[[1 2]], shape=(1, 2), dtype=int32)", &[1, 2], Int32, &[1.0, 2.0]),
        ("tf.Tensor(1.5, shape=(), dtype=float32)", &[], Float32, &[1.5]),
        ("<tf.Tensor: shape=(), dtype=int32, numpy=7>", &[], Int32, &[7.0]),
        (
            "<tf.Variable 'w:0' shape=(1, 2) dtype=float32, numpy=array([[1., 2.]], dtype=float32)>",
            &[1, 2],
            Float32,
            &[1.0, 2.0],
        ),
    ];
    for (text, shape, dtype, cells) in cases {
        assert_eq!(numbers(text), (shape.to_vec(), cells.to_vec()), "{text}");
        assert_eq!(from_text(text).unwrap().implied, Some(dtype), "{text}");
    }
    assert_eq!(numbers("[np.True_, np.False_]").1, [1.0, 0.0]);
    assert_eq!(from_text("[1, 2]").unwrap().implied, None);
}

#[test]
fn missing_values_keep_their_place_and_what_is_skipped_is_named() {
    let cases: [(&str, &[usize], &str, &str); 11] = [
        ("1,,3", &[3], "1 nan 3", "Read the empty cell on line 1 as NaN."),
        (
            "v\n1.5\n\"\"\n3.5\n\"\"\n",
            &[4, 1],
            "1.5 nan 3.5 nan",
            "Read 2 empty cells as NaN, the first on line 3.",
        ),
        (
            "a,b,c\n1.5,2.5,\n3.5,4.5,\n",
            &[2, 3],
            "1.5 2.5 nan 3.5 4.5 nan",
            "headings down to line 1",
        ),
        ("a\tb\n1.5\t\n3.5\t\n", &[2, 2], "1.5 nan 3.5 nan", "2 empty cells"),
        ("a\tb\n\t1.5\n\t3.5\n", &[2, 2], "nan 1.5 nan 3.5", "2 empty cells"),
        (",a,b\n0,0.5,\n1,1.25,\n", &[2, 2], "0.5 nan 1.25 nan", "the index column"),
        (",a,b\n0,,\n1,1.25,2.0\n", &[2, 2], "nan nan 1.25 2", "2 empty cells"),
        ("1.5,\n3.5,4.5", &[2, 2], "1.5 nan 3.5 4.5", "empty cell on line 1"),
        ("1,2,\n3,4,", &[2, 2], "1 2 3 4", "Skipped the empty cells after column 2."),
        ("1,2\n\n,\n3,4", &[2, 2], "1 2 3 4", "Skipped the empty row on line 3."),
        ("1 2\n# 3 4\n5 6", &[2, 2], "1 2 5 6", "Skipped the comments, from line 2."),
    ];
    for (text, shape, cells, note) in cases {
        let read = from_text(text).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!((&read.shape[..], &read.data.iter().join(" ")[..]), (shape, cells), "{text:?}");
        assert!(read.notes.join(" ").contains(note), "{text:?}: {:?}", read.notes);
    }
}

#[test]
fn a_typed_first_row_that_counts_up_is_data() {
    assert_eq!(numbers("0 1 2\n0.5 1.5 2.5").0, [2, 3]);
    assert_eq!(numbers("1  2  3\n0    2  3").0, [2, 3]);
    assert_eq!(numbers("0,1,2\n3,4,5").0, [2, 3]);
    let column = Tensor::from_vec(&[3, 1], vec![0.0_f32, 0.25, 0.5]).unwrap();
    assert_eq!(numbers(&to_text(&column).unwrap()).1, [0.0, 0.25, 0.5]);
}

#[test]
fn points_group_thousands_only_beside_decimal_commas() {
    assert_eq!(numbers("a;b\n1,5;12.000\n2,25;3").1, [1.5, 12000.0, 2.25, 3.0]);
    assert_eq!(numbers("-1.234,5\t1.000.000").1, [-1234.5, 1e6]);
    assert_eq!(numbers("\"1,5\",12.000").1, [1.5, 12000.0]);
    assert_eq!(numbers("mass, kg;b\n1.500;12.000").1, [1.5, 12.0]);
}

#[test]
fn what_pandas_prints_is_read_without_its_labels() {
    let frames = [
        "    2020  2021  2022\n16   1.5 -2.00   3.0\n32   4.0  5.25  -6.0",
        "lr     0.100  0.010  0.001\nbatch                     \n16       1.5  -2.00    3.0\n32       4.0   5.25   -6.0",
        "lr  0.100  0.010  0.001\n16    1.5  -2.00    3.0\n32    4.0   5.25   -6.0",
        "          sepal length  sepal width    c\nNew York           1.5        -2.00  3.0\nRome               4.0         5.25 -6.0",
        "                       0     1    2\n2020-01-01 00:00:00  1.5 -2.00  3.0\n2020-01-01 01:00:00  4.0  5.25 -6.0",
        "     0     1  \\\n0  1.5 -2.00   \n1  4.0  5.25   \n\n     2  \n0  3.0  \n1 -6.0  \n\n[2 rows x 3 columns]",
    ];
    for text in frames {
        assert_eq!(numbers(text), (vec![2, 3], vec![1.5, -2.0, 3.0, 4.0, 5.25, -6.0]), "{text}");
    }
    // From ten columns on, the shorter labels stand to the left of their values' ends.
    let wide = "    8    9   \\\n0  1.5 -2.0   \n1  4.0  5.5   \n\n    10  \n0  3.0  \n1 -6.0  ";
    for text in [wide, "    8    9    10\n0  1.5 -2.0  3.0\n1  4.0  5.5 -6.0"] {
        assert_eq!(numbers(text), (vec![2, 3], vec![1.5, -2.0, 3.0, 4.0, 5.5, -6.0]), "{text}");
    }
    let series = from_text("batch\n16    1\n32   -2\nName: w, dtype: int32").unwrap();
    assert_eq!((series.data.iter().join(" "), series.dtype), ("1 -2".into(), Some(DType::Int32)));
    assert_eq!(numbers("loss: 0.5"), (vec![], vec![0.5]));
    assert_eq!(numbers("step 3 loss tensor(0.5, grad_fn=<A>)"), (vec![], vec![0.5]));
}

#[test]
fn an_edge_in_doubt_is_named_and_one_choice_turns_it() {
    let cases: [(&str, &str, [usize; 2], [usize; 2]); 7] = [
        ("0,1\n1.5,2.5\n3.5,1.5", "row as data", [2, 2], [3, 2]),
        ("0,1,2\n7,4,5\n6,9,1", "row as labels", [3, 3], [2, 3]),
        ("0.1,0.01,0.001\n1.5,2.5,2.0\n1.5,2.5,2.0", "row as labels", [3, 3], [2, 3]),
        (",2020,2021\n0,1.5,2.5\n1,3.5,4.5", "row as data", [2, 2], [3, 3]),
        (",2.5,1.5\n3.5,1.5,2.5\n3.5,4.5,0.5", "row as labels", [3, 3], [2, 2]),
        ("epoch,loss\n1,0.5\n2,0.25", "column as labels", [2, 2], [2, 1]),
        ("batch,0.1,0.01\n16,1.5,2.5\n32,3.5,4.5", "column as data", [2, 2], [2, 3]),
    ];
    for (text, title, first, second) in cases {
        let read = |edges| from_text_with(text, LabelJudge::new(edges, true)).unwrap();
        let guessed = read(Edges::default());
        let doubt = &guessed.doubts[0];
        assert!(doubt.title.ends_with(title) && guessed.notes.contains(&doubt.note), "{text}");
        let turned = read(doubt.other);
        assert_eq!([&guessed.shape[..], &turned.shape], [first, second], "{text}");
        assert_eq!(read(turned.doubts[0].other).shape, first, "{text}");
    }
    for text in ["1,2,3\n4,5,6", "0 1\n1 2.5", "a,b\n1.5,2\n0.5,3", ",a\n0,1.5\n1,2.5"] {
        assert_eq!(from_text(text).unwrap().doubts, [], "{text}");
    }
}
