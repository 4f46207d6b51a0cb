//! What a program needs in order to call ONNX operators as functions.

/// Defines each operator among a program's free names, as a function that runs a model of one node.
pub fn helpers(opset: i64, free: &[String]) -> String {
    let mentions = |wanted: &str| free.iter().any(|name| name == wanted);
    // Of these names, only an operator's starts with a capital, and only a constant's has an underscore.
    let used =
        free.iter().filter(|name| name.starts_with(char::is_uppercase) && !name.contains('_'));
    let mut names: String = used.map(|op| format!("{op} = node(\"{op}\")\n")).collect();
    if mentions("INT64_MIN") || mentions("INT64_MAX") {
        names += "INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1\n";
    }
    let fetch = if mentions("ml_dtypes") { FETCH_BYTES } else { FETCH_ARRAY };
    format!("OPSET = {opset}\n{ONNX_NODE}{fetch}\n    return run\n\n{names}\n")
}

const ONNX_NODE: &str = r#"
def node(op):
    """An operator as a function. Its options are initializers, as in an exported model."""
    def run(x, *options, **attributes):
        given = [numpy_helper.from_array(np.array(o), f"option{i}") for i, o in enumerate(options) if o is not None]
        names = ["" if o is None else f"option{i}" for i, o in enumerate(options)]
        nodes = [helper.make_node(op, ["x", *names], ["y"], **attributes)]
        dtype = helper.np_dtype_to_tensor_dtype(x.dtype)
        ends = [helper.make_tensor_value_info("x", dtype, x.shape)], [helper.make_empty_tensor_value_info("y")]
        graph = helper.make_graph(nodes, op, *ends, given)
        model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", OPSET)])
        session = onnxruntime.InferenceSession(model.SerializeToString())"#;
const FETCH_ARRAY: &str = r#"
        return session.run(None, {"x": x})[0]"#;
const FETCH_BYTES: &str = r#"
        # bfloat16 crosses the Python binding only as bytes.
        x = onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(x, dtype)
        (y,) = session.run_with_ort_values(None, {"x": x})
        cells = ctypes.string_at(y.data_ptr(), y.tensor_size_in_bytes())
        return np.frombuffer(cells, helper.tensor_dtype_to_np_dtype(y.element_type())).reshape(y.shape())"#;
