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
        ("x = torch.tensor([0., 2., -1.])\ny = x.clamp(min=0)", &[1.0, 1.0, 0.0]),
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
    assert!(
        refusal("x = np.zeros(4)\nrow = x[:2]\nx += 1")
            .reason()
            .contains("share its memory with row")
    );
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
        ("y = np.transpoze(a)", "np.transpoze(a)", "np.transpose"),
        ("y = a * scale", "scale", "no value yet"),
        ("for i in range(3):\n  a = a + i", "for", "a loop"),
        ("class Net: pass", "class", "a class"),
        ("y = [row for row in a]", "for", "a comprehension"),
        ("y = a.sum(out=a)", "a.sum(out=a)", "out"),
        ("y = (a + 1", "(", "never closed"),
        ("y = a[np.array([5])]", "a[np.array([5])]", "5"),
        ("y = a.sum + 1", "a.sum + 1", "needs ()"),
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
        format!("a = [1]\n{}", "a = [a, a]\n".repeat(100)),
        format!("x = np.ones(2)\n{}", "x = x + x\n".repeat(300)),
        "def f(x): return f(x)\nf(1)".into(),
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
    let names: Vec<&str> = super::library::names().collect();
    let modules = vec!["np.", "torch.", "F.", "jnp.", "jax.lax.", "tf.", "tf.nn.", "x.", "i.", ""];
    let values = vec![
        "x",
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
    let start = "x = np.ones((2, 3), np.float32); i = np.arange(2); e = np.ones((0, 2)); c = np.ones((1, 1, 2, 2), np.float32); s = np.ones(())";
    let calls = (
        prop::sample::select(modules),
        prop::sample::select(names),
        prop::collection::vec(prop::sample::select(values), 0..5),
        any::<bool>(),
    );
    check(6000, calls, |(module, name, arguments, is_applied)| {
        let module = if name.contains('.') && !name.starts_with("random") { "" } else { module };
        let code = format!(
            "{start}\ny = {module}{}({}){}",
            name.replace("builtins.", "").replace("Tensor.", "x."),
            arguments.join(", "),
            if is_applied { "(c)" } else { "" }
        );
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
    let through_a_view = refusal("x = torch.ones(4)\ny = F.relu(x[:2], inplace=True)");
    assert_eq!(through_a_view.kind(), ErrorKind::Unmodelled);
}

#[test]
fn what_pytorch_would_refuse_or_leave_unrecorded_gets_a_warning() {
    let cases = [
        ("y = x.transpose(1, 2).view(2, 12)", 1),
        ("y = x.transpose(1, 2).view(2, 3, 4)", 1),
        ("y = x.transpose(1, 2).contiguous().view(2, 12)", 0),
        ("y = x.transpose(1, 2).reshape(2, 12)", 0),
        ("y = x.transpose(1, 2).view(2, 2, 2, 3)", 0),
        ("y = x.permute(2, 0, 1).view(4, 6)", 0),
        ("with torch.no_grad():\n    y = x * 2", 1),
    ];
    for (lines, count) in cases {
        let scene = Scene::from_code(&format!("x = torch.ones(2, 3, 4)\n{lines}"), &[]).unwrap();
        assert_eq!(scene.script.unwrap().warnings.len(), count, "{lines}");
    }
}
