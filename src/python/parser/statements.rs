//! Statements and their blocks.

use std::rc::Rc;

use super::Parser;
use crate::error::Result;
use crate::python::syntax::{
    ExceptClause, Expr, ExprKind, FunctionDef, Import, ParameterDef, Passed, Passing, Statement,
    StatementKind,
};
use crate::python::tokens::Token;

impl Parser<'_> {
    /// The lines that are indented like the next one.
    pub(super) fn lines(&mut self) -> Result<Vec<Statement>> {
        let mut statements = vec![];
        let &Token::Line(indent) = self.peek() else { return Ok(statements) };
        while *self.peek() == Token::Line(indent) {
            self.at += 1;
            let from = self.start();
            match self.compound(indent)? {
                Some(action) => statements.push(Statement { action, span: self.since(from) }),
                None => statements.extend(self.simple_line()?),
            }
        }
        Ok(statements)
    }

    /// Parses a colon and the block that it opens.
    fn block(&mut self, outer: usize) -> Result<Vec<Statement>> {
        self.expect(":")?;
        match *self.peek() {
            Token::Line(indent) if indent > outer => self.nested(Self::lines),
            Token::Line(_) | Token::End => Err(self.unexpected("an indented line")),
            _ => self.simple_line(),
        }
    }

    /// Whether the next line carries on the statement at this indentation with `word`.
    fn clause(&mut self, indent: usize, word: &str) -> bool {
        let is_there = *self.peek() == Token::Line(indent) && self.ahead(1) == word;
        self.at += 2 * usize::from(is_there);
        is_there
    }

    fn optional_block(&mut self, indent: usize, word: &str) -> Result<Vec<Statement>> {
        if self.clause(indent, word) { self.block(indent) } else { Ok(vec![]) }
    }

    fn compound(&mut self, indent: usize) -> Result<Option<StatementKind>> {
        Ok(Some(match self.ahead(0) {
            "@" | "def" | "class" | "async" => {
                let (name, value) = self.definition(indent)?;
                self.bind(&name)?;
                StatementKind::Assign { targets: vec![name], value }
            }
            "if" => {
                self.at += 1;
                let mut branches = vec![];
                while branches.is_empty() || self.clause(indent, "elif") {
                    branches.push((self.expression()?, self.block(indent)?));
                }
                StatementKind::If { branches, otherwise: self.optional_block(indent, "else")? }
            }
            "while" => {
                self.at += 1;
                let (condition, body) = (self.expression()?, self.block(indent)?);
                StatementKind::While {
                    condition,
                    body,
                    otherwise: self.optional_block(indent, "else")?,
                }
            }
            "for" => {
                self.at += 1;
                let (target, items, body) =
                    (self.loop_target()?, self.expressions()?, self.block(indent)?);
                StatementKind::For {
                    target,
                    items,
                    body,
                    otherwise: self.optional_block(indent, "else")?,
                }
            }
            "with" => {
                self.at += 1;
                self.drop_brackets_of_managers();
                self.with(indent)?
            }
            "try" => {
                self.at += 1;
                self.attempt(indent)?
            }
            "match" if self.is_header() => {
                StatementKind::Evaluate(self.passed_over(indent, "match statements"))
            }
            _ => return Ok(None),
        }))
    }

    /// Whether the line ends in a colon.
    fn is_header(&self) -> bool {
        let line = self.tokens[self.at..]
            .iter()
            .take_while(|(token, _)| !matches!(token, Token::Line(_) | Token::End));
        line.last().is_some_and(|(token, _)| *token == Token::Symbol(":"))
    }

    fn passed_over(&mut self, indent: usize, what: &'static str) -> Expr {
        let span = self.tokens[self.at].1;
        while !matches!(*self.peek(), Token::Line(own) if own <= indent)
            && *self.peek() != Token::End
        {
            self.at += 1;
        }
        Expr { kind: ExprKind::Unmodelled(what), span }
    }

    /// A function's or a class's name, and its value under its decorators.
    fn definition(&mut self, indent: usize) -> Result<(Expr, Expr)> {
        let from = self.start();
        if self.eat("@") {
            let decorator = self.expression()?;
            if *self.peek() != Token::Line(indent) {
                return Err(self.unexpected("a function or a class"));
            }
            self.at += 1;
            let ((name, value), span) =
                (self.nested(|parser| parser.definition(indent))?, decorator.span);
            let passed = vec![Passed { keyword: String::new(), value, span }];
            return Ok((name, Expr { kind: ExprKind::Call(decorator.into(), passed), span }));
        }
        let (is_async, is_class) = (self.eat("async"), self.eat("class"));
        if !is_class {
            self.expect("def")?;
        }
        let name = self.word()?;
        let target = self.node(from, ExprKind::Name(name.clone()));
        let kind = if is_class {
            let bases = self.after("(", Self::arguments)?.unwrap_or_default();
            let (body, names) = self.scoped(|parser| parser.block(indent))?;
            ExprKind::Class(
                Rc::new(FunctionDef { name, body, names, ..FunctionDef::default() }),
                bases,
            )
        } else {
            self.expect("(")?;
            let parameters = self.parameters(")")?;
            self.after("->", Self::expression)?;
            let (body, names) = self.scoped(|parser| {
                if !is_async {
                    return parser.block(indent);
                }
                let refusal = parser.passed_over(indent, "async functions");
                Ok(vec![Statement { span: refusal.span, action: StatementKind::Evaluate(refusal) }])
            })?;
            ExprKind::Function(Rc::new(FunctionDef {
                name,
                parameters,
                body,
                names,
                gathers: None,
            }))
        };
        let span = target.span;
        Ok((target, Expr { kind, span }))
    }

    /// Parses parameters, up to the `)` of a function or the `:` of a lambda.
    pub(super) fn parameters(&mut self, close: &str) -> Result<Vec<ParameterDef>> {
        let (mut parameters, mut usual) = (Vec::<ParameterDef>::new(), Passing::Either);
        self.items(close, &mut |parser| {
            if parser.eat("/") {
                parameters.iter_mut().for_each(|parameter| parameter.passing = Passing::ByPosition);
                return Ok(());
            }
            let passing = if parser.eat("**") {
                Passing::OtherKeywords
            } else if parser.eat("*") {
                Passing::OtherPositions
            } else {
                usual
            };
            if passing != Passing::Either {
                usual = Passing::ByKeyword;
            }
            if passing == Passing::OtherPositions && parser.ahead(0) == "," {
                return Ok(());
            }
            let name = parser.word()?;
            if parameters.iter().any(|earlier| earlier.name == name) || parameters.len() > 255 {
                return Err(parser.fault(format!("the parameter {name:.40} is one too many")));
            }
            let annotation = if close == ")" { parser.after(":", Self::expression)? } else { None };
            let default = parser.after("=", Self::expression)?;
            if passing == Passing::Either
                && default.is_none()
                && parameters.iter().any(|earlier| earlier.default.is_some())
            {
                return Err(parser.fault(format!(
                    "{name:.40} needs a default, since a parameter before it has one"
                )));
            }
            parser.program.assigned.insert(name.clone());
            parameters.push(ParameterDef { name, passing, annotation, default });
            Ok(())
        })?;
        Ok(parameters)
    }

    /// Removes the brackets in `with (a as b, c):`, which mean nothing.
    fn drop_brackets_of_managers(&mut self) {
        let mut depth = 0_usize;
        let is_closing = |(token, _): &(Token, _)| {
            match token {
                Token::Symbol("(" | "[" | "{") => depth += 1,
                Token::Symbol(")" | "]" | "}") => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0
        };
        if let Some(end) = self.tokens[self.at..].iter().position(is_closing)
            && (self.ahead(0), self.ahead(end + 1)) == ("(", ":")
        {
            // The tokens between the brackets move up to the colon, so that no later token has to
            // move.
            let dropped = 1 + usize::from(self.ahead(end - 1) == ",");
            self.tokens[self.at..=self.at + end].rotate_right(dropped);
            self.at += dropped + 1;
        }
    }

    fn with(&mut self, indent: usize) -> Result<StatementKind> {
        let from = self.start();
        let (manager, target) = (self.expression()?, self.after("as", Self::postfix)?);
        target.iter().try_for_each(|target| self.bind(target))?;
        let body = match self.eat(",") {
            true => vec![Statement {
                action: self.nested(|parser| parser.with(indent))?,
                span: self.since(from),
            }],
            false => self.block(indent)?,
        };
        Ok(StatementKind::With { manager, target, body })
    }

    fn attempt(&mut self, indent: usize) -> Result<StatementKind> {
        let (body, mut handlers) = (self.block(indent)?, vec![]);
        while self.clause(indent, "except") {
            if self.ahead(0) == "*" {
                let error = self.fault("Tilescope has no model of except*".into());
                return Err(error.of_kind(crate::ErrorKind::Unmodelled));
            }
            let class = (self.ahead(0) != ":").then(|| self.expression()).transpose()?;
            let name = self.after("as", Self::word)?;
            self.names.bound.extend(name.clone());
            handlers.push(ExceptClause { class, name, body: self.block(indent)? });
        }
        let (otherwise, finally) =
            (self.optional_block(indent, "else")?, self.optional_block(indent, "finally")?);
        if handlers.is_empty() && finally.is_empty() {
            return Err(self.unexpected("except or finally"));
        }
        Ok(StatementKind::Try { body, handlers, otherwise, finally })
    }

    fn simple_line(&mut self) -> Result<Vec<Statement>> {
        let mut statements = vec![];
        loop {
            let from = self.start();
            statements.push(Statement { action: self.simple()?, span: self.since(from) });
            if !self.ends_statement() {
                return Err(self.unexpected("the end"));
            }
            if !self.eat(";") || self.ends_statement() {
                return Ok(statements);
            }
        }
    }

    fn simple(&mut self) -> Result<StatementKind> {
        let (from, word) = (self.start(), self.ahead(0));
        self.at += 1;
        Ok(match word {
            "pass" => StatementKind::Pass,
            "break" => StatementKind::Break,
            "continue" => StatementKind::Continue,
            "return" if self.ends_statement() => {
                StatementKind::Return(self.node(from, ExprKind::None))
            }
            "return" => StatementKind::Return(self.expressions()?),
            "raise" if self.ends_statement() => StatementKind::Raise(None),
            "raise" => {
                let exception = self.expression()?;
                self.after("from", Self::expression)?;
                StatementKind::Raise(Some(exception))
            }
            "assert" => {
                StatementKind::Assert(self.expression()?, self.after(",", Self::expression)?)
            }
            "del" => {
                let target = self.expressions()?;
                self.bind(&target)?;
                StatementKind::Delete(target)
            }
            "global" | "nonlocal" => loop {
                let name = self.word()?;
                if word == "global" { &mut self.names.global } else { &mut self.names.nonlocal }
                    .push(name);
                if !self.eat(",") {
                    return Ok(StatementKind::Pass);
                }
            },
            "import" => StatementKind::Import(self.imports(None)?),
            "from" => {
                let mut module = String::new();
                while self.eat(".") || self.eat("...") {
                    module.push('.');
                }
                if self.ahead(0) != "import" {
                    module += &self.dotted()?;
                }
                self.expect("import")?;
                StatementKind::Import(self.imports(Some(&module))?)
            }
            "yield" if self.eat("from") => {
                let (items, item) =
                    (self.expression()?, self.node(from, ExprKind::Name(".item".into())));
                self.bind(&item)?;
                self.names.yields = true;
                let [sent, none, refusal] = [
                    ExprKind::Yield(item.clone().into()),
                    ExprKind::None,
                    ExprKind::Unmodelled("values that are sent through yield from"),
                ]
                .map(|kind| self.node(from, kind));
                let is_sent =
                    self.node(from, ExprKind::Comparison(sent.into(), vec![("is not", none)]));
                let action = StatementKind::Evaluate(
                    self.node(from, ExprKind::Binary("and", [is_sent, refusal].into())),
                );
                StatementKind::For {
                    target: item,
                    items,
                    body: vec![Statement { action, span: self.since(from) }],
                    otherwise: vec![],
                }
            }
            _ => {
                self.at -= 1;
                self.assignment()?
            }
        })
    }

    fn dotted(&mut self) -> Result<String> {
        let mut path = self.word()?;
        while self.eat(".") {
            path.push('.');
            path += &self.word()?;
        }
        Ok(path)
    }

    fn imports(&mut self, from: Option<&str>) -> Result<Vec<Import>> {
        let (is_bracketed, mut imports) = (self.eat("("), vec![]);
        while imports.is_empty() || self.eat(",") && self.ahead(0) != ")" {
            let path = if from.is_some() && self.eat("*") { "*".into() } else { self.dotted()? };
            let alias = self.after("as", Self::word)?;
            // `import torch.nn` names only torch.
            let name =
                alias.clone().unwrap_or_else(|| path.split('.').next().unwrap_or_default().into());
            self.names.bound.push(name.clone());
            self.program.imported.push((name.clone(), from.unwrap_or(&path).into()));
            imports.push(match from {
                Some(module) => Import { module: module.into(), member: Some(path), name },
                None => Import {
                    module: if alias.is_some() { path } else { name.clone() },
                    member: None,
                    name,
                },
            });
        }
        if is_bracketed {
            self.expect(")")?;
        }
        Ok(imports)
    }

    fn assignment(&mut self) -> Result<StatementKind> {
        let (mut value, mut targets) = (self.expressions()?, vec![]);
        if let Token::Symbol(sign) = *self.peek()
            && let Some(symbol) = sign.strip_suffix('=').filter(|symbol| !symbol.is_empty())
        {
            self.at += 1;
            self.bind(&value)?;
            return Ok(StatementKind::Update { target: value, symbol, value: self.expressions()? });
        }
        if let Some(annotation) = self.after(":", Self::expression)? {
            self.bind(&value)?;
            return Ok(StatementKind::Annotate {
                target: value,
                annotation: annotation.span,
                value: self.after("=", Self::expressions)?,
            });
        }
        while self.eat("=") {
            self.bind(&value)?;
            targets.push(std::mem::replace(&mut value, self.expressions()?));
        }
        Ok(if targets.is_empty() {
            StatementKind::Evaluate(value)
        } else {
            StatementKind::Assign { targets, value }
        })
    }
}
