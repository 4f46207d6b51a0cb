//! Expressions as titles. A long one is shortened by dropping its least informative parts.

use itertools::Itertools;

use crate::python::syntax::{COMPARING, PRECEDENCE};
use crate::writing::Title;

/// The most letters in a phrase. Only a name can make one longer.
const ROOM: usize = 24;
/// The most letters in a phrase that stands inside another.
const INNER_ROOM: usize = 12;
pub const GAP: &str = "…";

#[derive(Clone, Debug)]
pub struct Phrase {
    /// The fullest wording that fits, and the shortest that still says something.
    best: String,
    least: String,
    kind: PhraseKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PhraseKind {
    /// A variable, a path or a number.
    Name,
    /// A phrase that ends in a bracket, and needs no more around it.
    Closed,
    /// A phrase with this outermost operator, which is empty for a prefix sign.
    Open(&'static str),
}

impl Phrase {
    pub fn name(text: &str) -> Self {
        Self { best: text.into(), least: text.into(), kind: PhraseKind::Name }
    }

    pub fn gap() -> Self {
        Self::closed(GAP.into())
    }

    /// Text that is given whole or not at all.
    pub fn literal(text: &str) -> Self {
        let line = Some(text.into()).filter(|_| !text.contains(char::is_control));
        Self::choose(line, GAP.into(), PhraseKind::Closed)
    }

    pub fn of(title: &Title) -> Self {
        match title.is_compound {
            true => Self::choose([title.brief.clone()], GAP.into(), PhraseKind::Open("of")),
            false => Self::name(&title.brief),
        }
    }

    fn closed(text: String) -> Self {
        Self { best: text.clone(), least: text, kind: PhraseKind::Closed }
    }

    fn choose(wordings: impl IntoIterator<Item = String>, least: String, kind: PhraseKind) -> Self {
        let best = wordings.into_iter().find(|text| fits(text)).unwrap_or(least.clone());
        Self { best, least, kind }
    }

    pub fn is_gap(&self) -> bool {
        self.best == GAP
    }

    pub fn is_name(&self) -> bool {
        self.kind == PhraseKind::Name
    }

    /// Shortens a phrase for use in a later tensor's title, so that titles do not nest ever deeper.
    pub fn inner(self) -> Self {
        match self.best.chars().count() > INNER_ROOM {
            true => Self { best: self.least.clone(), ..self },
            false => self,
        }
    }

    pub fn title(&self) -> Title {
        Title { is_compound: matches!(self.kind, PhraseKind::Open(_)), ..Title::word(&self.best) }
    }

    /// Its two wordings, in brackets if `needs_brackets` says so of its sign.
    fn operand(&self, needs_brackets: impl Fn(&str) -> bool) -> [String; 2] {
        [&self.best, &self.least].map(|text| match self.kind {
            PhraseKind::Open(sign) if text != GAP && needs_brackets(sign) => format!("({text})"),
            _ => text.clone(),
        })
    }

    /// `masked_fill(…)`
    pub fn call(callee: &str, arguments: &[Self]) -> Self {
        let called = |inner: &str| format!("{callee}({inner})");
        let least = called(if arguments.is_empty() { "" } else { GAP });
        Self::choose(
            listings(arguments).iter().map(|inner| called(inner)),
            least,
            PhraseKind::Closed,
        )
    }

    pub fn method(&self, name: &str, arguments: &[Self]) -> Self {
        let owners = self.operand(|_| true).into_iter().filter(|owner| owner != GAP);
        let wordings = owners.map(|owner| Self::call(&format!("{owner}.{name}"), arguments).best);
        Self::choose(wordings, format!("{name}({GAP})"), PhraseKind::Closed)
    }

    pub fn attribute(&self, name: &str) -> Self {
        self.followed_by(&[format!(".{name}")], self.kind == PhraseKind::Name)
    }

    pub fn index(&self, index: &Self) -> Self {
        self.followed_by(&[&index.best, GAP].map(|inner| format!("[{inner}]")), false)
    }

    fn followed_by(&self, ends: &[String], is_name: bool) -> Self {
        let owners =
            self.operand(|_| true).map(|own| if own == GAP { format!("({GAP})") } else { own });
        let least = format!("{}{}", owners[1], ends[ends.len() - 1]);
        let wordings =
            owners.iter().cartesian_product(ends).map(|(own, end)| format!("{own}{end}"));
        Self::choose(wordings, least, if is_name { PhraseKind::Name } else { PhraseKind::Closed })
    }

    /// `dim=-1`
    pub fn keyword(&self, keyword: &str) -> Self {
        Self::literal(&format!("{keyword}={}", self.best))
    }

    pub fn list([open, close]: [char; 2], items: &[Self]) -> Self {
        let wordings = listings(items).into_iter().map(|inner| format!("{open}{inner}{close}"));
        Self::choose(wordings, format!("{open}{GAP}{close}"), PhraseKind::Closed)
    }

    pub fn after(&self, sign: &str) -> Self {
        let [best, least] = self.operand(|_| true).map(|own| format!("{sign}{own}"));
        Self::choose([best], least, PhraseKind::Open(""))
    }

    /// Joins two phrases with an operator. If only one side has room, a name is kept. Of two names
    /// the right is kept, since that is where weights stand.
    pub fn between(sign: &'static str, left: &Self, right: &Self) -> Self {
        let is_chained =
            |inner: &str| inner == sign && sign != "**" && rank(sign) != Some(COMPARING);
        let lefts = left.operand(|inner| rank(inner) <= rank(sign) && !is_chained(inner));
        let rights = right.operand(|inner| rank(inner) <= rank(sign));
        let joined = |a: &str, b: &str| format!("{a} {sign} {b}");
        let both = lefts.iter().cartesian_product(&rights).map(|(a, b)| joined(a, b));
        let is_word = right.best.starts_with(char::is_alphabetic);
        let one = match right.kind == PhraseKind::Name && is_word || left.is_gap() {
            true => rights.each_ref().map(|own| joined(GAP, own)),
            false => lefts.each_ref().map(|own| joined(own, GAP)),
        };
        let phrase =
            Self::choose(both.chain([one[0].clone()]), one[1].clone(), PhraseKind::Open(sign));
        Self { least: GAP.into(), ..phrase }
    }
}

/// How tightly an operator binds. Anything that is not one of Python's binds least.
fn rank(sign: &str) -> Option<usize> {
    let tightest: [&[&str]; 2] = [&[""], &["**"]];
    PRECEDENCE.iter().chain(&tightest).position(|equals| equals.contains(&sign))
}

fn fits(text: &str) -> bool {
    text.chars().count() <= ROOM
}

/// The wordings of a list, longest first: all the items, all of them briefly, and the first alone.
fn listings(items: &[Phrase]) -> Vec<String> {
    let all = |wording: fn(&Phrase) -> &String| {
        let wordings = items.iter().take(ROOM).map(wording);
        wordings.dedup_by(|a, b| *a == GAP && *b == GAP).join(", ")
    };
    let mut listings = vec![all(|item| &item.best), all(|item| &item.least)];
    if let [first @ Phrase { kind: PhraseKind::Name, .. }, _, ..] = items
        && first.best.starts_with(char::is_alphabetic)
    {
        listings.push(format!("{}, {GAP}", first.best));
    }
    listings
}
