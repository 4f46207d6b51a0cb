//! The modules that code can name, and whose they are.

use crate::frameworks::Rules;

/// The short name that each module usually goes by.
const SHORT_NAMES: [(&str, &str); 10] = [
    ("numpy", "np"),
    ("jax.numpy", "jnp"),
    ("torch.nn", "nn"),
    ("nn.functional", "F"),
    ("tensorflow", "tf"),
    ("tf.keras", "keras"),
    ("keras.layers", "layers"),
    ("lax", "jax.lax"),
    ("np.lib.stride_tricks", "np"),
    ("scipy.special", "np"),
];

/// Names that need no import, since snippets often leave theirs out.
pub const USUAL: [&str; 15] = [
    "np",
    "numpy",
    "torch",
    "nn",
    "F",
    "jax",
    "jnp",
    "lax",
    "tf",
    "keras",
    "layers",
    "math",
    "einops",
    "scipy",
    "functools",
];

/// Modules whose functions differ only in where they are kept.
const FLAT: [&str; 16] = [
    "jax.scipy.special.",
    "torch.special.",
    "torch.linalg.",
    "np.linalg.",
    "jnp.linalg.",
    "tf.linalg.",
    "tf.math.",
    "tf.nn.",
    "jax.nn.",
    "jax.lax.",
    "np.",
    "jnp.",
    "torch.",
    "tf.",
    "F.",
    "jax.",
];

pub fn shortened(path: &str) -> String {
    let shorter = |path: String, (long, short): &(&str, &str)| match path.strip_prefix(long) {
        Some(rest) if rest.is_empty() || rest.starts_with('.') => format!("{short}{rest}"),
        _ => path,
    };
    SHORT_NAMES.iter().fold(path.into(), shorter)
}

/// A function's name less its module: `sum` for `np.sum`, `x.sum` and `torch.sum` alike.
pub fn bare(path: &str) -> &str {
    FLAT.iter()
        .chain(&["Tensor.", "math.", "builtins."])
        .find_map(|module| path.strip_prefix(module))
        .unwrap_or(path)
}

pub fn owner(path: &str) -> Option<Rules> {
    Some(match path.split('.').next()? {
        "np" | "numpy" => Rules::Numpy,
        "torch" | "F" | "nn" => Rules::Pytorch,
        "jax" | "jnp" | "lax" => Rules::Jax,
        "tf" | "tensorflow" | "keras" | "layers" => Rules::Tensorflow,
        _ => return None,
    })
}

/// The library whose methods the code's tensors have. The others all use NumPy on the side.
pub fn library_of(code: &str, rules: Option<Rules>) -> Rules {
    let lines = code.lines().map(|line| line.split('#').next().unwrap_or(line));
    let named = lines.flat_map(|line| {
        let paths = line.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
        paths.filter(move |path| path.contains('.') || line.contains("import ")).filter_map(owner)
    });
    let called: Vec<Rules> = named.collect();
    let order = [Rules::Tensorflow, Rules::Jax, Rules::Pytorch, Rules::Numpy];
    // `F.shape` may be a matrix's, and `nn.` another library's.
    let is_called = |rules: &Rules| {
        called.contains(rules)
            && (*rules != Rules::Pytorch
                || code.contains("torch")
                || !called.contains(&Rules::Numpy)
                || !code.contains("F ="))
    };
    order
        .into_iter()
        .find(is_called)
        .or(rules.filter(|rules| order.contains(rules)))
        .unwrap_or_default()
}
