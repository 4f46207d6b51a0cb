//! Lets the page show how far long work has got.

use std::cell::Cell;

use serde::Serialize;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(tag = "stage", rename_all = "lowercase")]
pub enum Progress {
    /// The code is running. `printed` is the last line that it printed.
    Code {
        line: usize,
        statements: f64,
        printed: String,
    },
    Steps {
        done: usize,
        total: usize,
    },
}

/// A watcher is called very often, and asks for the progress only when it wants to show it.
pub type Watcher = fn(&dyn Fn() -> Progress);

thread_local!(pub static WATCHER: Cell<Option<Watcher>> = const { Cell::new(None) });

pub fn report(progress: impl Fn() -> Progress) {
    if let Some(watcher) = WATCHER.get() {
        watcher(&progress);
    }
}
