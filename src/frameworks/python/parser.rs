//! Parses straight-line Python. Anything else is refused by name.
//!
//! The two Python parsers for Rust are each over 550 KB of gzipped wasm, and `run` cannot wait
//! for a fetch, so this one is our own.

use std::rc::Rc;

use super::syntax::{Action, Function, Kind, Node, Passed, Statement};
use super::tokens::{Token, tokens};
use crate::error::{Error, ErrorKind, Result, Span};

/// Of nested brackets, blocks and chained operators alike, so that no tree is deep enough to overflow.
const MAX_DEPTH: usize = 64;

/// From the loosest binding to the tightest. `not` stands after the second.
const BINARY: [&[&str]; 8] = [
    &["or"],
    &["and"],
    &["<", ">", "<=", ">=", "==", "!=", "is not", "is"],
    &["|"],
    &["^"],
    &["&"],
    &["+", "-"],
    &["*", "/", "//", "%", "@"],
];

const UNSUPPORTED: [(&str, &str); 8] = [
    ("for", "a loop"),
    ("while", "a loop"),
    ("class", "a class"),
    ("if", "an if statement"),
    ("try", "a try statement"),
    ("raise", "a raise statement"),
    ("async", "an async function"),
    ("yield", "a generator"),
];

pub fn statements(text: &str) -> Result<Vec<Statement>> {
    let mut parser = Parser { text, tokens: tokens(text)?, at: 0, depth: 0 };
    let statements = parser.block(None)?;
    match parser.peek() {
        Token::End => Ok(statements),
        _ => {
            parser.at += 1;
            Err(parser.fault("this line is indented differently from those around it".into()))
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, Span)>,
    at: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.at].0
    }

    fn start(&self) -> usize {
        self.tokens[self.at].1.from
    }

    fn since(&self, from: usize) -> Span {
        Span { from, to: self.tokens[self.at.saturating_sub(1)].1.to.max(from) }
    }

    fn node(&self, from: usize, kind: Kind) -> Node {
        Node { kind, span: self.since(from) }
    }

    fn is_ahead(&self, ahead: usize, wanted: &str) -> bool {
        match self.tokens.get(self.at + ahead) {
            Some((Token::Symbol(symbol), _)) => *symbol == wanted,
            Some((Token::Word(word), _)) => word == wanted,
            _ => false,
        }
    }

    /// `wanted` is a symbol, or one or more words.
    fn eat(&mut self, wanted: &str) -> bool {
        let is_there = wanted.split(' ').enumerate().all(|(i, part)| self.is_ahead(i, part));
        self.at += if is_there { wanted.split(' ').count() } else { 0 };
        is_there
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    fn fault(&self, reason: String) -> Error {
        let has_text = !matches!(self.peek(), Token::Line(_) | Token::End);
        Error::new(reason).within(self.tokens[self.at.saturating_sub(usize::from(!has_text))].1)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let Span { from, to } = self.tokens[self.at].1;
        self.fault(match self.peek() {
            Token::End => format!("the text ends where {wanted} should be"),
            Token::Line(_) => format!("the line ends where {wanted} should be"),
            _ if self.is_ahead(0, "for") => {
                "a comprehension is a loop, and only straight-line code is read here".into()
            }
            _ if self.is_ahead(0, "{") => "a dict or a set is not read here".into(),
            _ => format!(
                "\"{:.20}\" is not understood; {wanted} should be there",
                &self.text[from..to]
            ),
        })
    }

    fn deeper(&mut self) -> Result<()> {
        self.depth += 1;
        match self.depth > MAX_DEPTH {
            true => Err(self
                .fault(format!("brackets and operators go more than {MAX_DEPTH} deep"))
                .of_kind(ErrorKind::Limit)),
            false => Ok(()),
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let parsed = self.deeper().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    fn word(&mut self) -> Result<String> {
        let Token::Word(word) = self.peek().clone() else { return Err(self.unexpected("a name")) };
        self.at += 1;
        Ok(word)
    }

    fn ends_statement(&self) -> bool {
        matches!(self.peek(), Token::Line(_) | Token::End | Token::Symbol(";"))
    }

    /// The lines that are indented alike, and further than `outer`.
    fn block(&mut self, outer: Option<usize>) -> Result<Vec<Statement>> {
        let mut statements = vec![];
        let &Token::Line(indent) = self.peek() else {
            return if outer.is_some() {
                Ok(vec![self.statement(usize::MAX)?])
            } else {
                Ok(statements)
            };
        };
        if outer.is_some_and(|outer| indent <= outer) {
            return Err(self.unexpected("an indented line"));
        }
        while *self.peek() == Token::Line(indent) {
            self.at += 1;
            loop {
                statements.push(self.statement(indent)?);
                if !self.ends_statement() {
                    return Err(self.unexpected("the end"));
                }
                if !self.eat(";") || self.ends_statement() {
                    break;
                }
            }
        }
        Ok(statements)
    }

    fn statement(&mut self, indent: usize) -> Result<Statement> {
        let from = self.start();
        if let Some((_, what)) = UNSUPPORTED.iter().find(|(word, _)| self.is_ahead(0, word)) {
            return Err(
                self.fault(format!("this is {what}, and only straight-line code is read here"))
            );
        }
        let action = if self.eat("import") {
            Action::Import(self.imports("")?)
        } else if self.eat("from") {
            let module = self.dotted()? + ".";
            self.expect("import")?;
            Action::Import(self.imports(&module)?)
        } else if self.eat("def") {
            self.nested(|parser| parser.definition(indent))?
        } else if self.eat("with") {
            self.nested(|parser| parser.with(indent))?
        } else if self.eat("return") {
            Action::Return(if self.ends_statement() {
                self.node(from, Kind::None)
            } else {
                self.expressions()?
            })
        } else if ["assert", "del", "pass", "@"].iter().any(|word| self.eat(word)) {
            // Checks and decorators change no value.
            while !self.ends_statement() {
                self.at += 1;
            }
            Action::Block(vec![])
        } else {
            self.assignment()?
        };
        Ok(Statement { action, span: self.since(from) })
    }

    fn dotted(&mut self) -> Result<String> {
        let mut path = self.word()?;
        while self.eat(".") {
            path = format!("{path}.{}", self.word()?);
        }
        Ok(path)
    }

    fn imports(&mut self, module: &str) -> Result<Vec<(String, String)>> {
        let (is_bracketed, mut names) = (self.eat("("), vec![]);
        while names.is_empty() || self.eat(",") && !self.is_ahead(0, ")") {
            let path = self.dotted()?;
            // `import torch.nn` names only torch.
            let first = path.split('.').next().unwrap_or_default().to_string();
            names.push(if self.eat("as") {
                (self.word()?, format!("{module}{path}"))
            } else {
                (first.clone(), format!("{module}{first}"))
            });
        }
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(names)
    }

    fn parameter(&mut self, has_types: bool) -> Result<(String, Option<Node>)> {
        let name = self.word()?;
        if has_types && self.eat(":") {
            self.expression()?;
        }
        Ok((name, self.eat("=").then(|| self.expression()).transpose()?))
    }

    fn definition(&mut self, indent: usize) -> Result<Action> {
        let (from, name) = (self.start(), self.word()?);
        let target = self.node(from, Kind::Name(name));
        self.expect("(")?;
        let parameters = self.items(")", |parser| parser.parameter(true))?.0;
        if self.eat("->") {
            self.expression()?;
        }
        self.expect(":")?;
        let function = Rc::new(Function { parameters, body: self.block(Some(indent))? });
        Ok(Action::Assign {
            targets: vec![target],
            value: self.node(from, Kind::Function(function)),
        })
    }

    fn with(&mut self, indent: usize) -> Result<Action> {
        let (from, value) = (self.start(), self.expression()?);
        let targets = self.eat("as").then(|| self.postfix()).transpose()?.into_iter().collect();
        let first = Statement { action: Action::Assign { targets, value }, span: self.since(from) };
        self.expect(":")?;
        Ok(Action::Block([first].into_iter().chain(self.block(Some(indent))?).collect()))
    }

    fn assignment(&mut self) -> Result<Action> {
        let (from, mut value, mut targets) = (self.start(), self.expressions()?, vec![]);
        if let Some(&symbol) = ["+", "-", "*", "/", "//", "**", "@", "%", "&", "|"]
            .iter()
            .find(|symbol| self.eat(&format!("{symbol}=")))
        {
            let operands = [value.clone(), self.expressions()?];
            return Ok(Action::Update {
                target: value,
                value: self.node(from, Kind::Binary(symbol, operands.into())),
            });
        }
        if self.eat(":") {
            self.expression()?;
        }
        while self.eat("=") {
            targets.push(std::mem::replace(&mut value, self.expressions()?));
        }
        Ok(if targets.is_empty() {
            Action::Evaluate(value)
        } else {
            Action::Assign { targets, value }
        })
    }

    /// One expression, or several with commas between.
    fn expressions(&mut self) -> Result<Node> {
        let (from, first) = (self.start(), self.expression()?);
        if !self.is_ahead(0, ",") {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.eat(",") && !self.ends_statement() && !self.is_ahead(0, "=") {
            items.push(self.expression()?);
        }
        Ok(self.node(from, Kind::List { items, is_tuple: true }))
    }

    fn expression(&mut self) -> Result<Node> {
        self.nested(|parser| {
            let from = parser.start();
            let kind = if parser.eat("*") {
                Kind::Starred(parser.expression()?.into())
            } else if parser.is_ahead(1, ":=") {
                let name = parser.word()?;
                parser.at += 1;
                Kind::Named(name, parser.expression()?.into())
            } else if parser.eat("lambda") {
                let (parameters, value) =
                    (parser.items(":", |parser| parser.parameter(false))?.0, parser.expression()?);
                let body = vec![Statement { span: value.span, action: Action::Return(value) }];
                Kind::Function(Rc::new(Function { parameters, body }))
            } else {
                let then = parser.binary(0)?;
                if !parser.eat("if") {
                    return Ok(then);
                }
                let condition = parser.binary(0)?;
                parser.expect("else")?;
                Kind::Choice([then, condition, parser.expression()?].into())
            };
            Ok(parser.node(from, kind))
        })
    }

    /// Operators that bind at least as tightly as those of `least`.
    fn binary(&mut self, least: usize) -> Result<Node> {
        let (from, depth) = (self.start(), self.depth);
        let mut left = match least <= 2 && self.eat("not") {
            true => self
                .nested(|parser| parser.binary(2))
                .map(|operand| self.node(from, Kind::Unary("not", operand.into())))?,
            false => self.unary()?,
        };
        let levels = || {
            BINARY
                .iter()
                .enumerate()
                .skip(least)
                .flat_map(|(level, symbols)| symbols.iter().map(move |&symbol| (level, symbol)))
        };
        let mut has_compared = false;
        while let Some((level, symbol)) = levels().find(|(_, symbol)| self.eat(symbol)) {
            if level == 2 && std::mem::replace(&mut has_compared, true) {
                return Err(
                    self.fault("a chain of comparisons is not read here; join two with &".into())
                );
            }
            self.deeper()?;
            let right = self.binary(level + 1)?;
            left = self.node(from, Kind::Binary(symbol, [left, right].into()));
        }
        self.depth = depth;
        Ok(left)
    }

    fn unary(&mut self) -> Result<Node> {
        let from = self.start();
        if let Some(symbol) = ["-", "+", "~"].into_iter().find(|symbol| self.eat(symbol)) {
            let operand = self.nested(Self::unary)?;
            return Ok(self.node(from, Kind::Unary(symbol, operand.into())));
        }
        let base = self.postfix()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        Ok(self.node(from, Kind::Binary("**", [base, exponent].into())))
    }

    fn postfix(&mut self) -> Result<Node> {
        let (from, depth, mut node) = (self.start(), self.depth, self.atom()?);
        loop {
            let kind = if self.eat("(") {
                Kind::Call(node.into(), self.items(")", Self::argument)?.0)
            } else if self.eat("[") {
                let start = self.start();
                Kind::Index(node.into(), self.bracketed(start, "]", Self::range)?.into())
            } else if self.eat(".") {
                Kind::Attribute(node.into(), self.word()?)
            } else {
                self.depth = depth;
                return Ok(node);
            };
            node = self.node(from, kind);
            self.deeper()?;
        }
    }

    fn argument(&mut self) -> Result<Passed> {
        let from = self.start();
        let keyword = if self.is_ahead(1, "=") { self.word()? } else { String::new() };
        self.at += usize::from(!keyword.is_empty());
        Ok(Passed { keyword, value: self.expression()?, span: self.since(from) })
    }

    fn atom(&mut self) -> Result<Node> {
        let (from, token) = (self.start(), self.peek().clone());
        let kind = match &token {
            Token::Number(number) => Kind::Number(*number),
            Token::Text(text) => Kind::Text(text.clone()),
            Token::Symbol("...") => Kind::Ellipsis,
            Token::Word(word) if word == "None" => Kind::None,
            Token::Word(word) if word == "True" || word == "False" => {
                Kind::Number((word == "True").into())
            }
            Token::Word(word) if !["for", "if", "else", "in"].contains(&word.as_str()) => {
                Kind::Name(word.clone())
            }
            _ if self.eat("(") => return self.bracketed(from, ")", Self::expression),
            _ if self.eat("[") => {
                let items = self.items("]", Self::expression)?.0;
                return Ok(self.node(from, Kind::List { items, is_tuple: false }));
            }
            _ => return Err(self.unexpected("a value")),
        };
        self.at += 1;
        Ok(self.node(from, kind))
    }

    fn range(&mut self) -> Result<Node> {
        let bound = |parser: &mut Self| match [":", ",", "]"]
            .iter()
            .any(|symbol| parser.is_ahead(0, symbol))
        {
            true => Ok(parser.node(parser.start(), Kind::None)),
            false => parser.expression(),
        };
        let (from, start) =
            (self.start(), if self.is_ahead(0, ":") { bound(self)? } else { self.expression()? });
        if !self.eat(":") {
            return Ok(start);
        }
        let end = bound(self)?;
        let step = if self.eat(":") { bound(self)? } else { self.node(self.start(), Kind::None) };
        Ok(self.node(from, Kind::Range([start, end, step].into())))
    }

    /// One item alone, or a tuple.
    fn bracketed(
        &mut self,
        from: usize,
        close: &str,
        item: fn(&mut Self) -> Result<Node>,
    ) -> Result<Node> {
        let (mut items, ends_in_comma) = self.items(close, item)?;
        let is_tuple = ends_in_comma || items.len() != 1;
        Ok(if is_tuple { self.node(from, Kind::List { items, is_tuple }) } else { items.remove(0) })
    }

    /// The items up to `close`, and whether a comma follows the last.
    fn items<T>(
        &mut self,
        close: &str,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let (opening, mut items, mut after_comma) = (self.tokens[self.at - 1].1, vec![], false);
        while !self.eat(close) {
            if *self.peek() == Token::End {
                return Err(
                    Error::new(format!("this bracket is never closed by {close}")).within(opening)
                );
            }
            if !items.is_empty() && !after_comma {
                return Err(self.unexpected(&format!("a comma or {close}")));
            }
            items.push(item(self)?);
            after_comma = self.eat(",");
        }
        Ok((items, after_comma))
    }
}
