//! Calls: matching arguments to parameters, opening a frame, and using its result.

use std::rc::Rc;

use super::code::{Accepted, Author, Code};
use super::failure::{Outcome, fail};
use super::heap::{Handle, Symbol};
use super::iteration::Generator;
use super::machine::{Frame, Machine, Sighting};
use super::natives::Native;
use super::numbers::Operator;
use super::operators::Attempt;
use super::syntax::Passing;
use super::value::{Core, Function, Object, Value};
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
    Operate(Operator, [Value; 2], Attempt),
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
        code: Rc<Code>,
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

    pub(super) fn open_module(&mut self, code: Rc<Code>) {
        let base = self.stack.len() + 1;
        self.stack.resize(base + code.locals.len(), Value::Unbound);
        self.frames.push(Frame::new(code, base, After::Keep));
    }

    /// The quick case: pushes defaults after arguments that are all positional. Returns whether
    /// that was enough.
    #[inline]
    fn add_defaults(&mut self, code: &Code, base: usize) -> bool {
        let given = self.stack.len() - base;
        if given >= code.parameters.len() {
            return given == code.parameters.len();
        }
        let Some(Object::Function(function)) = self.heap.get(self.stack[base - 1]) else {
            unreachable!("a function is called")
        };
        let defaults = function.defaults.get(given..).unwrap_or_default();
        let is_enough = !defaults.is_empty() && defaults.iter().all(|own| own.bound().is_some());
        if is_enough {
            defaults.iter().for_each(|&default| self.stack.push(default));
        }
        is_enough
    }

    /// Puts one value on the stack for each parameter.
    fn match_arguments(
        &mut self,
        code: &Code,
        name: Symbol,
        base: usize,
        keywords: &[Symbol],
    ) -> Outcome<()> {
        let (callee, parameters) = (self.stack[base - 1], &code.parameters);
        let slot_of =
            |passing| parameters.iter().position(|parameter| parameter.passing == passing);
        let positions = parameters
            .iter()
            .take_while(|parameter| {
                matches!(parameter.passing, Passing::ByPosition | Passing::Either)
            })
            .count();
        let by_keyword = self.stack.split_off(self.stack.len() - keywords.len());
        let surplus = self.stack.split_off(self.stack.len().min(base + positions));
        self.stack.resize(base + parameters.len(), Value::Unbound);
        // A library's real function may take more arguments than are declared here.
        let is_declared_whole = code.author == Author::User;
        let name = if is_declared_whole { code.qualified_name } else { name };
        match slot_of(Passing::OtherPositions) {
            Some(slot) => self.stack[base + slot] = self.new_tuple(surplus),
            None if surplus.is_empty() => {}
            None => {
                let (name, given) = (self.heap.name(name), positions + surplus.len());
                if is_declared_whole {
                    let wanted = match parameters[..positions]
                        .iter()
                        .position(|own| own.default.is_some())
                    {
                        Some(least) => format!("from {least} to {positions} positional arguments"),
                        None if positions == 1 => "1 positional argument".into(),
                        None => format!("{positions} positional arguments"),
                    };
                    let verb = if given == 1 { "was" } else { "were" };
                    fail!(TypeError, "{name}() takes {wanted} but {given} {verb} given");
                }
                fail!(as Unmodelled, "{name} is given {given} arguments by position, and takes at most {positions} here");
            }
        }
        let others = slot_of(Passing::OtherKeywords).map(|slot| base + slot);
        others.iter().for_each(|&slot| {
            self.stack[slot] = self.heap.add(Object::Dict(Box::default())).into()
        });
        for (&keyword, value) in keywords.iter().zip(by_keyword) {
            let synonym = self.synonym(code, keyword);
            let is_it = |&slot: &usize| {
                (code.locals[slot] == keyword || Some(code.locals[slot]) == synonym)
                    && matches!(parameters[slot].passing, Passing::Either | Passing::ByKeyword)
            };
            let (name, written) = (self.heap.name(name), self.heap.name(keyword));
            match ((0..parameters.len()).find(is_it), others) {
                (Some(slot), _) if self.stack[base + slot].bound().is_some() => {
                    fail!(TypeError, "{name}() got multiple values for argument '{written}'")
                }
                (Some(slot), _) => self.stack[base + slot] = value,
                (None, Some(others)) => self.set_item(self.stack[others], keyword.into(), value)?,
                (None, None) if is_declared_whole => {
                    fail!(TypeError, "{name}() got an unexpected keyword argument '{written:.40}'")
                }
                (None, None) => fail!(as Unmodelled, "{name} takes no keyword {written:.40} here"),
            }
        }
        let Some(Object::Function(function)) = self.heap.get(callee) else {
            unreachable!("a function is called")
        };
        for (value, &default) in self.stack[base..].iter_mut().zip(&function.defaults) {
            *value = value.bound().unwrap_or(default);
        }
        if self.stack[base..].iter().all(|value| value.bound().is_some()) {
            return Ok(());
        }
        for (slots, kind) in
            [(0..positions, "positional"), (positions..parameters.len(), "keyword-only")]
        {
            let missing: Vec<_> = slots
                .filter(|slot| self.stack[base + slot].bound().is_none())
                .map(|slot| format!("'{}'", self.heap.name(code.locals[slot])))
                .collect();
            let listed = match &missing[..] {
                [] => continue,
                [one] => format!("argument: {one}"),
                [first, second] => format!("arguments: {first} and {second}"),
                [others @ .., last] => format!("arguments: {}, and {last}", others.join(", ")),
            };
            let (name, count) = (self.heap.name(name), missing.len());
            fail!(TypeError, "{name}() missing {count} required {kind} {listed}");
        }
        Ok(())
    }

    /// A file of calls may have `_synonyms`, a class whose attributes give other words for keywords.
    fn synonym(&self, code: &Code, keyword: Symbol) -> Option<Symbol> {
        let synonyms = self
            .own_attribute(code.module.into(), "_synonyms")
            .filter(|_| code.author == Author::Calls)?;
        if let Value::Object(word) = *self.table(synonyms)?.get(&keyword)? {
            Some(Symbol(word))
        } else {
            None
        }
    }

    /// Checks the arguments of a library's function against its annotations. An object with
    /// `_number` may stand for a number.
    fn check_annotations(&mut self, code: &Code, name: Symbol, base: usize) -> Outcome<()> {
        for (slot, parameter) in code
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, parameter)| !parameter.accepts.is_empty())
        {
            let accepts = |machine: &Self, value| {
                parameter.accepts.iter().any(|&(_, kind)| machine.is_accepted(code, kind, value))
            };
            let value = self.stack[base + slot];
            if accepts(self, value) {
                continue;
            }
            let number = self
                .special(value, "_number")
                .map(|method| self.call(method, &[value]))
                .transpose()?;
            if let Some(number) =
                number.filter(|&number| number.given().is_some() && accepts(self, number))
            {
                self.stack[base + slot] = number;
                continue;
            }
            let (name, parameter_name) = (self.heap.name(name), self.heap.name(code.locals[slot]));
            let wanted: Vec<_> =
                parameter.accepts.iter().map(|&(kind, _)| self.heap.name(kind)).collect();
            if wanted == ["None"] {
                fail!(as Unmodelled, "the {parameter_name} of {name} is not read here");
            }
            fail!(
                TypeError,
                "the {parameter_name} of {name} must be {}, not {}",
                wanted.join(" or "),
                self.type_name(value)
            );
        }
        Ok(())
    }

    fn is_accepted(&self, code: &Code, kind: Accepted, value: Value) -> bool {
        match kind {
            Accepted::Exactly(classes) => {
                let class = self.class_of(value);
                classes.iter().any(|own| own.handle() == class)
            }
            Accepted::Global(slot) => {
                let wanted = self.heap.module(code.module).variables[slot as usize];
                !matches!(self.heap.get(wanted), Some(Object::Class(_)))
                    || self.is_instance(value, wanted)
            }
        }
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

    pub(super) fn make_function(&mut self, code: &Rc<Code>, base: usize) {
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
        let function = Function {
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
