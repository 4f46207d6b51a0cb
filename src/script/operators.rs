//! Python's operators, on numbers, lists and tensors.

use super::graph::{Graph, Id, Origin, Term};
use super::tensor_algebra::signed;
use super::value::{MAX_ITEMS, Value, whole};
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::ops::Step;
use crate::tensor::{DType, Scalar};

impl Graph<'_> {
    pub fn prefix(&self, symbol: &str, operand: &Value) -> Result<Value> {
        Ok(match (symbol, operand) {
            ("not", _) => Value::Number((!self.is_true(operand)?).into()),
            ("+", Value::Number(_) | Value::Tensor(_)) => operand.clone(),
            ("-", Value::Number(Scalar::Float(number))) => Value::Number((-number).into()),
            ("-", &Value::Number(number)) => Value::Number(of_numbers("-", 0.into(), number)?),
            ("-", &Value::Tensor(x)) => self.negative(x)?.into(),
            ("~", &Value::Tensor(x)) if self.dtype(x) == DType::Bool => self.logical_not(x)?.into(),
            ("~", _) => operand.not("a tensor of truth values")?,
            _ => operand.not("a number or a tensor")?,
        })
    }

    pub fn is_true(&self, value: &Value) -> Result<bool> {
        Ok(match value {
            Value::None => false,
            Value::List { items, .. } => !items.is_empty(),
            Value::Text(text) => !text.is_empty(),
            other => self.number(other)?.to_f64() != 0.0,
        })
    }

    pub fn infix(&self, symbol: &str, a: &Value, b: &Value) -> Result<Value> {
        let truth = |is_so: bool| Value::Number(is_so.into());
        Ok(match (symbol, a, b) {
            ("is" | "is not", other, Value::None) => {
                truth(matches!(other, Value::None) == (symbol == "is"))
            }
            ("==" | "!=", Value::Text(a) | Value::Path(a), Value::Text(b) | Value::Path(b)) => {
                truth((a == b) == (symbol == "=="))
            }
            (_, &Value::Number(a), &Value::Number(b)) => Value::Number(of_numbers(symbol, a, b)?),
            ("+", Value::List { items: a, is_tuple }, Value::List { items: b, .. }) => {
                Value::List {
                    items: a.iter().chain(b.iter()).cloned().collect(),
                    is_tuple: *is_tuple,
                }
            }
            ("*", Value::List { items, is_tuple }, &Value::Number(count))
            | ("*", &Value::Number(count), Value::List { items, is_tuple }) => {
                let len = whole(count)?.clamp(0, MAX_ITEMS as i64 + 1) as u64 * items.len() as u64;
                Value::List {
                    items: items
                        .iter()
                        .cycle()
                        .take(len.min(MAX_ITEMS as u64 + 1) as usize)
                        .cloned()
                        .collect(),
                    is_tuple: *is_tuple,
                }
            }
            (_, Value::Tensor(_), _) | (_, _, Value::Tensor(_)) => {
                self.of_terms(symbol, self.operand(a, b)?, self.operand(b, a)?)?.into()
            }
            _ => refuse!("{symbol} does not work on {} and {}", a.described(), b.described()),
        })
    }

    /// TensorFlow gives a list the type of the tensor beside it.
    pub fn operand(&self, own: &Value, other: &Value) -> Result<Term> {
        match (own, other) {
            (Value::List { .. }, &Value::Tensor(other)) if self.library == Rules::Tensorflow => {
                self.tensor(own, self.library, Some(self.dtype(other))).map(Term::Tensor)
            }
            _ => self.term(own),
        }
    }

    pub fn of_terms(&self, symbol: &str, a: Term, b: Term) -> Result<Id> {
        let of = |step| self.binary(step, a, b);
        let either = |a: Id, b: Id| self.select(a, a, b);
        if ["+", "-", "*", "/", "=="].contains(&symbol) {
            self.warn_of_a_slip(a, b);
        }
        match symbol {
            "+" => of(Step::Add),
            "-" => of(Step::Sub),
            "*" => of(Step::Mul),
            "/" => of(Step::Div),
            "**" => of(Step::Pow),
            "@" => of(Step::Matmul),
            "<" => of(Step::Less),
            ">" => of(Step::Greater),
            "==" => of(Step::Equal),
            "!=" => self.logical_not(of(Step::Equal)?),
            "<=" => either(of(Step::Less)?, of(Step::Equal)?),
            ">=" => either(of(Step::Greater)?, of(Step::Equal)?),
            "//" => self.floor_quotient(a, b),
            "%" => {
                self.binary(Step::Sub, a, self.binary(Step::Mul, self.floor_quotient(a, b)?, b)?)
            }
            "&" | "|" | "^" => {
                let truths = |term| match term {
                    Term::Tensor(x) if self.dtype(x) == DType::Bool => Ok(x),
                    _ => refuse!(
                        "{symbol} is read here only between tensors of truth values; comparisons around it need brackets"
                    ),
                };
                let (a, b) = (truths(a)?, truths(b)?);
                match symbol {
                    "&" => self.select(a, b, a),
                    "|" => either(a, b),
                    _ => self.select(a, self.logical_not(b)?, b),
                }
            }
            _ => refuse!("{symbol} is not read here for tensors"),
        }
    }

    /// The greatest whole numbers that are not above x, in its type.
    pub fn floor(&self, x: Id) -> Result<Id> {
        let dtype = self.dtype(x);
        let truncated = self.cast(self.cast(x, DType::Int64)?, dtype)?;
        self.binary(
            Step::Sub,
            truncated,
            self.cast(self.binary(Step::Greater, truncated, x)?, dtype)?,
        )
    }

    fn floor_quotient(&self, a: Term, b: Term) -> Result<Id> {
        let operands = self.operands(&[a, b]);
        let dtype = self.rules.resolve(&Step::Add, self.setting(&operands))?.output().dtype;
        let widened = |term| match term {
            Term::Tensor(x) if !dtype.is_float() => self.cast(x, DType::Float64).map(Term::Tensor),
            other => Ok(other),
        };
        self.cast(self.floor(self.binary(Step::Div, widened(a)?, widened(b)?)?)?, dtype)
    }

    /// A column that was made on the spot, as by `a[:, None]`, is meant to stretch.
    fn warn_of_a_slip(&self, a: Term, b: Term) {
        let (Term::Tensor(a), Term::Tensor(b)) = (a, b) else { return };
        for (column, vector) in [(a, b), (b, a)] {
            let is_meant = {
                let node = &self.nodes.borrow()[column.0];
                node.variable.is_none()
                    && !matches!(&node.origin, Origin::Step(step, ..) if !matches!(step, Step::Reshape(_)))
                    && !matches!(node.origin, Origin::Given(_))
            };
            if let ([n @ (2..), 1], [m], false) =
                (&signed(&self.shape(column))[..], &signed(&self.shape(vector))[..], is_meant)
                && n == m
            {
                self.warn(format!("A {n}×1 column and a vector of {n} broadcast to {n}×{n}. To pair them up, give both one shape"));
            }
        }
    }
}

/// As Python works it out, while integers stay within 128 bits.
pub fn of_numbers(symbol: &str, a: Scalar, b: Scalar) -> Result<Scalar> {
    let (x, y) = (a.to_f64(), b.to_f64());
    if y == 0.0 && ["/", "//", "%"].contains(&symbol) {
        refuse!("this divides by zero");
    }
    let integer =
        |number: Scalar| number.to_integer().filter(|_| !matches!(number, Scalar::Float(_)));
    if let (Some(a), Some(b), "+" | "-" | "*" | "//" | "%" | "**") =
        (integer(a), integer(b), symbol)
        && (symbol != "**" || b >= 0)
    {
        let quotient = || {
            a.checked_div(b).map(|quotient| quotient - i128::from(a % b != 0 && (a < 0) != (b < 0)))
        };
        let result = match symbol {
            "+" => a.checked_add(b),
            "-" => a.checked_sub(b),
            "*" => a.checked_mul(b),
            "//" => quotient(),
            "%" => quotient().and_then(|quotient| a.checked_sub(quotient.checked_mul(b)?)),
            _ => u32::try_from(b).ok().and_then(|exponent| a.checked_pow(exponent)),
        };
        return result.map_or_else(
            || refuse!(as Limit, "this whole number is past 128 bits"),
            |result| Ok(Scalar::Int(result)),
        );
    }
    Ok(match symbol {
        "+" => (x + y).into(),
        "-" => (x - y).into(),
        "*" => (x * y).into(),
        "/" => (x / y).into(),
        "//" => (x / y).floor().into(),
        "%" => (x - (x / y).floor() * y).into(),
        "**" => x.powf(y).into(),
        "<" => (x < y).into(),
        ">" => (x > y).into(),
        "<=" => (x <= y).into(),
        ">=" => (x >= y).into(),
        "==" => (x == y).into(),
        "!=" => (x != y).into(),
        _ => refuse!("{symbol} is not read here for plain numbers"),
    })
}
