//! What a variable can hold, and the objects that it can refer to.

use std::any::Any;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::code::Bytecode;
use super::failure::Traceback;
use super::heap::{Handle, Symbol};
use super::iteration::{Cursor, Generator};
use super::keys::Dict;
use super::natives::Native;

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// What a variable holds before it is assigned, and what an iterator gives at its end.
    Unbound,
    None,
    Ellipsis,
    NotImplemented,
    Bool(bool),
    Int(i64),
    Float(f64),
    Native(&'static Native),
    Object(Handle),
    /// The number of an object of the host's. It occurs only as an instance's `base`.
    Foreign(u32),
}

impl Value {
    /// Python's `is`.
    pub fn is(self, other: Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::Native(a), Self::Native(b)) => std::ptr::eq(a, b),
            (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Foreign(a), Self::Foreign(b)) => a == b,
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }

    pub fn bound(self) -> Option<Self> {
        (!matches!(self, Self::Unbound)).then_some(self)
    }

    /// None for an argument that is left out or is `None`.
    pub fn given(self) -> Option<Self> {
        (!matches!(self, Self::Unbound | Self::None)).then_some(self)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<Handle> for Value {
    fn from(handle: Handle) -> Self {
        Self::Object(handle)
    }
}

impl From<Symbol> for Value {
    fn from(symbol: Symbol) -> Self {
        Self::Object(symbol.0)
    }
}

/// Attributes or variables, in the order in which they were first set.
pub type Namespace = IndexMap<Symbol, Value, FxBuildHasher>;

/// Copies of a heap share its functions, classes and modules until they change them.
#[derive(Clone)]
pub enum Object {
    /// A slot that the collector has emptied.
    Free,
    Text {
        text: Rc<str>,
        is_ascii: bool,
        is_symbol: bool,
    },
    /// An integer that needs more than 64 bits.
    Wide(Box<i128>),
    List(Vec<Value>),
    Tuple(Vec<Value>),
    Dict(Box<Dict>),
    Set(Box<Dict>),
    /// Its start, stop and step.
    Range([i64; 3]),
    Slice(Box<[Value; 3]>),
    Cell(Value),
    Function(Rc<Closure>),
    /// A function, and the `self` that it is bound to.
    Method(Box<[Value; 2]>),
    Class(Rc<Class>),
    Instance(Box<Instance>),
    /// Looks up the receiver's attributes in the classes that come after this one.
    Super {
        class: Handle,
        receiver: Value,
    },
    Module(Rc<Module>),
    Iterator(Box<Cursor>),
    Generator(Box<Generator>),
    Trace(Box<Traceback>),
    Opaque(Box<dyn Opaque>),
}

/// State that only Rust can look into, and that holds no values, such as a random generator's.
pub trait Opaque: Any {
    fn copy(&self) -> Box<dyn Opaque>;
}

impl<T: Any + Clone> Opaque for T {
    fn copy(&self) -> Box<dyn Opaque> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Opaque> {
    fn clone(&self) -> Self {
        (**self).copy()
    }
}

#[derive(Clone)]
pub struct Closure {
    pub code: Rc<Bytecode>,
    pub name: Symbol,
    /// A default for each parameter. Empty if no parameter has one.
    pub defaults: Vec<Value>,
    pub cells: Vec<Value>,
    pub attributes: Namespace,
}

#[derive(Clone)]
pub struct Class {
    pub name: Symbol,
    /// The method resolution order, starting with the class itself.
    pub order: Vec<Handle>,
    pub attributes: Namespace,
    pub is_users: bool,
}

#[derive(Clone)]
pub struct Instance {
    pub class: Handle,
    pub attributes: Namespace,
    /// The list, dict or other built-in value that it extends, or [`Value::Unbound`].
    pub base: Value,
}

#[derive(Clone)]
pub struct Module {
    pub name: Symbol,
    pub variables: Namespace,
    /// The variables of a library's file that it does not define itself.
    pub imported: Vec<Symbol>,
}

impl Object {
    pub fn text(text: &str) -> Self {
        Self::Text { text: text.into(), is_ascii: text.is_ascii(), is_symbol: false }
    }

    /// Whether copies of the heap share it. They share ordinary strings too, but those are counted,
    /// since a run may make many.
    pub fn is_shared(&self) -> bool {
        matches!(
            self,
            Self::Function(_)
                | Self::Class(_)
                | Self::Module(_)
                | Self::Text { is_symbol: true, .. }
        )
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        const ENTRY: usize = 40;
        48 + match self {
            Self::Text { text, .. } => text.len(),
            Self::List(items) | Self::Tuple(items) => size_of_val(&items[..]),
            Self::Dict(entries) | Self::Set(entries) => 2 * ENTRY * entries.len(),
            Self::Function(function) => {
                128 + ENTRY
                    * (function.defaults.len() + function.cells.len() + function.attributes.len())
            }
            Self::Class(class) => 128 + ENTRY * (class.order.len() + class.attributes.len()),
            Self::Instance(instance) => 128 + ENTRY * instance.attributes.len(),
            Self::Module(module) => ENTRY * module.variables.len(),
            Self::Generator(generator) => 64 + size_of_val(&generator.values[..]),
            Self::Iterator(cursor) => 64 + size_of_val(cursor.sources()),
            Self::Slice(_) | Self::Method(_) | Self::Trace(_) | Self::Wide(_) => 64,
            Self::Opaque(_) => 2560,
            Self::Free | Self::Range(_) | Self::Cell(_) | Self::Super { .. } => 0,
        }
    }

    /// Adds the values that it keeps alive.
    pub fn reach(&self, found: &mut Vec<Value>) {
        match self {
            Self::List(items) | Self::Tuple(items) => found.extend(items),
            Self::Dict(entries) | Self::Set(entries) => found.extend(entries.values().flatten()),
            Self::Slice(parts) => found.extend(**parts),
            Self::Method(parts) => found.extend(**parts),
            Self::Cell(value) => found.push(*value),
            Self::Function(function) => found.extend(
                function.defaults.iter().chain(&function.cells).chain(function.attributes.values()),
            ),
            Self::Class(class) => {
                found.extend(class.attributes.values());
                found.extend(class.order.iter().map(|&base| Value::Object(base)));
            }
            Self::Instance(instance) => {
                found.extend(instance.attributes.values());
                found.extend([instance.class.into(), instance.base]);
            }
            Self::Super { class, receiver } => found.extend([(*class).into(), *receiver]),
            Self::Module(module) => found.extend(module.variables.values()),
            Self::Iterator(cursor) => found.extend(cursor.sources()),
            Self::Generator(generator) => found.extend(&generator.values),
            Self::Free
            | Self::Text { .. }
            | Self::Wide(_)
            | Self::Range(_)
            | Self::Trace(_)
            | Self::Opaque(_) => {}
        }
    }
}

macro_rules! core_classes {
    ($($Class:ident $name:literal)+) => {
        /// The classes that the machine itself knows. They are the first objects of every heap.
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Core { $($Class),+ }

        impl Core {
            pub const NAMES: &[&str] = &[$($name),+];
        }
    };
}

core_classes! {
    Object "object" Type "type" Int "int" Bool "bool" Float "float" Str "str" List "list"
    Tuple "tuple" Dict "dict" Set "set" Range "range" Slice "slice" Super "super"
    Property "property" StaticMethod "staticmethod" ClassMethod "classmethod"
    None "NoneType" Ellipsis "ellipsis" NotImplemented "NotImplementedType" Function "function"
    Method "method" Module "module" Iterator "iterator" Generator "generator"
}

impl Core {
    pub fn handle(self) -> Handle {
        Handle(self as u32)
    }
}
