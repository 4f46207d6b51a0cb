//! The modules that code can import, and the files in `frameworks/` that each is made of.

use super::{Conditions, draws, primitives};
use crate::frameworks::Rules;
use crate::python::syntax::Program;
use crate::python::{Catalog, File, Package, file};

pub static CATALOG: Catalog = Catalog {
    files: FILES,
    packages: PACKAGES,
    wholes: &[
        ("numpy", "numpy"),
        ("scipy", "numpy"),
        ("torch", "torch"),
        ("torch", "torch.autograd"),
        ("jax", "numpy"),
        ("jax", "jax.numpy"),
        ("tensorflow", "numpy"),
        ("tensorflow", "tensorflow"),
        ("keras", "tensorflow"),
    ],
    natives: (
        "frameworks.graph",
        &[
            primitives::STEPS,
            primitives::INPUTS,
            draws::DRAWS,
            primitives::STORAGE,
            primitives::GRADIENTS,
            primitives::REMARKS,
        ],
    ),
    asides: "frameworks.notebook.asides",
    real_names: include_str!("../frameworks/names.txt"),
    usual: &[
        ("np", "numpy"),
        ("numpy", "numpy"),
        ("scipy", "scipy"),
        ("torch", "torch"),
        ("nn", "torch.nn"),
        ("F", "torch.nn.functional"),
        ("optim", "torch.optim"),
        ("jax", "jax"),
        ("jnp", "jax.numpy"),
        ("lax", "jax.lax"),
        ("tf", "tensorflow"),
        ("keras", "keras"),
        ("layers", "keras.layers"),
        ("einops", "einops"),
        ("rearrange", "einops.rearrange"),
        ("reduce", "einops.reduce"),
        ("repeat", "einops.repeat"),
        ("einsum", "einops.einsum"),
        ("sliding_window_view", "numpy.lib.stride_tricks.sliding_window_view"),
        ("math", "math"),
        ("inf", "math.inf"),
        ("nan", "math.nan"),
        ("functools", "functools"),
        ("plt", "matplotlib.pyplot"),
        ("tqdm", "tqdm.tqdm"),
    ],
};

/// JAX loads some of NumPy's files as its own, where the two mean the same.
const FILES: &[File] = &[
    file!("frameworks/einops/layers"),
    file!("frameworks/einops/patterns"),
    file!("frameworks/jax/arrays"),
    file!("frameworks/jax/control"),
    file!("frameworks/jax/image"),
    file!("frameworks/jax/initializers"),
    file!("frameworks/jax/lax"),
    file!("frameworks/jax/nn"),
    file!("frameworks/jax/own"),
    file!("frameworks/jax/random"),
    file!("frameworks/jax/special"),
    file!("frameworks/jax/transforms"),
    file!("frameworks/jax/tree_util"),
    file!("frameworks/jax/trees"),
    file!("frameworks/jax/windows"),
    file!("frameworks/notebook/asides"),
    file!("frameworks/notebook/progress"),
    file!("frameworks/notebook/pyplot"),
    file!("frameworks/numpy/arrays"),
    file!("frameworks/numpy/common"),
    file!("frameworks/numpy/creation"),
    file!("frameworks/numpy/dtypes"),
    file!("frameworks/numpy/linalg"),
    file!("frameworks/numpy/own"),
    file!("frameworks/numpy/products"),
    file!("frameworks/numpy/random"),
    file!("frameworks/numpy/reductions"),
    file!("frameworks/numpy/searching"),
    file!("frameworks/numpy/shapes"),
    file!("frameworks/numpy/special"),
    file!("frameworks/numpy/stride_tricks"),
    file!("frameworks/numpy/summaries"),
    file!("frameworks/numpy/ufuncs"),
    file!("frameworks/shared/arrays"),
    file!("frameworks/shared/indexing"),
    file!("frameworks/shared/layers"),
    file!("frameworks/shared/layout"),
    file!("frameworks/shared/printing"),
    file!("frameworks/shared/products"),
    file!("frameworks/shared/randomness"),
    file!("frameworks/shared/selection"),
    file!("frameworks/shared/shapes"),
    file!("frameworks/shared/statistics"),
    file!("frameworks/shared/tracing"),
    file!("frameworks/sklearn/datasets"),
    file!("frameworks/sklearn/splitting"),
    file!("frameworks/tensorflow/core"),
    file!("frameworks/tensorflow/creation"),
    file!("frameworks/tensorflow/gradients"),
    file!("frameworks/tensorflow/image"),
    file!("frameworks/tensorflow/image_v1"),
    file!("frameworks/tensorflow/keras"),
    file!("frameworks/tensorflow/linalg"),
    file!("frameworks/tensorflow/models"),
    file!("frameworks/tensorflow/nn"),
    file!("frameworks/tensorflow/pointwise"),
    file!("frameworks/tensorflow/random"),
    file!("frameworks/tensorflow/reductions"),
    file!("frameworks/tensorflow/shapes"),
    file!("frameworks/torch/activations"),
    file!("frameworks/torch/amp"),
    file!("frameworks/torch/attention"),
    file!("frameworks/torch/autograd"),
    file!("frameworks/torch/backends"),
    file!("frameworks/torch/checkpoint"),
    file!("frameworks/torch/clipping"),
    file!("frameworks/torch/containers"),
    file!("frameworks/torch/convolutions"),
    file!("frameworks/torch/core"),
    file!("frameworks/torch/creation"),
    file!("frameworks/torch/criteria"),
    file!("frameworks/torch/data"),
    file!("frameworks/torch/devices"),
    file!("frameworks/torch/distributions"),
    file!("frameworks/torch/functional"),
    file!("frameworks/torch/indexing"),
    file!("frameworks/torch/init"),
    file!("frameworks/torch/layers"),
    file!("frameworks/torch/linalg"),
    file!("frameworks/torch/losses"),
    file!("frameworks/torch/methods"),
    file!("frameworks/torch/modes"),
    file!("frameworks/torch/module"),
    file!("frameworks/torch/natives"),
    file!("frameworks/torch/neutral"),
    file!("frameworks/torch/nn"),
    file!("frameworks/torch/norms"),
    file!("frameworks/torch/optimizers"),
    file!("frameworks/torch/parameter"),
    file!("frameworks/torch/pointwise"),
    file!("frameworks/torch/printing"),
    file!("frameworks/torch/products"),
    file!("frameworks/torch/random"),
    file!("frameworks/torch/recurrent"),
    file!("frameworks/torch/reductions"),
    file!("frameworks/torch/schedules"),
    file!("frameworks/torch/sequences"),
    file!("frameworks/torch/shapes"),
    file!("frameworks/torch/special"),
    file!("frameworks/torch/types"),
    file!("frameworks/torch/windows"),
    file!("frameworks/numpy/creation" as "frameworks/jax/creation"),
    file!("frameworks/numpy/ufuncs" as "frameworks/jax/ufuncs"),
    file!("frameworks/numpy/reductions" as "frameworks/jax/reductions"),
    file!("frameworks/numpy/shapes" as "frameworks/jax/shapes"),
    file!("frameworks/numpy/products" as "frameworks/jax/products"),
    file!("frameworks/numpy/searching" as "frameworks/jax/searching"),
    file!("frameworks/numpy/summaries" as "frameworks/jax/summaries"),
    file!("frameworks/numpy/linalg" as "frameworks/jax/linalg"),
];

const PACKAGES: &[Package] = &[
    (
        "numpy",
        &[
            "frameworks/numpy/creation",
            "frameworks/numpy/ufuncs",
            "frameworks/numpy/reductions",
            "frameworks/numpy/shapes",
            "frameworks/numpy/products",
            "frameworks/numpy/searching",
            "frameworks/numpy/summaries",
            "frameworks/numpy/own",
        ],
    ),
    ("numpy.linalg", &["frameworks/numpy/linalg"]),
    ("numpy.random", &["frameworks/numpy/random"]),
    ("numpy.lib", &[]),
    ("numpy.lib.stride_tricks", &["frameworks/numpy/stride_tricks"]),
    ("scipy", &[]),
    ("scipy.special", &["frameworks/numpy/special"]),
    (
        "torch",
        &[
            "frameworks/torch/types",
            "frameworks/torch/methods",
            "frameworks/torch/creation",
            "frameworks/torch/pointwise",
            "frameworks/torch/reductions",
            "frameworks/torch/shapes",
            "frameworks/torch/indexing",
            "frameworks/torch/products",
            "frameworks/torch/modes",
            "frameworks/torch/natives",
            "frameworks/torch/random",
            "frameworks/torch/amp",
        ],
    ),
    ("torch.autograd", &["frameworks/torch/autograd"]),
    ("torch.linalg", &["frameworks/torch/linalg"]),
    ("torch.special", &["frameworks/torch/special"]),
    ("torch.cuda", &["frameworks/torch/devices"]),
    ("torch.backends", &[]),
    ("torch.backends.mps", &["frameworks/torch/devices"]),
    ("torch.backends.cudnn", &["frameworks/torch/backends"]),
    ("torch.backends.cuda", &["frameworks/torch/backends"]),
    ("torch.amp", &["frameworks/torch/amp"]),
    ("torch.distributions", &["frameworks/torch/distributions"]),
    (
        "torch.nn",
        &[
            "frameworks/torch/parameter",
            "frameworks/torch/module",
            "frameworks/torch/containers",
            "frameworks/torch/nn",
            "frameworks/torch/convolutions",
            "frameworks/torch/norms",
            "frameworks/torch/attention",
            "frameworks/torch/recurrent",
            "frameworks/torch/criteria",
        ],
    ),
    ("torch.nn.parameter", &["frameworks/torch/parameter"]),
    ("torch.nn.init", &["frameworks/torch/init"]),
    ("torch.nn.utils", &["frameworks/torch/clipping"]),
    ("torch.nn.utils.rnn", &["frameworks/torch/sequences"]),
    ("torch.optim", &["frameworks/torch/optimizers"]),
    ("torch.optim.lr_scheduler", &["frameworks/torch/schedules"]),
    ("torch.utils", &[]),
    ("torch.utils.data", &["frameworks/torch/data"]),
    ("torch.utils.checkpoint", &["frameworks/torch/checkpoint"]),
    (
        "torch.nn.functional",
        &[
            "frameworks/torch/activations",
            "frameworks/torch/windows",
            "frameworks/torch/functional",
            "frameworks/torch/losses",
        ],
    ),
    ("jax", &["frameworks/jax/transforms"]),
    (
        "jax.numpy",
        &[
            "frameworks/jax/creation",
            "frameworks/jax/ufuncs",
            "frameworks/jax/reductions",
            "frameworks/jax/shapes",
            "frameworks/jax/products",
            "frameworks/jax/searching",
            "frameworks/jax/summaries",
            "frameworks/jax/own",
        ],
    ),
    ("jax.numpy.linalg", &["frameworks/jax/linalg"]),
    ("jax.lax", &["frameworks/jax/lax", "frameworks/jax/windows", "frameworks/jax/control"]),
    ("jax.nn", &["frameworks/jax/nn"]),
    ("jax.nn.initializers", &["frameworks/jax/initializers"]),
    ("jax.image", &["frameworks/jax/image"]),
    ("jax.random", &["frameworks/jax/random"]),
    ("jax.scipy", &[]),
    ("jax.scipy.special", &["frameworks/jax/special"]),
    ("jax.tree", &["frameworks/jax/trees"]),
    ("jax.tree_util", &["frameworks/jax/tree_util"]),
    (
        "tensorflow",
        &[
            "frameworks/tensorflow/creation",
            "frameworks/tensorflow/shapes",
            "frameworks/tensorflow/gradients",
        ],
    ),
    ("tensorflow.math", &["frameworks/tensorflow/pointwise", "frameworks/tensorflow/reductions"]),
    ("tensorflow.linalg", &["frameworks/tensorflow/linalg"]),
    ("tensorflow.nn", &["frameworks/tensorflow/nn"]),
    ("tensorflow.random", &["frameworks/tensorflow/random"]),
    ("tensorflow.image", &["frameworks/tensorflow/image"]),
    ("tensorflow.compat", &[]),
    ("tensorflow.compat.v1", &[]),
    ("tensorflow.compat.v1.image", &["frameworks/tensorflow/image_v1"]),
    ("tensorflow.keras", &["frameworks/tensorflow/models"]),
    ("tensorflow.keras.layers", &["frameworks/tensorflow/keras"]),
    ("tensorflow.keras.models", &["frameworks/tensorflow/models"]),
    ("keras", &["frameworks/tensorflow/models"]),
    ("keras.layers", &["frameworks/tensorflow/keras"]),
    ("keras.models", &["frameworks/tensorflow/models"]),
    ("einops", &["frameworks/einops/patterns"]),
    ("einops.layers", &[]),
    ("einops.layers.torch", &["frameworks/einops/layers"]),
    ("sklearn", &[]),
    ("sklearn.datasets", &["frameworks/sklearn/datasets"]),
    ("sklearn.model_selection", &["frameworks/sklearn/splitting"]),
    ("matplotlib", &[]),
    ("matplotlib.pyplot", &["frameworks/notebook/pyplot"]),
    ("tqdm", &["frameworks/notebook/progress"]),
    ("tqdm.auto", &["frameworks/notebook/progress"]),
    ("tqdm.notebook", &["frameworks/notebook/progress"]),
];

pub fn tensor_class(library: Rules) -> &'static str {
    match library {
        Rules::Numpy => "numpy.ndarray",
        Rules::Pytorch => "torch.Tensor",
        Rules::Jax => "jax.Array",
        Rules::Tensorflow => "tensorflow.Tensor",
        Rules::Default | Rules::Popart | Rules::Onnx | Rules::Onnxruntime => {
            "frameworks.torch.neutral.Tensor"
        }
    }
}

/// The scene's own tensors are those of its rules, or else of the first library that the code calls.
pub fn library_of_given(program: &Program, conditions: Conditions) -> Rules {
    const LIBRARIES: [Rules; 4] = [Rules::Tensorflow, Rules::Jax, Rules::Pytorch, Rules::Numpy];
    let owner = |module: &str| match module.split('.').next()? {
        "numpy" | "scipy" => Some(Rules::Numpy),
        "torch" => Some(Rules::Pytorch),
        "jax" => Some(Rules::Jax),
        "tensorflow" | "keras" => Some(Rules::Tensorflow),
        _ => None,
    };
    let imported: std::collections::BTreeMap<_, _> =
        program.imported.iter().map(|(name, module)| (name, module.as_str())).collect();
    let usual = |name: &String| {
        Some(
            CATALOG
                .usual
                .iter()
                .find(|(own, _)| own == name && !program.assigned.contains(name))?
                .1,
        )
    };
    let called = program
        .mentioned
        .iter()
        .filter_map(|name| imported.get(name).copied().or_else(|| usual(name)));
    let named: Vec<_> = called
        .chain(program.imported.iter().map(|(_, module)| module.as_str()))
        .filter_map(owner)
        .collect();
    let of_rules = conditions.rules.filter(|rules| LIBRARIES.contains(rules));
    let chosen = match conditions.is_strict {
        true => of_rules.or(named.first().copied()),
        // Version 1 took the code's library before the rules', and NumPy as only an aid to any other.
        false => LIBRARIES.into_iter().find(|library| named.contains(library)).or(of_rules),
    };
    chosen.unwrap_or(if LIBRARIES.contains(&conditions.library) {
        conditions.library
    } else {
        Rules::Default
    })
}
