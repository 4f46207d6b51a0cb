//! Matches a call's arguments to its function's parameters, and checks them against annotations.

use super::code::{Accepted, Author, Bytecode};
use super::failure::{Outcome, fail};
use super::heap::Symbol;
use super::machine::Machine;
use super::syntax::Passing;
use super::value::{Object, Value};

impl Machine {
    /// The quick case: pushes defaults after arguments that are all positional. Returns whether
    /// that was enough.
    #[inline]
    pub(super) fn add_defaults(&mut self, code: &Bytecode, base: usize) -> bool {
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
    pub(super) fn match_arguments(
        &mut self,
        code: &Bytecode,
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
    fn synonym(&self, code: &Bytecode, keyword: Symbol) -> Option<Symbol> {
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
    pub(super) fn check_annotations(
        &mut self,
        code: &Bytecode,
        name: Symbol,
        base: usize,
    ) -> Outcome<()> {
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

    fn is_accepted(&self, code: &Bytecode, kind: Accepted, value: Value) -> bool {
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
}
