//! Parses Python.
//!
//! The two Python parsers for Rust are each over 550 KB of gzipped wasm, and `run` cannot wait
//! for a fetch, so this one is our own.

mod expressions;
mod statements;

use super::syntax::{Expr, ExprKind, Names, Program};
use super::tokens::{Token, Tokens, name_of, tokens};
use crate::error::{Error, ErrorKind, Result, Span};

/// Keeps every tree shallow enough not to overflow the stack. Each link in a chain of operators
/// counts 1.
const MAX_DEPTH: usize = 192;
/// How much a bracket or a block counts towards that depth.
const NESTING: usize = 3;

const KEYWORDS: [&str; 32] = [
    "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del", "elif",
    "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda",
    "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub fn parse(text: &str) -> Result<Program> {
    let (names, program) = Default::default();
    let mut parser = Parser { text, tokens: tokens(text)?, at: 0, depth: 0, names, program };
    let statements = parser.lines()?;
    if *parser.peek() != Token::End {
        parser.at += 1;
        return Err(parser.fault("this line is indented differently from those around it".into()));
    }
    Ok(Program { statements, ..parser.program })
}

struct Parser<'a> {
    text: &'a str,
    tokens: Tokens<'a>,
    at: usize,
    depth: usize,
    /// The names of the scope that is being parsed.
    names: Names,
    program: Program,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.at].0
    }

    /// The word or symbol `count` tokens ahead. It is empty for any other token.
    fn ahead(&self, count: usize) -> &'a str {
        match self.tokens.get(self.at + count) {
            Some((Token::Symbol(text) | Token::Word(text), _)) => text,
            _ => "",
        }
    }

    fn start(&self) -> usize {
        self.tokens[self.at].1.from
    }

    fn since(&self, from: usize) -> Span {
        Span { from, to: self.tokens[self.at.saturating_sub(1)].1.to.max(from) }
    }

    fn node(&self, from: usize, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(from) }
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.ahead(0) == wanted;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        if self.eat(wanted) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    /// If `word` comes next, skips it and parses what follows.
    fn after<T>(&mut self, word: &str, parse: fn(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(word).then(|| parse(self)).transpose()
    }

    fn fault(&self, reason: String) -> Error {
        let has_text = !matches!(self.peek(), Token::Line(_) | Token::End);
        Error::new(reason).within(self.tokens[self.at.saturating_sub(usize::from(!has_text))].1)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        self.fault(match self.peek() {
            Token::End => format!("the text ends where {wanted} should be"),
            Token::Line(_) => format!("the line ends where {wanted} should be"),
            _ => format!(
                "\"{:.20}\" is not understood; {wanted} should be there",
                self.tokens[self.at].1.of(self.text)
            ),
        })
    }

    fn deeper(&mut self, by: usize) -> Result<()> {
        self.depth += by;
        if self.depth > MAX_DEPTH {
            let reason =
                format!("brackets, blocks and operators go more than {} deep", MAX_DEPTH / NESTING);
            return Err(self.fault(reason).of_kind(ErrorKind::Limit));
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        let parsed = self.deeper(NESTING).and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Parses a scope of its own, and gives the names that it binds.
    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Names)> {
        let outer = std::mem::take(&mut self.names);
        let parsed = parse(self)?;
        Ok((parsed, std::mem::replace(&mut self.names, outer)))
    }

    fn word(&mut self) -> Result<String> {
        match *self.peek() {
            Token::Word(word) if !KEYWORDS.contains(&word) => {
                self.at += 1;
                Ok(name_of(word))
            }
            _ => Err(self.unexpected("a name")),
        }
    }

    fn ends_statement(&self) -> bool {
        matches!(self.peek(), Token::Line(_) | Token::End | Token::Symbol(";"))
    }

    /// Notes the names that are assigned to, and refuses what cannot be.
    fn bind(&mut self, target: &Expr) -> Result<()> {
        match &target.kind {
            ExprKind::Name(name) => {
                self.names.bound.push(name.clone());
                self.program.assigned.insert(name.clone());
            }
            ExprKind::List(items) | ExprKind::Tuple(items) => {
                items.iter().try_for_each(|item| self.bind(item))?
            }
            ExprKind::Starred(inner) => self.bind(inner)?,
            ExprKind::Attribute(..) | ExprKind::Index(..) => {}
            _ => return Err(Error::new("this cannot be assigned to").within(target.span)),
        }
        Ok(())
    }

    /// The items up to `close`, and whether a comma follows the last.
    fn items<T>(
        &mut self,
        close: &str,
        item: &mut dyn FnMut(&mut Self) -> Result<T>,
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
