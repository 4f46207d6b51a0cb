//! Turns the tree into [`Bytecode`], and settles which variable each name means.

mod expressions;
mod statements;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::code::{
    Accepted, Author, Bytecode, Handler, Instruction, InstructionSite, Parameter, VariableSlot,
};
use super::heap::{Handle, Heap, Symbol};
use super::syntax::{Expr, ExprKind, FunctionDef, Gathers, Passing, Statement, StatementKind};
use super::value::{Core, Value};
use crate::error::{Error, Result, Span, refuse};

/// A `finally` is compiled once for each way out of it, so nested ones multiply.
const MAX_LENGTH: usize = 1 << 21;

pub struct SourceFile<'a> {
    pub text: &'a str,
    pub statements: &'a [Statement],
    pub author: Author,
    /// Whether a failure in an `assert`, a `del` or a line that only shows something is a warning.
    pub is_forgiving: bool,
}

pub fn compile(heap: &mut Heap, module: Handle, source: &SourceFile) -> Result<Rc<Bytecode>> {
    let mut compiler =
        Compiler { heap, module, source, scopes: vec![], span: Span::default(), emitted: 0 };
    compiler.open(ScopeKind::Module, "<module>");
    compiler.statements(source.statements)?;
    compiler.constant(Value::None);
    Ok(compiler.close())
}

struct Compiler<'a> {
    heap: &'a mut Heap,
    module: Handle,
    source: &'a SourceFile<'a>,
    /// The innermost is last.
    scopes: Vec<LexicalScope<'a>>,
    /// The source of the next instruction to be emitted.
    span: Span,
    emitted: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ScopeKind {
    Module,
    Function,
    Class,
}

struct LexicalScope<'a> {
    kind: ScopeKind,
    function: Option<&'a FunctionDef>,
    code: Bytecode,
    slots: FxHashMap<Symbol, u32>,
    /// The instruction that each label stands before.
    labels: Vec<u32>,
    handler: Option<Handler>,
    /// What a `break` or a `return` has to leave, the innermost last.
    blocks: Vec<Enclosure<'a>>,
}

#[derive(Clone, Copy)]
enum Enclosure<'a> {
    Loop {
        start: u32,
        end: u32,
    },
    /// An `except` clause, with the slot of the exception that it handles.
    Except(u32),
    Try {
        finally: &'a [Statement],
        outer: Option<Handler>,
    },
    With {
        manager: u32,
        outer: Option<Handler>,
    },
}

impl<'a> Compiler<'a> {
    fn scope(&mut self) -> &mut LexicalScope<'a> {
        self.scopes.last_mut().expect("a scope is open")
    }

    fn open(&mut self, kind: ScopeKind, name: &str) {
        let around = self.scopes.last().map(|outer| (outer.kind, outer.code.qualified_name));
        let qualified = match around {
            None | Some((ScopeKind::Module, _)) => name.into(),
            Some((ScopeKind::Class, outer)) => format!("{}.{name}", self.heap.name(outer)),
            Some((ScopeKind::Function, outer)) => {
                format!("{}.<locals>.{name}", self.heap.name(outer))
            }
        };
        let code = Bytecode {
            name: self.heap.symbol(name),
            qualified_name: self.heap.symbol(&qualified),
            module: self.module,
            author: self.source.author,
            is_top_level: self.scopes.len() <= 1,
            is_generator: false,
            may_run_layer: matches!(name, "forward" | "__call__"),
            docstring: Value::None,
            instructions: vec![],
            places: vec![],
            constants: vec![],
            children: vec![],
            keywords: vec![vec![]],
            parameters: vec![],
            is_plain: true,
            is_annotated: false,
            locals: vec![],
            cells: vec![],
            captures: vec![],
            loops: vec![],
        };
        let (slots, labels, blocks) = Default::default();
        self.scopes.push(LexicalScope {
            kind,
            function: None,
            code,
            slots,
            labels,
            handler: None,
            blocks,
        });
    }

    /// Ends the scope's code with a return, and resolves its labels and captured variables.
    fn close(&mut self) -> Rc<Bytecode> {
        use Instruction::{Jump, JumpIf, JumpIfNone, JumpIfUnbound, Load, Statement, Store};
        self.emit(Instruction::Return);
        let LexicalScope { mut code, labels, .. } = self.scopes.pop().expect("a scope is open");
        let mut is_shared = vec![false; code.locals.len()];
        for slot in code.cells.iter().chain(code.captures.iter().map(|(_, own)| own)) {
            is_shared[*slot as usize] = true;
        }
        let mut length = 0;
        for (instruction, place) in code.instructions.iter_mut().zip(&mut code.places).rev() {
            length += 1;
            match instruction {
                Jump(label) | JumpIf(_, label) | JumpIfNone(_, label) | JumpIfUnbound(label) => {
                    *label = labels[*label as usize]
                }
                Load(variable) | Store(variable) => match *variable {
                    VariableSlot::Local(slot) if is_shared[slot as usize] => {
                        *variable = VariableSlot::Shared(slot)
                    }
                    _ => {}
                },
                Statement(own) => *own = std::mem::take(&mut length),
                _ => {}
            }
            if let Some(handler) = &mut place.handler {
                handler.target = labels[handler.target as usize];
            }
        }
        Rc::new(code)
    }

    fn emit(&mut self, instruction: Instruction) {
        self.emitted += 1;
        let (span, scope) = (self.span, self.scope());
        scope.code.instructions.push(instruction);
        scope.code.places.push(InstructionSite { span, handler: scope.handler });
    }

    fn begin_statement(&mut self, span: Span) -> Result<()> {
        if self.emitted > MAX_LENGTH {
            refuse!(as Limit, "the code compiles to more than {MAX_LENGTH} instructions");
        }
        self.span = span;
        self.emit(Instruction::Statement(0));
        Ok(())
    }

    /// Nothing pauses in a library's code, so there one [`Instruction::Statement`] counts the work of
    /// several short statements. Each turn of a loop still passes one.
    fn go_on_to_statement(&mut self, span: Span) -> Result<()> {
        const REACH: usize = 24;
        let mut latest = self.scope().code.instructions.iter().rev().take(REACH);
        if latest.any(|own| matches!(own, Instruction::Statement(_)))
            && self.source.author != Author::User
        {
            self.span = span;
            return Ok(());
        }
        self.begin_statement(span)
    }

    fn fault<T>(&self, reason: &str) -> Result<T> {
        Err(Error::new(reason).within(self.span))
    }

    fn label(&mut self) -> u32 {
        self.scope().labels.push(0);
        self.scope().labels.len() as u32 - 1
    }

    fn place(&mut self, label: u32) {
        let scope = self.scope();
        scope.labels[label as usize] = scope.code.instructions.len() as u32;
    }

    fn constant(&mut self, value: Value) {
        let constants = &mut self.scope().code.constants;
        constants.push(value);
        let index = constants.len() as u32 - 1;
        self.emit(Instruction::Constant(index));
    }

    fn text(&mut self, text: &str) {
        let symbol = self.heap.symbol(text);
        self.constant(symbol.into());
    }

    /// Calls a builtin on the top values.
    fn builtin(&mut self, name: &str, count: u16) {
        let name = self.heap.symbol(name);
        self.emit(Instruction::LoadBuiltin(name));
        self.emit(Instruction::Sink(count.into()));
        self.emit(Instruction::Call { count, keywords: 0, is_method: false });
    }

    /// Within a class, `__name` is short for `_Class__name`.
    fn attribute_name(&mut self, name: &str) -> Symbol {
        let is_private = name.starts_with("__") && !name.ends_with("__");
        match self.scopes.iter().rfind(|scope| is_private && scope.kind == ScopeKind::Class) {
            Some(class) => {
                let owner = self.heap.name(class.code.name).trim_start_matches('_');
                self.heap.symbol(&format!("_{owner}{name}"))
            }
            None => self.heap.symbol(name),
        }
    }

    /// A slot that no name reaches.
    fn temporary(&mut self) -> u32 {
        let name = self.heap.symbol(".temporary");
        self.scope().code.locals.push(name);
        self.scope().code.locals.len() as u32 - 1
    }

    fn slot(&mut self, depth: usize, name: Symbol) -> u32 {
        let LexicalScope { slots, code, .. } = &mut self.scopes[depth];
        *slots.entry(name).or_insert_with(|| {
            code.locals.push(name);
            code.locals.len() as u32 - 1
        })
    }

    /// The slot of a function's variable in the scope at `depth`, which captures it if need be.
    fn find(&mut self, depth: usize, name: Symbol) -> Option<u32> {
        let (scope, text) = (&self.scopes[depth], self.heap.name(name));
        if scope.function?.names.global.iter().any(|global| global == text) {
            return None;
        }
        if let Some(&slot) = scope.slots.get(&name) {
            return Some(slot);
        }
        let (outer, own) = (self.find(depth - 1, name)?, self.slot(depth, name));
        let around = &mut self.scopes[depth - 1].code;
        if !around.cells.contains(&outer) && around.captures.iter().all(|&(_, slot)| slot != outer)
        {
            around.cells.push(outer);
        }
        self.scopes[depth].code.captures.push((outer, own));
        Some(own)
    }

    fn variable(&mut self, name: &str) -> VariableSlot {
        let name = self.heap.symbol(name);
        match self.find(self.scopes.len() - 1, name) {
            Some(slot) => VariableSlot::Local(slot),
            None => VariableSlot::Global(self.heap.global_slot(self.module, name)),
        }
    }

    /// Whether a name is an attribute of the class whose body is being compiled.
    fn is_member(&mut self, name: &str) -> bool {
        let scope = self.scope();
        let binds = |class: &FunctionDef| {
            class.names.bound.iter().any(|own| own == name)
                && !class.names.global.iter().any(|own| own == name)
        };
        scope.kind == ScopeKind::Class && scope.function.is_some_and(binds)
    }

    fn load(&mut self, name: &str) {
        let end = self.label();
        if self.is_member(name) {
            let (member, around) = (self.attribute_name(name), self.label());
            self.emit(Instruction::Load(VariableSlot::Local(0)));
            self.constant(member.into());
            self.builtin("_own_attribute", 2);
            self.emit(Instruction::JumpIfUnbound(around));
            self.emit(Instruction::Jump(end));
            self.place(around);
        }
        let variable = self.variable(name);
        self.emit(Instruction::Load(variable));
        self.place(end);
    }

    fn store(&mut self, name: &str) {
        if !self.is_member(name) {
            let variable = self.variable(name);
            return self.emit(Instruction::Store(variable));
        }
        let member = self.attribute_name(name);
        self.emit(Instruction::Load(VariableSlot::Local(0)));
        self.emit(Instruction::Sink(1));
        self.constant(member.into());
        self.emit(Instruction::Sink(1));
        self.builtin("_set_own_attribute", 3);
        self.emit(Instruction::Pop);
    }

    /// Leaves a function on the stack. A class's body becomes a function of the class.
    fn function(&mut self, function: &'a FunctionDef, kind: ScopeKind) -> Result<()> {
        for default in function.parameters.iter().filter_map(|parameter| parameter.default.as_ref())
        {
            self.expression(default)?;
        }
        let (span, depth, names) = (self.span, self.scopes.len(), &function.names);
        self.open(kind, &function.name);
        (self.scope().function, self.scope().code.is_generator) = (Some(function), names.yields);
        if let Some(Statement {
            action: StatementKind::Evaluate(Expr { kind: ExprKind::Text(text), .. }),
            ..
        }) = function.body.first()
        {
            self.scope().code.docstring = self.heap.symbol(text).into();
        }
        self.declare_parameters(function, kind);
        let is_own = |name: &&String| {
            kind == ScopeKind::Function
                && !names.global.contains(name)
                && !names.nonlocal.contains(name)
        };
        for name in names.bound.iter().filter(is_own) {
            let name = self.heap.symbol(name);
            self.slot(depth, name);
        }
        for name in &names.nonlocal {
            if !matches!(self.variable(name), VariableSlot::Local(_)) {
                return self
                    .fault(&format!("no function around this one has a variable {name:.40}"));
            }
        }
        if let Some(gathers) = function.gathers {
            match gathers {
                Gathers::List => self.emit(Instruction::List(0)),
                Gathers::Set => self.builtin("_new_set", 0),
                Gathers::Dict => self.builtin("_new_dict", 0),
            }
            // The collection stays on the stack under the loops, none of which can catch an
            // exception.
            self.statements(&function.body)?;
        } else {
            self.statements(&function.body)?;
            self.constant(Value::None);
        }
        let code = self.close();
        self.span = span;
        self.scope().code.children.push(code);
        let index = self.scope().code.children.len() as u32 - 1;
        self.emit(Instruction::Function(index));
        Ok(())
    }

    fn declare_parameters(&mut self, function: &FunctionDef, kind: ScopeKind) {
        let depth = self.scopes.len() - 1;
        if kind == ScopeKind::Class {
            let name = self.heap.symbol("__class__");
            self.slot(depth, name);
            self.scope().code.parameters.push(Parameter {
                passing: Passing::Either,
                default: None,
                accepts: vec![],
            });
        }
        for parameter in &function.parameters {
            let (name, passing) = (self.heap.symbol(&parameter.name), parameter.passing);
            let is_single = !matches!(passing, Passing::OtherPositions | Passing::OtherKeywords);
            let annotation = parameter
                .annotation
                .as_ref()
                .filter(|_| is_single && self.source.author == Author::Calls);
            let accepts = annotation.and_then(alternatives).unwrap_or_default();
            let accepts: Vec<_> = accepts.into_iter().map(|name| self.accepted(name)).collect();
            let default =
                parameter.default.as_ref().map(|node| node.span.of(self.source.text).into());
            self.slot(depth, name);
            let code = &mut self.scope().code;
            code.is_plain &= matches!(passing, Passing::ByPosition | Passing::Either);
            code.is_annotated |= !accepts.is_empty();
            code.parameters.push(Parameter { passing, default, accepts });
        }
    }

    fn accepted(&mut self, name: &str) -> (Symbol, Accepted) {
        let symbol = self.heap.symbol(name);
        let accepted = match name {
            "None" => Accepted::Exactly(&[Core::None]),
            "bool" => Accepted::Exactly(&[Core::Bool]),
            "str" => Accepted::Exactly(&[Core::Str]),
            "int" => Accepted::Exactly(&[Core::Int, Core::Bool]),
            "float" => Accepted::Exactly(&[Core::Float, Core::Int, Core::Bool]),
            _ => Accepted::Global(self.heap.global_slot(self.module, symbol)),
        };
        (symbol, accepted)
    }
}

/// The names in an annotation such as `int | None`, if it is no more than that.
fn alternatives(annotation: &Expr) -> Option<Vec<&str>> {
    match &annotation.kind {
        ExprKind::None => Some(vec!["None"]),
        ExprKind::Name(name) if name != "Any" => Some(vec![name]),
        ExprKind::Binary("|", sides) => {
            Some([alternatives(&sides[0])?, alternatives(&sides[1])?].concat())
        }
        _ => None,
    }
}
