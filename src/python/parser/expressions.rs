//! Expressions, by the precedence of their operators.

use std::rc::Rc;

use super::{KEYWORDS, Parser};
use crate::error::{Error, Result};
use crate::python::strings::StringPiece;
use crate::python::syntax::{
    COMPARING, Expr, ExprKind, FunctionDef, Gathers, PRECEDENCE, ParameterDef, Passed, Passing,
    Statement, StatementKind,
};
use crate::python::tokens::{Token, name_of, tokens_within};

/// An infix operator, and how tightly it binds.
fn infix(text: &str, next: &str) -> Option<(&'static str, usize)> {
    match (text, next) {
        ("" | "," | ")" | ":" | "]" | "=", _) => None,
        ("is", "not") => Some(("is not", COMPARING)),
        ("not", "in") => Some(("not in", COMPARING)),
        _ => PRECEDENCE.iter().enumerate().find_map(|(level, symbols)| {
            Some((*symbols.iter().find(|&&symbol| symbol == text)?, level))
        }),
    }
}

impl Parser<'_> {
    /// One expression, or several with commas between.
    pub(super) fn expressions(&mut self) -> Result<Expr> {
        self.one_or_tuple(Self::expression)
    }

    /// Parses what stands between `for` and `in`.
    pub(super) fn loop_target(&mut self) -> Result<Expr> {
        let target = self.one_or_tuple(|parser| {
            let from = parser.start();
            match parser.after("*", Self::postfix)? {
                Some(rest) => Ok(parser.node(from, ExprKind::Starred(rest.into()))),
                None => parser.postfix(),
            }
        })?;
        self.bind(&target)?;
        self.expect("in").map(|()| target)
    }

    fn one_or_tuple(&mut self, item: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let (from, first) = (self.start(), item(self)?);
        if self.ahead(0) != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",")
            && !self.ends_statement()
            && !["=", "in", ":", ")"].contains(&self.ahead(0))
        {
            items.push(item(self)?);
        }
        Ok(self.node(from, ExprKind::Tuple(items)))
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let from = parser.start();
            let kind = if parser.eat("*") {
                ExprKind::Starred(parser.expression()?.into())
            } else if parser.ahead(1) == ":=" {
                let name = parser.word()?;
                parser.names.bound.push(name.clone());
                parser.at += 1;
                ExprKind::Named(name, parser.expression()?.into())
            } else if parser.eat("lambda") {
                parser.lambda()?
            } else if parser.eat("yield") {
                parser.yielded(from)?
            } else {
                let then = parser.binary(0)?;
                if !parser.eat("if") {
                    return Ok(then);
                }
                let condition = parser.binary(0)?;
                parser.expect("else")?;
                ExprKind::Choice([then, condition, parser.expression()?].into())
            };
            Ok(parser.node(from, kind))
        })
    }

    fn lambda(&mut self) -> Result<ExprKind> {
        let (parameters, (value, names)) = (self.parameters(":")?, self.scoped(Self::expression)?);
        let body = vec![Statement { span: value.span, action: StatementKind::Return(value) }];
        Ok(ExprKind::Function(Rc::new(FunctionDef {
            name: "<lambda>".into(),
            parameters,
            body,
            names,
            gathers: None,
        })))
    }

    fn yielded(&mut self, from: usize) -> Result<ExprKind> {
        self.names.yields = true;
        if self.after("from", Self::expression)?.is_some() {
            return Ok(ExprKind::Unmodelled("the values of yield from"));
        }
        let is_bare = self.ends_statement() || self.ahead(0) == ")";
        Ok(ExprKind::Yield(
            if is_bare { self.node(from, ExprKind::None) } else { self.expressions()? }.into(),
        ))
    }

    /// Parses the operators that bind at least as tightly as `least`.
    fn binary(&mut self, least: usize) -> Result<Expr> {
        let (from, depth, mut has_compared) = (self.start(), self.depth, false);
        let mut left = if least <= COMPARING && self.eat("not") {
            let operand = self.nested(|parser| parser.binary(COMPARING))?;
            self.node(from, ExprKind::Unary("not", operand.into()))
        } else {
            self.unary()?
        };
        while let Some((symbol, level)) =
            infix(self.ahead(0), self.ahead(1)).filter(|&(_, level)| level >= least)
        {
            self.at += symbol.split(' ').count();
            self.deeper(1)?;
            let right = self.binary(level + 1)?;
            let kind = match left.kind {
                ExprKind::Comparison(first, mut rest) if has_compared && level == COMPARING => {
                    rest.push((symbol, right));
                    ExprKind::Comparison(first, rest)
                }
                _ if level == COMPARING => ExprKind::Comparison(left.into(), vec![(symbol, right)]),
                _ => ExprKind::Binary(symbol, [left, right].into()),
            };
            (left, has_compared) = (self.node(from, kind), level == COMPARING);
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let from = self.start();
        if let Token::Symbol(symbol @ ("-" | "+" | "~")) = *self.peek() {
            self.at += 1;
            let operand = self.nested(Self::unary)?;
            return Ok(self.node(from, ExprKind::Unary(symbol, operand.into())));
        }
        let base = self.postfix()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        Ok(self.node(from, ExprKind::Binary("**", [base, exponent].into())))
    }

    pub(super) fn postfix(&mut self) -> Result<Expr> {
        let (from, depth, mut node) = (self.start(), self.depth, self.atom()?);
        loop {
            let kind = if self.eat("(") {
                ExprKind::Call(node.into(), self.arguments()?)
            } else if self.eat("[") {
                ExprKind::Index(node.into(), self.bracketed(self.start(), "]", Self::slice)?.into())
            } else if self.eat(".") {
                ExprKind::Attribute(node.into(), self.word()?)
            } else {
                self.depth = depth;
                return Ok(node);
            };
            node = self.node(from, kind);
            self.deeper(1)?;
        }
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Passed>> {
        let mut has_keyword = false;
        let argument = &mut |parser: &mut Self| {
            let from = parser.start();
            let keyword = match parser.eat("**") {
                true => "**".into(),
                false if parser.ahead(1) == "=" => parser.word().inspect(|_| parser.at += 1)?,
                false => String::new(),
            };
            let value = parser.item_or_generator()?;
            if has_keyword && keyword.is_empty() && !matches!(value.kind, ExprKind::Starred(_)) {
                return Err(
                    Error::new("a positional argument cannot follow a keyword").within(value.span)
                );
            }
            has_keyword |= !keyword.is_empty();
            Ok(Passed { keyword, value, span: parser.since(from) })
        };
        Ok(self.items(")", argument)?.0)
    }

    fn item_or_generator(&mut self) -> Result<Expr> {
        let (from, item) = (self.start(), self.expression()?);
        if self.ahead(0) == "for" { self.comprehension(from, vec![item], None) } else { Ok(item) }
    }

    /// As in CPython, a comprehension becomes a function whose argument is its first loop's
    /// iterable.
    fn comprehension(
        &mut self,
        from: usize,
        mut item: Vec<Expr>,
        gathers: Option<Gathers>,
    ) -> Result<Expr> {
        let (span, depth) = (self.since(from), self.depth);
        let (mut clauses, mut names) = self.scoped(|parser| {
            let mut clauses = vec![];
            while ["for", "if"].contains(&parser.ahead(0)) {
                parser.deeper(2)?;
                let target =
                    if parser.eat("if") { None } else { parser.after("for", Self::loop_target)? };
                // A name that := binds here belongs to the scope around.
                let (value, around) = parser.scoped(|parser| parser.binary(0))?;
                parser.names.nonlocal.extend(around.bound);
                clauses.push((target, value));
            }
            Ok(clauses)
        })?;
        self.depth = depth;
        self.names.bound.append(&mut names.nonlocal);
        names.yields = gathers.is_none();
        let first = std::mem::replace(
            &mut clauses[0].1,
            Expr { kind: ExprKind::Name(".items".into()), span },
        );
        let mut action = match gathers {
            Some(_) => StatementKind::Gather(item),
            None => {
                StatementKind::Evaluate(Expr { kind: ExprKind::Yield(item.remove(0).into()), span })
            }
        };
        for (target, value) in clauses.into_iter().rev() {
            let (body, otherwise) = (vec![Statement { action, span }], vec![]);
            action = match target {
                Some(target) => StatementKind::For { target, items: value, body, otherwise },
                None => StatementKind::If { branches: vec![(value, body)], otherwise },
            };
        }
        let parameters = vec![ParameterDef {
            name: ".items".into(),
            passing: Passing::Either,
            annotation: None,
            default: None,
        }];
        let function = FunctionDef {
            name: "<comprehension>".into(),
            parameters,
            body: vec![Statement { action, span }],
            names,
            gathers,
        };
        Ok(self.node(from, ExprKind::Comprehension(Rc::new(function), first.into())))
    }

    fn atom(&mut self) -> Result<Expr> {
        let from = self.start();
        let kind = match *self.peek() {
            Token::Text(_) => return self.adjacent_strings(),
            Token::Number(number) => ExprKind::Number(number),
            Token::Unmodelled(what) => ExprKind::Unmodelled(what),
            Token::Symbol("...") => ExprKind::Ellipsis,
            Token::Word("None") => ExprKind::None,
            Token::Word(word @ ("True" | "False")) => ExprKind::Number((word == "True").into()),
            Token::Word(word) if !KEYWORDS.contains(&word) => {
                self.program.mentioned.push(name_of(word));
                ExprKind::Name(name_of(word))
            }
            Token::Symbol(opening @ ("(" | "[" | "{")) => {
                self.at += 1;
                return match opening {
                    "(" => self.bracketed(from, ")", Self::item_or_generator),
                    _ => self.display(from, if opening == "[" { "]" } else { "}" }),
                };
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.at += 1;
        Ok(self.node(from, kind))
    }

    /// A list, a set or a dict, with its items written out or from a comprehension.
    fn display(&mut self, from: usize, close: &str) -> Result<Expr> {
        let (is_list, mut is_dict, mut comprehension) = (close == "]", None, None);
        let entry = &mut |parser: &mut Self| {
            let is_spread = !is_list && parser.eat("**");
            let first = parser.expression()?;
            let second = if is_list { None } else { parser.after(":", Self::expression)? };
            let (is_first, is_entry) = (is_dict.is_none(), is_spread || second.is_some());
            if *is_dict.get_or_insert(is_entry) != is_entry || comprehension.is_some() {
                return Err(Error::new("this item is not like those before it").within(first.span));
            }
            if is_first && parser.ahead(0) == "for" {
                let gathers = if is_list {
                    Gathers::List
                } else if second.is_some() {
                    Gathers::Dict
                } else {
                    Gathers::Set
                };
                let item = [first].into_iter().chain(second).collect();
                comprehension = Some(parser.comprehension(from, item, Some(gathers))?.kind);
                return Ok(None);
            }
            Ok(Some(match second {
                Some(value) => (Some(first), value),
                None => (None, first),
            }))
        };
        let entries = self.items(close, entry)?.0.into_iter().flatten();
        let kind = match (comprehension, is_dict) {
            (Some(kind), _) => kind,
            _ if is_list => ExprKind::List(entries.map(|(_, item)| item).collect()),
            (None, Some(false)) => ExprKind::Set(entries.map(|(_, item)| item).collect()),
            (None, Some(true) | None) => ExprKind::Dict(entries.collect()),
        };
        Ok(self.node(from, kind))
    }

    fn adjacent_strings(&mut self) -> Result<Expr> {
        let (from, mut pieces) = (self.start(), vec![]);
        while let Token::Text(more) = self.peek() {
            pieces.extend(more.iter().cloned());
            self.at += 1;
        }
        self.joined(from, pieces)
    }

    fn joined(&mut self, from: usize, pieces: Vec<StringPiece>) -> Result<Expr> {
        let (mut parts, mut plain) = (vec![], String::new());
        for piece in pieces {
            match piece {
                StringPiece::Text(text) => plain += &text,
                StringPiece::Field { expression, conversion, spec } => {
                    let tokens =
                        std::mem::replace(&mut self.tokens, tokens_within(self.text, expression)?);
                    let at = std::mem::take(&mut self.at);
                    let value = self.expressions()?.into();
                    if *self.peek() != Token::End {
                        return Err(self.unexpected("}"));
                    }
                    (self.tokens, self.at) = (tokens, at);
                    let field = ExprKind::Field {
                        value,
                        conversion,
                        spec: self.joined(from, spec)?.into(),
                    };
                    parts.extend(
                        [ExprKind::Text(std::mem::take(&mut plain)), field]
                            .map(|kind| self.node(from, kind)),
                    );
                }
            }
        }
        let last = self.node(from, ExprKind::Text(plain));
        if parts.is_empty() {
            return Ok(last);
        }
        parts.push(last);
        Ok(self.node(from, ExprKind::Joined(parts)))
    }

    fn slice(&mut self) -> Result<Expr> {
        let bound = |parser: &mut Self| match parser.ahead(0) {
            ":" | "," | "]" => Ok(parser.node(parser.start(), ExprKind::None)),
            _ => parser.expression(),
        };
        let from = self.start();
        let start = if self.ahead(0) == ":" { bound(self)? } else { self.expression()? };
        let Some(stop) = self.after(":", bound)? else { return Ok(start) };
        let step = self.after(":", bound)?.unwrap_or(self.node(self.start(), ExprKind::None));
        Ok(self.node(from, ExprKind::Slice([start, stop, step].into())))
    }

    /// One item alone, or a tuple.
    fn bracketed(
        &mut self,
        from: usize,
        close: &str,
        mut item: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (mut items, ends_in_comma) = self.items(close, &mut item)?;
        let is_tuple =
            ends_in_comma || items.len() != 1 || matches!(items[0].kind, ExprKind::Starred(_));
        Ok(if is_tuple { self.node(from, ExprKind::Tuple(items)) } else { items.remove(0) })
    }
}
