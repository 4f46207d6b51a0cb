//! Puts titles into lines of arithmetic, and says which of their words are cells.
//!
//! Operators write a tensor as a mention, since only the whole text shows how much room a title has
//! and which others it must be told from.

use itertools::Itertools;
use serde::Serialize;

use super::{CellRef, Explainer, Subject, Trace};
use crate::writing::{Title, mention, mentions, told_apart};

/// In a line with more letters than this, paths are shortened to their ends.
const ROOMY_LINE: usize = 100;
/// In such a line, a repeated title with more letters than this is written out only once.
const REPEATED_WORD: usize = 14;

/// A stretch of a line.
#[derive(Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Term {
    pub text: String,
    /// None for the text between cells.
    pub cell: Option<CellRef>,
    /// A number that the cells of one summand share.
    pub tie: usize,
}

impl Explainer {
    /// A placeholder for a tensor in a line, which [`Self::written`] later replaces with its title.
    pub fn mention(&self, subject: Subject) -> String {
        match self.exists(subject) {
            true => mention(&self.name(subject)),
            false => self.name(subject),
        }
    }

    /// A trace that has these lines, and lights nothing.
    pub fn written(&self, lines: &[String]) -> Trace {
        let pieces = lines.iter().map(|line| mentions(line)).collect_vec();
        let all = pieces.iter().flat_map(|(_, rest)| rest).map(|&(name, _)| name);
        let names = all.unique().collect_vec();
        let title = |name| self.named(name).map_or(Title::word(name), |own| self.title(own));
        let titles = names.iter().map(|name| title(name)).collect_vec();
        let [whole, brief] =
            [false, true].map(|is_brief| told_apart(&titles.iter().collect_vec(), is_brief));
        let text = |terms: &Vec<Term>| terms.iter().map(|term| &term.text).join("");
        let place = |name: &str| names.iter().position(|&own| own == name).unwrap_or(0);
        let line = |(start, rest): &(&str, Vec<(&str, &str)>)| {
            let with = |words: Vec<&str>| {
                terms(
                    start,
                    rest.iter().zip(words).map(|(&(name, after), word)| (name, word, after)),
                )
            };
            let roomy = with(rest.iter().map(|(name, _)| &whole[place(name)][..]).collect());
            if text(&roomy).chars().count() <= ROOMY_LINE {
                return roomy;
            }
            let mut words = rest.iter().map(|(name, _)| &brief[place(name)][..]).collect_vec();
            let counts = words.iter().copied().counts();
            let repeated = words.iter().copied().filter(|word| counts[word] > 2);
            let longest = repeated.max_by_key(|word| word.chars().count());
            if let Some(long) = longest.filter(|word| word.chars().count() > REPEATED_WORD) {
                let later = words.iter_mut().zip(rest).filter(|(word, _)| **word == long).skip(1);
                for (word, (name, _)) in later {
                    let is_gradient = matches!(self.named(name), Ok(Subject::Gradient(_)));
                    *word = if is_gradient { "d(…)" } else { "(…)" };
                }
            }
            with(words)
        };
        let terms = pieces.iter().map(line).collect_vec();
        Trace { lines: terms.iter().map(text).collect(), terms, ..Trace::default() }
    }
}

/// Cuts a line into terms. Each mention comes with its tensor's name, its title, and the text up to
/// the next mention.
fn terms<'a>(
    start: &str,
    mentions: impl Iterator<Item = (&'a str, &'a str, &'a str)>,
) -> Vec<Term> {
    let (mut terms, mut between, mut tie) = (vec![], start.to_string(), 0);
    for (name, word, after) in mentions {
        let Some((index, length)) = index_at_start(after) else {
            between.extend([word, after]);
            continue;
        };
        let parts_summands =
            between.starts_with(" + ") || between.starts_with(", ") || between.contains(" and ");
        tie += usize::from(terms.len() > 2 && parts_summands);
        let (text, cell) =
            (format!("{word}{}", &after[..length]), CellRef { tensor: name.into(), index });
        terms.push(Term {
            text: std::mem::replace(&mut between, after[length..].into()),
            cell: None,
            tie,
        });
        terms.push(Term { text, cell: Some(cell), tie });
    }
    terms.push(Term { text: between, cell: None, tie });
    terms
}

/// Reads an index such as `[1,2]` at the start of a text, and gives its length too. A lane such as
/// `[1,:]` is no index.
fn index_at_start(text: &str) -> Option<(Vec<u32>, usize)> {
    let (inner, _) = text.strip_prefix('[')?.split_once(']')?;
    Some((inner.split(',').map(|part| part.parse().ok()).collect::<Option<_>>()?, inner.len() + 2))
}
