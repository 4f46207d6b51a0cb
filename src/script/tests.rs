use proptest::prelude::*;

use crate::scene::{Run, Scene, run};
use crate::testing::{agree, check, test};
use crate::{Error, ErrorKind, Tensor};

fn ran(code: &str) -> Run {
    Scene::from_code(code, &[])
        .and_then(|scene| run(&scene))
        .unwrap_or_else(|error| panic!("{error}\n{code}"))
}

fn refusal(code: &str) -> Error {
    Scene::from_code(code, &[]).and_then(|scene| run(&scene)).expect_err(code)
}

fn assert_holds(tensor: &Tensor, signature: &str, wanted: &[f64], code: &str) {
    let cells = tensor.cells().unwrap();
    let got: Vec<f64> = (0..tensor.size()).map(|i| cells.number(i)).collect();
    assert_eq!(tensor.signature().to_string(), signature, "{code}");
    assert!(
        got.len() == wanted.len() && got.iter().zip(wanted).all(|(&a, &b)| agree(a, b, 1e-5)),
        "{code}: {got:?}"
    );
}

#[test]
fn subscripts_take_what_numpy_takes() {
    let cases: [(&str, &str, &[f64]); 10] = [
        ("x[1, -1]", "4 int64", &[20.0, 21.0, 22.0, 23.0]),
        ("x[..., None, 1][:, ::-2]", "2×2×1 int64", &[9.0, 1.0, 21.0, 13.0]),
        ("x[[1, 0], 2, [0, -1]]", "2 int64", &[20.0, 11.0]),
        ("x[0, :2, [3, 1]]", "2×2 int64", &[3.0, 7.0, 1.0, 5.0]),
        ("x[1:, :2, [3]]", "1×2×1 int64", &[15.0, 19.0]),
        ("x[x % 7 == 0]", "4 int64", &[0.0, 7.0, 14.0, 21.0]),
        ("x[:, [True, False, False], 0]", "2×1 int64", &[0.0, 12.0]),
        ("np.take_along_axis(x[0], np.array([[3], [0], [-2]]), 1)", "3×1 int64", &[3.0, 4.0, 10.0]),
        ("(x[0, 0] - 2) // 2", "4 int64", &[-1.0, -1.0, 0.0, 0.0]),
        ("x[0, 0].cumsum()", "4 int64", &[0.0, 1.0, 3.0, 6.0]),
    ];
    for (expression, signature, cells) in cases {
        let result = ran(&format!("x = np.arange(24).reshape(2, 3, 4)\ny = {expression}"));
        assert_holds(&result.value(result.id("y").unwrap()).unwrap(), signature, cells, expression);
    }
}

#[test]
fn a_call_takes_the_meaning_that_its_library_gives_it() {
    let cases: [(&str, &str, &[f64]); 12] = [
        ("y = np.array([0., 2., 7.]).var()", "scalar float64", &[26.0 / 3.0]),
        ("y = torch.tensor([0., 2., 7.]).var()", "scalar float32", &[13.0]),
        ("y = np.arange(2).repeat(2)", "4 int64", &[0.0, 0.0, 1.0, 1.0]),
        ("y = torch.arange(2).repeat(2)", "4 int64", &[0.0, 1.0, 0.0, 1.0]),
        ("y = np.split(np.arange(6), 2)[0]", "3 int64", &[0.0, 1.0, 2.0]),
        ("y = torch.arange(6).split(2)[0]", "2 int64", &[0.0, 1.0]),
        ("y = jnp.arange(3.)[7]", "scalar float32", &[2.0]),
        ("y = jnp.arange(3).sum()", "scalar int32", &[3.0]),
        ("y = np.ones(1, np.float32) / np.sqrt(4)", "1 float64", &[0.5]),
        ("y = tf.range(3) / 2", "3 float64", &[0.0, 0.5, 1.0]),
        ("_, y = torch.tensor([[1., 5., 5.], [7., 0., 2.]]).max(1)", "2 int64", &[1.0, 0.0]),
        ("y = repeat(np.arange(2), 'w -> (w 2) h', h=1)", "4×1 int64", &[0.0, 0.0, 1.0, 1.0]),
    ];
    for (code, signature, cells) in cases {
        let result = ran(code);
        assert_holds(&result.value(result.id("y").unwrap()).unwrap(), signature, cells, code);
    }
}

#[test]
fn gradients_at_ties_are_each_librarys() {
    let cases: [(&str, &[f64]); 5] = [
        ("x = torch.tensor([0., 0., -1.])\ny = x.max(0).values", &[1.0, 0.0, 0.0]),
        ("x = torch.tensor([0., 0., -1.])\ny = x.max()", &[0.5, 0.5, 0.0]),
        ("x = torch.tensor([0., 2., -1.])\ny = x.clamp(min=0)", &[0.0, 1.0, 0.0]),
        ("x = jnp.array([0., 2., -1.])\ny = jnp.clip(x, 0)", &[0.5, 1.0, 0.0]),
        ("x = tf.constant([0., 2., -1.])\ny = tf.maximum(x, 0)", &[1.0, 1.0, 0.0]),
    ];
    for (code, wanted) in cases {
        let result = ran(code);
        assert_holds(
            &result.gradient(result.id("x").unwrap()).unwrap().unwrap(),
            "3 float32",
            wanted,
            code,
        );
    }
}

#[test]
fn a_variable_means_its_last_value_and_a_change_in_place_reaches_its_other_names() {
    let code = "x = np.zeros(3)\nsame = x\nkept = x.copy()\nx[1:] = [5, 6]\nx += 1\nlast = kept";
    let result = ran(code);
    let value = |name| result.value(result.id(name).unwrap()).unwrap();
    assert_holds(&value("x"), "3 float64", &[1.0, 6.0, 7.0], code);
    assert_holds(&value("same"), "3 float64", &[1.0, 6.0, 7.0], code);
    assert_holds(
        &result.value(result.scene().steps().len()).unwrap(),
        "3 float64",
        &[0.0; 3],
        code,
    );
}

#[test]
fn a_write_is_seen_through_every_view_and_through_no_copy() {
    let cases = [
        ("x[0].add_(5)", [5.0, 6.0, 2.0, 3.0]),
        ("x.T[0] = 9", [9.0, 1.0, 9.0, 3.0]),
        ("x.view(4)[1::2].zero_()", [0.0, 0.0, 2.0, 0.0]),
        ("x.data.mul_(2)", [0.0, 2.0, 4.0, 6.0]),
        ("x.numpy()[1, 1] = 7", [0.0, 1.0, 2.0, 7.0]),
        ("F.relu(x[0].sub_(1), inplace=True)", [0.0, 0.0, 2.0, 3.0]),
        ("x.T.reshape(4).zero_()", [0.0, 1.0, 2.0, 3.0]),
        ("x[[0]].zero_()", [0.0, 1.0, 2.0, 3.0]),
        ("x.numpy().astype(np.float32)[0] = 7", [0.0, 1.0, 2.0, 3.0]),
    ];
    for (line, cells) in cases {
        let result = ran(&format!("x = torch.arange(4.).reshape(2, 2)\nflat = x.view(4)\n{line}"));
        assert_holds(&result.value(result.id("flat").unwrap()).unwrap(), "4 float32", &cells, line);
    }
}

#[test]
fn code_as_people_paste_it_gives_what_clean_code_gives() {
    let forms = [
        "\u{feff}x = np.arange(3)\r\ny = x[::−1] * 2\r\n",
        ">>> x = np.arange(3)\n>>> y = (x[::-1]\n...      * 2)\n",
        "```python\nimport numpy\nx = numpy.arange(3); y = x[::-1] \\\n  * 2\n```",
        "%matplotlib inline\n    x = np.arange(3, dtype=“int64”)\n\n    y: np.ndarray = x[::-1]\u{a0}* 2  # twice\n    print(f'{y}')",
        "def twice(a, by=2):\n    \"\"\"Doubles.\"\"\"\n    return a * by\ny = twice(np.arange(3)[::-1])",
    ];
    for code in forms {
        let result = ran(code);
        assert_holds(
            &result.value(result.id("y").unwrap()).unwrap(),
            "3 int64",
            &[4.0, 2.0, 0.0],
            code,
        );
    }
}

#[test]
fn an_error_names_its_line_and_points_at_its_expression() {
    let cases = [
        ("y = 2 * (a + np.ones(2))", "a + np.ones(2)", "2×3"),
        ("y = np.transpoze(a)", "np.transpoze(a)", "transpose"),
        ("y = a * scale", "scale", "not defined"),
        ("y = a.sum(axes=1)", "a.sum(axes=1)", "axes"),
        ("y = (a + 1", "(", "never closed"),
        ("y = a[np.array([5])]", "a[np.array([5])]", "5"),
        ("y = a.sum + 1", "a.sum + 1", "unsupported operand"),
        ("y = np.array([[1, 2], [3]])", "np.array([[1, 2], [3]])", "differ in length"),
        (
            "y = rearrange(a, 'h (w p) -> h w p', p=2)",
            "rearrange(a, 'h (w p) -> h w p', p=2)",
            "3 cells",
        ),
    ];
    for (line, blamed, words) in cases {
        let code = format!("a = np.ones((2, 3))\n{line}");
        let error = refusal(&code);
        assert_eq!((error.path(), error.span().unwrap().of(&code)), ("code", blamed));
        assert!(
            error.to_string().starts_with("line 2: ") && error.reason().contains(words),
            "{error}"
        );
    }
}

#[test]
fn a_column_less_a_vector_gets_a_warning_unless_it_is_made_on_the_spot() {
    let warnings = |line| {
        Scene::from_code(&format!("a = np.ones((3, 1))\nb = np.ones(3)\n{line}"), &[])
            .unwrap()
            .script
            .unwrap()
            .warnings
            .len()
    };
    assert_eq!(["y = a - b", "y = b[:, None] - b", "y = a[:, 0] - b"].map(warnings), [1, 0, 0]);
}

#[test]
fn what_is_too_long_deep_or_large_is_refused_as_past_a_limit() {
    let codes = [
        "x = 1\n".repeat(50_000),
        format!("x = {}1", "(".repeat(10_000)),
        format!("x = 1{}", " + 1".repeat(10_000)),
        format!("a = [1]\n{}x = np.array(a)", "a = [a] * 100\n".repeat(7)),
        format!("x = np.ones(2)\n{}", "x = x + x\n".repeat(17_000)),
        "def f(x): return f(x)\nf(1)".into(),
        "x = np.split(np.ones(0), 2 ** 32)".into(),
        "m = nn.ReLU()\nfor i in range(60): m = nn.Sequential(m, m)\nm(torch.ones(1))".into(),
        "x = np.zeros((100000, 100000))".into(),
        "x = [0] * 10 ** 12".into(),
        "x = 10 ** 10 ** 10".into(),
    ];
    for code in codes {
        assert_eq!(refusal(&code).kind(), ErrorKind::Limit, "{code:.40}");
    }
}

#[test]
fn no_call_panics_on_any_arguments() {
    let owners = super::catalog::CATALOG.packages.iter().map(|&(package, _)| (package, package));
    let classes = [("numpy.ndarray", "x"), ("torch.Tensor", "t"), ("jax.Array", "j")];
    let calls_of = |(path, owner): (&str, &'static str)| {
        super::members(path).unwrap().into_iter().map(move |call| (owner, call.name))
    };
    let names: Vec<_> = owners.chain(classes).flat_map(calls_of).collect();
    let values = vec![
        "x",
        "t",
        "j",
        "i",
        "e",
        "c",
        "s",
        "0",
        "1",
        "2",
        "-1",
        "2**62",
        "-2**63",
        "0.5",
        "None",
        "()",
        "(1, 2)",
        "[x, x]",
        "[[1, 1]]",
        "'SAME'",
        "'a b -> b a'",
        "x > 0",
        "True",
    ];
    let start = "import tensorflow, matplotlib, tqdm; x = np.ones((2, 3), np.float32); t = torch.ones(2, 3); j = jnp.ones((2, 3)); i = np.arange(2); e = torch.ones(0, 2); c = torch.ones(1, 1, 2, 2); s = np.ones(())";
    let calls = (
        prop::sample::select(names),
        prop::collection::vec(prop::sample::select(values), 0..5),
        any::<bool>(),
    );
    check(3000, calls, |((owner, name), arguments, is_applied)| {
        let applied = if is_applied { "(c)" } else { "" };
        let code = format!("{start}\ny = {owner}.{name}({}){applied}", arguments.join(", "));
        if let Err(error) = Scene::from_code(&code, &[]).and_then(|scene| run(&scene)) {
            assert!(error.to_string().starts_with("line 2: "), "{code}: {error}");
        }
    });
}

#[test]
fn a_function_that_works_in_place_changes_its_input() {
    let cases = [
        ("F.relu(x, inplace=True)", [2.0, 0.0]),
        ("F.relu(x, True)", [2.0, 0.0]),
        ("h = nn.ReLU(inplace=True)(x)", [2.0, 0.0]),
        ("h = nn.LeakyReLU(0.2, inplace=True)(x)", [2.0, -2.0]),
        ("h = F.relu(x, inplace=False)", [2.0, -10.0]),
    ];
    for (line, cells) in cases {
        let result = ran(&format!("x = torch.tensor([1., -5.])\n{line}\ny = x * 2"));
        assert_holds(&result.value(result.id("y").unwrap()).unwrap(), "2 float32", &cells, line);
    }
}

#[test]
fn what_pytorch_objects_to_is_an_error_or_in_a_scene_that_is_not_strict_a_warning() {
    let cases = [
        ("y = x.transpose(1, 2).view(2, 12)", true),
        ("y = x.transpose(1, 2).view(2, 3, 4)", true),
        ("y = x.transpose(1, 2).contiguous().view(2, 12)", false),
        ("y = x.transpose(1, 2).reshape(2, 12)", false),
        ("y = x.transpose(1, 2).view(2, 2, 2, 3)", false),
        ("y = x.permute(2, 0, 1).view(4, 6)", false),
        ("x.requires_grad_(); x += 1", true),
        ("y = x.requires_grad_().exp(); y += 1; y.sum().backward()", true),
        ("y = x.sum(); y.backward()", true),
    ];
    for (line, objects) in cases {
        let read = |strict: bool| {
            let code = format!("x = torch.ones(2, 3, 4)\n{line}");
            Scene::from_json(&serde_json::json!({ "code": code, "strict": strict }).to_string())
        };
        assert_eq!(read(true).is_err(), objects, "{line}");
        assert_eq!(
            read(false).unwrap().script.unwrap().warnings.len(),
            usize::from(objects),
            "{line}"
        );
    }
}

#[test]
fn what_stops_a_gradient_in_the_library_stops_it_in_the_picture() {
    let held =
        ["x.detach()", "x.data", "torch.tensor(x)", "torch.from_numpy(x.numpy())", "still()"];
    for other in held {
        let result = ran(&format!(
            "x = torch.tensor([2., 3.])\n@torch.no_grad()\ndef still(): return x * 1\ny = x * {other}"
        ));
        let gradient = result.gradient(result.id("x").unwrap()).unwrap().unwrap();
        assert_holds(&gradient, "2 float32", &[2.0, 3.0], other);
    }
}

#[test]
fn a_weight_that_was_updated_gets_its_gradient_through_a_view_that_changes_nothing() {
    for same in ["w.view(2)", "w.permute(0)", "w[None].expand(2, 2).contiguous()[0]"] {
        let result = ran(&format!(
            "w = torch.tensor([2., 3.], requires_grad=True)\n(w * w).sum().backward()\nwith torch.no_grad(): w -= w.grad\n({same} * 5).sum().backward()"
        ));
        let gradient = result.gradient(result.id("w").unwrap()).unwrap().unwrap();
        assert_holds(&gradient, "2 float32", &[5.0, 5.0], same);
    }
}

#[test]
fn a_run_leaves_nothing_behind_for_the_next() {
    ran("import math\nmath.pi = 3\ntorch.Tensor.sum = None\ntorch.set_grad_enabled(False)");
    let result = ran("import math\nprint(math.pi, torch.ones(2, requires_grad=True).sum())");
    assert_eq!(result.printed(), "3.141592653589793 tensor(2., grad_fn=<SumBackward0>)\n");
}

#[test]
#[cfg(feature = "page")]
fn a_stepper_finds_each_call_of_a_line_with_the_variables_of_that_moment() {
    let code = "class Twice(nn.Module):\n  def forward(self, x):\n    y = x * 2\n    return y\nnet = nn.Sequential(Twice(), Twice())\nfor i in range(300):\n  print(i)\nz = net(torch.ones(3))";
    let result = ran(code);
    let mut stepper = result.scene().stepper(&Default::default()).unwrap();
    let [visits, prints] = ["return", "print"].map(|text| {
        let stop = stepper.stop_at(code.find(text).unwrap(), 0).unwrap();
        stepper.moment(stop).unwrap().visits
    });
    let layers: Vec<_> = visits.iter().map(|visit| visit.layer.as_deref()).collect();
    assert_eq!(layers, [Some("net[0]"), Some("net[1]")]);
    for (visit, cell) in visits.iter().zip([2.0, 4.0]).rev() {
        let moment = stepper.moment(visit.stop).unwrap();
        let y = moment.calls[1].variables.iter().find(|variable| variable.name == "y").unwrap();
        let shown = result.value(result.id(y.tensor.as_ref().unwrap()).unwrap()).unwrap();
        assert_holds(&shown, &y.text, &[cell; 3], code);
    }
    assert_eq!(stepper.moment(prints[2].stop).unwrap().printed, "0\n1\n");
}

#[test]
fn code_that_ends_at_a_clash_inside_a_layer_has_the_tensor_that_did_not_fit() {
    let code = "net = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(5, 1))\ny = net(torch.ones(4, 2))";
    let conditions = super::Conditions { ends_at_error: true, ..Default::default() };
    let script = super::translate(code, vec![], conditions).unwrap();
    assert_eq!(script.steps.last().unwrap().name, "tanh");
}
