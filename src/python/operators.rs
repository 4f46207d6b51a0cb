//! Operators on anything: built-in values directly, and other objects through their special methods.

use super::Machine;
use super::calls::After;
use super::failure::{Outcome, fail};
use super::heap::Symbol;
use super::numbers::{BinaryOperator, calculate, quickly};
use super::value::{Object, Value};
use crate::tensor::Scalar;

/// The ways of doing an operator, in the order in which they are tried.
#[derive(Clone, Copy)]
pub enum Dispatch {
    InPlace,
    Left,
    Right,
    /// `Right` and `Left` in that order, for when the right side's class extends the left's.
    RightFirst,
    LeftLast,
    /// Tries the built-in values that the operands extend.
    Bases,
}

impl Machine {
    pub(super) fn operate(
        &mut self,
        operator: BinaryOperator,
        [left, right]: [Value; 2],
        is_in_place: bool,
    ) -> Outcome<()> {
        let changes_a_list = is_in_place && matches!(self.heap.get(left), Some(Object::List(_)));
        if !changes_a_list
            && !self.is_object(left)
            && !self.is_object(right)
            && let Some(result) = self.of_built_ins(operator, left, right)?
        {
            self.stack.push(result);
            return Ok(());
        }
        self.attempt(
            operator,
            [left, right],
            if is_in_place { Dispatch::InPlace } else { Dispatch::Left },
        )
    }

    fn is_object(&self, value: Value) -> bool {
        matches!(self.heap.get(value), Some(Object::Instance(_)))
    }

    pub(super) fn attempt(
        &mut self,
        operator: BinaryOperator,
        [left, right]: [Value; 2],
        attempt: Dispatch,
    ) -> Outcome<()> {
        let [symbol, own, reflected, in_place] = operator.names();
        let (name, operands, next) = match attempt {
            Dispatch::InPlace => (in_place, [left, right], Dispatch::Left),
            Dispatch::Left if self.goes_first(operator, left, right) => {
                return self.attempt(operator, [left, right], Dispatch::RightFirst);
            }
            Dispatch::Left => (own, [left, right], Dispatch::Right),
            Dispatch::RightFirst => (reflected, [right, left], Dispatch::LeftLast),
            Dispatch::LeftLast => (own, [left, right], Dispatch::Bases),
            // If both sides are of one class, only a comparison tries the right one.
            Dispatch::Right
                if operator.judge(None).is_none()
                    && self.class_of(left) == self.class_of(right) =>
            {
                return self.attempt(operator, [left, right], Dispatch::Bases);
            }
            Dispatch::Right => (reflected, [right, left], Dispatch::Bases),
            Dispatch::Bases => {
                let base = |value| {
                    if self.foreign(value).is_some() { value } else { self.unwrapped(value) }
                };
                let result = self.of_built_ins(operator, base(left), base(right))?;
                return match result {
                    Some(result) => self.give(result),
                    None => self.unsupported(symbol, operator.judge(None).is_some(), [left, right]),
                };
            }
        };
        match self.special(operands[0], name) {
            Some(method) => {
                self.begin(method, &operands, After::Operate(operator, [left, right], next))
            }
            None => self.attempt(operator, [left, right], next),
        }
    }

    /// Whether the right side is an instance of a user's subclass of the left's class, which
    /// overrides the operator.
    fn goes_first(&self, operator: BinaryOperator, left: Value, right: Value) -> bool {
        let ([base, own], reflected) =
            ([left, right].map(|side| self.class_of(side)), operator.names()[2]);
        let differs =
            |method: Value| self.inherited(base, reflected).is_none_or(|usual| !usual.is(method));
        own != base
            && self.heap.class(own).is_users
            && self.is_instance(right, base.into())
            && self
                .inherited(own, reflected)
                .is_some_and(|method| operator.judge(None).is_some() || differs(method))
    }

    fn unsupported(&self, symbol: &str, is_comparison: bool, operands: [Value; 2]) -> Outcome<()> {
        let [a, b] = operands.map(|operand| self.type_name(operand));
        if is_comparison {
            fail!(TypeError, "'{symbol}' not supported between instances of '{a}' and '{b}'");
        }
        let is_sequence = |side| self.sequence(side).is_some() || self.text_of(side).is_ok();
        match (symbol, operands.map(is_sequence)) {
            ("+", [true, _]) => fail!(TypeError, "can only concatenate {a} (not \"{b}\") to {a}"),
            ("*", [true, _]) => {
                fail!(TypeError, "can't multiply sequence by non-int of type '{b}'")
            }
            ("*", [_, true]) => {
                fail!(TypeError, "can't multiply sequence by non-int of type '{a}'")
            }
            _ => {}
        }
        let symbol = if symbol == "**" { "** or pow()" } else { symbol };
        let hint =
            if a == "method" || b == "method" { ". A method needs () to be called" } else { "" };
        fail!(TypeError, "unsupported operand type(s) for {symbol}: '{a}' and '{b}'{hint}")
    }

    fn of_built_ins(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
    ) -> Outcome<Option<Value>> {
        use Object::{Dict, List, Method, Range, Set, Slice, Text, Tuple};
        if let (Some(a), Some(b)) = (self.scalar(left), self.scalar(right)) {
            return Ok(calculate(operator, a, b)?.map(|result| self.heap.number(result)));
        }
        let (is_equality, is_comparison) = (
            matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual),
            operator.judge(None).is_some(),
        );
        let are_equal = match (self.heap.get(left), self.heap.get(right)) {
            (Some(Text { text: a, .. }), Some(Text { text: b, .. })) if is_comparison => {
                let (truth, work) =
                    (operator.judge(Some(a.cmp(b))), a.len().min(b.len()) as u64 / 32);
                return self.spend(work).map(|()| truth.map(Value::Bool));
            }
            (Some(List(_)), Some(List(_))) | (Some(Tuple(_)), Some(Tuple(_))) if is_comparison => {
                return self
                    .descend(1, |machine| machine.compare_sequences(operator, left, right))
                    .map(Some);
            }
            (Some(Text { .. }), Some(Text { .. }))
            | (Some(List(_)), Some(List(_)))
            | (Some(Tuple(_)), Some(Tuple(_)))
                if operator == BinaryOperator::Add =>
            {
                return self.concatenated(left, right, 1).map(Some);
            }
            (Some(Text { .. } | List(_) | Tuple(_)), _)
            | (_, Some(Text { .. } | List(_) | Tuple(_)))
                if operator == BinaryOperator::Mul =>
            {
                return match [self.scalar(left), self.scalar(right)] {
                    [None, Some(Scalar::Int(_) | Scalar::Bool(_))] => {
                        self.repeated(left, right).map(Some)
                    }
                    [Some(Scalar::Int(_) | Scalar::Bool(_)), None] => {
                        self.repeated(right, left).map(Some)
                    }
                    _ => Ok(None),
                };
            }
            _ if !is_equality => return Ok(None),
            (Some(Dict(a)), Some(Dict(b))) | (Some(Set(a)), Some(Set(b))) => {
                let pairs: Option<Vec<_>> =
                    a.iter().map(|(key, &[_, value])| Some([value, b.get(key)?[1]])).collect();
                let is_as_long = a.len() == b.len();
                self.spend(a.len() as u64)?;
                is_as_long && pairs.map_or(Ok(false), |pairs| self.all_equal(&pairs))?
            }
            (Some(Slice(a)), Some(Slice(b))) => self.all_equal(&[0, 1, 2].map(|i| [a[i], b[i]]))?,
            (Some(Method(a)), Some(Method(b))) => a[0].is(b[0]) && a[1].is(b[1]),
            (Some(&Range(a)), Some(&Range(b))) => {
                let len = super::subscripts::range_len(a);
                len == super::subscripts::range_len(b)
                    && (len == 0 || a[0] == b[0] && (len == 1 || a[2] == b[2]))
            }
            _ => left.is(right),
        };
        Ok(Some((are_equal == (operator == BinaryOperator::Equal)).into()))
    }

    fn all_equal(&mut self, pairs: &[[Value; 2]]) -> Outcome<bool> {
        self.descend(1, |machine| {
            pairs.iter().try_fold(true, |so_far, &[a, b]| Ok(so_far && machine.equal(a, b)?))
        })
    }

    fn compare_sequences(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
    ) -> Outcome {
        let is_equality = matches!(operator, BinaryOperator::Equal | BinaryOperator::NotEqual);
        for i in 0.. {
            let [a, b] = [left, right].map(|side| self.sequence(side).unwrap_or_default());
            let (Some(&first), Some(&second), false) =
                (a.get(i), b.get(i), is_equality && a.len() != b.len())
            else {
                break;
            };
            if !self.equal(first, second)? {
                return Ok((if is_equality {
                    operator == BinaryOperator::NotEqual
                } else {
                    self.holds(operator, first, second)?
                })
                .into());
            }
        }
        let [a, b] = [left, right].map(|side| self.sequence(side).map(<[Value]>::len));
        Ok((operator.judge(Some(a.cmp(&b))) == Some(true)).into())
    }

    fn repeated(&mut self, sequence: Value, times: Value) -> Outcome {
        let times = self.index(times)?.max(0) as u64;
        self.concatenated(sequence, Value::None, times)
    }

    /// Repeats `first` this many times, and adds `second` after it.
    fn concatenated(&mut self, first: Value, second: Value, times: u64) -> Outcome {
        if let Ok(text) = self.text_of(first) {
            let rest =
                second.given().map(|second| self.text_of(second)).transpose()?.unwrap_or_default();
            self.heap.make_room(
                times.saturating_mul(text.len() as u64).saturating_add(rest.len() as u64),
                1,
            )?;
            return Ok(self.new_text(
                &(text.repeat(if text.is_empty() { 0 } else { times as usize }) + &rest),
            ));
        }
        let [own, more] =
            [first, second].map(|side| self.sequence(side).map_or(0, <[Value]>::len) as u64);
        self.make_room(times.saturating_mul(own).saturating_add(more))?;
        let mut items = self.sequence(first).unwrap_or_default().repeat(if own == 0 {
            0
        } else {
            times as usize
        });
        items.extend(self.sequence(second).unwrap_or_default());
        Ok(if let Some(Object::List(_)) = self.heap.get(first) {
            self.new_list(items)
        } else {
            self.new_tuple(items)
        })
    }

    /// The truth of a comparison.
    pub(super) fn holds(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
    ) -> Outcome<bool> {
        self.spend(2)?;
        let plain = match quickly(operator, left, right) {
            None if !self.is_object(left) && !self.is_object(right) => {
                self.of_built_ins(operator, left, right)?
            }
            quick => quick,
        };
        let result = match plain {
            Some(result) => result,
            None => {
                self.at_once(|machine| machine.attempt(operator, [left, right], Dispatch::Left))?
            }
        };
        self.truth(result)
    }

    /// Compares as containers compare their items, for which a value equals itself even if it is
    /// NaN.
    pub(super) fn equal(&mut self, left: Value, right: Value) -> Outcome<bool> {
        self.spend(1)?;
        match self.equal_quickly(left, right) {
            Some(are_equal) => Ok(are_equal),
            None => Ok(left.is(right) || self.holds(BinaryOperator::Equal, left, right)?),
        }
    }

    /// The quick case: two integers, two symbols or two classes.
    #[inline]
    pub(super) fn equal_quickly(&self, left: Value, right: Value) -> Option<bool> {
        match (left, right) {
            (Value::Int(a), Value::Int(b)) => Some(a == b),
            (Value::Object(a), Value::Object(b)) => match (&self.heap[a], &self.heap[b]) {
                (Object::Text { is_symbol: true, .. }, Object::Text { is_symbol: true, .. })
                | (Object::Class(_), Object::Class(_)) => Some(a == b),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn unary(&mut self, method: Symbol, operand: Value) -> Outcome<()> {
        if self.is_object(operand)
            && let Some(method) = self.special(operand, method)
        {
            return self.begin(method, &[operand], After::Give);
        }
        let name = self.heap.name(method);
        let result = match (name, self.scalar(self.unwrapped(operand))) {
            ("__neg__", Some(Scalar::Float(number))) => Some(Scalar::Float(-number)),
            ("__neg__", Some(number)) => calculate(BinaryOperator::Sub, Scalar::ZERO, number)?,
            ("__pos__", Some(number)) => calculate(BinaryOperator::Mul, Scalar::ONE, number)?,
            (_, Some(number)) => calculate(BinaryOperator::Xor, Scalar::Int(-1), number)?,
            (_, None) => None,
        };
        let Some(result) = result else {
            let symbol = match name {
                "__neg__" => '-',
                "__pos__" => '+',
                _ => '~',
            };
            fail!(TypeError, "bad operand type for unary {symbol}: '{}'", self.type_name(operand))
        };
        let result = self.heap.number(result);
        self.stack.push(result);
        Ok(())
    }

    pub fn truth(&mut self, value: Value) -> Outcome<bool> {
        match (value, self.heap.get(value)) {
            (Value::None, _) => return Ok(false),
            (Value::Bool(truth), _) => return Ok(truth),
            (Value::Int(whole), _) => return Ok(whole != 0),
            (_, Some(Object::List(items) | Object::Tuple(items))) => return Ok(!items.is_empty()),
            _ => {}
        }
        if self.is_object(value)
            && let Some(method) = self.special(value, "__bool__").or(self.special(value, "__len__"))
        {
            let result = self.call(method, &[value])?;
            return Ok(self.index(result)? != 0);
        }
        let value = self.unwrapped(value);
        Ok(match (self.scalar(value), self.plain_len(value)) {
            (Some(number), _) => number.to_f64() != 0.0,
            (_, Some(len)) => len > 0,
            (None, None) => value.given().is_some(),
        })
    }
}
