//! What people call a tensor.

use super::notation;

/// A path of up to this many letters is never cut.
const SHORT_PATH: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Title {
    /// Such as `blocks[0].attention.qkv.weight`, `att′` or `q @ k.T`.
    pub whole: String,
    /// The most telling end of the title, such as `qkv.weight`.
    pub brief: String,
    /// What `brief` leaves out, or else the module that the tensor is made in. It may be empty.
    pub within: String,
    /// Whether it needs brackets before an index.
    pub is_compound: bool,
}

impl Title {
    pub fn word(text: &str) -> Self {
        Self { whole: text.into(), brief: text.into(), ..Self::default() }
    }

    /// The title for a path. A long path's brief form is its last two parts. Text that is no path
    /// stays whole.
    pub fn path(path: &str) -> Self {
        let is_compound = outside_brackets(path).any(|(_, letter)| letter == ' ');
        match dots(path)[..] {
            [.., dot, _] if !is_compound && path.chars().count() > SHORT_PATH => Self {
                brief: path[dot + 1..].into(),
                within: path[..dot].into(),
                ..Self::word(path)
            },
            _ => Self { is_compound, ..Self::word(path) },
        }
    }

    /// Puts `text`, which is one of the title's forms, in brackets if it needs them before an index
    /// or beside an operator.
    pub fn enclosed(&self, text: &str) -> String {
        if self.is_compound { format!("({text})") } else { text.into() }
    }

    /// `(q @ k.T)[0,1]`
    pub fn cell(&self, index: &[usize]) -> String {
        notation::cell(&self.enclosed(&self.whole), index)
    }

    /// The title with a prime or a number after it.
    pub fn marked(&self, mark: &str) -> Self {
        self.reworded(|text| format!("{text}{mark}"))
    }

    /// `dx`, `d qkv.weight` or `d(q @ k.T)`. With `is_apart`, even a variable is in brackets.
    pub fn gradient(&self, is_apart: bool) -> Self {
        let is_part = |letter: char| letter.is_alphanumeric() || "_′″‴".contains(letter);
        Self { is_compound: self.is_compound || is_apart, ..self.clone() }.reworded(|text| {
            let is_joined = text.starts_with('(') || text.chars().all(is_part);
            format!("d{}{text}", if is_joined { "" } else { " " })
        })
    }

    fn reworded(&self, reword: impl Fn(&str) -> String) -> Self {
        let [whole, brief] = [&self.whole, &self.brief].map(|text| reword(&self.enclosed(text)));
        Self { whole, brief, within: self.within.clone(), is_compound: false }
    }
}

/// What to call tensors that appear together. Each gets its usual title, unless another has the
/// same one.
pub fn told_apart(titles: &[&Title], is_brief: bool) -> Vec<String> {
    let wanted = |own: &Title| own.enclosed(if is_brief { &own.brief } else { &own.whole });
    let mut words: Vec<String> = vec![];
    for &own in titles {
        let mut namesakes = titles.iter().filter(|other| wanted(other) == wanted(own));
        let mut word = match namesakes.any(|other| other.within != own.within) {
            true if own.brief != own.whole => own.whole.clone(),
            true if !own.within.is_empty() => format!("({} in {})", own.whole, own.within),
            _ => wanted(own),
        };
        while words.contains(&word) {
            word.push('′');
        }
        words.push(word);
    }
    words
}

/// Where the parts of a path meet. An index stays with its list, as in `layer.0`.
pub fn dots(path: &str) -> Vec<usize> {
    let begins_a_part = |at: usize| path[at..].starts_with(|next: char| !next.is_ascii_digit());
    let dots = outside_brackets(path).filter(|&(at, own)| own == '.' && begins_a_part(at + 1));
    dots.map(|(at, _)| at).collect()
}

fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |&(_, letter)| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        depth == 0
    })
}
