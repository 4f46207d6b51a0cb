//! Values as text: `repr`, `str`, and `format` with its specifications.

use itertools::Itertools;

use super::Machine;
use super::failure::{Outcome, fail};
use super::value::{Object, Value};
use crate::tensor::Scalar;

impl Machine {
    pub fn str(&mut self, value: Value) -> Outcome<String> {
        match self.overriding(value, "__str__") {
            Some(method) => {
                self.call(method, &[value]).and_then(|text| Ok(self.text_of(text)?.to_string()))
            }
            None => match self.heap.get(self.unwrapped(value)) {
                Some(Object::Text { text, .. }) => Ok(text.to_string()),
                _ => self.repr(value),
            },
        }
    }

    pub fn repr(&mut self, value: Value) -> Outcome<String> {
        let mut text = String::new();
        self.write(value, &mut text, &mut vec![]).map(|()| text)
    }

    /// `open` lists the containers that are being written around this value, so that a cycle can be
    /// noticed.
    fn write(&mut self, value: Value, text: &mut String, open: &mut Vec<Value>) -> Outcome<()> {
        self.spend(16)?;
        self.heap.make_room(text.len() as u64, 2)?;
        let (items, [opening, closing]) = match (self.scalar(value), self.heap.get(value)) {
            (_, Some(Object::List(items))) => (items.clone(), ["[", "]"]),
            (_, Some(Object::Tuple(items))) => {
                (items.clone(), ["(", if items.len() == 1 { ",)" } else { ")" }])
            }
            (_, Some(Object::Dict(entries))) => {
                (entries.values().flatten().copied().collect(), ["{", "}"])
            }
            (_, Some(Object::Set(entries))) if entries.is_empty() => (vec![], ["set(", ")"]),
            (_, Some(Object::Set(_))) => (self.items(value)?, ["{", "}"]),
            (Some(number), _) => {
                text.push_str(&number_repr(number));
                return Ok(());
            }
            (_, Some(Object::Text { text: own, .. })) => {
                let quoted = quoted(own);
                return self.spend(quoted.len() as u64).map(|()| text.push_str(&quoted));
            }
            _ => {
                let method = self.special(value, "__repr__").unwrap_or(Value::None);
                let own = self.call(method, &[value])?;
                return self.text_of(own).map(|own| text.push_str(&own));
            }
        };
        text.push_str(opening);
        if open.iter().any(|outer| outer.is(value)) {
            text.push_str("...");
        } else {
            let has_keys = matches!(self.heap.get(value), Some(Object::Dict(_)));
            open.push(value);
            for (i, &item) in items.iter().enumerate() {
                text.push_str(if i == 0 {
                    ""
                } else if has_keys && i % 2 == 1 {
                    ": "
                } else {
                    ", "
                });
                self.descend(1, |machine| machine.write(item, text, open))?;
            }
            open.pop();
        }
        text.push_str(closing);
        Ok(())
    }

    pub(super) fn format(&mut self, value: Value, given: Value) -> Outcome {
        if let Some(method) = self.overriding(value, "__format__") {
            return self.call(method, &[value, given]);
        }
        let (written, plain) = (self.text_of(given)?, self.unwrapped(value));
        if written.is_empty() {
            return self.str(value).map(|text| self.new_text(&text));
        }
        let Some(spec) = FormatSpec::read(&written) else {
            if FormatSpec::read(&written.replacen('z', "", 1)).is_some() {
                fail!(as Unmodelled, "Tilescope has no model of z in a format specifier");
            }
            fail!(ValueError, "Invalid format specifier '{written:.40}'")
        };
        self.heap.make_room(spec.width.max(spec.precision.unwrap_or(0)) as u64, 4)?;
        let text = match (self.scalar(plain), self.text_of(plain)) {
            (Some(number), _) => spec.number(number),
            (None, Ok(text)) => spec.text(&text),
            (None, Err(_)) => fail!(
                TypeError,
                "unsupported format string passed to {}.__format__",
                self.type_name(value)
            ),
        };
        match text {
            Some(text) => Ok(self.new_text(&text)),
            None => fail!(
                ValueError,
                "Unknown format code '{}' for object of type '{}'",
                spec.kind.unwrap_or('?'),
                self.type_name(value)
            ),
        }
    }
}

fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut quoted = String::from(quote);
    for letter in text.chars() {
        let is_hidden = letter.is_control()
            || letter.is_whitespace() && letter != ' '
            || matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{feff}');
        match letter {
            '\n' | '\r' | '\t' | '\\' => quoted.extend(letter.escape_default()),
            _ if letter == quote => quoted.extend(['\\', quote]),
            ..='\u{ff}' if is_hidden => quoted += &format!("\\x{:02x}", u32::from(letter)),
            _ if is_hidden => quoted += &format!("\\u{:04x}", u32::from(letter)),
            _ => quoted.push(letter),
        }
    }
    quoted.push(quote);
    quoted
}

fn number_repr(number: Scalar) -> String {
    match number {
        Scalar::Bool(flag) => if flag { "True" } else { "False" }.into(),
        Scalar::Int(whole) => whole.to_string(),
        Scalar::Float(_) => FormatSpec::default().number(number).unwrap_or_default(),
    }
}

/// `[[fill]align][sign][#][0][width][,][.precision][kind]`
#[derive(Default)]
struct FormatSpec {
    fill: Option<char>,
    align: Option<char>,
    sign: Option<char>,
    is_alternate: bool,
    has_zeros: bool,
    width: usize,
    separator: Option<char>,
    precision: Option<usize>,
    kind: Option<char>,
}

impl FormatSpec {
    fn read(text: &str) -> Option<Self> {
        let has_fill = text.chars().nth(1).is_some_and(|second| "<>^=".contains(second));
        let mut rest = text.chars().peekable();
        let fill = rest.next_if(|_| has_fill);
        let [align, sign, alternate, zeros] =
            ["<>^=", "+- ", "#", "0"].map(|letters| rest.next_if(|&c| letters.contains(c)));
        let width: String = rest.peeking_take_while(char::is_ascii_digit).collect();
        let (separator, point) = (rest.next_if(|&c| ",_".contains(c)), rest.next_if_eq(&'.'));
        let precision: String = rest.peeking_take_while(char::is_ascii_digit).collect();
        Some(Self {
            fill,
            align,
            sign,
            is_alternate: alternate.is_some(),
            has_zeros: zeros.is_some(),
            width: if width.is_empty() { 0 } else { width.parse().unwrap_or(usize::MAX) },
            separator,
            precision: point.map(|_| precision.parse()).transpose().ok()?,
            kind: rest.at_most_one().ok()?,
        })
    }

    fn padded(&self, prefix: &str, body: &str, usual: char) -> String {
        let missing = self.width.saturating_sub(prefix.len() + body.chars().count());
        let fill = |count| {
            String::from(self.fill.unwrap_or(if self.has_zeros { '0' } else { ' ' })).repeat(count)
        };
        let (before, between) = match self.align.unwrap_or(usual) {
            '<' => (0, 0),
            '^' => (missing / 2, 0),
            '=' => (0, missing),
            _ => (missing, 0),
        };
        format!(
            "{}{prefix}{}{body}{}",
            fill(before),
            fill(between),
            fill(missing - before - between)
        )
    }

    fn text(&self, text: &str) -> Option<String> {
        let cut: String = text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        (matches!(self.kind, None | Some('s')) && self.sign.is_none() && self.separator.is_none())
            .then(|| self.padded("", &cut, '<'))
    }

    fn number(&self, number: Scalar) -> Option<String> {
        let (float, whole) = (
            number.to_f64(),
            number
                .to_integer()
                .filter(|_| !matches!(number, Scalar::Float(_)))
                .map(i128::unsigned_abs),
        );
        let (radix, mut body) = match (self.kind.map(|kind| kind.to_ascii_lowercase()), whole) {
            (None | Some('d' | 'n' | 'b' | 'o' | 'x'), Some(_)) if self.precision.is_some() => {
                return None;
            }
            (None | Some('d' | 'n'), Some(whole)) => ("", whole.to_string()),
            (Some('b'), Some(whole)) => ("0b", format!("{whole:b}")),
            (Some('o'), Some(whole)) => ("0o", format!("{whole:o}")),
            (Some('c'), Some(whole)) => ("", char::from_u32(whole.try_into().ok()?)?.into()),
            (Some('x'), Some(whole)) => ("0x", format!("{whole:x}")),
            (kind, _) => ("", self.float(float.abs(), kind)?),
        };
        let sign = match self.sign {
            _ if float.is_sign_negative() && !float.is_nan() => "-",
            Some('+') => "+",
            Some(' ') => " ",
            _ => "",
        };
        let mut prefix = format!("{sign}{}", if self.is_alternate { radix } else { "" });
        if let Some(separator) = self.separator {
            let (group, mut end) = if radix.is_empty() {
                (3, body.find(|c: char| !c.is_ascii_digit()).unwrap_or(body.len()))
            } else {
                (4, body.len())
            };
            // Leading zeros are grouped too.
            while self.has_zeros
                && end > 0
                && prefix.len() + body.len() + (end - 1) / group < self.width.min(1000)
            {
                body.insert(0, '0');
                end += 1;
            }
            (1..end.div_ceil(group)).for_each(|i| body.insert(end - i * group, separator));
        }
        if self.kind.is_some_and(|kind| kind.is_ascii_uppercase()) {
            (prefix, body) = (prefix.to_uppercase(), body.to_uppercase());
        }
        Some(self.padded(&prefix, &body, if self.has_zeros { '=' } else { '>' }))
    }

    /// Formats a float that is not negative.
    fn float(&self, size: f64, kind: Option<char>) -> Option<String> {
        let precision = Some(self.precision.unwrap_or(6)).filter(|&precision| precision < 2000)?;
        let parts = |scientific: String| {
            let (digits, exponent) = scientific.split_once('e')?;
            Some((digits.to_string(), exponent.parse::<i64>().ok()?))
        };
        let scientific = |(digits, exponent): (String, i64)| format!("{digits}e{exponent:+03}");
        let trimmed = |digits: String| match digits.contains('.') && !self.is_alternate {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_string(),
            false => digits,
        };
        let with_point = |digits: String| {
            if kind.is_none() && !digits.contains('.') { digits + ".0" } else { digits }
        };
        Some(match kind {
            Some('%') => self.float(size * 100.0, Some('f'))? + "%",
            None | Some('f' | 'e' | 'g' | 'n') if !size.is_finite() => {
                if size.is_nan() { "nan" } else { "inf" }.into()
            }
            Some('f') if precision == 0 && self.is_alternate => format!("{size:.0}."),
            Some('f') => format!("{size:.precision$}"),
            Some('e') => scientific(parts(format!("{size:.precision$e}"))?),
            None if self.precision.is_none() => match parts(format!("{size:e}"))? {
                (_, -4..16) => with_point(size.to_string()),
                far => scientific(far),
            },
            None | Some('g' | 'n') => {
                let count = precision.max(1) as i64;
                match parts(format!("{size:.*e}", count as usize - 1))? {
                    (_, exponent)
                        if (-4..count - i64::from(kind.is_none())).contains(&exponent)
                            || size == 0.0 =>
                    {
                        with_point(trimmed(format!("{size:.*}", (count - 1 - exponent) as usize)))
                    }
                    (digits, exponent) => scientific((trimmed(digits), exponent)),
                }
            }
            Some(_) => return None,
        })
    }
}
