//! Reads values as Rust's own types, and makes values of them.

use std::any::Any;
use std::rc::Rc;

use super::Machine;
use super::failure::{Outcome, fail};
use super::heap::{Name, Symbol};
use super::value::{Object, Opaque, Value};
use crate::tensor::Scalar;

impl Machine {
    /// A plain bool, int or float.
    #[inline]
    pub fn scalar(&self, value: Value) -> Option<Scalar> {
        match (value, self.heap.get(value)) {
            (Value::Bool(flag), _) => Some(flag.into()),
            (Value::Int(whole), _) => Some(whole.into()),
            (Value::Float(float), _) => Some(float.into()),
            (_, Some(Object::Wide(whole))) => Some(Scalar::Int(**whole)),
            _ => None,
        }
    }

    /// A plain number, or else the result of the first of `methods` that the object has.
    fn converted(&mut self, value: Value, methods: &[&'static str]) -> Outcome<Option<Scalar>> {
        if let Some(number) = self.scalar(self.unwrapped(value)) {
            return Ok(Some(number));
        }
        let method = methods.iter().find_map(|&name| self.special(value, name));
        Ok(method
            .map(|method| self.call(method, &[value]))
            .transpose()?
            .and_then(|number| self.scalar(number)))
    }

    /// Reads a whole number, clamped to 64 bits.
    pub fn index(&mut self, value: Value) -> Outcome<i64> {
        if let Value::Int(whole) = value {
            return Ok(whole);
        }
        match self.converted(value, &["__index__"])? {
            Some(Scalar::Int(whole)) => Ok(whole.clamp(i64::MIN.into(), i64::MAX.into()) as i64),
            Some(Scalar::Bool(flag)) => Ok(flag.into()),
            Some(Scalar::Float(_)) | None => fail!(
                TypeError,
                "'{}' object cannot be interpreted as an integer",
                self.type_name(value)
            ),
        }
    }

    pub fn float(&mut self, value: Value) -> Outcome<f64> {
        match self.converted(value, &["__float__", "__index__"])? {
            Some(number) => Ok(number.to_f64()),
            None => fail!(TypeError, "must be real number, not {}", self.type_name(value)),
        }
    }

    pub fn text_of(&self, value: Value) -> Outcome<Rc<str>> {
        match self.heap.get(self.unwrapped(value)) {
            Some(Object::Text { text, .. }) => Ok(text.clone()),
            _ => fail!(TypeError, "a string is needed here, not {}", self.type_name(value)),
        }
    }

    pub(super) fn symbol_of(&mut self, value: Value) -> Outcome<Symbol> {
        match self.known_symbol_of(value)? {
            Some(symbol) => Ok(symbol),
            None => self.text_of(value).map(|text| self.heap.symbol(&text)),
        }
    }

    /// None if no code has used this string as a name.
    pub(super) fn known_symbol_of(&self, value: Value) -> Outcome<Option<Symbol>> {
        match (value, self.heap.get(value)) {
            (Value::Object(own), Some(Object::Text { is_symbol: true, .. })) => {
                Ok(Some(Symbol(own)))
            }
            _ => self.text_of(value).map(|text| self.heap.known_symbol(&text)),
        }
    }

    /// Writes a string, a number, or a list or dict of those as bytes, which are equal only for
    /// identical values. None for anything else.
    pub fn spell_out(&self, value: Value, bytes: &mut Vec<u8>) -> Option<()> {
        const MAX_BYTES: usize = 1024;
        let mut begin = |kind: u8, bits: u64| {
            bytes.push(kind);
            bytes.extend(bits.to_le_bytes());
            (bytes.len() < MAX_BYTES).then_some(())
        };
        match (value, self.heap.get(value)) {
            (Value::Unbound | Value::None, _) => begin(0, 0),
            (Value::Bool(flag), _) => begin(1, flag.into()),
            (Value::Int(whole), _) => begin(2, whole as u64),
            (Value::Float(float), _) => begin(3, float.to_bits()),
            (_, Some(Object::Text { text, .. })) if text.len() < MAX_BYTES => {
                begin(4, text.len() as u64).map(|()| bytes.extend(text.as_bytes()))
            }
            (_, Some(Object::List(items) | Object::Tuple(items))) => {
                begin(5, items.len() as u64)?;
                items.iter().try_for_each(|&item| self.spell_out(item, bytes))
            }
            (_, Some(Object::Dict(entries))) => {
                begin(6, entries.len() as u64)?;
                entries.values().flatten().try_for_each(|&part| self.spell_out(part, bytes))
            }
            _ => None,
        }
    }

    /// The items of a list or a tuple.
    pub fn sequence(&self, value: Value) -> Option<&[Value]> {
        match self.heap.get(self.unwrapped(value))? {
            Object::List(items) | Object::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The keys and values of a dict.
    pub fn entries(&mut self, value: Value) -> Outcome<Vec<[Value; 2]>> {
        let entries: Vec<_> = self.dict(value)?.values().copied().collect();
        self.spend(entries.len() as u64).map(|()| entries)
    }

    pub(super) fn list_mut(&mut self, value: Value) -> Outcome<&mut Vec<Value>> {
        let list = self.unwrapped(value);
        match self.heap.get_mut(list) {
            Some(Object::List(items)) => Ok(items),
            _ => fail!(TypeError, "a list is needed here"),
        }
    }

    pub(super) fn append(&mut self, list: Value, item: Value) -> Outcome<()> {
        self.heap.grow(size_of::<Value>());
        self.list_mut(list)?.push(item);
        Ok(())
    }

    pub fn opaque<T: Any>(&mut self, value: Value) -> Outcome<&mut T> {
        match self.heap.get_mut(value) {
            Some(Object::Opaque(state)) => (&mut **state as &mut dyn Any).downcast_mut(),
            _ => None,
        }
        .map_or_else(|| fail!(TypeError, "a generator's state is needed here"), Ok)
    }

    pub fn new_opaque(&mut self, state: impl Opaque) -> Value {
        self.heap.add(Object::Opaque(Box::new(state))).into()
    }

    /// Copies opaque state. Any other value is returned as it is.
    pub(super) fn copy_opaque(&mut self, value: Value) -> Value {
        match self.heap.get(value) {
            Some(state @ Object::Opaque(_)) => self.heap.add(state.clone()).into(),
            _ => value,
        }
    }

    pub fn new_number(&mut self, number: Scalar) -> Value {
        self.heap.number(number)
    }

    pub fn new_text(&mut self, text: &str) -> Value {
        self.heap.add(Object::text(text)).into()
    }

    /// An interned string, for words that come again and again.
    pub fn lasting_text(&mut self, text: &str) -> Value {
        self.heap.symbol(text).into()
    }

    /// Like [`Self::lasting_text`], but quicker, since a literal is found by its address.
    pub fn literal_text(&mut self, text: &'static str) -> Value {
        text.symbol(&self.heap).unwrap_or_else(|| self.heap.symbol(text)).into()
    }

    pub fn new_list(&mut self, items: Vec<Value>) -> Value {
        self.heap.add(Object::List(items)).into()
    }

    pub fn new_tuple(&mut self, items: Vec<Value>) -> Value {
        self.heap.add(Object::Tuple(items)).into()
    }
}
