//! Expressions. Each leaves one value on the stack.

use super::{Compiler, ScopeKind};
use crate::error::Result;
use crate::python::code::Instruction::{self, Copy, Jump, JumpIf, Pop, Sink};
use crate::python::code::VariableSlot;
use crate::python::numbers::BinaryOperator;
use crate::python::syntax::{Expr, ExprKind, Gathers, Passed};
use crate::python::value::{Object, Value};
use crate::tensor::Scalar;

impl<'a> Compiler<'a> {
    pub(super) fn expression(&mut self, node: &'a Expr) -> Result<()> {
        let outer = std::mem::replace(&mut self.span, node.span);
        match &node.kind {
            ExprKind::Tuple(_) | ExprKind::Unary(..) if is_literal(node) => {
                let value = self.literal(node);
                self.constant(value);
            }
            ExprKind::None | ExprKind::Ellipsis | ExprKind::Number(_) | ExprKind::Text(_) => {
                let value = self.literal(node);
                self.constant(value);
            }
            ExprKind::Joined(parts) => {
                self.text("");
                self.list(parts.iter())?;
                self.builtin("_join", 2);
            }
            ExprKind::Field { value, conversion, spec } => {
                self.expression(value)?;
                match conversion {
                    None => {}
                    Some('r') => self.builtin("repr", 1),
                    Some('s') => self.builtin("str", 1),
                    Some(_) => self.builtin("ascii", 1),
                }
                self.expression(spec)?;
                self.builtin("format", 2);
            }
            ExprKind::Name(name) => self.load(name),
            ExprKind::Attribute(base, name) => {
                self.expression(base)?;
                let name = self.attribute_name(name);
                self.emit(Instruction::LoadAttribute(name));
            }
            ExprKind::List(items) => self.list(items.iter())?,
            ExprKind::Tuple(items) if !items.iter().any(is_starred) => {
                items.iter().try_for_each(|item| self.expression(item))?;
                self.emit(Instruction::Tuple(items.len() as u32));
            }
            ExprKind::Tuple(items) => self.list(items.iter()).map(|()| self.builtin("tuple", 1))?,
            ExprKind::Set(items) => {
                let is_constant = items.len() > 2 && items.iter().all(is_constant);
                self.list(items.iter())?;
                self.builtin(if is_constant { "_constant_set" } else { "set" }, 1);
            }
            ExprKind::Dict(entries) => self.dict(entries)?,
            ExprKind::Starred(_) => {
                return self.fault("* unpacks only into a call, a list or a tuple");
            }
            ExprKind::Call(callee, passed) => self.call(callee, passed)?,
            ExprKind::Index(base, index) => {
                self.expression(base)?;
                self.expression(index)?;
                self.emit(Instruction::Subscript);
            }
            ExprKind::Slice(parts) => {
                parts.iter().try_for_each(|part| self.expression(part))?;
                self.emit(Instruction::Slice);
            }
            ExprKind::Unary(symbol, operand) => self.unary(symbol, operand)?,
            ExprKind::Binary(symbol, sides) => self.binary(symbol, sides)?,
            ExprKind::Comparison(first, rest) => self.comparison(first, rest)?,
            ExprKind::Choice(parts) => {
                let (otherwise, end) = (self.label(), self.label());
                self.branch(&parts[1], false, otherwise)?;
                self.expression(&parts[0])?;
                self.emit(Jump(end));
                self.place(otherwise);
                self.expression(&parts[2])?;
                self.place(end);
            }
            ExprKind::Named(name, value) => {
                self.expression(value)?;
                self.emit(Copy(0));
                self.store(name);
            }
            ExprKind::Function(function) => self.function(function, ScopeKind::Function)?,
            ExprKind::Comprehension(function, items) => {
                self.function(function, ScopeKind::Function)?;
                self.iterable(items)?;
                self.emit(Instruction::Iterate);
                self.emit(Instruction::Call { count: 1, keywords: 0, is_method: false });
            }
            ExprKind::Class(body, bases) => {
                let builder = self.heap.symbol("_build_class");
                self.emit(Instruction::LoadBuiltin(builder));
                self.function(body, ScopeKind::Class)?;
                self.emit(Instruction::List(1));
                let mut by_position = bases.iter().filter(|one| one.keyword.is_empty());
                by_position.try_for_each(|one| self.extend(&one.value))?;
                self.spread(bases)?;
            }
            ExprKind::Yield(_) if self.scope().kind != ScopeKind::Function => {
                return self.fault("yield belongs in a function");
            }
            ExprKind::Yield(value) => {
                self.expression(value).map(|()| self.emit(Instruction::Yield))?
            }
            ExprKind::Unmodelled(what) => self.unmodelled(what),
        }
        self.span = outer;
        Ok(())
    }

    fn literal(&mut self, node: &Expr) -> Value {
        match &node.kind {
            ExprKind::None => Value::None,
            ExprKind::Ellipsis => Value::Ellipsis,
            ExprKind::Number(number) => self.heap.lasting_number(*number),
            ExprKind::Text(text) => self.heap.symbol(text).into(),
            ExprKind::Tuple(items) => {
                let items = items.iter().map(|item| self.literal(item)).collect();
                self.heap.add_lasting(Object::Tuple(items)).into()
            }
            _ => self.heap.lasting_number(negative_number(node).expect("it is a literal")),
        }
    }

    /// Compiles what a loop goes through. As in CPython, a set of constants is not built anew for
    /// that.
    pub(super) fn iterable(&mut self, node: &'a Expr) -> Result<()> {
        match &node.kind {
            ExprKind::Set(items) if items.iter().all(is_constant) => {
                self.list(items.iter()).map(|()| self.builtin("_constants", 1))
            }
            _ => self.expression(node),
        }
    }

    pub(super) fn unmodelled(&mut self, what: &str) {
        self.text(&format!("Tilescope has no model of {what}"));
        self.builtin("_refuse", 1);
    }

    /// Jumps to `label` if the condition's truth is `when`.
    pub(super) fn branch(&mut self, condition: &'a Expr, when: bool, label: u32) -> Result<()> {
        match &condition.kind {
            ExprKind::Unary("not", operand) => self.branch(operand, !when, label)?,
            ExprKind::Binary(symbol @ ("and" | "or"), sides) => {
                let (decides, end) = (*symbol == "or", self.label());
                self.branch(&sides[0], decides, if decides == when { label } else { end })?;
                self.branch(&sides[1], when, label)?;
                self.place(end);
            }
            ExprKind::Comparison(first, rest)
                if matches!(&rest[..], [("is" | "is not", Expr { kind: ExprKind::None, .. })]) =>
            {
                self.expression(first)?;
                self.emit(Instruction::JumpIfNone(when == (rest[0].0 == "is"), label));
            }
            _ => {
                self.expression(condition)?;
                let outer = std::mem::replace(&mut self.span, condition.span);
                self.emit(JumpIf(when, label));
                self.span = outer;
            }
        }
        Ok(())
    }

    /// Adds the top value, or the top key and value, to the comprehension's collection below them.
    pub(super) fn gather(&mut self, has_key: bool) {
        match self.scope().function.and_then(|function| function.gathers) {
            _ if has_key => self.builtin("_set_item", 3),
            Some(Gathers::Set) => self.builtin("_add", 2),
            _ => self.emit(Instruction::Append),
        }
        self.emit(Pop);
    }

    fn list(&mut self, items: impl Iterator<Item = &'a Expr> + Clone) -> Result<()> {
        let mut plain = 0;
        for item in items.clone().take_while(|item| !is_starred(item)) {
            self.expression(item)?;
            plain += 1;
        }
        self.emit(Instruction::List(plain));
        items.skip(plain as usize).try_for_each(|item| self.extend(item))
    }

    fn extend(&mut self, item: &'a Expr) -> Result<()> {
        match &item.kind {
            ExprKind::Starred(items) => {
                self.expression(items).map(|()| self.builtin("_extended", 2))
            }
            _ => self.expression(item).map(|()| self.emit(Instruction::Append)),
        }
    }

    fn dict(&mut self, entries: &'a [(Option<Expr>, Expr)]) -> Result<()> {
        self.builtin("_new_dict", 0);
        for (key, value) in entries {
            self.emit(Copy(0));
            key.iter().chain([value]).try_for_each(|part| self.expression(part))?;
            if key.is_some() {
                self.builtin("_set_item", 3)
            } else {
                self.builtin("_update", 2)
            }
            self.emit(Pop);
        }
        Ok(())
    }

    fn unary(&mut self, symbol: &str, operand: &'a Expr) -> Result<()> {
        self.expression(operand)?;
        let instruction = match symbol {
            "not" => Instruction::Not,
            "-" => Instruction::Unary(self.heap.symbol("__neg__")),
            "+" => Instruction::Unary(self.heap.symbol("__pos__")),
            _ => Instruction::Unary(self.heap.symbol("__invert__")),
        };
        self.emit(instruction);
        Ok(())
    }

    fn binary(&mut self, symbol: &str, [left, right]: &'a [Expr; 2]) -> Result<()> {
        self.expression(left)?;
        if let Some(operator) = BinaryOperator::written(symbol) {
            return self.expression(right).map(|()| self.emit(Instruction::Binary(operator)));
        }
        let end = self.label();
        self.emit(Copy(0));
        self.emit(JumpIf(symbol == "or", end));
        self.emit(Pop);
        self.expression(right)?;
        self.place(end);
        Ok(())
    }

    fn comparison(&mut self, first: &'a Expr, rest: &'a [(&'static str, Expr)]) -> Result<()> {
        let (failed, end) = (self.label(), self.label());
        self.expression(first)?;
        for (i, (symbol, right)) in rest.iter().enumerate() {
            let goes_on = i + 1 < rest.len();
            self.expression(right)?;
            if goes_on {
                self.emit(Copy(0));
                self.emit(Sink(2));
            }
            self.emit(match BinaryOperator::written(symbol) {
                Some(operator) => Instruction::Binary(operator),
                None if symbol.ends_with("in") => Instruction::Contains,
                None => Instruction::Is,
            });
            if symbol.contains("not") {
                self.emit(Instruction::Not);
            }
            if goes_on {
                self.emit(Copy(0));
                self.emit(JumpIf(false, failed));
                self.emit(Pop);
            }
        }
        if rest.len() > 1 {
            self.emit(Jump(end));
            self.place(failed);
            self.emit(Sink(1));
            self.emit(Pop);
            self.place(end);
        }
        Ok(())
    }

    fn call(&mut self, callee: &'a Expr, passed: &'a [Passed]) -> Result<()> {
        if matches!((&callee.kind, passed), (ExprKind::Name(name), []) if name == "super") {
            if self.scope().code.parameters.is_empty() {
                return self.fault("super() belongs in a method");
            }
            self.load("super");
            self.load("__class__");
            self.emit(Instruction::Load(VariableSlot::Local(0)));
            self.emit(Instruction::Call { count: 2, keywords: 0, is_method: false });
            return Ok(());
        }
        let is_long = passed.len() > 255 || self.scope().code.keywords.len() > u16::MAX.into();
        if is_long || passed.iter().any(|one| one.keyword == "**" || is_starred(&one.value)) {
            self.expression(callee)?;
            match passed.iter().filter(|one| one.keyword.is_empty()).collect::<Vec<_>>()[..] {
                [Passed { value: Expr { kind: ExprKind::Starred(items), .. }, .. }] => {
                    self.expression(items)?
                }
                ref several => self.list(several.iter().map(|one| &one.value))?,
            }
            return self.spread(passed);
        }
        let is_method = if let ExprKind::Attribute(base, name) = &callee.kind {
            self.expression(base)?;
            let name = self.attribute_name(name);
            self.emit(Instruction::LoadMethod(name));
            true
        } else {
            self.expression(callee).map(|()| false)?
        };
        let mut names = vec![];
        for Passed { keyword, value, .. } in passed {
            self.expression(value)?;
            names.extend((!keyword.is_empty()).then(|| self.heap.symbol(keyword)));
        }
        let lists = &mut self.scope().code.keywords;
        let keywords = if names.is_empty() { 0 } else { lists.len() as u16 };
        lists.extend((keywords > 0).then_some(names));
        self.emit(Instruction::Call { count: passed.len() as u16, keywords, is_method });
        Ok(())
    }

    /// Compiles a call whose positional arguments are already on the stack.
    fn spread(&mut self, passed: &'a [Passed]) -> Result<()> {
        let by_keyword: Vec<_> = passed.iter().filter(|one| !one.keyword.is_empty()).collect();
        if let [Passed { keyword, value, .. }] = by_keyword[..]
            && keyword == "**"
        {
            return self.expression(value).map(|()| self.emit(Instruction::CallSpread));
        }
        self.builtin("_new_dict", 0);
        for Passed { keyword, value, .. } in by_keyword {
            self.expression(value)?;
            if keyword != "**" {
                self.text(keyword);
            }
            self.builtin("_with_keywords", if keyword == "**" { 2 } else { 3 });
        }
        self.emit(Instruction::CallSpread);
        Ok(())
    }
}

fn is_literal(node: &Expr) -> bool {
    match &node.kind {
        ExprKind::None | ExprKind::Ellipsis | ExprKind::Number(_) | ExprKind::Text(_) => true,
        ExprKind::Tuple(items) => items.iter().all(is_literal),
        _ => negative_number(node).is_some(),
    }
}

fn negative_number(node: &Expr) -> Option<Scalar> {
    let ExprKind::Unary("-", operand) = &node.kind else { return None };
    match operand.kind {
        ExprKind::Number(Scalar::Int(whole)) => whole.checked_neg().map(Scalar::Int),
        ExprKind::Number(Scalar::Float(float)) => Some(Scalar::Float(-float)),
        _ => None,
    }
}

/// Whether CPython's compiler would fold it to a constant.
fn is_constant(node: &Expr) -> bool {
    match &node.kind {
        ExprKind::None | ExprKind::Number(_) | ExprKind::Text(_) => true,
        ExprKind::Unary(_, operand) => is_constant(operand),
        ExprKind::Binary(_, sides) => sides.iter().all(is_constant),
        ExprKind::Tuple(items) => items.iter().all(is_constant),
        _ => false,
    }
}

fn is_starred(node: &Expr) -> bool {
    matches!(node.kind, ExprKind::Starred(_))
}
