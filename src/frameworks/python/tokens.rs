//! Splits Python into tokens. It forgives what word processors, chats and consoles add.

use crate::error::{Error, Result, Span};
use crate::tensor::Scalar;

/// Longest first, so that `**=` is not read as `*`.
const SYMBOLS: &[&str] = &[
    "...", "**=", "//=", "**", "//", "<=", ">=", "==", "!=", ":=", "->", "+=", "-=", "*=", "/=",
    "@=", "%=", "&=", "|=", "<<", ">>", "+", "-", "*", "/", "%", "@", "&", "|", "^", "~", "<", ">",
    "=", "(", ")", "[", "]", "{", "}", ",", ":", ";", ".",
];
const QUOTES: [&str; 6] = ["\"\"\"", "'''", "\"", "'", "“", "‘"];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Number(Scalar),
    Text(String),
    Symbol(&'static str),
    /// A new logical line, with its indentation.
    Line(usize),
    End,
}

/// The list starts with a [`Token::Line`] unless it is only [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token, Span)>> {
    let (mut found, mut at, mut brackets) = (vec![], 0, 0_usize);
    let mut line_start = Some(0);
    while let Some(first) = text[at..].chars().next() {
        let (rest, is_first) = (&text[at..], line_start.is_some() || text[..at].ends_with('\n'));
        let to_line_end = || rest.find('\n').unwrap_or(rest.len());
        let skipped = match first {
            '#' => to_line_end(),
            '`' | '%' | '!'
                if is_first && brackets == 0 && (first != '`' || rest.starts_with("```")) =>
            {
                to_line_end()
            }
            '>' | '.'
                if is_first
                    && (rest.starts_with(">>>")
                        || rest.starts_with("... ") && text.contains(">>>")) =>
            {
                let prompt = 3 + usize::from(rest[3..].starts_with(' '));
                line_start = line_start.map(|_| at + prompt);
                prompt
            }
            '\\' if rest[1..].trim_start_matches('\r').starts_with('\n') => to_line_end() + 1,
            '\n' if brackets == 0 => {
                line_start = Some(at + 1);
                1
            }
            _ if first.is_whitespace() || "`\u{feff}\u{200b}".contains(first) => first.len_utf8(),
            _ => 0,
        };
        if skipped > 0 {
            at += skipped;
            continue;
        }
        if let Some(start) = line_start.take() {
            let width =
                |letter: char| if letter == '\t' { 4 } else { usize::from(letter.is_whitespace()) };
            found.push((
                Token::Line(text[start..at].chars().map(width).sum()),
                Span { from: at, to: at },
            ));
        }
        let (token, len) =
            token(rest).map_err(|error| error.within(Span { from: at, to: at + to_line_end() }))?;
        match token {
            Token::Symbol("(" | "[" | "{") => brackets += 1,
            Token::Symbol(")" | "]" | "}") => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        found.push((token, Span { from: at, to: at + len }));
        at += len;
    }
    let end = found.last().map_or(0, |(_, span)| span.to);
    found.push((Token::End, Span { from: end, to: end }));
    Ok(found)
}

/// The token that `rest` starts with, and its length.
fn token(rest: &str) -> Result<(Token, usize)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let unprefixed = rest.strip_prefix(['f', 'r', 'b']).unwrap_or(rest);
    if let Some(quote) = QUOTES.into_iter().find(|quote| unprefixed.starts_with(quote)) {
        let (text, len) = quoted(&unprefixed[quote.len()..], quote)?;
        return Ok((Token::Text(text.into()), rest.len() - unprefixed.len() + quote.len() + len));
    }
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(is_digit) {
        let ends = |&(i, letter): &(usize, char)| match letter {
            '+' | '-' | '−' => !rest[..i].ends_with(['e', 'E']),
            _ => !(letter.is_ascii_alphanumeric() || letter == '_' || letter == '.'),
        };
        let digits = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(i, _)| i)];
        return Ok((Token::Number(digits.replace('_', "").parse()?), digits.len()));
    }
    let word =
        rest.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(rest.len());
    if word > 0 {
        return Ok((Token::Word(rest[..word].into()), word));
    }
    let restyled = [("−", "-"), ("…", "...")].into_iter();
    match SYMBOLS
        .iter()
        .map(|&symbol| (symbol, symbol))
        .chain(restyled)
        .find(|(written, _)| rest.starts_with(written))
    {
        Some((written, symbol)) => Ok((Token::Symbol(symbol), written.len())),
        None => Err(Error::new(format!("\"{rest:.1}\" is not Python"))),
    }
}

/// What stands before the closing quote, and the length with that quote.
fn quoted<'a>(rest: &'a str, opening: &str) -> Result<(&'a str, usize)> {
    let closing = match opening {
        "“" => "”",
        "‘" => "’",
        plain => plain,
    };
    let mut closings = rest.match_indices(closing).map(|(i, _)| &rest[..i]);
    match closings.find(|text| (text.len() - text.trim_end_matches('\\').len()).is_multiple_of(2)) {
        Some(text) if opening.chars().count() == 3 || !text.contains('\n') => {
            Ok((text, text.len() + closing.len()))
        }
        _ => Err(Error::new(format!(
            "the quote before {:.20} is never closed",
            rest.lines().next().unwrap_or("")
        ))),
    }
}
