//! Classes, and how an attribute is found and set.

use std::rc::Rc;

use super::Machine;
use super::calls::After;
use super::code::{Author, Bytecode};
use super::failure::{Outcome, fail};
use super::heap::{Handle, Member, Name, Symbol};
use super::value::{Class, Core, Instance, Namespace, Object, Value};

enum Found {
    Plain(Value),
    /// A function, and the `self` for it.
    Method([Value; 2]),
    /// A function that returns the attribute, and its arguments. Unbound arguments are left out.
    Computed(Value, [Value; 3]),
}

impl Machine {
    pub(super) fn class_of(&self, value: Value) -> Handle {
        let core = match value {
            Value::Unbound | Value::None | Value::Foreign(_) => Core::None,
            Value::Ellipsis => Core::Ellipsis,
            Value::NotImplemented => Core::NotImplemented,
            Value::Bool(_) => Core::Bool,
            Value::Int(_) => Core::Int,
            Value::Float(_) => Core::Float,
            Value::Native(_) => Core::Function,
            Value::Object(handle) => match &self.heap[handle] {
                Object::Instance(instance) => return instance.class,
                Object::Text { .. } => Core::Str,
                Object::Wide(_) => Core::Int,
                Object::List(_) => Core::List,
                Object::Tuple(_) => Core::Tuple,
                Object::Dict(_) => Core::Dict,
                Object::Set(_) => Core::Set,
                Object::Range(_) => Core::Range,
                Object::Slice(_) => Core::Slice,
                Object::Function(_) => Core::Function,
                Object::Method(_) => Core::Method,
                Object::Class(_) => Core::Type,
                Object::Super { .. } => Core::Super,
                Object::Module(_) => Core::Module,
                Object::Iterator(_) => Core::Iterator,
                Object::Generator(_) => Core::Generator,
                Object::Free | Object::Cell(_) | Object::Trace(_) | Object::Opaque(_) => {
                    Core::Object
                }
            },
        };
        core.handle()
    }

    pub fn type_name(&self, value: Value) -> String {
        self.heap.name(self.heap.class(self.class_of(value)).name).into()
    }

    pub(super) fn is_instance(&self, value: Value, class: Value) -> bool {
        let Value::Object(class) = class else { return false };
        let own = self.class_of(value);
        own == class || self.heap.class(own).order.contains(&class)
    }

    pub(super) fn new_instance(&mut self, class: Handle, base: Value) -> Value {
        self.heap
            .add(Object::Instance(
                Instance { class, attributes: Namespace::default(), base }.into(),
            ))
            .into()
    }

    /// Makes an instance of `class` that stands for an object of the host's.
    pub fn new_foreign(&mut self, class: Value, foreign: u32) -> Outcome {
        Ok(self.new_instance(self.as_class(class)?, Value::Foreign(foreign)))
    }

    /// Makes an instance stand for another object of the host's.
    pub fn set_foreign(&mut self, instance: Value, foreign: u32) {
        if let Some(Object::Instance(instance)) = self.heap.get_mut(instance) {
            instance.base = Value::Foreign(foreign);
        }
    }

    #[inline]
    pub fn foreign(&self, value: Value) -> Option<u32> {
        if let Value::Foreign(foreign) = self.unwrapped(value) { Some(foreign) } else { None }
    }

    /// The built-in value that an instance extends, or else the value itself.
    #[inline]
    pub(super) fn unwrapped(&self, value: Value) -> Value {
        match self.heap.get(value) {
            Some(Object::Instance(instance)) => instance.base.bound().unwrap_or(value),
            _ => value,
        }
    }

    pub(super) fn as_class(&self, value: Value) -> Outcome<Handle> {
        match (value, self.heap.get(value)) {
            (Value::Object(class), Some(Object::Class(_))) => Ok(class),
            _ => fail!(TypeError, "a class is needed here, not {}", self.type_name(value)),
        }
    }

    /// Makes a class, whose ancestors are put in order by Python's C3 rule.
    pub(super) fn new_class(
        &mut self,
        name: Symbol,
        bases: &[Handle],
        is_users: bool,
    ) -> Outcome<Handle> {
        let lines = bases.iter().map(|&base| &self.heap.class(base).order[..]);
        let (mut lines, mut order): (Vec<_>, _) =
            (lines.chain([bases, &[Handle(0)]]).collect(), vec![]);
        if lines.iter().map(|line| line.len()).sum::<usize>() > 256 {
            fail!(as Limit, "this class has too many ancestors");
        }
        while lines.iter().any(|line| !line.is_empty()) {
            let is_next = |head: &&Handle| {
                lines.iter().all(|line| !line.iter().skip(1).any(|later| later == *head))
            };
            let Some(&next) = lines.iter().filter_map(|line| line.first()).find(is_next) else {
                fail!(
                    TypeError,
                    "Cannot create a consistent method resolution order (MRO) for these bases"
                )
            };
            order.push(next);
            lines.iter_mut().for_each(|line| *line = line.strip_prefix(&[next]).unwrap_or(line));
        }
        let own = self.heap.add(Object::Free);
        order.insert(0, own);
        self.heap.outdate_members();
        self.heap[own] =
            Object::Class(Class { name, order, attributes: Namespace::default(), is_users }.into());
        Ok(own)
    }

    pub(super) fn table(&self, owner: Value) -> Option<&Namespace> {
        match self.heap.get(owner)? {
            Object::Instance(instance) => Some(&instance.attributes),
            Object::Module(module) => Some(&module.variables),
            Object::Class(class) => Some(&class.attributes),
            Object::Function(function) => Some(&function.attributes),
            _ => None,
        }
    }

    pub fn own_attribute(&self, owner: Value, name: impl Name) -> Option<Value> {
        self.table(owner)?.get(&name.symbol(&self.heap)?)?.bound()
    }

    /// Setting an attribute to [`Value::Unbound`] deletes it.
    pub(super) fn set_own_attribute(
        &mut self,
        owner: Value,
        name: Symbol,
        value: Value,
    ) -> Outcome<()> {
        let is_core = matches!(owner, Value::Object(Handle(i)) if (i as usize) < Core::NAMES.len());
        // An attribute that is set again after `del` comes last.
        if let (Value::Unbound, Some(Object::Instance(instance))) =
            (value, self.heap.get_mut(owner))
        {
            let moved = instance.attributes.len() as u64;
            instance.attributes.shift_remove(&name);
            return self.spend(moved / 4);
        }
        if let Some(Object::Class(_)) = self.heap.get(owner) {
            self.heap.outdate_members();
        }
        let table = match (is_core && !self.text.is_empty(), self.heap.get_mut(owner)) {
            (_, Some(Object::Instance(instance))) => &mut instance.attributes,
            (_, Some(Object::Module(module))) => &mut Rc::make_mut(module).variables,
            (false, Some(Object::Class(class))) => &mut Rc::make_mut(class).attributes,
            (_, Some(Object::Function(function))) => &mut Rc::make_mut(function).attributes,
            _ => fail!(
                AttributeError,
                "'{}' object has no attribute '{:.40}'",
                self.type_name(owner),
                self.heap.name(name)
            ),
        };
        if table.insert(name, value).is_none() {
            self.heap.grow(40);
        }
        Ok(())
    }

    pub(super) fn inherited(&self, class: Handle, name: impl Name) -> Option<Value> {
        Some(self.heap.member(class, name.symbol(&self.heap)?)?.0)
    }

    /// Looks an attribute up on a value's class alone, as Python does for special methods.
    pub fn special(&self, value: Value, name: impl Name) -> Option<Value> {
        self.inherited(self.class_of(value), name)
    }

    /// Like [`Self::special`], for a name that is only known at run time.
    pub fn special_named(&self, value: Value, name: &str) -> Option<Value> {
        self.special(value, self.heap.known_symbol(name)?)
    }

    /// Binds a class's attribute to `receiver`, or to nothing if it was reached through the class.
    fn bind(&self, (member, holder): Member, receiver: Option<Value>, class: Handle) -> Found {
        let wrapped = |name: &'static str| self.own_attribute(member, name).unwrap_or(Value::None);
        // A library's function counts as built in, so it is not bound to an instance of a user's
        // class that holds it.
        let is_built_in = match (member, self.heap.get(member)) {
            (Value::Native(_), _) => true,
            (_, Some(Object::Function(function))) => {
                let Bytecode { author, is_top_level, .. } = *function.code;
                self.heap.class(holder).is_users
                    && (author == Author::Calls || author == Author::Support && is_top_level)
                    && self.own_attribute(member, "__wrapped__").is_none()
            }
            (_, Some(Object::Instance(instance))) => {
                return match (instance.class, receiver) {
                    (own, _) if own == Core::StaticMethod.handle() => {
                        Found::Plain(wrapped("__func__"))
                    }
                    (own, _) if own == Core::ClassMethod.handle() => {
                        Found::Method([wrapped("__func__"), class.into()])
                    }
                    (own, Some(receiver)) if own == Core::Property.handle() => {
                        Found::Computed(wrapped("fget"), [receiver, Value::Unbound, Value::Unbound])
                    }
                    (own, _) => {
                        self.inherited(own, "__get__").map_or(Found::Plain(member), |get| {
                            Found::Computed(
                                get,
                                [member, receiver.unwrap_or(Value::None), class.into()],
                            )
                        })
                    }
                };
            }
            _ => return Found::Plain(member),
        };
        match receiver {
            Some(receiver) if !(is_built_in && self.heap.class(holder).is_users) => {
                Found::Method([member, receiver])
            }
            _ => Found::Plain(member),
        }
    }

    /// The quick case: an attribute that an instance or a module has itself, or a constant of an
    /// instance's class.
    #[inline]
    pub(super) fn plain_attribute(&self, owner: Value, name: Symbol) -> Option<Value> {
        match self.heap.get(owner)? {
            Object::Module(module) => module.variables.get(&name)?.bound(),
            Object::Instance(instance) => match instance.attributes.get(&name) {
                Some(own) => own.bound(),
                None => match self.heap.member(instance.class, name)? {
                    (Value::Object(_) | Value::Native(_), _) => None,
                    (constant, _) => Some(constant),
                },
            },
            _ => None,
        }
    }

    fn find(&self, owner: Value, name: Symbol) -> Option<Found> {
        let class = self.class_of(owner);
        match (owner, self.heap.get(owner)) {
            (Value::Object(itself), Some(Object::Class(_))) => {
                let of_every_class = self.heap.member(class, name).filter(|&(member, holder)| {
                    holder == class && self.class_of(member) == Core::Property.handle()
                });
                if of_every_class.is_none()
                    && let Some(member) = self.heap.member(itself, name)
                {
                    return Some(self.bind(member, None, itself));
                }
            }
            (_, Some(&Object::Super { class: after, receiver })) => {
                let class = self.as_class(receiver).unwrap_or_else(|_| self.class_of(receiver));
                let order = &self.heap.class(class).order;
                let member = self.heap.first_member(
                    &order[order.iter().position(|&own| own == after)? + 1..],
                    name,
                )?;
                return Some(self.bind(
                    member,
                    Some(receiver).filter(|receiver| !receiver.is(class.into())),
                    class,
                ));
            }
            _ => {
                if let Some(value) = self.table(owner).and_then(|table| table.get(&name)?.bound()) {
                    return Some(Found::Plain(value));
                }
            }
        }
        match self.heap.member(class, name) {
            Some(member) => Some(self.bind(member, Some(owner), class)),
            None => Some(Found::Computed(
                self.inherited(class, "__getattr__")?,
                [owner, name.into(), Value::Unbound],
            )),
        }
    }

    /// For a call, it leaves two values, as [`super::code::Instruction::LoadMethod`] says.
    pub(super) fn load_attribute(
        &mut self,
        owner: Value,
        name: Symbol,
        is_for_call: bool,
    ) -> Outcome<()> {
        let Some(found) = self.find(owner, name) else {
            let written = self.heap.name(name);
            match self.heap.get(owner) {
                Some(Object::Class(class)) => fail!(
                    AttributeError,
                    "type object '{}' has no attribute '{written:.40}'",
                    self.heap.name(class.name)
                ),
                _ => fail!(
                    AttributeError,
                    "'{}' object has no attribute '{written:.40}'",
                    self.type_name(owner)
                ),
            }
        };
        if is_for_call && !matches!(found, Found::Method(_)) {
            self.stack.push(Value::Unbound);
        }
        match found {
            Found::Plain(value) => self.give(value)?,
            Found::Method(parts) if is_for_call => self.stack.extend(parts),
            Found::Method(parts) => {
                let method = self.heap.add(Object::Method(parts.into()));
                self.stack.push(method.into());
            }
            Found::Computed(Value::Native(native), [owner, Value::Unbound, _]) => {
                self.stack.push(owner);
                let at = self.stack.len() - 1;
                self.call_native(native, at, at).and_then(|value| self.give(value))?;
            }
            Found::Computed(getter, arguments) => {
                let count = arguments.iter().map_while(|argument| argument.bound()).count();
                self.begin(getter, &arguments[..count], After::Give)?;
            }
        }
        Ok(())
    }

    pub fn attribute(&mut self, owner: Value, name: &str) -> Outcome {
        let name = self.heap.symbol(name);
        self.attribute_named(owner, name)
    }

    pub(super) fn attribute_named(&mut self, owner: Value, name: Symbol) -> Outcome {
        self.at_once(|machine| machine.load_attribute(owner, name, false))
    }

    pub(super) fn store_attribute(
        &mut self,
        owner: Value,
        name: Symbol,
        value: Value,
    ) -> Outcome<()> {
        match self.special(owner, "__setattr__") {
            Some(Value::Native(_)) | None => self.store_plainly(owner, name, value),
            Some(method) => {
                self.begin(method, &[owner, name.into(), value], After::Changed(Value::None))
            }
        }
    }

    /// What `object.__setattr__` does.
    pub(super) fn store_plainly(
        &mut self,
        owner: Value,
        name: Symbol,
        value: Value,
    ) -> Outcome<()> {
        let member = self.special(owner, name);
        match member
            .filter(|&member| matches!(self.heap.get(member), Some(Object::Instance(_))))
            .and_then(|member| Some((member, self.special(member, "__set__")?)))
        {
            Some((member, set)) => {
                self.begin(set, &[member, owner, value], After::Changed(Value::None))
            }
            None => self.set_own_attribute(owner, name, value),
        }
    }
}
