//! Parses names, literals, calls and subscripts. Anything else is refused by name.

use crate::error::{Result, refuse};
use crate::tensor::Scalar;

const MAX_LENGTH: usize = 4096;
/// Of nested brackets and of chained calls alike, so that no tree is deep enough to overflow.
const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    None,
    Number(Scalar),
    Text(String),
    /// With its dots, such as `np.pad`. `...` is a name too.
    Name(String),
    /// A list or a tuple.
    List(Vec<Expr>),
    /// `start:end:step`, with `None` for what is left out.
    Range(Box<[Expr; 3]>),
    /// A positional argument has an empty keyword.
    Call {
        callee: Box<Expr>,
        arguments: Vec<(String, Expr)>,
    },
    Index(Box<Expr>, Vec<Expr>),
    /// `.name` after a call or a subscript.
    Attribute(Box<Expr>, String),
}

impl Expr {
    pub fn described(&self) -> String {
        match self {
            Self::None => "None".into(),
            Self::Number(value) => value.to_string(),
            Self::Text(text) => format!("\"{text:.40}\""),
            Self::Name(name) => format!("the name {name:.40}"),
            Self::List(_) => "a list".into(),
            Self::Range(_) => "a range".into(),
            Self::Call { .. } => "a call".into(),
            Self::Index(..) => "a subscript".into(),
            Self::Attribute(_, name) => format!("the attribute {name:.40}"),
        }
    }
}

/// One expression, less any prompt, assignment, `return` or comments around it.
pub fn parse(text: &str) -> Result<Expr> {
    if text.len() > MAX_LENGTH {
        refuse!(as Limit, "a call takes at most {MAX_LENGTH} characters, and this has {}", text.len());
    }
    // Word processors and chat programs restyle these.
    let text = text.replace(['“', '”'], "\"").replace(['‘', '’'], "'").replace('−', "-");
    let text = text.replace('…', "...").replace(['`', '\u{feff}', '\u{200b}'], "");
    let mut parser = Parser { rest: &text, depth: 0 };
    parser.eat(">>>");
    parser.eat("return ");
    parser.keyword();
    let expr = parser.expression()?;
    parser.eat(";");
    if !parser.skip_blanks().is_empty() {
        return parser.unexpected("the end");
    }
    Ok(expr)
}

#[derive(Clone)]
struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn skip_blanks(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with('#') {
            self.rest = self.rest.split_once('\n').map_or("", |(_, after)| after.trim_start());
        }
        self.rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn unexpected<T>(&mut self, wanted: &str) -> Result<T> {
        match self.skip_blanks() {
            "" => refuse!("the text ends where {wanted} should be"),
            rest if rest.starts_with(['+', '-', '*', '/', '%', '@']) => {
                refuse!("\"{rest:.20}\" is arithmetic, which is not evaluated; write its result")
            }
            rest => refuse!("\"{rest:.20}\" is not understood; {wanted} should be there"),
        }
    }

    /// A dotted name, or a number with its exponent.
    fn word(&mut self) -> &'a str {
        let rest = self.skip_blanks();
        let is_number = rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let ends = |&(i, c): &(usize, char)| match c {
            '+' | '-' => !(is_number && rest[..i].ends_with(['e', 'E'])),
            _ => {
                c.is_ascii() && !(c.is_ascii_alphanumeric() || c == '_' || c == '.')
                    || c.is_whitespace()
            }
        };
        let word;
        (word, self.rest) =
            rest.split_at(rest.char_indices().find(ends).map_or(rest.len(), |(i, _)| i));
        word
    }

    /// The `name =` before a value, if there is one.
    fn keyword(&mut self) -> String {
        let mut ahead = self.clone();
        let name = ahead.word();
        if name.is_empty() || !ahead.eat("=") {
            return String::new();
        }
        *self = ahead;
        name.into()
    }

    fn deeper(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            refuse!("brackets go more than {MAX_DEPTH} deep");
        }
        Ok(())
    }

    fn expression(&mut self) -> Result<Expr> {
        let depth = self.depth;
        self.deeper()?;
        let mut expr = self.atom()?;
        loop {
            expr = if self.eat("(") {
                let argument = |parser: &mut Self| Ok((parser.keyword(), parser.expression()?));
                Expr::Call { callee: expr.into(), arguments: self.items(")", argument)?.0 }
            } else if self.eat("[") {
                Expr::Index(expr.into(), self.items("]", Self::range)?.0)
            } else if matches!(expr, Expr::Call { .. } | Expr::Index(..)) && self.eat(".") {
                Expr::Attribute(expr.into(), self.word().into())
            } else {
                self.depth = depth;
                return Ok(expr);
            };
            self.deeper()?;
        }
    }

    fn atom(&mut self) -> Result<Expr> {
        if self.eat("[") {
            return Ok(Expr::List(self.items("]", Self::expression)?.0));
        }
        if self.eat("(") {
            let (mut items, ends_in_comma) = self.items(")", Self::expression)?;
            let is_tuple = ends_in_comma || items.len() != 1;
            return Ok(if is_tuple { Expr::List(items) } else { items.remove(0) });
        }
        if let Some(quote) = ["\"", "'"].into_iter().find(|quote| self.eat(quote)) {
            let Some((text, rest)) = self.rest.split_once(quote) else {
                refuse!("the quote before {:.20} is never closed", self.rest);
            };
            self.rest = rest;
            return Ok(Expr::Text(text.into()));
        }
        if self.eat("-") {
            return match self.expression()?.unwrapped() {
                Expr::Number(Scalar::Int(value)) => {
                    Ok(Expr::Number(Scalar::Int(value.saturating_neg())))
                }
                Expr::Number(value) => Ok(Expr::Number((-value.to_f64()).into())),
                other => refuse!("{} has no value here; write the number", other.described()),
            };
        }
        match self.word() {
            "" => self.unexpected("a value"),
            word => Ok(literal(word).unwrap_or_else(|| Expr::Name(word.into()))),
        }
    }

    fn range(&mut self) -> Result<Expr> {
        let bound = |parser: &mut Self| match parser.skip_blanks().starts_with([':', ',', ']']) {
            true => Ok(Expr::None),
            false => parser.expression(),
        };
        let start =
            if self.skip_blanks().starts_with(':') { Expr::None } else { self.expression()? };
        if !self.eat(":") {
            return Ok(start);
        }
        let end = bound(self)?;
        let step = if self.eat(":") { bound(self)? } else { Expr::None };
        Ok(Expr::Range([start, end, step].into()))
    }

    /// The items up to `close`, and whether a comma follows the last.
    fn items<T>(
        &mut self,
        close: &str,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<(Vec<T>, bool)> {
        let (mut items, mut after_comma) = (vec![], false);
        while !self.eat(close) {
            if !items.is_empty() && !after_comma {
                return self.unexpected(&format!("a comma or {close}"));
            }
            items.push(item(self)?);
            after_comma = self.eat(",");
        }
        Ok((items, after_comma))
    }
}

fn literal(word: &str) -> Option<Expr> {
    Some(match word.split_once('.') {
        None if word == "None" => Expr::None,
        None if word == "INT64_MIN" => Expr::Number(i64::MIN.into()),
        None if word == "INT64_MAX" => Expr::Number(i64::MAX.into()),
        Some(("sys", "maxsize")) => Expr::Number(i64::MAX.into()),
        Some((_, "newaxis")) => Expr::None,
        Some((_, constant @ ("inf" | "nan"))) => Expr::Number(constant.parse().ok()?),
        _ => Expr::Number(word.replace('_', "").parse().ok()?),
    })
}
