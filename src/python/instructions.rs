//! What each instruction does, in the cases that the loop in `execution.rs` has no shortcut for.

use itertools::Itertools;

use super::assignments::AssignmentTarget;
use super::code::{Author, Bytecode, Instruction, VariableSlot};
use super::failure::{Outcome, fail};
use super::machine::{Machine, Sighting};
use super::value::{Object, Value};

impl Machine {
    /// How many layers are running. They are counted only if the host will be told of this value.
    fn depth_for(&self, value: Value) -> usize {
        let is_heard = self.author() == Author::User && self.foreign(value).is_some();
        let layers = self.frames.iter().filter(|_| is_heard).filter_map(|own| self.layer_of(own));
        layers.dedup().count()
    }

    #[inline(never)]
    pub(super) fn execute(
        &mut self,
        code: &Bytecode,
        base: usize,
        instruction: Instruction,
    ) -> Outcome<()> {
        match instruction {
            Instruction::Load(variable) => {
                let value = match (self.variable(code, base, variable), variable) {
                    (Value::Unbound, VariableSlot::Global(_)) => {
                        self.beyond_globals(self.name_of_variable(code, variable), code)?
                    }
                    (Value::Unbound, _) => {
                        fail!(
                            UnboundLocalError,
                            "cannot access local variable '{}' where it is not associated with a value",
                            self.heap.name(self.name_of_variable(code, variable))
                        )
                    }
                    (value, _) => value,
                };
                self.give(value)?;
            }
            Instruction::Store(variable) => {
                let (value, name) = (self.pop(), self.name_of_variable(code, variable));
                self.set_variable(code, base, variable, value);
                let depth = self.depth_for(value);
                self.sight(value, |heap, is_top_level| Sighting::Assigned {
                    variable: heap.name(name),
                    depth,
                    is_top_level,
                })?;
            }
            Instruction::LoadBuiltin(name) => {
                let value = self.heap.module(self.builtins).variables.get(&name).copied();
                self.stack.push(value.unwrap_or(Value::None));
            }
            Instruction::LoadAttribute(name) | Instruction::LoadMethod(name) => {
                let owner = self.pop();
                self.load_attribute(
                    owner,
                    name,
                    matches!(instruction, Instruction::LoadMethod(_)),
                )?;
            }
            Instruction::StoreAttribute(name) => {
                let (owner, value) = (self.pop(), self.pop());
                self.note_assignment(AssignmentTarget::part(owner, name.into()));
                self.store_attribute(owner, name, value)?;
                let depth = self.depth_for(value);
                self.sight(value, |heap, _| Sighting::Assigned {
                    variable: heap.name(name),
                    depth,
                    is_top_level: false,
                })?;
            }
            Instruction::Subscript => {
                let (index, owner) = (self.pop(), self.pop());
                self.load_item(owner, index)?;
            }
            Instruction::StoreSubscript => {
                let (index, owner, value) = (self.pop(), self.pop(), self.pop());
                self.note_assignment(AssignmentTarget::part(owner, index));
                self.store_item(owner, index, value)?;
            }
            Instruction::Binary(operator) | Instruction::Update(operator) => {
                let (right, left) = (self.pop(), self.pop());
                self.operate(
                    operator,
                    [left, right],
                    matches!(instruction, Instruction::Update(_)),
                )?;
            }
            Instruction::Unary(method) => {
                let operand = self.pop();
                self.unary(method, operand)?;
            }
            Instruction::Contains => {
                let (right, left) = (self.pop(), self.pop());
                let truth = self.contains(right, left)?;
                self.stack.push(truth.into());
            }
            Instruction::Not => {
                let operand = self.pop();
                let truth = self.truth(operand)?;
                self.stack.push((!truth).into());
            }
            Instruction::Discard => {
                // Only the module's own `return None` can follow its last statement.
                let (value, is_last) =
                    (self.pop(), self.frames[0].next + 2 == self.frames[0].code.instructions.len());
                self.sight(value, |_, is_top_level| Sighting::Stated {
                    is_top_level,
                    is_last: is_last && is_top_level,
                })?;
            }
            Instruction::Sink(places) => self.sink(places as usize),
            Instruction::Tuple(count) | Instruction::List(count) => {
                let items = self.stack.split_off(self.stack.len() - count as usize);
                let is_list = matches!(instruction, Instruction::List(_));
                let made =
                    self.heap.add(if is_list { Object::List(items) } else { Object::Tuple(items) });
                self.stack.push(made.into());
            }
            Instruction::Slice => {
                let (step, stop, start) = (self.pop(), self.pop(), self.pop());
                let slice = self.heap.add(Object::Slice([start, stop, step].into()));
                self.stack.push(slice.into());
            }
            Instruction::Unpack(count) => self.unpack(count as usize)?,
            Instruction::Append => {
                let item = self.pop();
                self.append(self.top(0), item)?;
            }
            Instruction::CallSpread => self.call_spread()?,
            Instruction::Function(index) => {
                self.make_function(&code.children[index as usize], base)
            }
            Instruction::Iterate => {
                let items = self.pop();
                let iterator = self.iterate(items)?;
                self.stack.push(iterator);
            }
            Instruction::Next(slot) => self.begin_next(self.stack[base + slot as usize])?,
            Instruction::Return => {
                let (result, frame) = (self.pop(), self.frames.pop().expect("a frame is open"));
                self.stack.truncate(base - 1);
                self.finish_call(frame.after, result)?;
            }
            Instruction::Raise => {
                let exception = self.pop();
                return self.raise(exception);
            }
            Instruction::Statement(_)
            | Instruction::Constant(_)
            | Instruction::Count(_)
            | Instruction::Pop
            | Instruction::Is
            | Instruction::Copy(_)
            | Instruction::Call { .. }
            | Instruction::JumpIfNone(..)
            | Instruction::Yield
            | Instruction::Jump(_)
            | Instruction::JumpIf(..)
            | Instruction::JumpIfUnbound(_) => {
                unreachable!("the loop does these itself")
            }
        }
        Ok(())
    }

    /// Replaces the top value by its items, the first on top.
    fn unpack(&mut self, count: usize) -> Outcome<()> {
        let whole = self.pop();
        if let Some(Object::Tuple(items) | Object::List(items)) = self.heap.get(whole)
            && items.len() == count
        {
            self.stack.extend(items.iter().rev());
            return Ok(());
        }
        if self.scalar(whole).is_some() || whole.given().is_none() {
            fail!(TypeError, "cannot unpack non-iterable {} object", self.type_name(whole));
        }
        match self.first_items(whole, count + 1)? {
            items if items.len() > count => {
                fail!(ValueError, "too many values to unpack (expected {count})")
            }
            items if items.len() < count => fail!(
                ValueError,
                "not enough values to unpack (expected {count}, got {})",
                items.len()
            ),
            items => self.stack.extend(items.iter().rev()),
        }
        Ok(())
    }
}
