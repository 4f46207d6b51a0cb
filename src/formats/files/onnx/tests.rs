use itertools::Itertools;

use super::proto::{
    AttributeProto, DimensionProto, OperatorSet, ShapeProto, TensorType, TypeProto,
};
use serde_json::{Value, json};

use super::proto::NodeProto;
use super::report::{NodeReport, Report};
use super::*;
use crate::tensor::DType;
use crate::testing::test;

const WITH_CELLS: Scope = Scope { all_nodes: false, with_cells: true };

fn node(op: &str, inputs: &[&str], output: &str, attribute: Vec<AttributeProto>) -> NodeProto {
    let input = inputs.iter().map(|&name| name.into()).collect();
    NodeProto {
        op_type: op.into(),
        input,
        output: vec![output.into()],
        attribute,
        ..NodeProto::default()
    }
}

fn int(name: &str, i: i64) -> AttributeProto {
    AttributeProto { name: name.into(), i, ..AttributeProto::default() }
}

fn ints(name: &str, ints: &[i64]) -> AttributeProto {
    AttributeProto { name: name.into(), ints: ints.into(), ..AttributeProto::default() }
}

fn stored(name: &str, cells: &[i64]) -> TensorProto {
    TensorProto {
        name: name.into(),
        data_type: 7,
        dims: vec![cells.len() as i64],
        int64_data: cells.into(),
        ..TensorProto::default()
    }
}

fn model(opset: i64, node: Vec<NodeProto>, initializer: Vec<TensorProto>) -> Model {
    let graph = Some(GraphProto { node, initializer, ..GraphProto::default() });
    let opset_import = vec![OperatorSet { domain: String::new(), version: opset }];
    Model::new(ModelProto { graph, opset_import }.encode_to_vec()).unwrap()
}

/// The last node's step, once `x` is known to be 2×3.
fn last_step(mut model: Model) -> Value {
    model.feed_shape("x", Signature::new(DType::Float32, [2, 3])).unwrap();
    model
        .report(WITH_CELLS)
        .nodes
        .pop()
        .unwrap()
        .opened
        .map(|opened| json!(opened.scene.steps[0]))
        .unwrap()
}

#[test]
fn each_opset_spells_its_options_its_own_way() {
    let custom = |op, attribute| NodeProto {
        domain: "ai.graphcore".into(),
        ..node(op, &["x"], "y", attribute)
    };
    let cases = [
        (
            2,
            node("Pad", &["x"], "y", vec![ints("pads", &[1, 2, 3, 4])]),
            json!({"op": "pad", "pads": [[1, 3], [2, 4]]}),
        ),
        (
            18,
            node("Pad", &["x", "pair", "", "last"], "y", vec![]),
            json!({"op": "pad", "pads": [[0, 0], [1, 5]]}),
        ),
        (
            9,
            node("Slice", &["x"], "y", vec![ints("starts", &[1]), ints("ends", &[i64::MAX])]),
            json!({"op": "slice", "starts": [1], "ends": ["9223372036854775807"]}),
        ),
        (
            11,
            node("OneHot", &["x", "pair", "pair"], "y", vec![]),
            json!({"op": "one_hot", "depth": 1, "off": 1, "on": 5, "dtype": "int64"}),
        ),
        (6, node("Dropout", &["x"], "y", vec![]), json!({"op": "dropout", "training": true})),
        (10, node("Dropout", &["x"], "y", vec![]), json!({"op": "dropout", "training": false})),
        (11, node("Softmax", &["x"], "y", vec![]), json!({"op": "softmax", "axis": 1})),
        (13, node("Softmax", &["x"], "y", vec![]), json!({"op": "softmax", "axis": -1})),
        (
            11,
            custom("Subsample", vec![ints("strides", &[1, 2])]),
            json!({"op": "subsample", "strides": [1, 2]}),
        ),
        (
            11,
            custom("ShapedDropout", vec![ints("shape", &[3])]),
            json!({"op": "dropout", "shape": [3]}),
        ),
        (11, custom("SoftmaxV3", vec![]), json!({"op": "softmax", "stable": false})),
    ];
    for (opset, node, wanted) in cases {
        assert_eq!(
            last_step(model(
                opset,
                vec![node],
                vec![stored("pair", &[1, 5]), stored("last", &[-1])]
            )),
            json!(crate::scene::json::step(wanted).unwrap())
        );
    }
}

#[test]
fn pad_amounts_are_folded_from_the_chain_that_reorders_them() {
    let zero = AttributeProto {
        name: "value".into(),
        t: Some(Box::new(stored("", &[0]))),
        ..AttributeProto::default()
    };
    let nodes = vec![
        node("Shape", &["given"], "count", vec![]),
        node("Sub", &["four", "count"], "missing", vec![]),
        node("ConstantOfShape", &["missing"], "zeros", vec![zero]),
        node("Concat", &["given", "zeros"], "all", vec![int("axis", 0)]),
        node("Reshape", &["all", "pairs"], "rows", vec![]),
        node("Slice", &["rows", "back", "least", "first", "back"], "reversed", vec![]),
        node("Transpose", &["reversed"], "sides", vec![ints("perm", &[1, 0])]),
        node("Reshape", &["sides", "back"], "flat", vec![]),
        node("Cast", &["flat"], "pads", vec![int("to", 7)]),
        node("Pad", &["x", "pads"], "y", vec![]),
    ];
    let constants = [
        ("given", &[1, 2][..]),
        ("four", &[4]),
        ("pairs", &[-1, 2]),
        ("back", &[-1]),
        ("least", &[i64::MIN + 1]),
        ("first", &[0]),
    ];
    let step =
        last_step(model(17, nodes, constants.map(|(name, cells)| stored(name, cells)).into()));
    assert_eq!(step["pads"], json!([[0, 0], [1, 2]]));
}

#[test]
fn what_is_open_is_asked_for_and_can_be_fed_upstream() {
    let nodes = vec![
        node("Shape", &["ids"], "sizes", vec![]),
        node("Gather", &["sizes", "one"], "end", vec![]),
        node("Slice", &["table", "one", "end"], "y", vec![]),
        node("MatMul", &["y", "y"], "z", vec![]),
        node("Softmax", &["z"], "p", vec![]),
    ];
    let mut model = model(13, nodes, vec![stored("one", &[1]), stored("table", &[0; 9])]);
    let needs = |model: &Model| {
        let named = |node: NodeReport| {
            node.needs
                .iter()
                .map(|need| json!({"name": need.name, "kind": need.kind}))
                .collect_vec()
        };
        json!(model.report(WITH_CELLS).nodes.into_iter().map(named).collect_vec())
    };
    assert_eq!(
        needs(&model),
        json!([[{"name": "end", "kind": "value"}], [{"name": "z", "kind": "shape"}]])
    );

    model.feed_shape("ids", Signature::new(DType::Int64, [1, 7])).unwrap();
    let Report { nodes, not_examined, cells, .. } = model.report(WITH_CELLS);
    assert_eq!(json!(nodes[0].opened)["scene"]["steps"][0]["ends"], json!([7]));
    assert_eq!((not_examined, &nodes[1].before[..]), (3, &["z (MatMul)".into()][..]));
    assert!(cells.contains_key("table"));
    assert!(model.feed_shape("nothing", Signature::new(DType::Bool, [])).is_err());
}

fn outside(name: &str, file: &str) -> TensorProto {
    let external_data = vec![proto::Property { key: "location".into(), value: file.into() }];
    TensorProto { external: true, external_data, int64_data: vec![], ..stored(name, &[0; 2]) }
}

#[test]
fn weights_in_a_missing_file_are_needed_and_never_made_up() {
    let t = Some(Box::new(outside("", "c.bin")));
    let inner = GraphProto { initializer: vec![outside("v", "if.bin")], ..GraphProto::default() };
    let nodes = vec![
        node("Constant", &[], "c", vec![AttributeProto { t, ..int("value", 0) }]),
        node("Neg", &["w"], "negated", vec![]),
        NodeProto { name: "/layer/Add".into(), ..node("Add", &["x", "negated"], "h", vec![]) },
        node("Mul", &["h", "c"], "y", vec![]),
        node("Relu", &["y"], "z", vec![]),
        node(
            "If",
            &["z"],
            "end",
            vec![AttributeProto { g: Some(inner.into()), ..int("then_branch", 0) }],
        ),
    ];
    let mut model = model(13, nodes, vec![outside("w", "w.bin")]);
    model.feed_shape("x", Signature::new(DType::Int64, [2])).unwrap();
    let report = |model: &Model| model.report(Scope { all_nodes: true, with_cells: true });
    let needs = |model: &Model| {
        let written = |node: NodeReport| {
            assert!(node.needs.is_empty() || node.opened.is_none());
            node.needs.iter().map(|need| format!("{} {}", need.kind, need.name)).join(", ")
        };
        report(model).nodes.into_iter().map(written).collect_vec()
    };
    assert_eq!(model.missing_files(), ["w.bin", "c.bin", "if.bin"]);
    assert_eq!(needs(&model), ["value w", "value w", "value c", "", ""]);
    let refused = Analysis::new(&model).open_module(Some("layer")).err().unwrap();
    assert_eq!(refused.reason(), "w is in w.bin, which has not been given");

    model.feed_value("w", Tensor::from_vec(&[2], vec![1_i64, 2]).unwrap()).unwrap();
    model.attach("c.bin", [3_i64, 4].map(i64::to_le_bytes).concat()).unwrap();
    assert_eq!(needs(&model), [""; 5]);
    let cells = ["negated", "c"].map(|name| report(&model).cells[name].to_vec::<i64>().unwrap());
    assert_eq!(cells, [[-1, -2], [3, 4]]);
}

#[test]
fn a_pad_that_changes_a_shape_is_named() {
    let padded_by = |amount| {
        let nodes = vec![
            node("Pad", &["x"], "padded", vec![ints("pads", &[0, amount])]),
            node("Relu", &["padded"], "active", vec![]),
            node("Add", &["active", "x"], "sum", vec![]),
            node("Exp", &["sum"], "y", vec![]),
        ];
        let mut model = model(10, nodes, vec![]);
        model.feed_shape("x", Signature::new(DType::Float32, [3])).unwrap();
        model
    };
    assert!(padded_by(0).misfit().is_none());

    let mut model = padded_by(1);
    let misfit = model.misfit().unwrap();
    assert!(misfit.explanation.starts_with("sum (Add) cannot take 4 from active and 3 from x: "));
    assert!(misfit.explanation.ends_with("The nearest padding before it is in padded (Pad)."));
    let lost = misfit.lost.into_iter().collect_vec();
    let part = Model::new(model.runnable_part(&lost, vec!["active".into()]).unwrap()).unwrap();
    assert_eq!(part.graph.node.iter().map(NodeProto::label).collect_vec(), ["padded", "active"]);
    assert_eq!((part.opset, &part.graph.output[0].name[..]), (10, "active"));

    let dim = vec![DimensionProto { value: Some(3), name: String::new() }];
    let tensor_type = Some(TensorType { elem_type: 1, shape: Some(ShapeProto { dim }) });
    let r#type = Some(TypeProto { tensor_type });
    model.graph.value_info.push(ValueInfo { name: "padded".into(), r#type });
    let misfit = model.misfit().unwrap();
    assert_eq!(misfit.node, 0);
    assert!(misfit.explanation.starts_with("padded (Pad) gives 4, where the file records 3. sum"));
}

#[test]
fn a_malformed_node_does_not_fail_the_import() {
    let report = model(
        2,
        vec![node("Pad", &["x"], "y", vec![ints("pads", &[1])]), node("Slice", &[], "z", vec![])],
        vec![stored("x", &[1])],
    )
    .report(WITH_CELLS);
    assert!(report.nodes[0].problem.as_ref().unwrap().contains("1 pad amounts"));
    assert!(report.nodes[1].problem.as_ref().unwrap().contains("no input"));
}

#[test]
fn the_highest_import_of_a_domain_binds() {
    let import = |domain: &str, version| OperatorSet { domain: domain.into(), version };
    let opset_import =
        vec![import("", 11), import("ai.onnx", 13), import("", 12), import("other", 20)];
    let file = ModelProto { graph: Some(GraphProto::default()), opset_import }.encode_to_vec();
    assert_eq!(Model::new(file).unwrap().report(WITH_CELLS).opset, 13);
}

#[test]
fn options_are_folded_through_mod_and_cast_like_in_any_order() {
    let nodes = |fmod| {
        vec![
            node("Pad", &["x", "pads"], "y", vec![]),
            node("CastLike", &["rest", "three"], "pads", vec![]),
            node("Mod", &["given", "three"], "rest", vec![int("fmod", fmod)]),
        ]
    };
    let constants = || vec![stored("given", &[4, -4, 3, 5]), stored("three", &[3])];
    assert_eq!(last_step(model(18, nodes(0), constants()))["pads"], json!([[1, 0], [2, 2]]));
    assert_eq!(last_step(model(18, nodes(1), constants()))["pads"], json!([[1, 0], [-1, 2]]));
    let cycle = vec![node("Softmax", &["b"], "a", vec![]), node("Softmax", &["a"], "b", vec![])];
    assert_eq!(model(13, cycle, vec![]).report(WITH_CELLS).nodes.len(), 2);
}

#[test]
fn a_feed_conforms_to_what_the_model_records() {
    let mut model = model(13, vec![node("Softmax", &["x"], "y", vec![])], vec![]);
    let dim = vec![
        DimensionProto { value: None, name: "batch".into() },
        DimensionProto { value: Some(3), name: String::new() },
    ];
    let tensor_type = Some(TensorType { elem_type: 10, shape: Some(ShapeProto { dim }) });
    model.graph.input.push(ValueInfo { name: "x".into(), r#type: Some(TypeProto { tensor_type }) });
    let recorded = json!(model.report(WITH_CELLS).nodes[0].needs[0].recorded);
    assert_eq!(recorded, json!({"dtype": "float16", "sizes": ["batch", 3]}));

    model.feed_shape("x", Signature::new(DType::Float32, [2, 4])).unwrap();
    let error = model.conform_feed("x").unwrap_err();
    assert_eq!(error.reason(), "the model records its shape as batch×3, which 2×4 does not fit");
    model.feed_value("x", Tensor::from_vec(&[1, 3], vec![1.0, 2.0, 3.0]).unwrap()).unwrap();
    model.conform_feed("x").unwrap();
    assert_eq!(model.report(WITH_CELLS).cells["x"].dtype(), DType::Float16);
}

#[test]
fn a_weight_is_decoded_once_and_never_swapped_for_random_cells() {
    let reader = |name| node("Slice", &[name], "y", vec![ints("starts", &[0]), ints("ends", &[1])]);
    let short = TensorProto { dims: vec![3], ..stored("short", &[1]) };
    let Report { nodes, cells, .. } =
        model(9, ["w", "w", "short"].map(reader).into(), vec![stored("w", &[1, 2]), short])
            .report(WITH_CELLS);
    assert_eq!(cells.keys().collect_vec(), ["w"]);
    assert!(
        nodes[2].opened.is_none()
            && nodes[2].problem.as_ref().unwrap().contains("the file holds 1")
    );
}

#[test]
fn a_ratio_is_the_one_that_was_typed() {
    let ratio = AttributeProto { name: "ratio".into(), f: 0.1, ..AttributeProto::default() };
    assert_eq!(
        last_step(model(10, vec![node("Dropout", &["x"], "y", vec![ratio])], vec![]))["ratio"],
        0.1
    );
}

#[test]
fn modules_are_named_as_pytorch_names_them() {
    let named = |name: &str| NodeProto { name: name.into(), ..NodeProto::default() };
    assert_eq!(
        named("/layer1/layer1.0/conv1/Conv").modules(),
        ["layer1", "layer1.0", "layer1.0.conv1"]
    );
    assert_eq!(named("/encoder/layer.0/Add").modules(), ["encoder", "encoder.layer.0"]);
    let (key, value) =
        ("pkg.torch.onnx.name_scopes".into(), "['', 'block', 'block.fc', 'linear']".into());
    let listed =
        NodeProto { metadata: vec![proto::Property { key, value }], ..named("node_linear") };
    assert_eq!(listed.modules(), ["block", "block.fc"]);
}

#[test]
fn activations_are_paired_by_name_and_else_by_their_cells() {
    let fused = NodeProto { name: "/conv/Conv".into(), ..node("Exp", &["x"], "a", vec![]) };
    let chain = vec![fused, node("Relu", &["a"], "b", vec![]), node("Exp", &["b"], "c", vec![])];
    let summaries = |listed: &[(&str, [f64; 2])]| {
        let of = |&(name, cells): &(&str, [f64; 2])| {
            Summary::of(name, &Tensor::from_vec(&[2], cells.into()).unwrap()).unwrap()
        };
        listed.iter().map(of).collect_vec()
    };
    let ours = summaries(&[("a", [-1.0, 2.0]), ("b", [0.0, 2.0]), ("c", [1.0, 7.0])]);
    // The exporter has fused the first two, so the node that is named for one gives the other's cells.
    let theirs = summaries(&[
        ("conv", [5.0, 3.0]),
        ("norm", [-1.0, 2.0]),
        ("act", [0.0, 9.0]),
        ("c", [1.0, 8.0]),
    ]);
    let pairs = model(13, chain, vec![]).pair(&ours, &theirs).unwrap();
    let pairs = pairs.iter().map(|pair| (pair.ours, pair.theirs, pair.is_by_name)).collect_vec();
    assert_eq!(pairs, [(0, 1, false), (1, 2, false), (2, 3, true)]);
}

/// `a = exp(x)`, `b = a + a`, `c = max(b, x)` and `d = hardmax(c)`, which has no steps.
fn differences_of(theirs: &[(&str, [f32; 2])]) -> Vec<second_set::Difference> {
    let pair = |cells: [f32; 2]| Tensor::from_vec(&[2], cells.into()).unwrap();
    let ours = [("a", [1.0, 0.0]), ("b", [2.0, 0.0]), ("c", [2.0, 0.0]), ("d", [1.0, 0.0])];
    let nodes = [
        ("Exp", &["x"][..], "a"),
        ("Add", &["a", "a"], "b"),
        ("Max", &["b", "x"], "c"),
        ("Hardmax", &["c"], "d"),
    ];
    let mut model =
        model(13, nodes.map(|(op, inputs, y)| node(op, inputs, y, vec![])).into(), vec![]);
    model.feed_value("x", pair([0.0, -1e9])).unwrap();
    let set = SecondSet::new(&model, theirs.iter().map(|(name, _)| name.to_string()));
    let lookup = |side, name: &str| {
        let listed = if side == Side::Ours { &ours } else { theirs };
        Ok(pair(listed.iter().find(|(own, _)| *own == name).unwrap().1))
    };
    theirs.iter().map(|(name, _)| set.difference(name, &lookup).unwrap()).collect()
}

#[test]
fn an_error_is_put_down_to_the_node_that_makes_it() {
    let diverging =
        |theirs: &[_]| differences_of(theirs).iter().map(|one| one.diverges).collect_vec();
    let rounded = 1.0 + f32::EPSILON;
    assert_eq!(diverging(&[("a", [rounded, 0.0]), ("c", [2.0 * rounded, 0.0])]), [false, false]);
    assert_eq!(diverging(&[("a", [1.0001, 0.0]), ("c", [2.0002, 0.0])]), [true, false]);
    assert_eq!(diverging(&[("a", [1.0, 0.0]), ("c", [2.0002, 0.0])]), [false, true]);
    assert_eq!(diverging(&[("a", [1.0, 1e-6])]), [true]);
    assert_eq!(diverging(&[("c", [2.0, 0.0]), ("d", [1.0001, 0.0])]), [false, false]);
    assert_eq!(diverging(&[("c", [2.0, 0.0]), ("d", [1.0, -1.0])]), [false, true]);
    assert_eq!(differences_of(&[("a", [f32::NAN, 0.0])])[0].error, None);
}

#[test]
fn a_mask_does_not_hide_an_error_and_a_nan_is_one() {
    let error =
        |ours: [f64; 2], theirs: [f64; 2]| divergence::relative_error(ours.into_iter().zip(theirs));
    assert_eq!(error([f32::MIN.into(), 1.0], [f64::NEG_INFINITY, 2.0]), 0.5);
    assert_eq!(error([-1e9, 1.0], [-1e9, 2.0]), 0.5);
    assert_eq!(error([f64::NAN, 1.0], [f64::NAN, 1.0]), 0.0);
    assert_eq!(error([f64::NAN, 1.0], [0.0, 1.0]), f64::INFINITY);
}

#[test]
fn a_value_made_of_constants_may_differ_by_its_rounding() {
    let angle = TensorProto { data_type: 1, float_data: vec![1.0], ..stored("angle", &[0]) };
    let model = model(13, vec![node("Cos", &["angle"], "y", vec![])], vec![angle]);
    let diverges = |theirs: f32| {
        let lookup = |side, _: &str| {
            Tensor::from_vec(&[1], vec![if side == Side::Ours { 1.0_f32.cos() } else { theirs }])
        };
        SecondSet::new(&model, ["y".into()]).difference("y", &lookup).unwrap().diverges
    };
    assert_eq!([1.0_f32.cos().next_up(), 0.5404].map(diverges), [false, true]);
}

#[test]
fn a_module_is_paired_with_its_own_last_value_whatever_the_values_are_called() {
    let within = |name: &str, node| NodeProto { name: name.into(), ..node };
    let chain = vec![
        within("/first/Exp", node("Exp", &["x"], "linear", vec![])),
        within("/linear/Exp", node("Exp", &["linear"], "linear_1", vec![])),
        within("/linear/Abs", node("Abs", &["linear_1"], "abs", vec![])),
    ];
    let summary = |(name, cell): (&str, f64)| {
        Summary::of(name, &Tensor::from_vec(&[1], vec![cell]).unwrap()).unwrap()
    };
    let ours = [("linear", 1.0), ("linear_1", 2.7), ("abs", 2.7)].map(summary);
    let theirs = [("first", 1.0), ("linear", 2.7)].map(summary);
    let pairs = model(13, chain, vec![]).pair(&ours, &theirs).unwrap();
    assert_eq!(pairs.iter().map(|pair| [pair.ours, pair.theirs]).collect_vec(), [[0, 0], [2, 1]]);
}

#[test]
fn a_picture_is_laid_out_as_the_input_takes_one() {
    let rgba = Tensor::from_vec(&[1, 2, 4], vec![255_u8, 0, 0, 9, 0, 255, 255, 9]).unwrap();
    let taken = |sizes: [i64; 4]| {
        let recorded =
            Recorded { dtype: None, sizes: Some(sizes.map(recorded::Size::Fixed).into()) };
        let picture = recorded.picture(&rgba).unwrap();
        (picture.shape().to_vec(), picture.to_vec::<f32>().unwrap())
    };
    assert_eq!(taken([1, 3, 1, 2]), (vec![1, 3, 1, 2], vec![1.0, 0.0, 0.0, 1.0, 0.0, 1.0]));
    assert_eq!(taken([1, 2, 1, 3]), (vec![1, 2, 1, 3], vec![0.5; 6]));
    assert_eq!(taken([1, 1, 1, 2]).0, [1, 1, 1, 2]);
}

#[test]
fn before_opset_7_an_axis_says_where_the_second_operand_lies() {
    let square = TensorProto { dims: vec![2, 2], ..stored("a", &[1, 2, 3, 4]) };
    let attributes = vec![int("broadcast", 1), int("axis", 0)];
    let nodes = vec![node("Greater", &["a", "b"], "y", attributes)];
    let model = model(6, nodes, vec![square, stored("b", &[1, 3])]);
    let result = Analysis::new(&model).facts.value("y").unwrap().unwrap();
    assert_eq!(result.to_vec::<bool>().unwrap(), [false, true, false, true]);
}

#[test]
fn an_attribute_is_read_by_its_recorded_type() {
    let zero = AttributeProto { kind: 3, ..int("axis", 0) };
    let report = model(13, vec![node("Softmax", &["x"], "y", vec![zero])], vec![stored("x", &[1])])
        .report(WITH_CELLS);
    assert_eq!(report.nodes[0].problem.as_deref(), Some("axis takes numbers"));
}

#[test]
fn a_model_opens_whole_unless_a_node_on_the_way_has_no_steps() {
    let whole = |middle: &str| {
        let nodes = vec![
            node("Mul", &["w", "in"], "a", vec![]),
            node(middle, &["a"], "b", vec![]),
            node("Neg", &["b"], "c", vec![]),
        ];
        let mut model = model(13, nodes, vec![stored("w", &[2, -3])]);
        let named = |name: &str| vec![ValueInfo { name: name.into(), r#type: None }];
        (model.graph.input, model.graph.output) = (named("in"), named("c"));
        for fed in ["in", "b"] {
            model.feed_shape(fed, Signature::new(DType::Int64, [2])).unwrap();
        }
        Analysis::new(&model).open_module(None)
    };
    let opened = whole("Abs").unwrap();
    assert_eq!(opened.inputs, [["x", "in"], ["w", "w"]]);
    let cells = |value: &str| {
        Tensor::from_vec(&[2], if value == "w" { vec![2_i64, -3] } else { vec![5, 7] }).ok()
    };
    assert_eq!(
        opened.run_on(&cells).unwrap().value(3).unwrap().to_vec::<i64>().unwrap(),
        [-10, -21]
    );
    assert!(whole("Det").err().unwrap().reason().contains("its Det that gives b"));
}
