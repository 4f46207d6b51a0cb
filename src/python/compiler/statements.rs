//! Statements. Between two of them the stack is empty: iterators and exceptions wait in slots.

use super::{Compiler, Enclosure, LexicalScope, ScopeKind};
use crate::error::{Result, Span};
use crate::python::code::Instruction::{self, Jump, JumpIf, Load, Pop, Store};
use crate::python::code::{Author, CountedLoop, Handler, VariableSlot::Local};
use crate::python::numbers::BinaryOperator;
use crate::python::syntax::{self, Expr, ExprKind, Import, Statement, StatementKind};
use crate::python::value::Value;

impl<'a> Compiler<'a> {
    pub(super) fn statements(&mut self, statements: &'a [Statement]) -> Result<()> {
        for statement in statements {
            self.go_on_to_statement(statement.span)?;
            if self.source.is_forgiving && changes_nothing(&statement.action) {
                self.forgiven(statement)?;
            } else {
                self.statement(statement)?;
            }
        }
        Ok(())
    }

    fn statement(&mut self, Statement { action, span }: &'a Statement) -> Result<()> {
        match action {
            StatementKind::Pass | StatementKind::Evaluate(Expr { kind: ExprKind::Text(_), .. }) => {
            }
            StatementKind::Break | StatementKind::Continue => {
                self.leave_loop(matches!(action, StatementKind::Break))?
            }
            StatementKind::Import(imports) => imports.iter().for_each(|import| self.import(import)),
            StatementKind::Assign { targets, value } => {
                self.expression(value)?;
                for (i, target) in targets.iter().enumerate() {
                    if i + 1 < targets.len() {
                        self.emit(Instruction::Copy(0));
                    }
                    self.assign(target)?;
                }
            }
            StatementKind::Annotate { target, annotation, value } => {
                if let (ScopeKind::Class, ExprKind::Name(name), Author::User) =
                    (self.scope().kind, &target.kind, self.source.author)
                {
                    self.emit(Load(Local(0)));
                    self.text(name);
                    self.text(annotation.of(self.source.text));
                    self.builtin("_annotate", 3);
                    self.emit(Pop);
                }
                if let Some(value) = value {
                    self.expression(value)?;
                    self.assign(target)?;
                }
            }
            StatementKind::Update { target, symbol, value } => {
                self.update(target, symbol, value)?
            }
            StatementKind::Delete(target) => self.delete(target)?,
            // A pasted function's body may end in `return`, which then shows its value.
            StatementKind::Return(value) if self.scope().kind == ScopeKind::Module => {
                self.evaluate(value)?
            }
            StatementKind::Evaluate(value) => self.evaluate(value)?,
            StatementKind::Gather(item) => {
                self.emit(Instruction::Copy(0));
                item.iter().try_for_each(|part| self.expression(part))?;
                self.gather(item.len() == 2);
            }
            StatementKind::Return(value) => {
                self.expression(value)?;
                if !self.scope().blocks.is_empty() {
                    let result = self.keep();
                    self.leave_blocks(0)?;
                    self.emit(Load(Local(result)));
                }
                self.emit(Instruction::Return);
            }
            StatementKind::Raise(exception) => self.raise(exception.as_ref())?,
            StatementKind::Assert(condition, message) => {
                let end = self.label();
                self.branch(condition, true, end)?;
                message.iter().try_for_each(|message| self.expression(message))?;
                self.builtin("AssertionError", message.is_some().into());
                self.emit(Instruction::Raise);
                self.place(end);
            }
            StatementKind::If { branches, otherwise } => {
                let end = self.label();
                for (condition, body) in branches {
                    let next = self.label();
                    self.branch(condition, false, next)?;
                    self.statements(body)?;
                    self.emit(Jump(end));
                    self.place(next);
                    self.go_on_to_statement(*span)?;
                }
                self.statements(otherwise)?;
                self.place(end);
            }
            StatementKind::While { condition, body, otherwise } => {
                let (start, done) = (self.label(), self.label());
                let counter = self.turn_counter();
                self.place(start);
                self.begin_statement(condition.span)?;
                self.branch(condition, false, done)?;
                self.loop_body([start, done], (condition.span, counter), body, otherwise)?;
            }
            StatementKind::For { target, items, body, otherwise } => {
                let (start, done) = (self.label(), self.label());
                self.iterable(items)?;
                self.span = items.span;
                self.emit(Instruction::Iterate);
                let (iterator, counter) = (self.keep(), self.turn_counter());
                self.place(start);
                self.begin_statement(items.span)?;
                self.emit(Instruction::Next(iterator));
                self.emit(Instruction::JumpIfUnbound(done));
                self.assign(target)?;
                self.loop_body([start, done], (items.span, counter), body, otherwise)?;
                // After a `break`, this lets a generator be closed.
                if self.source.author == Author::User {
                    self.constant(Value::None);
                    self.emit(Store(Local(iterator)));
                }
            }
            StatementKind::With { manager, target, body } => {
                self.with(manager, target.as_ref(), body)?
            }
            StatementKind::Try { body, handlers, otherwise, finally } => {
                let (outer, end) = (self.scope().handler, self.label());
                let failed =
                    self.guarded(Enclosure::Try { finally, outer }, false, &mut |compiler| {
                        compiler.attempt(body, handlers, otherwise)
                    })?;
                self.statements(finally)?;
                self.emit(Jump(end));
                self.place(failed);
                let exception = self.keep();
                self.statements(finally)?;
                self.raise_again(exception);
                self.place(end);
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, value: &'a Expr) -> Result<()> {
        self.expression(value)?;
        self.emit(Instruction::Discard);
        Ok(())
    }

    /// Moves the top value to a new slot.
    fn keep(&mut self) -> u32 {
        let slot = self.temporary();
        self.emit(Store(Local(slot)));
        slot
    }

    fn import(&mut self, Import { module, member, name }: &Import) {
        // Annotations are never worked out, so the built-in files load nothing for them.
        let is_for_annotations = ["__future__", "typing", "collections.abc"]
            .contains(&module.as_str())
            || module.ends_with(".hints");
        if self.source.author != Author::User && is_for_annotations {
            return;
        }
        self.text(module);
        member.iter().for_each(|member| self.text(member));
        self.builtin("_import", 1 + u16::from(member.is_some()));
        if name == "*" {
            return self.emit(Pop);
        }
        if self.source.author != Author::User {
            let name = self.heap.symbol(name);
            self.heap.module_mut(self.module).imported.push(name);
        }
        self.store(name);
    }

    /// Raises `ModuleNotFoundError` if the library is unknown, which a plain import does not.
    fn require(&mut self, import: &Import, span: Span) {
        self.span = span;
        self.text(&import.module);
        self.builtin("_require", 1);
        self.emit(Pop);
    }

    /// Assigns the top value to a target.
    fn assign(&mut self, target: &'a Expr) -> Result<()> {
        match &target.kind {
            ExprKind::Name(name) => self.store(name),
            ExprKind::Attribute(base, name) => {
                self.expression(base)?;
                let name = self.attribute_name(name);
                self.emit(Instruction::StoreAttribute(name));
            }
            ExprKind::Index(base, index) => {
                self.expression(base)?;
                self.expression(index)?;
                self.emit(Instruction::StoreSubscript);
            }
            ExprKind::List(targets) | ExprKind::Tuple(targets) => {
                let star =
                    targets.iter().position(|target| matches!(target.kind, ExprKind::Starred(_)));
                if let Some(before) = star {
                    self.constant(before.into());
                    self.constant((targets.len() - before - 1).into());
                    self.builtin("_around_star", 3);
                }
                self.emit(Instruction::Unpack(targets.len() as u32));
                for (i, target) in targets.iter().enumerate() {
                    match &target.kind {
                        ExprKind::Starred(rest) if star == Some(i) => self.assign(rest)?,
                        _ => self.assign(target)?,
                    }
                }
            }
            _ => return self.fault("this cannot be assigned to"),
        }
        Ok(())
    }

    fn update(&mut self, target: &'a Expr, symbol: &str, value: &'a Expr) -> Result<()> {
        let Some(operator) = BinaryOperator::written(symbol) else {
            return self.fault("this is no assignment");
        };
        let (count, load, store) = match &target.kind {
            ExprKind::Attribute(base, name) => {
                let name = self.attribute_name(name);
                self.expression(base)?;
                (1, Instruction::LoadAttribute(name), Instruction::StoreAttribute(name))
            }
            ExprKind::Index(base, index) => {
                self.expression(base)?;
                self.expression(index)?;
                (2, Instruction::Subscript, Instruction::StoreSubscript)
            }
            ExprKind::Name(_) => {
                self.expression(target)?;
                self.expression(value)?;
                self.emit(Instruction::Update(operator));
                return self.assign(target);
            }
            _ => return self.fault("this cannot be updated"),
        };
        (0..count).for_each(|_| self.emit(Instruction::Copy(count - 1)));
        self.emit(load);
        self.expression(value)?;
        self.emit(Instruction::Update(operator));
        self.emit(Instruction::Sink(count));
        self.emit(store);
        Ok(())
    }

    fn delete(&mut self, target: &'a Expr) -> Result<()> {
        match &target.kind {
            ExprKind::List(targets) | ExprKind::Tuple(targets) => {
                return targets.iter().try_for_each(|target| self.delete(target));
            }
            ExprKind::Name(name) => {
                self.load(name);
                self.constant(Value::Unbound);
                self.store(name);
            }
            ExprKind::Attribute(base, name) => {
                self.expression(base)?;
                let name = self.attribute_name(name);
                self.constant(name.into());
                self.builtin("delattr", 2);
            }
            ExprKind::Index(base, index) => {
                self.expression(base)?;
                self.expression(index)?;
                self.builtin("_delete_item", 2);
            }
            _ => return self.fault("this cannot be deleted"),
        }
        self.emit(Pop);
        Ok(())
    }

    /// The turns of the user's loops are counted, so that a map can tell them apart.
    fn turn_counter(&mut self) -> Option<u32> {
        (self.source.author == Author::User).then(|| {
            self.constant(Value::Int(-1));
            self.keep()
        })
    }

    fn loop_body(
        &mut self,
        [start, done]: [u32; 2],
        (span, counter): (Span, Option<u32>),
        body: &'a [Statement],
        otherwise: &'a [Statement],
    ) -> Result<()> {
        let end = self.label();
        self.scope().blocks.push(Enclosure::Loop { start, end });
        counter.into_iter().for_each(|slot| self.emit(Instruction::Count(slot)));
        let first = self.scope().code.instructions.len();
        self.statements(body)?;
        let LexicalScope { blocks, code, .. } = self.scope();
        blocks.pop();
        let body = first..code.instructions.len();
        code.loops.extend(counter.map(|slot| CountedLoop { span, body, counter: slot as usize }));
        self.emit(Jump(start));
        self.place(done);
        self.statements(otherwise)?;
        self.place(end);
        Ok(())
    }

    fn leave_loop(&mut self, is_for_good: bool) -> Result<()> {
        let target = |(i, block): (usize, &Enclosure)| match *block {
            Enclosure::Loop { start, end } => Some((i, if is_for_good { end } else { start })),
            _ => None,
        };
        let Some((depth, label)) = self.scope().blocks.iter().enumerate().rev().find_map(target)
        else {
            return self.fault("this is not in a loop");
        };
        self.leave_blocks(depth)?;
        self.emit(Jump(label));
        Ok(())
    }

    /// Runs every `finally` and `__exit__` on the way out to `depth`.
    fn leave_blocks(&mut self, depth: usize) -> Result<()> {
        let (blocks, handler) = (self.scope().blocks.clone(), self.scope().handler);
        for &block in blocks[depth..].iter().rev() {
            self.scope().blocks.pop();
            match block {
                Enclosure::Loop { .. } | Enclosure::Except(_) => {}
                Enclosure::Try { finally, outer } => {
                    self.scope().handler = outer;
                    self.statements(finally)?;
                }
                Enclosure::With { manager, outer } => {
                    self.scope().handler = outer;
                    self.exit(manager);
                }
            }
        }
        (self.scope().blocks, self.scope().handler) = (blocks, handler);
        Ok(())
    }

    /// Compiles `body` so that its exceptions go to the label that is returned.
    fn guarded(
        &mut self,
        block: Enclosure<'a>,
        forgives: bool,
        body: &mut dyn FnMut(&mut Self) -> Result<()>,
    ) -> Result<u32> {
        let target = self.label();
        let outer = self.scope().handler.replace(Handler { target, forgives });
        self.scope().blocks.push(block);
        body(self)?;
        self.scope().blocks.pop();
        self.scope().handler = outer;
        Ok(target)
    }

    fn attempt(
        &mut self,
        body: &'a [Statement],
        handlers: &'a [syntax::ExceptClause],
        otherwise: &'a [Statement],
    ) -> Result<()> {
        let (block, end) =
            (Enclosure::Try { finally: &[], outer: self.scope().handler }, self.label());
        let has_fallback = handlers.iter().any(does_without_import);
        let failed = self.guarded(block, false, &mut |compiler| {
            body.iter().try_for_each(|statement| {
                if let (true, StatementKind::Import(imports)) = (has_fallback, &statement.action) {
                    imports.iter().for_each(|import| compiler.require(import, statement.span));
                }
                compiler.statements(std::slice::from_ref(statement))
            })
        })?;
        self.statements(otherwise)?;
        self.emit(Jump(end));
        self.place(failed);
        let exception = self.keep();
        for syntax::ExceptClause { class, name, body } in handlers {
            let next = self.label();
            if let Some(class) = class {
                self.emit(Load(Local(exception)));
                self.expression(class)?;
                self.builtin("isinstance", 2);
                self.emit(JumpIf(false, next));
            }
            if let Some(name) = name {
                self.emit(Load(Local(exception)));
                self.store(name);
            }
            self.scope().blocks.push(Enclosure::Except(exception));
            self.statements(body)?;
            self.scope().blocks.pop();
            if let Some(name) = name {
                self.constant(Value::Unbound);
                self.store(name);
            }
            self.emit(Jump(end));
            self.place(next);
        }
        self.raise_again(exception);
        self.place(end);
        Ok(())
    }

    fn raise(&mut self, exception: Option<&'a Expr>) -> Result<()> {
        let handled = self.scope().blocks.iter().rev().find_map(|block| match *block {
            Enclosure::Except(slot) => Some(slot),
            _ => None,
        });
        match (exception, handled) {
            (Some(exception), _) => self.expression(exception)?,
            (None, Some(slot)) => self.emit(Load(Local(slot))),
            (None, None) => self.unmodelled("bare raises outside an except"),
        }
        self.emit(Instruction::Raise);
        Ok(())
    }

    fn raise_again(&mut self, exception: u32) {
        self.emit(Load(Local(exception)));
        self.emit(Instruction::Raise);
    }

    fn with(
        &mut self,
        value: &'a Expr,
        target: Option<&'a Expr>,
        body: &'a [Statement],
    ) -> Result<()> {
        self.span = value.span;
        self.expression(value)?;
        let (manager, outer, end) = (self.keep(), self.scope().handler, self.label());
        self.emit(Load(Local(manager)));
        self.builtin("_enter", 1);
        let failed = self.guarded(Enclosure::With { manager, outer }, false, &mut |compiler| {
            match target {
                Some(target) => compiler.assign(target)?,
                None => compiler.emit(Pop),
            }
            compiler.statements(body)
        })?;
        self.span = value.span;
        self.exit(manager);
        self.emit(Jump(end));
        self.place(failed);
        let exception = self.keep();
        self.emit(Load(Local(manager)));
        self.emit(Load(Local(exception)));
        self.builtin("_exit", 2);
        self.emit(JumpIf(true, end));
        self.raise_again(exception);
        self.place(end);
        Ok(())
    }

    fn exit(&mut self, manager: u32) {
        self.emit(Load(Local(manager)));
        self.builtin("_exit", 1);
        self.emit(Pop);
    }

    fn forgiven(&mut self, statement: &'a Statement) -> Result<()> {
        let (block, end) =
            (Enclosure::Try { finally: &[], outer: self.scope().handler }, self.label());
        self.aside("begin", 0);
        let state = self.keep();
        let failed = self.guarded(block, true, &mut |compiler| compiler.statement(statement))?;
        self.constant(Value::None);
        self.emit(Jump(end));
        self.place(failed);
        self.place(end);
        self.emit(Load(Local(state)));
        self.aside("end", 2);
        self.emit(Pop);
        Ok(())
    }

    /// Compiles a call of the host's `begin()`, or of its `end(exception or None, what begin
    /// returned)`.
    fn aside(&mut self, name: &str, count: u16) {
        self.text(name);
        self.builtin("_aside", 1);
        self.emit(Instruction::Sink(count.into()));
        self.emit(Instruction::Call { count, keywords: 0, is_method: false });
    }
}

/// Whether an `except` lets the program go on without a library that is not installed.
fn does_without_import(syntax::ExceptClause { class, body, .. }: &syntax::ExceptClause) -> bool {
    let catches = |own: &Expr| {
        matches!(own.name(), Some("ImportError" | "ModuleNotFoundError" | "Exception"))
    };
    class.as_ref().is_none_or(|class| class.walk().any(catches))
        && !body.iter().any(|own| matches!(own.action, StatementKind::Raise(_)))
}

fn changes_nothing(action: &StatementKind) -> bool {
    fn shows(callee: &Expr) -> bool {
        match &callee.kind {
            ExprKind::Name(name) => ["print", "display", "plt"].contains(&name.as_str()),
            ExprKind::Attribute(base, name) => name == "print" || shows(base),
            _ => false,
        }
    }
    match action {
        StatementKind::Evaluate(Expr { kind: ExprKind::Call(callee, _), .. }) => shows(callee),
        other => matches!(other, StatementKind::Assert(..) | StatementKind::Delete(_)),
    }
}
