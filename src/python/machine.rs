//! The whole state of a run, and what the host can do with it.

use std::any::Any;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::assignments::Assignments;
use super::calls::After;
use super::code::{Author, Bytecode, Instruction, InstructionSite};
use super::compiler::{SourceFile, compile};
use super::failure::{Outcome, fail};
use super::heap::{Handle, Heap};
use super::modules::Catalog;
use super::syntax::Program;
use super::value::Value;
use crate::error::{Result, Span};
use crate::limits::MAX_INSTRUCTIONS;

/// The limit on nesting that uses Rust's own stack. A list within a list counts 1, and Python
/// called from a builtin counts 4.
const MAX_DESCENT: usize = 128;

/// The program that embeds the machine. It owns the objects that [`Value::Foreign`] stands for.
pub trait Host: Any {
    fn copy(&self) -> Box<dyn Host>;

    /// The values that it keeps alive.
    fn roots(&self) -> Vec<Value> {
        vec![]
    }

    /// Called when the user's code meets one of the host's objects at `span`.
    fn sighted(&mut self, _foreign: u32, _span: Span, _how: Sighting) -> Result<()> {
        Ok(())
    }

    /// Called when the user's code calls a function that it did not define.
    fn called(&mut self, _name: &str) {}
}

#[derive(Clone, Copy)]
pub enum Sighting<'a> {
    /// It is the value of an expression.
    Evaluated,
    /// It is the value of an expression statement, or a statement assigned to a part of it.
    Stated { is_top_level: bool, is_last: bool },
    Assigned {
        variable: &'a str,
        is_top_level: bool,
        /// How many layers are under way.
        depth: usize,
    },
}

/// For code that makes nothing foreign, as a library's modules do while they load.
impl Host for () {
    fn copy(&self) -> Box<dyn Host> {
        Box::new(())
    }
}

impl Clone for Box<dyn Host> {
    fn clone(&self) -> Self {
        self.copy()
    }
}

#[derive(Clone)]
pub struct Machine {
    pub(super) heap: Heap,
    pub(super) stack: Vec<Value>,
    pub(super) frames: Vec<Frame>,
    pub(super) catalog: &'static Catalog,
    pub(super) modules: IndexMap<Rc<str>, Handle, FxBuildHasher>,
    pub(super) builtins: Handle,
    pub(super) main: Handle,
    pub(super) host: Box<dyn Host>,
    /// The user's code.
    pub(super) text: Rc<str>,
    /// The global variables that are the targets of `for` loops.
    pub(super) loop_variables: Rc<[String]>,
    pub(super) printed: String,
    /// How many more of the user's statements may start before a pause.
    pub(super) allowance: u64,
    pub(super) statements_begun: u64,
    pub(super) frames_opened: u32,
    /// None until the host asks for them to be watched.
    pub(super) assignments: Option<Assignments>,
    /// The user's generators that are suspended inside a `try` or a `with`.
    pub(super) guarded_generators: Vec<Handle>,
    /// While it is above 0, Rust holds values of its own, so there is no collection and no pause.
    pub(super) descent: usize,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub code: Rc<Bytecode>,
    /// The instruction after the one that is under way.
    pub next: usize,
    /// Where its slots start on the stack. What was called lies just below.
    pub base: usize,
    pub after: After,
    /// A number that no other call has, given as the frame opens.
    pub serial: u32,
}

impl Frame {
    pub fn new(code: Rc<Bytecode>, base: usize, after: After) -> Self {
        Self { code, next: 0, base, after, serial: 0 }
    }

    /// Whether the current instruction is a written call. An operator or a property also enters a
    /// function, but is none.
    pub fn is_at_call(&self) -> bool {
        let under_way = self.code.instructions.get(self.next.wrapping_sub(1));
        matches!(under_way, Some(Instruction::Call { .. } | Instruction::CallSpread))
    }

    pub fn place(&self) -> InstructionSite {
        self.code.places[self.next.saturating_sub(1)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Paused,
    Finished,
}

impl Machine {
    /// A machine with its builtins. Cloning one is far quicker than making another.
    pub fn new(catalog: &'static Catalog) -> Self {
        let mut heap = Heap::new();
        let [builtins, main] = ["builtins", "__main__"].map(|name| heap.new_module(name));
        let (stack, frames, modules, text, printed) = Default::default();
        let host = Box::new(());
        let mut machine = Self {
            heap,
            stack,
            frames,
            catalog,
            modules,
            builtins,
            main,
            host,
            text,
            loop_variables: Rc::default(),
            printed,
            allowance: u64::MAX,
            statements_begun: 0,
            frames_opened: 0,
            assignments: None,
            guarded_generators: vec![],
            descent: 0,
        };
        if let Err(stop) = machine.load_builtins() {
            unreachable!("the builtins load: {}", machine.report(*stop));
        }
        machine
    }

    /// Gets a program ready to run.
    pub fn start(
        &mut self,
        text: &str,
        program: &Program,
        is_forgiving: bool,
        host: Box<dyn Host>,
    ) -> Result<()> {
        (self.text, self.host, self.heap.work) = (text.into(), host, 0);
        self.loop_variables = program.loop_variables().into();
        let source = SourceFile {
            text,
            statements: &program.statements,
            author: Author::User,
            is_forgiving,
        };
        let code = compile(&mut self.heap, self.main, &source)?;
        self.open_module(code);
        Ok(())
    }

    /// Runs to the end, or pauses after `statements` more of the user's statements.
    pub fn resume(&mut self, statements: u64) -> Result<RunState> {
        self.allowance = statements;
        let progress = self.run_down_to(0).and_then(|progress| match progress {
            RunState::Finished => self.close_dropped_generators().map(|()| progress),
            RunState::Paused => Ok(progress),
        });
        progress.map_err(|stop| self.report(*stop))
    }

    /// Gives up the calls under way, so that the host can make its own as if the program had ended.
    pub fn leave_calls(&mut self) {
        (self.frames, self.stack, self.descent) = (vec![], vec![], 0);
    }

    /// Makes it pause before the next of the user's statements.
    pub fn pause_soon(&mut self) {
        self.allowance = 0;
    }

    /// The instructions run so far, plus other work counted in instructions.
    pub fn work(&self) -> u64 {
        self.heap.work
    }

    /// Allows as many instructions from here on as were allowed at the start.
    pub fn renew_limit(&mut self) {
        self.heap.work_limit = self.heap.work + MAX_INSTRUCTIONS;
    }

    /// About how much memory a copy takes, apart from the host.
    pub fn bytes(&self) -> u64 {
        (self.heap.bytes() + self.printed.len()) as u64
    }

    /// How many of the user's statements have begun.
    pub fn statements_begun(&self) -> u64 {
        self.statements_begun
    }

    pub fn printed(&self) -> &str {
        &self.printed
    }

    pub fn global(&self, name: &str) -> Option<Value> {
        self.heap.module(self.main).variables.get(&self.heap.known_symbol(name)?)?.bound()
    }

    pub fn set_global(&mut self, name: &str, value: Value) {
        let name = self.heap.symbol(name);
        self.heap.module_mut(self.main).variables.insert(name, value);
    }

    pub fn host<H: Host>(&mut self) -> Outcome<&mut H> {
        match (&mut *self.host as &mut dyn Any).downcast_mut() {
            Some(host) => Ok(host),
            None => fail!(RuntimeError, "this needs a running program"),
        }
    }

    /// The user's expressions that are under way, the innermost first.
    pub fn user_spans(&self) -> impl Iterator<Item = Span> {
        self.frames
            .iter()
            .rev()
            .filter(|frame| frame.code.author == Author::User)
            .map(|frame| frame.place().span)
    }

    /// Who wrote the code that is running.
    pub(super) fn author(&self) -> Author {
        self.frames.last().map_or(Author::Support, |frame| frame.code.author)
    }

    /// Counts work that is not done by instructions.
    pub fn spend(&mut self, work: u64) -> Outcome<()> {
        Ok(self.heap.spend(work)?)
    }

    /// Refuses if there is no room for this many more values. Call it before making them.
    pub fn make_room(&mut self, values: u64) -> Outcome<()> {
        Ok(self.heap.make_room(values, size_of::<Value>())?)
    }

    pub(super) fn descend<T>(
        &mut self,
        by: usize,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.descent + by > MAX_DESCENT {
            fail!(as Limit, "objects or their special methods are nested more than {MAX_DESCENT} deep");
        }
        self.heap.make_room(0, 0)?;
        self.descent += by;
        let outcome = work(self);
        self.descent -= by;
        outcome
    }

    #[cold]
    pub fn collect_garbage(&mut self) -> Result<()> {
        if self.descent > 0 {
            return self.heap.make_room(0, 0);
        }
        let unclosed = self.guarded_generators.iter().map(|&own| own.into()).collect();
        self.heap.collect([self.roots(), self.host.roots(), unclosed].concat(), self.main)
    }

    /// What the calls under way keep alive.
    pub(super) fn roots(&self) -> Vec<Value> {
        let waiting = self.frames.iter().flat_map(|frame| frame.after.values());
        self.stack.iter().copied().chain(waiting).collect()
    }

    /// Tells the host if the user's code has just met one of the host's objects.
    #[inline]
    pub(super) fn sight(
        &mut self,
        value: Value,
        how: impl FnOnce(&Heap, bool) -> Sighting<'_>,
    ) -> Result<()> {
        let Some(frame) = self.frames.last().filter(|frame| frame.code.author == Author::User)
        else {
            return Ok(());
        };
        match self.foreign(value) {
            Some(foreign) => self.host.sighted(
                foreign,
                frame.place().span,
                how(&self.heap, self.frames.len() == 1),
            ),
            None => Ok(()),
        }
    }
}
