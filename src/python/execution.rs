//! The loop that runs instructions, with shortcuts for the commonest cases.

use super::assignments::AssignmentTarget;
use super::calls::After;
use super::code::{Author, Bytecode, Instruction, VariableSlot};
use super::failure::Outcome;
use super::heap::Symbol;
use super::machine::{Machine, RunState, Sighting};
use super::numbers::{BinaryOperator, quickly};
use super::value::{Object, Value};

impl Machine {
    /// Runs until only `floor` frames are left, or until it is time to pause.
    pub(super) fn run_down_to(&mut self, floor: usize) -> Outcome<RunState> {
        while self.frames.len() > floor {
            match self.run_frame() {
                Ok(Some(progress)) => return Ok(progress),
                Ok(None) => {}
                Err(stop) => self.unwind(stop, floor)?,
            }
        }
        Ok(RunState::Finished)
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Value {
        self.stack.pop().expect("an instruction's operands are on the stack")
    }

    #[inline(always)]
    pub(super) fn top(&self, below: usize) -> Value {
        self.stack[self.stack.len() - 1 - below]
    }

    #[inline(always)]
    fn set_top(&mut self, value: Value) {
        let last = self.stack.len() - 1;
        self.stack[last] = value;
    }

    /// Moves the top value down. For so few values, swapping is quicker than wasm's `memory.copy`.
    pub(super) fn sink(&mut self, places: usize) {
        let last = self.stack.len() - 1;
        (last - places..last).rev().for_each(|i| self.stack.swap(i, i + 1));
    }

    /// Takes a value out from under others.
    fn take_out(&mut self, at: usize) {
        (at + 1..self.stack.len()).for_each(|i| self.stack.swap(i - 1, i));
        self.stack.pop();
    }

    /// Pushes the value of an expression.
    #[inline]
    pub(super) fn give(&mut self, value: Value) -> Outcome<()> {
        self.stack.push(value);
        Ok(self.sight(value, |_, _| Sighting::Evaluated)?)
    }

    /// Runs the top frame until another is on top. The commonest instructions are done here, with
    /// the instruction pointer in a local, and the rest by [`Self::execute`].
    fn run_frame(&mut self) -> Outcome<Option<RunState>> {
        let depth = self.frames.len();
        let frame = &self.frames[depth - 1];
        let (code, base, mut next) = (frame.code.clone(), frame.base, frame.next);
        let is_users = code.author == Author::User;
        loop {
            let instruction = code.instructions[next];
            next += 1;
            match instruction {
                Instruction::Statement(length) => {
                    self.frames[depth - 1].next = next;
                    if is_users && self.descent == 0 {
                        if !self.guarded_generators.is_empty() {
                            self.close_dropped_generators()?;
                        }
                        if self.allowance == 0 {
                            self.frames[depth - 1].next -= 1;
                            return Ok(Some(RunState::Paused));
                        }
                        self.allowance -= 1;
                    }
                    self.statements_begun += u64::from(is_users);
                    self.heap.spend(length.into())?;
                    if self.heap.wants_collecting() {
                        self.collect_garbage()?;
                    }
                    continue;
                }
                Instruction::Constant(index) => {
                    self.stack.push(code.constants[index as usize]);
                    continue;
                }
                Instruction::Load(variable) => {
                    let value = match (self.variable(&code, base, variable), variable) {
                        (Value::Unbound, VariableSlot::Global(slot)) => {
                            self.builtin_for(code.module, slot).unwrap_or(Value::Unbound)
                        }
                        (value, _) => value,
                    };
                    if !matches!(value, Value::Unbound)
                        && (!is_users || self.foreign(value).is_none())
                    {
                        self.stack.push(value);
                        continue;
                    }
                }
                Instruction::Store(variable)
                    if !is_users || self.foreign(self.top(0)).is_none() =>
                {
                    let value = self.pop();
                    self.set_variable(&code, base, variable, value);
                    if is_users && self.assignments.is_some() {
                        let is_global = matches!(variable, VariableSlot::Global(_));
                        self.note_assignment(Some(AssignmentTarget::Variable {
                            depth: if is_global { 0 } else { depth - 1 },
                            name: self.name_of_variable(&code, variable),
                        }));
                    }
                    continue;
                }
                Instruction::Binary(operator) | Instruction::Update(operator) => {
                    if let [.., left, right] = &mut self.stack[..]
                        && let Some(result) = quickly(operator, *left, *right)
                    {
                        *left = result;
                        self.stack.pop();
                        continue;
                    }
                    if let BinaryOperator::Equal | BinaryOperator::NotEqual = operator
                        && let Some(are_equal) = self.equal_quickly(self.top(1), self.top(0))
                    {
                        self.stack.pop();
                        self.set_top((are_equal == (operator == BinaryOperator::Equal)).into());
                        continue;
                    }
                }
                Instruction::Is => {
                    let right = self.pop();
                    self.set_top(self.top(0).is(right).into());
                    continue;
                }
                Instruction::Not => {
                    if let Value::Bool(truth) = self.top(0) {
                        self.set_top(Value::Bool(!truth));
                        continue;
                    }
                }
                Instruction::Copy(below) => {
                    self.stack.push(self.top(below as usize));
                    continue;
                }
                Instruction::Count(slot) => {
                    if let Value::Int(count) = &mut self.stack[base + slot as usize] {
                        *count += 1;
                    }
                    if self.assignments.is_some() {
                        let slot = slot as usize;
                        self.note_assignment(Some(AssignmentTarget::Counter {
                            depth: depth - 1,
                            slot,
                        }));
                    }
                    continue;
                }
                Instruction::Jump(target) => {
                    next = target as usize;
                    continue;
                }
                Instruction::JumpIf(when, target) => {
                    let truth = match self.pop() {
                        Value::Bool(truth) => truth,
                        other => {
                            self.frames[depth - 1].next = next;
                            self.truth(other)?
                        }
                    };
                    next = if truth == when { target as usize } else { next };
                    continue;
                }
                Instruction::JumpIfNone(when, target) => {
                    if matches!(self.pop(), Value::None) == when {
                        next = target as usize;
                    }
                    continue;
                }
                Instruction::JumpIfUnbound(target) => {
                    if let Value::Unbound = self.top(0) {
                        self.stack.pop();
                        next = target as usize;
                    }
                    continue;
                }
                Instruction::Next(slot) => {
                    if let Some(item) = self.next_quickly(self.stack[base + slot as usize]) {
                        self.stack.push(item);
                        continue;
                    }
                }
                Instruction::Subscript => {
                    if let (
                        Some(Object::List(items) | Object::Tuple(items)),
                        Value::Int(i @ 0..=0xffff_ffff),
                    ) = (self.heap.get(self.top(1)), self.top(0))
                        && let Some(&item) = items.get(i as usize)
                        && (!is_users || self.foreign(item).is_none())
                    {
                        self.stack.pop();
                        self.set_top(item);
                        continue;
                    }
                }
                Instruction::LoadAttribute(name) => {
                    if let Some(value) = self.plain_attribute(self.top(0), name)
                        && (!is_users || self.foreign(value).is_none())
                    {
                        self.set_top(value);
                        continue;
                    }
                }
                Instruction::LoadMethod(name) => {
                    if let Some(value) = self.plain_attribute(self.top(0), name)
                        && (!is_users || self.foreign(value).is_none())
                    {
                        self.set_top(Value::Unbound);
                        self.stack.push(value);
                        continue;
                    }
                }
                Instruction::Call { count, keywords, is_method } => {
                    let at = self.stack.len() - usize::from(count) - 1 - usize::from(is_method);
                    let has_gap = is_method && matches!(self.stack[at], Value::Unbound);
                    let callee = at + usize::from(has_gap);
                    self.frames[depth - 1].next = next;
                    if let (Value::Native(native), 0) = (self.stack[callee], keywords) {
                        let result = self.call_native(native, at, callee + 1)?;
                        self.give(result)?;
                        continue;
                    }
                    if has_gap {
                        self.take_out(at);
                    }
                    self.begin_call(at, &code.keywords[usize::from(keywords)], After::Give)?;
                    if self.frames.len() == depth {
                        continue;
                    }
                    return Ok(None);
                }
                Instruction::Return if matches!(self.frames[depth - 1].after, After::Give) => {
                    let result = self.pop();
                    self.frames.pop();
                    self.stack.truncate(base - 1);
                    return self.give(result).map(|()| None);
                }
                Instruction::Yield => {
                    self.frames[depth - 1].next = next;
                    self.suspend();
                    return Ok(None);
                }
                Instruction::Pop => {
                    self.pop();
                    continue;
                }
                _ => {}
            }
            self.frames[depth - 1].next = next;
            self.execute(&code, base, instruction)?;
            // Returning can start another call at once, as when `a + b` goes on to `b.__radd__`.
            if self.frames.len() != depth || matches!(instruction, Instruction::Return) {
                return Ok(None);
            }
        }
    }

    #[inline(always)]
    pub(super) fn variable(&self, code: &Bytecode, base: usize, variable: VariableSlot) -> Value {
        match variable {
            VariableSlot::Local(slot) => self.stack[base + slot as usize],
            VariableSlot::Global(slot) => self.heap.module(code.module).variables[slot as usize],
            VariableSlot::Shared(slot) => match self.heap.get(self.stack[base + slot as usize]) {
                Some(&Object::Cell(value)) => value,
                _ => unreachable!("a shared slot holds a cell"),
            },
        }
    }

    #[inline(always)]
    pub(super) fn set_variable(
        &mut self,
        code: &Bytecode,
        base: usize,
        variable: VariableSlot,
        value: Value,
    ) {
        match variable {
            VariableSlot::Local(slot) => self.stack[base + slot as usize] = value,
            VariableSlot::Global(slot) => {
                self.heap.module_mut(code.module).variables[slot as usize] = value
            }
            VariableSlot::Shared(slot) => {
                if let Some(cell) = self.heap.get_mut(self.stack[base + slot as usize]) {
                    *cell = Object::Cell(value);
                }
            }
        }
    }

    pub(super) fn name_of_variable(&self, code: &Bytecode, variable: VariableSlot) -> Symbol {
        match variable {
            VariableSlot::Local(slot) | VariableSlot::Shared(slot) => code.locals[slot as usize],
            VariableSlot::Global(slot) => {
                let variables = &self.heap.module(code.module).variables;
                *variables.get_index(slot as usize).expect("it has a slot").0
            }
        }
    }
}
