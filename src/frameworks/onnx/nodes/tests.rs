use itertools::Itertools;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::error::ErrorKind;
use crate::frameworks::{DEFAULT_OPSET, Setting};
use crate::ops::{Operand, Step};
use crate::python::{parse, syntax::StatementKind};
use crate::scene::json::step;
use crate::tensor::{DType, Scalar, Signature};
use crate::testing::{check, test};
use crate::tiles::Target;

fn pasted(text: &str, shapes: &[&[usize]]) -> Result<Step> {
    let operand = |shape: &&[usize]| Operand::from(Signature::new(DType::Float32, *shape));
    let (operands, target) = (shapes.iter().map(operand).collect_vec(), Target::default());
    let StatementKind::Evaluate(call) = &parse(text)?.statements[0].action else {
        panic!("{text}")
    };
    let at = Setting::new(&operands, DEFAULT_OPSET, &target);
    let node = pasted_step(call, text, Rules::Default, at, &|_| None)?.unwrap();
    Ok(node.translation.steps.into_iter().exactly_one().ok().unwrap().0)
}

const IMAGE: &[usize] = &[1, 2, 4, 4];

#[test]
fn a_pasted_call_means_what_its_node_would() {
    let cases = [
        ("Reshape(x, [0, -1])", json!({"op": "reshape", "shape": [1, -1]})),
        ("Expand(x, shape=[3, 1, 1, 1])", json!({"op": "broadcast", "shape": [3, 2, 4, 4]})),
        ("Flatten(x, axis=2)", json!({"op": "reshape", "shape": [2, 16]})),
        ("op.ReduceSum(x, [1])", json!({"op": "sum", "axes": [1], "keepDims": true})),
        ("Cast(x, to=TensorProto.FLOAT16)", json!({"op": "cast", "dtype": "float16"})),
        ("Cast(x, to=7)", json!({"op": "cast", "dtype": "int64"})),
        ("Trilu(x, -1, upper=0)", json!({"op": "triangle", "diagonal": -1})),
        (
            "OneHot(x, 3, np.array([0, 5], np.int64))",
            json!({"op": "one_hot", "depth": 3, "on": 5, "dtype": "int64"}),
        ),
        (
            "Resize(x, scales=[1, 1, 2, 2])",
            json!({"op": "resize", "shape": [8, 8], "axes": [2, 3]}),
        ),
        (
            "LayerNormalization(x, np.ones(4, x.dtype), axis=-1, epsilon=1e-3)",
            json!({"op": "normalize", "axes": [3], "epsilon": 1e-3}),
        ),
    ];
    for (text, wanted) in cases {
        assert_eq!(pasted(text, &[IMAGE]), step(wanted), "{text}");
    }
}

#[test]
fn a_pasted_call_loses_no_argument() {
    let kernel: &[usize] = &[3, 2, 1, 1];
    let cases: [(&str, &[&[usize]], &str); 5] = [
        ("LayerNormalization(x, scale, bias, axis=-1)", &[IMAGE], "Scale"),
        ("Conv(x, w, b)", &[IMAGE, kernel], "the B"),
        ("Mul(x, 3)", &[IMAGE, IMAGE], "plain name"),
        ("Relu(x, alpha=0.1)", &[IMAGE], "attribute alpha"),
        ("MaxPool(x, kernel_shape=[2, 2], dilations=[2, 2])", &[IMAGE], "dilation"),
    ];
    for (text, shapes, named) in cases {
        let error = pasted(text, shapes).unwrap_err();
        assert!(error.reason().contains(named), "{text}: {error}");
    }
}

fn node(operator: OnnxOperator, opset: i64, inputs: Vec<Option<NodeInput>>) -> OnnxNode {
    OnnxNode { operator, opset, inputs, attributes: vec![], output_count: 1 }
}

#[test]
fn what_no_row_reads_is_refused() {
    let matrix = || Some(NodeInput { of: Signature::new(DType::Float32, [2, 2]), cells: None });
    let add =
        |opset, count| node(OnnxOperator::named("Add").unwrap(), opset, vec![matrix(); count]);
    let refusal = |node: OnnxNode, output| node.translate(output, Under::DefaultRules).err();
    let with_axis = |node| {
        let flag = |name: &str, value: i64| (name.into(), Attribute::Numbers(vec![value.into()]));
        OnnxNode { attributes: vec![flag("broadcast", 1), flag("axis", 0)], ..node }
    };
    assert_eq!(refusal(with_axis(add(6, 2)), 0), None);
    for (error, named) in [
        (refusal(with_axis(add(7, 2)), 0), "attribute broadcast"),
        (refusal(add(7, 3), 0), "input number 3"),
        (refusal(add(7, 2), 1), "first output"),
    ] {
        let error = error.unwrap();
        assert!(error.kind() == ErrorKind::Unmodelled && error.reason().contains(named), "{error}");
    }
}

#[test]
fn no_operator_has_two_rows() {
    assert_eq!(OnnxOperator::all().map(|operator| operator.name).duplicates().next(), None);
}

#[test]
fn no_malformed_node_panics() {
    let names = "axis axes batch_dims block_size blocksize broadcast exclusive interleaved is_causal \
        kernel_shape kv_num_heads q_num_heads num_heads num_groups left_window_size output_shape \
        rotary_embedding_dim strides pads scales ignore_index";
    let whole = || prop::sample::select(vec![i64::MIN, -2, -1, 0, 0, 1, 1, 1, 2, 2, 3, i64::MAX]);
    let numbers = move || prop::collection::vec(whole().prop_map(Scalar::from), 0..4);
    let dtype = prop::sample::select(vec![DType::Float32, DType::Float32, DType::Int64]);
    let input = (dtype, prop::collection::vec(0..3_usize, 0..5), numbers());
    let attribute = (prop::sample::select(names.split_whitespace().collect_vec()), numbers());
    let nodes = (
        prop::sample::select(OnnxOperator::all().map(|operator| operator.name).collect_vec()),
        prop::sample::select(vec![6, 10, 13, 25]),
        prop::collection::vec(input, 1..5),
        prop::collection::vec(attribute, 0..5),
    );
    check(5000, nodes, |(name, opset, inputs, attributes)| {
        let operator = OnnxOperator::named(name).unwrap();
        let input = |(position, (dtype, shape, cells)): (usize, (_, Vec<_>, _))| {
            let cells = operator.is_option(position).then_some(cells);
            Some(NodeInput { of: Signature::new(dtype, shape), cells })
        };
        let mut node = node(operator, opset, inputs.into_iter().enumerate().map(input).collect());
        let attribute = |(name, numbers): (&str, _)| (name.into(), Attribute::Numbers(numbers));
        node.attributes = attributes.into_iter().map(attribute).collect();
        match node.translate(0, Under::DefaultRules) {
            Ok(translation) => assert!(!translation.steps.is_empty()),
            Err(error) => assert!(!error.reason().is_empty()),
        }
    });
}
