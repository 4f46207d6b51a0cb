//! Calls: finding what to run, opening its frame, and using its result.

use std::rc::Rc;

use super::code::{Author, Bytecode};
use super::failure::{Outcome, fail};
use super::heap::{Handle, Symbol};
use super::iteration::Generator;
use super::machine::{Frame, Machine, Sighting};
use super::natives::Native;
use super::numbers::BinaryOperator;
use super::operators::Dispatch;
use super::value::{Closure, Core, Object, Value};
use crate::limits::MAX_CALL_DEPTH;

/// What becomes of a call's result.
#[derive(Clone, Copy)]
pub enum After {
    /// The result is the value of an expression.
    Give,
    /// Rust is waiting for the result.
    Keep,
    /// The result is dropped, and the statement has changed this value.
    Changed(Value),
    /// The call is `__init__`, so its result is replaced by this instance.
    Instance(Value),
    /// If the result is `NotImplemented`, the operator goes on with its next attempt.
    Operate(BinaryOperator, [Value; 2], Dispatch),
    /// The frame belongs to this generator.
    Resumed(Handle),
}

impl After {
    pub fn values(self) -> [Value; 2] {
        match self {
            Self::Give | Self::Keep => [Value::None; 2],
            Self::Changed(value) | Self::Instance(value) => [value; 2],
            Self::Operate(_, operands, _) => operands,
            Self::Resumed(generator) => [generator.into(); 2],
        }
    }
}

impl Machine {
    /// Calls from Rust, and waits for the result.
    pub fn call(&mut self, callee: Value, arguments: &[Value]) -> Outcome {
        self.at_once(|machine| machine.begin(callee, arguments, After::Keep))
    }

    /// Runs any frame that `begin` opens, and takes the value that it leaves.
    pub(super) fn at_once(&mut self, begin: impl FnOnce(&mut Self) -> Outcome<()>) -> Outcome {
        let (floor, height) = (self.frames.len(), self.stack.len());
        let outcome =
            self.descend(4, |machine| begin(machine).and_then(|()| machine.run_down_to(floor)));
        let result = outcome.map(|_| self.pop());
        self.stack.truncate(height);
        result
    }

    pub(super) fn begin(
        &mut self,
        callee: Value,
        arguments: &[Value],
        after: After,
    ) -> Outcome<()> {
        let at = self.stack.len();
        self.stack.push(callee);
        arguments.iter().for_each(|&argument| self.stack.push(argument));
        self.begin_call(at, &[], after)
    }

    /// Begins a call. The callee lies at `at` on the stack, with its arguments above it. The last
    /// of those are passed by `keywords`.
    pub(super) fn begin_call(
        &mut self,
        at: usize,
        keywords: &[Symbol],
        mut after: After,
    ) -> Outcome<()> {
        // Each turn unwraps a method, a class or an object with `__call__`.
        for _ in 0..32 {
            let callee = self.stack[at];
            let [function, first] = match (callee, self.heap.get(callee)) {
                (Value::Native(Native(name, ..)), _) if !keywords.is_empty() => {
                    fail!(TypeError, "{name}() takes no keyword arguments")
                }
                (Value::Native(native), _) => {
                    let result = self.call_native(native, at, at + 1)?;
                    return self.finish_call(after, result);
                }
                (_, Some(Object::Function(function))) => {
                    let (code, name) = (function.code.clone(), function.name);
                    return self.enter(code, name, at, keywords, after);
                }
                (_, Some(Object::Method(parts))) => **parts,
                (Value::Object(class), Some(Object::Class(_))) => {
                    self.constructor(class, &mut after)?
                }
                _ => match self.special(callee, "__call__") {
                    Some(method) => [method, callee],
                    None => fail!(TypeError, "'{}' object is not callable", self.type_name(callee)),
                },
            };
            self.stack[at] = function;
            if let Some(first) = first.bound() {
                self.stack.push(first);
                self.sink(self.stack.len() - at - 2);
            }
        }
        fail!(as Limit, "this call is passed on too many times")
    }

    /// Returns the function to call in place of a class, and its first argument.
    fn constructor(&mut self, class: Handle, after: &mut After) -> Outcome<[Value; 2]> {
        if let Some(maker) = self.own_attribute(class.into(), "_make")
            && !self.heap.class(class).is_users
        {
            return Ok([maker, Value::Unbound]);
        }
        let is_plain = self.inherited(class, "__new__").is_some_and(|new| {
            self.own_attribute(Core::Object.handle().into(), "__new__")
                .is_some_and(|usual| usual.is(new))
        });
        match (self.inherited(class, "__init__"), *after) {
            (Some(initialiser), After::Give | After::Keep) if is_plain => {
                let instance = self.new_instance(class, Value::Unbound);
                *after = After::Instance(instance);
                Ok([initialiser, instance])
            }
            _ => Ok([self.builtin("_construct")?, class.into()]),
        }
    }

    /// Calls a native on the stack's values from `first` on, and cuts the stack back to `floor`.
    #[inline]
    pub(super) fn call_native(&mut self, native: &Native, floor: usize, first: usize) -> Outcome {
        let (Native(name, counts, function), given) = (native, &self.stack[first..]);
        if given.len() < *counts.start() || given.len() > *counts.end() {
            fail!(
                TypeError,
                "{name}() cannot take {} arguments",
                given.len() - usize::from(name.contains('.') && !given.is_empty())
            );
        }
        // Copying a slice would compile to `memory.copy`, which is slow for so few values.
        let nth = |i: usize| if i < given.len() { given[i] } else { Value::Unbound };
        let arguments = [nth(0), nth(1), nth(2), nth(3), nth(4), nth(5)];
        self.stack.truncate(floor);
        function(self, arguments)
    }

    fn is_at_users_call(&self) -> bool {
        self.frames
            .last()
            .is_some_and(|frame| frame.code.author == Author::User && frame.is_at_call())
    }

    fn enter(
        &mut self,
        code: Rc<Bytecode>,
        name: Symbol,
        at: usize,
        keywords: &[Symbol],
        after: After,
    ) -> Outcome<()> {
        let (base, callee) = (at + 1, self.stack[at]);
        if code.author == Author::Calls && self.is_at_users_call() {
            self.host.called(self.heap.name(name));
        }
        // Errors in a library's `__init__` name its class instead.
        let name = match self.stack.get(base) {
            Some(&own) if code.author == Author::Calls && self.heap.name(name) == "__init__" => {
                self.heap.class(self.class_of(own)).name
            }
            _ => name,
        };
        if !(code.is_plain && keywords.is_empty() && self.add_defaults(&code, base)) {
            self.match_arguments(&code, name, base, keywords)?;
        }
        if code.is_annotated {
            self.check_annotations(&code, name, base)?;
        }
        self.stack.resize(base + code.locals.len(), Value::Unbound);
        for &slot in &code.cells {
            let value = &mut self.stack[base + slot as usize];
            *value = self.heap.add(Object::Cell(*value)).into();
        }
        if !code.captures.is_empty()
            && let Some(Object::Function(function)) = self.heap.get(callee)
        {
            for (&(_, slot), &cell) in code.captures.iter().zip(&function.cells) {
                self.stack[base + slot as usize] = cell;
            }
        }
        if code.is_generator {
            let generator = Generator::new(code, self.stack.split_off(base));
            self.stack.truncate(at);
            let generator = self.heap.add(Object::Generator(generator.into()));
            return self.finish_call(after, generator.into());
        }
        self.open(Frame::new(code, base, after))
    }

    #[inline]
    pub(super) fn open(&mut self, frame: Frame) -> Outcome<()> {
        if self.frames.len() >= MAX_CALL_DEPTH || self.stack.len() > 1 << 22 {
            fail!(as Limit, "functions call each other more than {MAX_CALL_DEPTH} deep, which is the limit");
        }
        self.heap.work += 8 + frame.code.locals.len() as u64 / 4;
        self.frames_opened = self.frames_opened.wrapping_add(1);
        self.frames.push(Frame { serial: self.frames_opened, ..frame });
        Ok(())
    }

    pub(super) fn open_module(&mut self, code: Rc<Bytecode>) {
        let base = self.stack.len() + 1;
        self.stack.resize(base + code.locals.len(), Value::Unbound);
        self.frames.push(Frame::new(code, base, After::Keep));
    }

    pub(super) fn finish_call(&mut self, after: After, result: Value) -> Outcome<()> {
        match after {
            After::Operate(operator, operands, attempt) if result.is(Value::NotImplemented) => {
                self.attempt(operator, operands, attempt)?
            }
            After::Give | After::Operate(..) => self.give(result)?,
            After::Keep => self.stack.push(result),
            After::Changed(owner) => self.sight(owner, |_, is_top_level| Sighting::Stated {
                is_top_level,
                is_last: false,
            })?,
            After::Instance(_) if result.given().is_some() => {
                fail!(TypeError, "__init__() should return None, not '{}'", self.type_name(result))
            }
            After::Instance(instance) => self.give(instance)?,
            After::Resumed(generator) => {
                self.finish_generator(generator);
                self.stack.push(Value::Unbound);
            }
        }
        Ok(())
    }

    pub(super) fn call_spread(&mut self) -> Outcome<()> {
        let (mut by_keyword, by_position) = (self.pop(), self.pop());
        if !matches!(self.heap.get(by_keyword), Some(Object::Dict(_))) {
            let (gather, none) = (self.builtin("_with_keywords")?, Object::Dict(Box::default()));
            let none = self.heap.add(none).into();
            by_keyword = self.call(gather, &[none, by_keyword])?;
        }
        let (at, mut keywords) = (self.stack.len() - 1, vec![]);
        let arguments = self.items(by_position)?;
        self.stack.extend(arguments);
        for [key, value] in self.entries(by_keyword)? {
            keywords.push(self.symbol_of(key)?);
            self.stack.push(value);
        }
        self.begin_call(at, &keywords, After::Give)
    }

    pub(super) fn make_function(&mut self, code: &Rc<Bytecode>, base: usize) {
        let mut defaults = vec![];
        for (slot, _) in code
            .parameters
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, parameter)| parameter.default.is_some())
        {
            defaults.resize(code.parameters.len(), Value::Unbound);
            defaults[slot] = self.pop();
        }
        let cells =
            code.captures.iter().map(|&(slot, _)| self.stack[base + slot as usize]).collect();
        let function = Closure {
            code: code.clone(),
            name: code.name,
            defaults,
            cells,
            attributes: Default::default(),
        };
        let function = self.heap.add(Object::Function(function.into()));
        self.stack.push(function.into());
    }
}
