//! Where objects live. They refer to each other by index, so a copy of the heap is a copy of them all.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::collection::{Marking, Settled};
use super::recent::Recent;
use super::value::{Class, Core, Module, Namespace, Object, Value};
use crate::error::{Result, refuse};
use crate::limits::{MAX_INSTRUCTIONS, MAX_PYTHON_BYTES};
use crate::tensor::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle(pub(super) u32);

/// An interned string, which is never collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub(super) Handle);

/// Anything by which an attribute can be looked up.
pub trait Name: Copy {
    /// None if no code has used this name, in which case no object has such an attribute.
    fn symbol(self, heap: &Heap) -> Option<Symbol>;
}

impl Name for Symbol {
    #[inline(always)]
    fn symbol(self, _: &Heap) -> Option<Symbol> {
        Some(self)
    }
}

impl Name for &'static str {
    #[inline(always)]
    fn symbol(self, heap: &Heap) -> Option<Symbol> {
        heap.literal(self)
    }
}

/// An attribute, and the class that has it.
pub type Member = (Value, Handle);

/// The least that is allocated between two collections.
const LEAST_GROWTH: usize = 1 << 21;

#[derive(Clone)]
pub struct Heap {
    objects: Vec<Object>,
    free: Vec<Handle>,
    symbols: Rc<FxHashMap<Rc<str>, Symbol>>,
    /// A cache of the symbols that Rust asks for, by the address and length of each string.
    literals: Recent<(usize, usize), Symbol, 256>,
    members: Recent<(Handle, Symbol, u32), Option<Member>, 1024>,
    /// Goes up whenever a class is made or changed, which invalidates `members`.
    edition: u32,
    /// The core classes, the modules and the constants.
    lasting: Vec<Value>,
    settled: Settled,
    /// How many lasting values there were when `settled` was made. A new module means that it must
    /// be made again.
    settled_lasting: usize,
    has_new_module: bool,
    /// The size of what was alive at the last collection, and of all that has been allocated since.
    bytes: usize,
    /// How many of the bytes that were alive then are shared by copies of the heap.
    shared_bytes: usize,
    next_collection: usize,
    /// The instructions run so far, plus other work counted in instructions.
    pub work: u64,
    pub work_limit: u64,
}

impl Index<Handle> for Heap {
    type Output = Object;

    #[inline(always)]
    fn index(&self, handle: Handle) -> &Object {
        &self.objects[handle.0 as usize]
    }
}

impl IndexMut<Handle> for Heap {
    #[inline(always)]
    fn index_mut(&mut self, handle: Handle) -> &mut Object {
        if self.settled.has(handle) {
            self.settled.note_change(handle);
        }
        &mut self.objects[handle.0 as usize]
    }
}

impl Heap {
    pub fn new() -> Self {
        let (objects, (free, symbols, lasting)) =
            (vec![Object::Free; Core::NAMES.len()], Default::default());
        let mut heap = Self {
            objects,
            free,
            symbols,
            literals: Recent::new(),
            members: Recent::new(),
            edition: 0,
            lasting,
            settled: Settled::default(),
            settled_lasting: 0,
            has_new_module: false,
            bytes: 0,
            shared_bytes: 0,
            next_collection: LEAST_GROWTH,
            work: 0,
            work_limit: MAX_INSTRUCTIONS,
        };
        for (own, name) in (0..).map(Handle).zip(Core::NAMES) {
            let mut order = vec![own];
            order.extend((own == Core::Bool.handle()).then_some(Core::Int.handle()));
            order.extend((own != Core::Object.handle()).then_some(Core::Object.handle()));
            let class = Class {
                name: heap.symbol(name),
                order,
                attributes: Namespace::default(),
                is_users: false,
            };
            heap[own] = Object::Class(class.into());
            heap.lasting.push(own.into());
        }
        heap
    }

    pub fn add(&mut self, object: Object) -> Handle {
        self.grow(object.bytes());
        match self.free.pop() {
            Some(handle) => {
                self[handle] = object;
                handle
            }
            None => {
                self.objects.push(object);
                Handle(self.objects.len() as u32 - 1)
            }
        }
    }

    /// One more than the greatest handle.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// About how much memory a copy takes.
    pub fn bytes(&self) -> usize {
        self.bytes - self.shared_bytes
            + (self.objects.len() + self.lasting.len()) * size_of::<Object>()
    }

    pub fn add_lasting(&mut self, object: Object) -> Handle {
        self.has_new_module |= matches!(object, Object::Module(_));
        let handle = self.add(object);
        self.lasting.push(handle.into());
        handle
    }

    #[inline(always)]
    pub fn get(&self, value: Value) -> Option<&Object> {
        if let Value::Object(handle) = value { Some(&self[handle]) } else { None }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, value: Value) -> Option<&mut Object> {
        if let Value::Object(handle) = value { Some(&mut self[handle]) } else { None }
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        self.known_symbol(text).unwrap_or_else(|| {
            let text: Rc<str> = text.into();
            let own =
                Object::Text { is_ascii: text.is_ascii(), is_symbol: true, text: text.clone() };
            let symbol = Symbol(self.add_lasting(own));
            Rc::make_mut(&mut self.symbols).insert(text, symbol);
            symbol
        })
    }

    pub fn known_symbol(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    fn literal(&self, text: &'static str) -> Option<Symbol> {
        let (address, len) = (text.as_ptr().addr(), text.len());
        match self.literals.get(address as u32, (address, len)) {
            None => {
                Some(self.literals.keep(address as u32, (address, len), self.known_symbol(text)?))
            }
            known => known,
        }
    }

    /// Looks a name up in each of these classes in turn.
    pub fn first_member(&self, classes: &[Handle], name: Symbol) -> Option<Member> {
        let own = |&class| Some((self.class(class).attributes.get(&name)?.bound()?, class));
        classes.iter().find_map(own)
    }

    /// Looks a name up in a class and its ancestors.
    #[inline]
    pub fn member(&self, class: Handle, name: Symbol) -> Option<Member> {
        let (hash, key) = ((class.0 << 12) ^ name.0.0, (class, name, self.edition));
        match self.members.get(hash, key) {
            Some(known) => known,
            None => self.members.keep(hash, key, self.first_member(&self.class(class).order, name)),
        }
    }

    pub fn outdate_members(&mut self) {
        self.edition += 1;
    }

    #[inline]
    pub fn name(&self, symbol: Symbol) -> &str {
        let Object::Text { text, .. } = &self[symbol.0] else { unreachable!("a symbol is text") };
        text
    }

    pub fn whole(&mut self, number: i128) -> Value {
        i64::try_from(number)
            .map_or_else(|_| self.add(Object::Wide(number.into())).into(), Value::Int)
    }

    pub fn number(&mut self, number: Scalar) -> Value {
        match number {
            Scalar::Bool(flag) => flag.into(),
            Scalar::Int(whole) => self.whole(whole),
            Scalar::Float(float) => Value::Float(float),
        }
    }

    pub fn lasting_number(&mut self, number: Scalar) -> Value {
        let value = self.number(number);
        self.lasting.extend(matches!(value, Value::Object(_)).then_some(value));
        value
    }

    #[inline(always)]
    pub fn class(&self, handle: Handle) -> &Class {
        let Object::Class(class) = &self[handle] else { unreachable!("it is a class's handle") };
        class
    }

    #[inline(always)]
    pub fn module(&self, handle: Handle) -> &Module {
        let Object::Module(module) = &self[handle] else { unreachable!("it is a module's handle") };
        module
    }

    #[inline]
    pub fn module_mut(&mut self, handle: Handle) -> &mut Module {
        let Object::Module(module) = &mut self[handle] else {
            unreachable!("it is a module's handle")
        };
        Rc::make_mut(module)
    }

    /// A module's variables are never removed, so code can refer to them by their places.
    pub fn global_slot(&mut self, module: Handle, name: Symbol) -> u32 {
        let entry = self.module_mut(module).variables.entry(name);
        let slot = entry.index() as u32;
        entry.or_insert(Value::Unbound);
        slot
    }

    /// Counts memory that an object has gained.
    pub fn grow(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.work += bytes as u64 / 16;
    }

    /// Refuses, before they are allocated, `count` things of `size` bytes for which there is no room.
    pub fn make_room(&mut self, count: u64, size: usize) -> Result<()> {
        let (wanted, limit) = (count.saturating_mul(size as u64), MAX_PYTHON_BYTES as u64);
        // Up to half of what is counted may be garbage.
        if wanted > limit || self.bytes as u64 + wanted > 2 * limit {
            return Self::too_large();
        }
        self.spend(1)
    }

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<()> {
        self.work += work;
        if self.work > self.work_limit { Self::too_long() } else { Ok(()) }
    }

    #[cold]
    fn too_long() -> Result<()> {
        refuse!(as Limit, "the code has run for {MAX_INSTRUCTIONS} instructions, which is the limit. Does this loop end?")
    }

    fn too_large() -> Result<()> {
        refuse!(as Limit, "the code's lists, strings and objects would take more than {} MiB, which is the limit", MAX_PYTHON_BYTES >> 20)
    }

    #[inline]
    pub fn wants_collecting(&self) -> bool {
        self.bytes > self.next_collection
    }

    /// Begins a search from `roots` and from the lasting values.
    pub fn search(&self, mut roots: Vec<Value>) -> Marking {
        roots.extend(&self.lasting[self.settled_lasting..]);
        self.settled.search(self, roots)
    }

    /// Frees what cannot be reached from `roots`. `program` is the user's module.
    pub fn collect(&mut self, roots: Vec<Value>, program: Handle) -> Result<()> {
        if std::mem::take(&mut self.has_new_module) {
            let libraries = self.lasting.iter().copied().filter(|own| !own.is(program.into()));
            let mut settled = Settled::of(self, libraries.collect());
            settled.roots.push(program.into());
            (self.settled, self.settled_lasting) = (settled, self.lasting.len());
        }
        let mut search = self.search(roots);
        search.follow(self);
        (self.bytes, self.shared_bytes) = (search.bytes, search.shared_bytes);
        self.free.clear();
        for handle in (0..self.len() as u32).rev().map(Handle).filter(|&own| !search.has_found(own))
        {
            self.objects[handle.0 as usize] = Object::Free;
            self.free.push(handle);
        }
        self.work += self.objects.len() as u64;
        self.next_collection = self.bytes + (self.bytes / 2).max(LEAST_GROWTH);
        if self.bytes > MAX_PYTHON_BYTES { Self::too_large() } else { Ok(()) }
    }
}
