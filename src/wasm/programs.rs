//! What the page's worker asks about code that is long, large or looked at line by line.

use std::cell::{Cell, RefCell};

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use super::{to_js, to_js_in_bulk};
use crate::error::Result;
use crate::explain::Listing;
use crate::progress::{Progress, WATCHER};
use crate::scene::Run;
use crate::script::{Moment, Stepper};
use crate::tensor::DType;
use crate::writing::Title;

/// Calls `show` a few times a second while a scene is being run.
#[wasm_bindgen(js_name = watchProgress)]
pub fn watch_progress(
    #[wasm_bindgen(unchecked_param_type = "(progress: Progress) => void")] show: js_sys::Function,
) {
    const PAUSE_MS: f64 = 150.0;
    thread_local! {
        static SHOW: RefCell<Option<js_sys::Function>> = const { RefCell::new(None) };
        static SHOWN_AT: Cell<f64> = const { Cell::new(0.0) };
    }
    SHOW.set(Some(show));
    WATCHER.set(Some(|progress: &dyn Fn() -> Progress| {
        let now = js_sys::Date::now();
        if now - SHOWN_AT.get() >= PAUSE_MS
            && let Ok(progress) = to_js(progress())
        {
            SHOWN_AT.set(now);
            SHOW.with_borrow(|show| {
                show.as_ref()?.call1(&JsValue::NULL, &progress.js_value()).ok()
            });
        }
    }));
}

/// A scene with shapes alone.
#[wasm_bindgen]
pub struct Survey(pub(super) Run);

#[derive(Serialize, Tsify)]
pub struct Shaped {
    name: String,
    title: String,
    brief: String,
    within: String,
    dtype: DType,
    shape: Vec<usize>,
}

#[wasm_bindgen]
impl Survey {
    pub fn listing(&self) -> Result<Option<Ts<Listing>>> {
        self.0.listing().map(to_js_in_bulk).transpose()
    }

    /// By id.
    pub fn tensors(&self) -> Result<Vec<Ts<Shaped>>> {
        let (run, topology) = (&self.0, self.0.topology());
        let shaped = |id: usize| {
            let Title { whole: title, brief, within, .. } = run.titles().value(id).clone();
            let name = topology.names[id].clone();
            to_js(Shaped {
                name,
                title,
                brief,
                within,
                dtype: run.dtype(id)?,
                shape: run.shape(id)?.into(),
            })
        };
        topology.tensors().map(shaped).collect()
    }

    pub fn stepper(&self) -> Result<CodeStepper> {
        self.0.scene().stepper(&Default::default()).map(CodeStepper)
    }
}

#[wasm_bindgen]
pub struct CodeStepper(pub(super) Stepper);

#[wasm_bindgen]
impl CodeStepper {
    #[wasm_bindgen(js_name = stopAt)]
    pub fn stop_at(&self, offset: usize, near: usize) -> Option<usize> {
        self.0.stop_at(offset, near)
    }

    pub fn moment(&mut self, stop: usize) -> Result<Ts<Moment>> {
        to_js(self.0.moment(stop)?)
    }
}
