//! Matches a call's arguments to its parameters, and reads each as the kind that it should be.

use itertools::Itertools;

use super::Expr;
use crate::error::{Result, refuse};
use crate::ops::PadMode;
use crate::tensor::{Bound, DType, Scalar};

/// The usual short name for each module.
const MODULES: [(&str, &str); 10] = [
    ("numpy.", "np."),
    ("jax.numpy.", "jnp."),
    ("torch.nn.functional.", "F."),
    ("nn.functional.", "F."),
    ("torch.nn.", "nn."),
    ("op.", ""),
    ("lax.", "jax.lax."),
    ("tensorflow.", "tf."),
    ("tf.keras.layers.", "layers."),
    ("keras.layers.", "layers."),
];
const LIBRARIES: [&str; 8] = ["np", "jnp", "F", "nn", "torch", "jax", "tf", "special"];

/// A call in the form `name(input, options…)`, whichever way it was written.
pub struct Call {
    /// A method is `Tensor.softmax`, and the rows of `np.eye(3)[x]` are `np.eye[]`.
    pub name: String,
    arguments: Vec<(String, Expr)>,
    /// The type that the result is converted to, as by `.float()`.
    pub cast: Option<DType>,
}

impl Call {
    pub(super) fn new(expr: Expr) -> Result<Self> {
        match expr {
            Expr::Call { callee, arguments } => match *callee {
                Expr::Name(name) => Ok(Self::named(name, arguments)),
                // A layer is made and then applied.
                layer @ Expr::Call { .. } => Self::new(layer)?.applied_to(arguments),
                Expr::Attribute(base, method) => match cast_by(&method, &arguments) {
                    cast @ Some(_) => Ok(Self { cast, ..Self::new(*base)? }),
                    None => refuse!(".{method:.40}() is another step; paste one at a time"),
                },
                other => refuse!("{} cannot be called", other.described()),
            },
            Expr::Attribute(_, name) => refuse!(".{name:.40} is another step; paste one at a time"),
            Expr::Index(base, items) => {
                let call = Self::new(*base)?;
                match (&items[..], call.arguments.first()) {
                    ([Expr::Name(_)], _) => {
                        let arguments = [&[(String::new(), items[0].clone())], &call.arguments[..]];
                        Ok(Self { name: call.name + "[]", arguments: arguments.concat(), ..call })
                    }
                    // As in `F.pad(x[None], …)[0]`.
                    (_, Some((_, Expr::Index(_, added))))
                        if items == vec![Expr::Number(Scalar::ZERO); added.len()] =>
                    {
                        Ok(call)
                    }
                    _ => refuse!(
                        "the subscript after {} is another step; paste one at a time",
                        call.name
                    ),
                }
            }
            other => refuse!("{} cannot be called", other.described()),
        }
    }

    pub fn named(written: String, mut arguments: Vec<(String, Expr)>) -> Self {
        let shortened =
            |&(long, short): &(&str, &str)| Some(format!("{short}{}", written.strip_prefix(long)?));
        let mut name = MODULES.iter().find_map(shortened).unwrap_or(written);
        if let Some((owner, "softmax")) = name.split_once('.')
            && !LIBRARIES.contains(&owner)
        {
            name = "Tensor.softmax".into();
        }
        if is_layer(&name) && !matches!(arguments.first(), Some((_, Expr::Name(_))))
            || name.starts_with("Tensor.")
        {
            arguments.insert(0, (String::new(), Expr::Name("x".into())));
        }
        Self { name, arguments, cast: None }
    }

    fn applied_to(mut self, given: Vec<(String, Expr)>) -> Result<Self> {
        check_input(given.first().map(|(_, input)| input))?;
        if is_layer(&self.name) {
            self.arguments[0].1 = given[0].1.clone();
        }
        Ok(self)
    }

    /// Each with its keyword, which is empty for one that is passed by position.
    pub fn arguments(&self) -> &[(String, Expr)] {
        &self.arguments
    }

    /// The unit axes that the call gives its input, as `x[None]` does.
    pub fn added_axes(&self) -> usize {
        if let Some((_, Expr::Index(_, added))) = self.arguments.first() { added.len() } else { 0 }
    }

    /// The argument for each parameter. The first is the input, which any name may stand for.
    pub fn bind<const N: usize>(&self, names: [&'static str; N]) -> Result<[Argument<'_>; N]> {
        let mut bound = names.map(|name| Argument { name, value: None });
        self.bind_into(&mut bound)?;
        Ok(bound)
    }

    /// As [`Self::bind`], for parameters that come from a table.
    pub fn bind_all(&self, names: &[&'static str]) -> Result<Vec<Argument<'_>>> {
        let mut bound = names.iter().map(|name| Argument { name, value: None }).collect_vec();
        self.bind_into(&mut bound)?;
        Ok(bound)
    }

    fn bind_into<'a>(&'a self, bound: &mut [Argument<'a>]) -> Result<()> {
        let known = bound[1..].iter().map(|argument| argument.name).join(", ");
        for (position, (keyword, value)) in self.arguments.iter().enumerate() {
            let slot = match keyword.as_str() {
                "" => bound.get_mut(position),
                _ => bound.iter_mut().find(|argument| argument.name == keyword),
            };
            match slot {
                Some(slot) if slot.value.is_none() => slot.value = Some(value),
                Some(slot) => refuse!("{} is given twice", slot.name),
                None if keyword.is_empty() => {
                    refuse!(
                        "{} is one argument too many; {} takes {known}",
                        value.described(),
                        self.name
                    )
                }
                None => {
                    refuse!("{keyword:.40} is not understood; {} takes {known} here", self.name)
                }
            }
        }
        check_input(bound[0].value)
    }
}

/// A layer is given its options first, and its input later.
fn is_layer(name: &str) -> bool {
    name.starts_with("nn.") || name.starts_with("layers.")
}

/// The type that a method such as `.half()` or `.astype(np.int32)` converts to.
fn cast_by(method: &str, arguments: &[(String, Expr)]) -> Option<DType> {
    match (method, arguments) {
        ("to" | "type" | "astype", [(_, dtype)]) => dtype.dtype(),
        ("half", []) => Some(DType::Float16),
        ("float", []) => Some(DType::Float32),
        ("double", []) => Some(DType::Float64),
        ("byte", []) => Some(DType::Uint8),
        ("short", []) => Some(DType::Int16),
        ("int", []) => Some(DType::Int32),
        ("long", []) => Some(DType::Int64),
        (_, []) => DType::named(method),
        _ => None,
    }
}

pub fn check_input(input: Option<&Expr>) -> Result<()> {
    match input {
        Some(Expr::Name(name))
            if name.split('.').skip(1).any(|part| ["T", "mT", "H"].contains(&part)) =>
        {
            refuse!("{name:.40} is transposed, which is another step; write a plain name such as x")
        }
        Some(Expr::Name(_)) => Ok(()),
        Some(Expr::Index(name, added)) if added.iter().all(|item| *item == Expr::None) => {
            check_input(Some(name))
        }
        Some(other) => {
            refuse!(
                "the input is {}; write a plain name such as x, for this step's input",
                other.described()
            )
        }
        None => refuse!("the call has no input; write x first"),
    }
}

impl Expr {
    /// What is inside `np.array(…)`, `np.float32(…)`, `float("inf")` and their kin.
    pub(super) fn unwrapped(&self) -> Self {
        match self.conversion() {
            Some((_, Self::Text(text))) => text.parse().map_or_else(|_| self.clone(), Self::Number),
            Some((_, inner)) => inner.clone(),
            None => self.clone(),
        }
    }

    /// The type that a conversion names, if it names one, and what it converts.
    fn conversion(&self) -> Option<(Option<DType>, &Self)> {
        let Self::Call { callee, arguments } = self else { return None };
        let Self::Name(name) = &**callee else { return None };
        let dtype = match name.rsplit('.').next()? {
            "array" | "asarray" | "tensor" => arguments.get(1).and_then(|(_, dtype)| dtype.dtype()),
            "float" | "tuple" | "list" => None,
            _ => Some(callee.dtype()?),
        };
        Some((dtype, &arguments.first()?.1))
    }

    fn dtype(&self) -> Option<DType> {
        let (Self::Name(name) | Self::Text(name)) = self else { return None };
        DType::in_python(name)
    }
}

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    name: &'static str,
    value: Option<&'a Expr>,
}

impl<'a> Argument<'a> {
    pub fn new(name: &'static str, value: &'a Expr) -> Self {
        Self { name, value: Some(value) }
    }

    pub fn given(self) -> Result<&'a Expr> {
        match self.value {
            Some(value) => Ok(value.conversion().map_or(value, |(_, inner)| inner)),
            None => refuse!("{} is missing", self.name),
        }
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub fn text(self) -> Result<&'a str> {
        if let Expr::Text(text) = self.given()? { Ok(text) } else { self.not("a word in quotes") }
    }

    pub fn is_given(self) -> bool {
        self.value.is_some()
    }

    pub fn is_none(self) -> bool {
        self.value == Some(&Expr::None)
    }

    /// `usual` if the argument is left out or is `None`.
    pub fn or<T>(self, usual: T, read: impl FnOnce(Self) -> Result<T>) -> Result<T> {
        if matches!(self.value, None | Some(Expr::None)) { Ok(usual) } else { read(self) }
    }

    fn not<T>(self, wanted: &str) -> Result<T> {
        match self.given()? {
            Expr::Name(name) => {
                refuse!("{name:.40} has no value here; write {} as {wanted}", self.name)
            }
            other => refuse!("{} takes {wanted}, not {}", self.name, other.described()),
        }
    }

    pub fn number(self) -> Result<Scalar> {
        match self.value.map(Expr::unwrapped) {
            Some(Expr::Number(value)) => Ok(value),
            _ => self.not("one number"),
        }
    }

    /// A number, or lists of any depth that repeat one number.
    pub fn repeated_number(self) -> Result<Scalar> {
        let Expr::List(_) = self.given()? else { return self.number() };
        let numbers =
            self.items()?.into_iter().map(Self::repeated_number).collect::<Result<Vec<_>>>()?;
        match numbers.first() {
            Some(&first) if numbers.iter().map(|number| number.to_f64().to_bits()).all_equal() => {
                Ok(first)
            }
            _ => refuse!(
                "a pad here has one value for every side, so write one number for {}",
                self.name
            ),
        }
    }

    pub fn whole(self) -> Result<i64> {
        Bound::try_from(self.number()?).map(|bound| bound.0).or_else(|_| self.not("a whole number"))
    }

    pub fn truth(self) -> Result<bool> {
        self.number().map(|value| value.to_f64() != 0.0).or_else(|_| self.not("True or False"))
    }

    pub fn items(self) -> Result<Vec<Self>> {
        match self.given()? {
            Expr::List(items) => Ok(items.iter().map(|item| Self::new(self.name, item)).collect()),
            _ => self.not("numbers"),
        }
    }

    /// A list of whole numbers, where one alone needs no brackets.
    pub fn wholes(self) -> Result<Vec<i64>> {
        let items = if let Expr::Number(_) = self.given()? { vec![self] } else { self.items()? };
        items.into_iter().map(Self::whole).collect()
    }

    pub fn dtype(self) -> Result<DType> {
        self.given()?.dtype().map_or_else(|| self.not("a type such as float32"), Ok)
    }

    /// The type in `np.array(…, type)`.
    pub fn array_type(self) -> Option<DType> {
        self.value?.conversion()?.0
    }

    /// `names` are the framework's for each mode in turn, and empty where it lacks one.
    pub fn pad_mode(self, names: [&str; 5]) -> Result<PadMode> {
        let is_written = |name: &&str| matches!(self.value, Some(Expr::Text(text)) if text == name);
        match names.iter().position(|name| !name.is_empty() && is_written(name)) {
            Some(mode) => Ok(PadMode::ALL[mode]),
            None => self.not(&format!(
                "one of {}",
                names.iter().filter(|name| !name.is_empty()).join(", ")
            )),
        }
    }
}
