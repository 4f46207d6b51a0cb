//! Removes the prompts and fences that consoles, notebooks and chats put around code.

use crate::error::{Result, refuse};

/// These set up a notebook or time a line, and change no variable.
const IDLE_MAGICS: [&str; 11] = [
    "matplotlib",
    "config",
    "load_ext",
    "reload_ext",
    "autoreload",
    "pip",
    "conda",
    "timeit",
    "capture",
    "tensorflow_version",
    "watermark",
];

/// The length of the prompt that starts a line, if one does.
pub fn prompt(line: &str) -> Option<usize> {
    let rest = line.trim_start_matches([' ', '\u{feff}']);
    let numbered = || {
        let after =
            rest.strip_prefix("In [")?.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        after.strip_prefix("]:")
    };
    let continued = || {
        rest.strip_prefix("...")
            .filter(|after| after.is_empty() || after.starts_with(char::is_whitespace))
    };
    let after = rest
        .strip_prefix(">>>")
        .or_else(numbered)
        .or(rest.strip_prefix("...:"))
        .or_else(continued)?;
    Some(line.len() - after.strip_prefix(' ').unwrap_or(after).len())
}

pub fn is_from_a_console(text: &str) -> bool {
    let mut lines = text.lines().map(|line| line.trim_start_matches([' ', '\u{feff}']));
    // A docstring's examples have prompts too.
    let first = lines.find(|line| {
        line.contains("\"\"\"")
            || line.contains("'''")
            || !line.starts_with("...") && prompt(line).is_some()
    });
    first.is_some_and(|line| prompt(line).is_some())
}

/// Whether a console's line with no prompt is what the statement before it printed.
pub fn is_output(line: &str, before: &str) -> bool {
    let is_target = |text: &str| {
        text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && text.chars().all(|c| c.is_alphanumeric() || "_,. []:".contains(c))
    };
    let assigns = [" = ", " += ", " -= ", " *= ", " /= "]
        .iter()
        .any(|sign| line.split_once(sign).is_some_and(|(target, _)| is_target(target)));
    let is_code =
        assigns || ["import ", "from ", "print("].iter().any(|word| line.starts_with(word));
    !is_code || before.contains("print(")
}

/// How much of a line that starts with `%`, `!` or a code fence is not Python.
pub fn decoration(line: &str) -> Result<usize> {
    let Some(magic) = line.strip_prefix('%') else { return Ok(line.len()) };
    let magic = magic.trim_start_matches('%');
    match magic.split_whitespace().next().unwrap_or_default() {
        "time" => Ok(line.len() - magic.trim_start()["time".len()..].trim_start().len()),
        idle if IDLE_MAGICS.contains(&idle) => Ok(line.len()),
        other => {
            refuse!(as Unmodelled, "%{other:.30} is a notebook's command, which is not run here")
        }
    }
}
