use serde_json::{Value, json};

use super::scene;
use crate::code::rewritten;
use crate::error::Result;
use crate::scene::{json, run};
use crate::testing::test;

const START: &str = "x = torch.ones(1, 1, 6, 6)  # a picture\nw = torch.ones(1, 1, 3, 3)\n";

/// Sets options of the step that gives `h`, as its form would.
fn changed(code: &str, options: &Value) -> Result<String> {
    let result = run(&scene(json!({"code": code}))).unwrap();
    let k = result.topology().producer(result.id("h").unwrap()).unwrap();
    let mut step = if options["op"].is_null() { json!(result.scene().steps[k]) } else { json!({}) };
    step.as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
    rewritten(&result, k, json::step(step).unwrap())
}

/// In each case, `«old»new»` marks what changes.
fn check_edits(cases: &[(&str, Value)]) {
    let mut faults = vec![];
    for (marked, options) in cases {
        let [before, after] = [0, 1].map(|side| {
            let mut pieces = marked.split('«');
            let first = pieces.next().unwrap().to_string();
            let text = pieces.fold(first, |text, piece| {
                let parts: Vec<_> = piece.split('»').collect();
                text + parts[side] + parts[2]
            });
            if marked.contains("x = ") { text } else { format!("{START}{text}") }
        });
        let got = changed(&before, options);
        if got.as_ref() != Ok(&after) {
            faults.push(format!("{marked:?}: {got:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_form_rewrites_only_the_value_that_changed() {
    check_edits(&[
        ("h = F.conv2d(x, w,   padding=1«», stride=2»)  # same", json!({"strides": [2, 2]})),
        ("h = F.conv2d(x, w, None, «2»(3, 1)», 1)", json!({"strides": [3, 1]})),
        ("h = F.conv2d(x, w, stride=«2»1», padding=1)", json!({"strides": [1, 1]})),
        ("h = F.conv2d(x, w, stride=[2, «2»3»])", json!({"strides": [2, 3]})),
        ("h = F.conv2d(x, w«, stride=2»»)", json!({"strides": null})),
        ("h = x.view(«4, 9»2, 3, 6»)\ny = h @ torch.ones(9)", json!({"shape": [2, 3, 6]})),
        ("B = 1\nh = x.view(B, «4, 9»6, 6»)", json!({"shape": [1, 6, 6]})),
        ("h = x.sum(dim=«-1»2»)", json!({"axes": [2]})),
        ("h = x.sum(-1«», keepdim=True»)", json!({"keepDims": true})),
        ("h = x.cumsum(«2»3»)", json!({"axis": 3})),
        ("h = x.transpose(«2»1», 3)", json!({"axes": [0, 3, 2, 1]})),
        ("h = x.softmax(«-1»3»)", json!({"axis": 3})),
        ("h = x.softmax(\n    «-1»2»,  # rows\n)", json!({"axis": 2})),
        ("h = F.pad(x, (1, 1, 0, 0), mode='«reflect»replicate»')", json!({"mode": "edge"})),
        ("h = F.pad(x, (1, 1, 1, 1), «value=3»mode=\"reflect\"»)", json!({"mode": "reflect"})),
        (
            "h = F.pad(x, (\n    1, «1»2»,  # columns\n    0, 0,  # rows\n))",
            json!({"pads": [[0, 0], [0, 0], [0, 0], [1, 2]]}),
        ),
        (
            "h = F.pad(x, (\n    1,  # left\n    1«», 2, 0»,  # right\n))",
            json!({"pads": [[0, 0], [0, 0], [2, 0], [1, 1]]}),
        ),
        ("h = F.layer_norm(x, (6,), eps=«1e-5»1e-3»)", json!({"epsilon": 0.001})),
        ("h = x[..., «::2»1:4»]", json!({"starts": [1], "ends": [4], "steps": [1]})),
        ("n = 2\nh = x[:, :, n:«4»5»]", json!({"ends": [5]})),
        (
            "h = x[:, :, 1:«», :3»]",
            json!({"op": "slice", "starts": [1, 0], "ends": [i64::MAX.to_string(), 3], "axes": [2, 3]}),
        ),
        (
            "x = np.ones((2, 3))\nh = np.pad(x, «1»((1, 1), (1, 2))»)",
            json!({"pads": [[1, 1], [1, 2]]}),
        ),
        ("x = jnp.ones((2, 3))\nh = jax.nn.softmax(x«», axis=0»)", json!({"axis": 0})),
        (
            "x = tf.ones((1, 4, 4, 1))\nh = tf.nn.max_pool2d(x, 2, «2»1», 'VALID')",
            json!({"strides": [1, 1]}),
        ),
    ]);
}

#[test]
fn a_form_changes_a_constant_or_a_layer_where_it_was_made() {
    let strided = json!({"strides": [2, 2]});
    let class = "class Net(nn.Module):
    def __init__(self, stride):
        super().__init__()
        self.conv = nn.Conv2d(1, 1, 3, stride=stride)
    def forward(self, t):
        return self.conv(t)
h = Net(«1»2»)(x)";
    check_edits(&[
        ("S = «1»2»\nh = F.conv2d(x, w, stride=S)\ny = h.flatten()", strided.clone()),
        ("S = «1»2»\nh = F.conv2d(x, w, stride=S)\nprint(h.shape)", strided.clone()),
        ("S = «1»2»\nh = F.conv2d(x, w, stride=S)\ny = h.view(16)", strided.clone()),
        ("P, S = 0, «1»2»\nh = F.conv2d(x, w, None, S, P)", strided.clone()),
        ("own = {'s': «1»2»}\nh = F.conv2d(x, w, stride=own['s'])", strided.clone()),
        ("conv = nn.Conv2d(1, 1, 3«», stride=2»)\nh = conv(x)", strided.clone()),
        ("h = nn.Conv2d(1, 1, 3, «1»2»)(x)", strided.clone()),
        ("pool = nn.MaxPool2d(«2»3»)\nh = pool(x)", json!({"window": [3, 3], "strides": [3, 3]})),
        ("soft = nn.Softmax(dim=«3»2»)\nh = soft(x)", json!({"axis": 2})),
        (class, strided),
    ]);
}

#[test]
fn a_form_changes_a_call_that_runs_many_times() {
    check_edits(&[
        (
            "h = x\nfor i in range(2):\n    h = F.max_pool2d(h, 2, «1»2»)",
            json!({"strides": [2, 2]}),
        ),
        (
            "def f(t, d):\n    return t.softmax(d)\ng = f(x, 3)\nh = f(g, «3»2»)\nprint(h)",
            json!({"axis": 2}),
        ),
        (
            "def f(t):\n    return t.softmax(«3»2»)\nfor i in range(3):\n    h = f(x)",
            json!({"axis": 2}),
        ),
    ]);
}

#[test]
fn a_call_is_written_afresh_where_that_loses_nothing() {
    let uneven = json!({"pads": [[0, 1], [0, 1]]});
    check_edits(&[
        ("h = F.conv2d(«x»F.pad(x, (0, 1, 0, 1))», w)  # kept", uneven),
        ("h = «x * 2»F.softmax(x, dim=0)»  # kept", json!({"op": "softmax", "axis": 0})),
        ("h = «F.conv2d(x, w)»torch.tanh(x)»", json!({"op": "tanh"})),
        ("h = «x.relu()»torch.tanh(x)»", json!({"op": "tanh"})),
        (
            "import torch  # only«»\nimport torch.nn.functional as F»\nx = torch.ones(3)\nh = «(x + 1).tanh()»F.relu((x + 1))»",
            json!({"op": "relu"}),
        ),
    ]);
}

#[test]
fn a_form_says_why_it_cannot_rather_than_destroy_text() {
    let (strided, uneven) = (json!({"strides": [2, 2]}), json!({"pads": [[0, 1], [0, 1]]}));
    let cases = [
        (
            "S = 1\nh = F.conv2d(x, w, stride=S)\ng = F.max_pool2d(x, S)",
            &strided,
            "S, on which more",
        ),
        ("S = 1\nz = torch.ones(S)\nh = F.conv2d(x, w, stride=S)", &strided, "S, on which more"),
        ("D = 1\nprint('dim', D)\nh = x.softmax(dim=D)", &json!({"axis": 2}), "D, on which more"),
        ("D = 1\nh = x.softmax(dim=D)\nplt.plot([D])", &json!({"axis": 2}), "D, on which more"),
        ("n = 2\nh = F.conv2d(x, w, stride=n // 2)", &strided, "replace n // 2 on line 4"),
        ("P = 1\nh = F.pad(x, (P, P))", &json!({"pads": [[0, 0], [0, 0], [0, 0], [1, 2]]}), "P"),
        ("conv = nn.Conv2d(1, 1, 1)\nh = conv(x)\ng = conv(x)", &strided, "also applied on line 5"),
        ("conv = nn.Conv2d(1, 1, 3)\nh = conv(x)", &uneven, "lose conv"),
        ("h = F.conv2d(\n    x,  # picture\n    w,\n)", &uneven, "a comment"),
        ("for i in range(2):\n    h = F.conv2d(x, w)", &uneven, "several times"),
        ("for d in range(2, 4):\n    h = x.softmax(d)", &json!({"axis": 2}), "replace d"),
    ];
    for (code, options, named) in cases {
        let error = changed(&format!("{START}{code}"), options).expect_err(code);
        assert!(
            error.reason().contains(named) && error.path().starts_with("steps["),
            "{code}: {error}"
        );
    }
}
