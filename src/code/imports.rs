//! The imports that generated Python needs, going by the names in its tree.

use itertools::Itertools;

use crate::error::Result;
use crate::frameworks::Rules;
use crate::python::parse;
use crate::python::syntax::Program;

/// The imports that any program may need, each with the names that it provides.
const AIDS: [(&[&str], &str); 5] = [
    (&["inf", "nan"], "from math import inf, nan"),
    (&["math"], "import math"),
    (&["np"], "import numpy as np"),
    (&["sliding_window_view"], "from numpy.lib.stride_tricks import sliding_window_view"),
    (&["ml_dtypes"], "import ctypes\nimport ml_dtypes"),
];
const PYTORCH: [(&[&str], &str); 2] =
    [(&["torch"], "import torch"), (&["F"], "import torch.nn.functional as F")];
const JAX: [(&[&str], &str); 2] = [(&["jax"], "import jax"), (&["jnp"], "import jax.numpy as jnp")];
const TENSORFLOW: [(&[&str], &str); 1] = [(&["tf"], "import tensorflow as tf")];

/// The names that code reads and never sets, in the order in which it first does.
pub fn free_names(code: &str) -> Result<Vec<String>> {
    let Program { mentioned, assigned, .. } = parse(code)?;
    Ok(mentioned.into_iter().filter(|name| !assigned.contains(name)).unique().collect())
}

/// What a program starts with: its library's imports, and those for any other of its free names.
pub fn imports(names: &[String], library: Rules) -> String {
    let has_numpy = matches!(library, Rules::Numpy | Rules::Onnxruntime);
    let is_used = |own: &&str| *own == "np" && has_numpy || names.iter().any(|name| name == own);
    let aids = AIDS.iter().filter(|(given, _)| given.iter().any(is_used));
    let (own, then): (&[_], _) = match library {
        Rules::Pytorch => (&PYTORCH, ""),
        Rules::Jax => (&JAX, "\njax.config.update(\"jax_enable_x64\", True)\n"),
        Rules::Tensorflow => (&TENSORFLOW, ""),
        Rules::Onnxruntime => (&[], "import onnxruntime\nfrom onnx import helper, numpy_helper\n"),
        Rules::Numpy | Rules::Default | Rules::Popart | Rules::Onnx => (&[], ""),
    };
    aids.chain(own).map(|(_, line)| format!("{line}\n")).join("") + then
}

/// The imports that a program lacks for an expression that is to be put into it.
pub fn missing_imports(expression: &str, program: &Program) -> Result<Vec<&'static str>> {
    let mut names = free_names(expression)?;
    names.retain(|name| {
        !program.assigned.contains(name) && program.imported.iter().all(|(own, _)| own != name)
    });
    let known = AIDS.iter().chain(&PYTORCH).chain(&JAX).chain(&TENSORFLOW);
    let needed = known.filter(|(given, _)| names.iter().any(|name| given.contains(&name.as_str())));
    Ok(needed.map(|(_, line)| *line).collect())
}
