//! What the Learning panel asks for, and tables as data to learn from.

use tsify::Ts;
use wasm_bindgen::prelude::wasm_bindgen;

use super::session::Session;
use super::{from_js, to_js, to_js_in_bulk};
use crate::error::Result;
use crate::formats::{self, Edges, LabelJudge, Records};
use crate::learning::{Learner, LearningPictures};

/// It serves one program, whose axes it keeps steady.
#[wasm_bindgen(js_name = Learner)]
#[derive(Default)]
pub struct LearnerHandle(Learner);

#[wasm_bindgen(js_class = Learner)]
impl LearnerHandle {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = hasSomething)]
    pub fn has_something(&mut self, session: &Session) -> bool {
        // The panel then shows the error.
        self.0.has_something(&session.0).unwrap_or(true)
    }

    pub fn pictures(&mut self, session: &Session) -> Result<Ts<LearningPictures>> {
        let history = |key| {
            let kept = session.1.with(|training| training.history(key)).unwrap_or_default();
            kept.into_iter().map(|(iteration, value, _)| (iteration, value)).collect()
        };
        to_js(self.0.pictures(&session.0, &history)?)
    }
}

#[wasm_bindgen(js_name = readRecords)]
pub fn read_records(text: &str, edges: Ts<Edges>) -> Result<Ts<Records>> {
    to_js_in_bulk(formats::read_records(text, LabelJudge::new(from_js(&edges)?, true))?)
}
