//! Splits Python into tokens. It forgives the quotes and signs that word processors put in.

use super::paste;
use super::strings::{self, StringPiece};
use crate::error::{Result, Span, refuse};
use crate::tensor::Scalar;

/// Longest first, so that `**=` is not read as `*`.
const SYMBOLS: &[&str] = &[
    "...", "**=", "//=", "<<=", ">>=", "**", "//", "<=", ">=", "==", "!=", ":=", "->", "+=", "-=",
    "*=", "/=", "@=", "%=", "&=", "|=", "^=", "<<", ">>", "+", "-", "*", "/", "%", "@", "&", "|",
    "^", "~", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ":", ";", ".",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    Number(Scalar),
    Text(Vec<StringPiece>),
    /// A literal that is refused if it is ever worked out.
    Unmodelled(&'static str),
    Symbol(&'static str),
    /// A new logical line, with its indentation.
    Line(usize),
    End,
}

pub type Tokens<'a> = Vec<(Token<'a>, Span)>;

/// The list starts with a [`Token::Line`] unless it is only [`Token::End`].
pub fn tokens(text: &str) -> Result<Tokens<'_>> {
    scan(text, 0, 0, paste::is_from_a_console(text))
}

/// The tokens of an expression in an f-string.
pub fn tokens_within(text: &str, span: Span) -> Result<Tokens<'_>> {
    scan(&text[..span.to], span.from, 1, false)
}

fn scan(text: &str, mut at: usize, mut brackets: usize, has_prompts: bool) -> Result<Tokens<'_>> {
    let mut found: Tokens = vec![];
    let (mut indent, mut is_line_start, mut statement) = ((brackets == 0).then_some(0), true, "");
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let line = || rest.split('\n').next().unwrap_or(rest);
        let this_line = || Span { from: at, to: at + line().len() };
        let skipped = match first {
            _ if std::mem::take(&mut is_line_start) && has_prompts => match paste::prompt(line()) {
                Some(prompt) => {
                    statement = line();
                    prompt
                }
                None if brackets == 0 && paste::is_output(line(), statement) => line().len(),
                None => 0,
            },
            '#' => line().len(),
            '%' | '!' | '`' if indent.is_some() && (first != '`' || rest.starts_with("```")) => {
                paste::decoration(line()).map_err(|error| error.within(this_line()))?
            }
            '\\' if rest[1..].trim_start_matches('\r').starts_with('\n') => {
                let len = line().len() + 1;
                len + paste::prompt(&rest[len..]).filter(|_| has_prompts).unwrap_or(0)
            }
            '\n' => {
                (indent, is_line_start) = ((brackets == 0).then_some(0), true);
                1
            }
            '`' | '\u{feff}' | '\u{200b}' | '\r' => first.len_utf8(),
            _ if first.is_whitespace() => {
                indent =
                    indent.map(|width| if first == '\t' { width / 4 * 4 + 4 } else { width + 1 });
                first.len_utf8()
            }
            _ => {
                found.extend(
                    indent.take().map(|width| (Token::Line(width), Span { from: at, to: at })),
                );
                let (token, len) = token(text, at).map_err(|error| error.within(this_line()))?;
                match token {
                    Token::Symbol("(" | "[" | "{") => brackets += 1,
                    Token::Symbol(")" | "]" | "}") => brackets = brackets.saturating_sub(1),
                    _ => {}
                }
                found.push((token, Span { from: at, to: at + len }));
                len
            }
        };
        at += skipped;
    }
    let end = found.last().map_or(at, |(_, span)| span.to);
    found.push((Token::End, Span { from: end, to: end }));
    Ok(found)
}

/// The token at `at`, and its length.
fn token(text: &str, at: usize) -> Result<(Token<'_>, usize)> {
    let rest = &text[at..];
    if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
        return number(rest);
    }
    let is_accent = |c| matches!(c, '\u{300}'..='\u{36f}' | '\u{20d0}'..='\u{20dc}');
    let ends = |c: char| !(c.is_alphanumeric() || c == '_' || is_accent(c));
    let word = &rest[..rest.find(ends).unwrap_or(rest.len())];
    if word.len() <= 2
        && word.chars().all(|c| "rRfFbBuU".contains(c))
        && let Some((pieces, end)) = strings::literal(text, at + word.len(), word)?
    {
        let is_bytes = word.contains(['b', 'B']);
        return Ok((
            if is_bytes { Token::Unmodelled("bytes") } else { Token::Text(pieces) },
            end - at,
        ));
    }
    if !word.is_empty() {
        return Ok((Token::Word(word), word.len()));
    }
    let mut spellings =
        SYMBOLS.iter().map(|&symbol| (symbol, symbol)).chain([("−", "-"), ("…", "...")]);
    match spellings.find(|(written, _)| rest.starts_with(written)) {
        Some((written, symbol)) => Ok((Token::Symbol(symbol), written.len())),
        None => refuse!("\"{rest:.1}\" is not Python"),
    }
}

/// The name that a word spells. Python reads it in Unicode's form NFKC, so an accent may be typed
/// apart from its letter, and `ϵ` is `ε`.
pub fn name_of(word: &str) -> String {
    if word.is_ascii() {
        return word.into();
    }
    // A browser has the tables already.
    #[cfg(target_family = "wasm")]
    return js_sys::JsString::from(word).normalize("NFKC").into();
    #[cfg(not(target_family = "wasm"))]
    unicode_normalization::UnicodeNormalization::nfkc(word).collect()
}

fn number(rest: &str) -> Result<(Token<'_>, usize)> {
    let radix = match rest.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => 10,
    };
    let ends = |&(i, letter): &(usize, char)| match letter {
        '+' | '-' | '−' => radix != 10 || !rest[..i].ends_with(['e', 'E']),
        '.' => rest[..i].contains('.'),
        _ => !letter.is_ascii_alphanumeric() && letter != '_',
    };
    let written = &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(i, _)| i)];
    let digits = written[if radix == 10 { 0 } else { 2 }..].replace('_', "").replace('−', "-");
    let token = if radix == 10 && digits.ends_with(['j', 'J']) {
        Token::Unmodelled("complex numbers")
    } else if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        let whole = i128::from_str_radix(&digits, radix);
        whole.map_or(Token::Unmodelled("whole numbers past 128 bits"), |whole| {
            Token::Number(Scalar::Int(whole))
        })
    } else if let (10, Ok(float)) = (radix, digits.parse()) {
        Token::Number(Scalar::Float(float))
    } else {
        refuse!("\"{written:.40}\" is not a number")
    };
    Ok((token, written.len()))
}
