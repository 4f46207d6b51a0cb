//! What stands around a printed value in a console: prompts, and the label that was printed with it.

use std::borrow::Cow;

use itertools::Itertools;

use super::prints::starts_of_prints;
use crate::error::{Result, refuse};

/// What follows a prompt such as `In [3]:`.
fn after_prompt<'t>(line: &'t str, word: &str) -> Option<&'t str> {
    let rest = line.trim_start().strip_prefix(word)?.trim_start().strip_prefix('[')?;
    let (count, rest) = rest.split_once("]:")?;
    count.chars().all(|c| c.is_ascii_digit() || c == ' ').then_some(rest)
}

fn is_typed(line: &str) -> bool {
    after_prompt(line, "In").is_some() || line.starts_with(">>>")
}

/// Blanks what was typed in IPython or Python, and IPython's `Out[3]:`. Lines keep their numbers.
pub fn without_prompts(text: &str) -> Result<Cow<'_, str>> {
    if !text.contains("]:") && !text.contains(">>>") {
        return Ok(text.into());
    }
    let (mut lines, mut outputs, mut is_typing, mut is_new) = (vec![], 0, false, true);
    for line in text.lines() {
        let result = after_prompt(line, "Out");
        is_typing = is_typed(line) || (is_typing && line.trim_start().starts_with("..."));
        let kept = if is_typing { "" } else { result.unwrap_or(line) };
        is_new |= is_typing || result.is_some();
        if !kept.trim().is_empty() && std::mem::take(&mut is_new) {
            outputs += 1;
        }
        lines.push(kept);
    }
    if outputs > 1 {
        refuse!("this holds {outputs} outputs; paste one of them");
    }
    Ok(lines.join("\n").into())
}

/// The label of `print("logits:", x)`, and the text without it. Lines keep their numbers.
pub fn split_label(text: &str) -> Option<(&str, String)> {
    let is_one_line = !text.trim().contains('\n');
    if !text.trim_start().starts_with(char::is_alphabetic) {
        return None;
    }
    let start = if text.trim_end().ends_with([']', ')', '>']) {
        // Unlike the brackets of `x[0]` or `mass [kg]`, a list's stand apart and hold no word.
        let is_list = |&at: &usize| {
            let inner = text[at..].trim_start_matches(['[', ' ']);
            let word = inner.split([' ', ',', ']']).next().unwrap_or(inner);
            text[..at].ends_with([' ', '\n', ':', '='])
                && (!word.starts_with(char::is_alphabetic)
                    || word.contains('(')
                    || super::number(word, 0).is_ok())
        };
        let list = text.match_indices('[').map(|(at, _)| at).find(is_list);
        list.into_iter().chain(starts_of_prints(text).next()).min()?
    } else {
        text.rfind([':', '=']).filter(|_| is_one_line && !text.contains(['[', '(']))? + 1
    };
    let label = text[..start].trim();
    // Rows of numbers are not a label.
    let is_label = !label.is_empty()
        && label
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with(char::is_alphabetic));
    is_label.then(|| (label, text[..start].matches('\n').chain([&text[start..]]).join("")))
}
