//! String literals: their quotes, their escapes, and the fields of f-strings.

use crate::error::{Result, Span, refuse};

const QUOTES: [(&str, &str); 6] =
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("“", "”"), ("‘", "’")];

#[derive(Clone, Debug, PartialEq)]
pub enum StringPiece {
    Text(String),
    Field { expression: Span, conversion: Option<char>, spec: Vec<StringPiece> },
}

/// The string whose opening quote is at `at`, if one is, and where it ends.
pub fn literal(text: &str, at: usize, prefix: &str) -> Result<Option<(Vec<StringPiece>, usize)>> {
    let Some((opening, closing)) =
        QUOTES.into_iter().find(|(quote, _)| text[at..].starts_with(quote))
    else {
        return Ok(None);
    };
    let mut reader = StringReader {
        text,
        at: at + opening.len(),
        is_raw: prefix.contains(['r', 'R']),
        has_fields: prefix.contains(['f', 'F']),
        spans_lines: opening.chars().count() == 3,
    };
    Ok(Some((reader.pieces(closing, 0)?, reader.at)))
}

struct StringReader<'a> {
    text: &'a str,
    at: usize,
    is_raw: bool,
    has_fields: bool,
    spans_lines: bool,
}

impl StringReader<'_> {
    fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.text[self.at..].starts_with(wanted);
        self.at += if is_there { wanted.len() } else { 0 };
        is_there
    }

    fn next(&mut self) -> Result<char> {
        let Some(letter) = self.text[self.at..].chars().next() else {
            refuse!("this quote is never closed")
        };
        self.at += letter.len_utf8();
        Ok(letter)
    }

    fn pieces(&mut self, closing: &str, depth: usize) -> Result<Vec<StringPiece>> {
        let (mut pieces, mut plain) = (vec![], String::new());
        while !self.eat(closing) {
            match self.next()? {
                '\n' if !self.spans_lines => refuse!("this quote is never closed"),
                '\r' => {}
                '\\' => self.escape(&mut plain)?,
                '{' if self.has_fields && !self.eat("{") => {
                    let field = self.field(&mut plain, depth)?;
                    pieces.extend([StringPiece::Text(std::mem::take(&mut plain)), field]);
                }
                '}' if self.has_fields && !self.eat("}") => {
                    refuse!("a single }} in an f-string is written }}}}")
                }
                letter => plain.push(letter),
            }
        }
        pieces.push(StringPiece::Text(plain));
        Ok(pieces)
    }

    fn escape(&mut self, plain: &mut String) -> Result<()> {
        if self.has_fields && self.text[self.at..].starts_with(['{', '}']) {
            plain.push('\\');
            return Ok(());
        }
        let letter = self.next()?;
        let (radix, most) = match letter {
            _ if self.is_raw => (0, 0),
            'x' => (16, 2),
            'u' => (16, 4),
            'U' => (16, 8),
            '0'..='7' => (8, 3),
            'N' => refuse!(as Unmodelled, "characters are not known by name here"),
            _ => (0, 0),
        };
        if most > 0 {
            let start = self.at - usize::from(radix == 8);
            self.at = start
                + self.text[start..].chars().take(most).take_while(|c| c.is_digit(radix)).count();
            match u32::from_str_radix(&self.text[start..self.at], radix)
                .ok()
                .and_then(char::from_u32)
            {
                Some(coded) => plain.push(coded),
                None => refuse!("\\{letter} is not followed by the number of a character"),
            }
            return Ok(());
        }
        match "ntr\\'\"abfv".find(letter).filter(|_| !self.is_raw) {
            Some(i) => plain.push(b"\n\t\r\\'\"\x07\x08\x0c\x0b"[i].into()),
            None if !self.is_raw && (letter == '\n' || letter == '\r' && self.eat("\n")) => {}
            None => plain.extend(['\\', letter]),
        }
        Ok(())
    }

    /// Reads a field of an f-string. `{x=}` also adds its own text to `before`.
    fn field(&mut self, before: &mut String, depth: usize) -> Result<StringPiece> {
        if depth > 1 {
            refuse!("the fields of this f-string are nested too deeply");
        }
        let (from, mut brackets, mut quote) = (self.at, 0_usize, None);
        loop {
            let rest = &self.text[self.at..];
            if quote.is_none()
                && brackets == 0
                && rest.starts_with(['}', ':', '!'])
                && !rest.starts_with("!=")
            {
                break;
            }
            match (self.next()?, quote) {
                (letter, Some(open)) => quote = quote.filter(|_| letter != open),
                (letter @ ('"' | '\''), None) => quote = Some(letter),
                ('(' | '[' | '{', None) => brackets += 1,
                (')' | ']' | '}', None) => brackets = brackets.saturating_sub(1),
                (_, None) => {}
            }
        }
        let written = &self.text[from..self.at];
        let shown = written.trim_end().strip_suffix('=');
        let expression = Span { from, to: from + shown.unwrap_or(written).len() };
        let mut conversion = self.eat("!").then(|| self.next()).transpose()?;
        let has_spec = self.eat(":");
        if !has_spec && !self.eat("}") {
            refuse!("a field of this f-string is never closed");
        }
        if shown.is_some() {
            before.push_str(written);
            conversion = conversion.or((!has_spec).then_some('r'));
        }
        let spec = if has_spec { self.pieces("}", depth + 1)? } else { vec![] };
        Ok(StringPiece::Field { expression, conversion, spec })
    }
}
