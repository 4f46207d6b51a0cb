//! The array operators that NumPy takes more than one call for.

use crate::error::Result;
use crate::frameworks::Setting;
use crate::frameworks::arrays::no_idiom;
use crate::frameworks::python::tuple;
use crate::ops::{Combining, Gelu, Scan, Sort, Step};
use crate::tensor::{Whole, shape};

pub fn write(step: &Step, operands: &[String], at: Setting) -> Result<String> {
    let x = &operands[0];
    Ok(match step {
        Step::Erf => erf(x, x),
        Step::Gelu(Gelu { approximate: true }) => {
            format!("{x} / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * ({x} + 0.044715 * {x}**3)))")
        }
        Step::Gelu(_) => format!("{x} / 2 * (1 + {})", erf(x, &format!("{x} / math.sqrt(2)"))),
        Step::TruncDiv if at.operands.iter().any(|one| one.signature.dtype.is_float()) => {
            format!("np.trunc({x} / {})", operands[1])
        }
        Step::TruncDiv => format!("({x} - np.fmod({x}, {0})) // {0}", operands[1]),
        Step::LogSoftmax(options) => {
            let along = format!("axis={}, keepdims=True", options.axis.0);
            let shifted = format!("{x} - np.max({x}, {along})");
            format!("{shifted} - np.log(np.sum(np.exp({shifted}), {along}))")
        }
        Step::Cumsum(options) | Step::Cumprod(options) => scan("np", step, options, x),
        &Step::Sort(Sort { axis: Whole(axis), descending }) => match descending {
            false => format!("np.sort({x}, axis={axis})"),
            true => format!("np.flip(np.sort({x}, axis={axis}), {axis})"),
        },
        &Step::Argsort(Sort { axis: Whole(axis), descending }) => match descending {
            false => format!("np.argsort({x}, axis={axis}, stable=True)"),
            // Flipping only the result would put equal cells in reverse.
            true => format!(
                "{x}.shape[{axis}] - 1 - np.flip(np.argsort(np.flip({x}, {axis}), axis={axis}, stable=True), {axis})"
            ),
        },
        Step::Triangle(_) => triangle("np", step, x)?,
        Step::Index(options) => subscript(options.axis, operands, at)?,
        Step::Scatter(options) => {
            // NumPy writes only in place. A spare first cell receives any value whose offset is
            // negative.
            let [offsets, values] = [&operands[1], &operands[2]];
            let write = match options.combine {
                Combining::Set => "np.put",
                Combining::Add => "np.add.at",
                Combining::Mul => "np.multiply.at",
                Combining::Max => "np.maximum.at",
                Combining::Min => "np.minimum.at",
            };
            let (full, own) = (tuple(at.operands[1].shape()), tuple(&at.input.shape));
            format!(
                "(lambda cells, at, values: {write}(cells, at, values) or cells[1:].reshape({own}))\
                 (np.pad(np.ravel({x}), (1, 0)), np.maximum({offsets} + 1, 0), np.broadcast_to({values}, {full}))"
            )
        }
        other => return Err(no_idiom("NumPy", other)),
    })
}

fn erf(x: &str, argument: &str) -> String {
    format!("np.vectorize(math.erf, [{x}.dtype])({argument})")
}

/// `module` is `np`, `jnp` or `torch`.
pub fn scan(module: &str, step: &Step, options: &Scan, x: &str) -> String {
    let (name, axis) = (step.name(), options.axis.0);
    match options.reverse {
        false => format!("{module}.{name}({x}, {axis})"),
        true => {
            format!(
                "{module}.flip({module}.{name}({module}.flip({x}, ({axis},)), {axis}), ({axis},))"
            )
        }
    }
}

pub fn triangle(module: &str, step: &Step, x: &str) -> Result<String> {
    let Step::Triangle(options) = step else { return Err(no_idiom(module, step)) };
    let name = if options.upper { "triu" } else { "tril" };
    Ok(match options.diagonal.0 {
        0 => format!("{module}.{name}({x})"),
        diagonal => format!("{module}.{name}({x}, {diagonal})"),
    })
}

/// `x[:, rows, columns]`
pub fn subscript(first: Whole, operands: &[String], at: Setting) -> Result<String> {
    let whole_axes = ":, ".repeat(shape::axis(first, at.input.rank())?);
    Ok(format!("{}[{whole_axes}{}]", operands[0], operands[1..].join(", ")))
}
