//! What the page's worker calls. None of it is public API.

use js_sys::Uint8ClampedArray;
use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use web_sys::ImageData;

use super::columns::CellColumns;
use super::programs::{CodeStepper, Survey};
use super::trainer::TrainerHandle;
use super::{TensorHandle, from_js, to_js, to_js_in_bulk};
use crate::code::{Code, Converted};
use crate::compare::{self, Comparer, Comparison, Finding, Observation, PastedCall};
use crate::error::{At, Result, refuse};
use crate::exercise::{self, Budget, Exercise, MarkedPlacement, Puzzle, Question, Task, Verdict};
use crate::explain::{
    CellRef, Colouring, CostReport, Ends, ExchangeReport, Explainer, InSight, Layer, LayerReport,
    Listing, MemoryReport, Overview, PassRef, Raster, StepsReport, TileReport, Trace, Window,
};
use crate::formats::{self, SavedFormat, TypedTensor};
use crate::frameworks::Rules;
use crate::rounding::Bounded;
use crate::scene::{Scene, Trainer, Upgrade, json, run};

/// A scene's large tensors, which are handed over apart so that they stay in wasm while the rest is
/// edited.
#[wasm_bindgen]
pub struct Inputs(json::Supplied);

#[wasm_bindgen]
impl Inputs {
    #[wasm_bindgen(constructor)]
    pub fn new(x: &TensorHandle) -> Self {
        Self(json::Supplied { input: Some(x.0.clone()), ..Default::default() })
    }

    /// For code that makes its own x, or has none.
    #[wasm_bindgen(js_name = withoutX)]
    pub fn without_x() -> Self {
        Self(json::Supplied::default())
    }

    pub fn add(&mut self, name: String, tensor: &TensorHandle) {
        self.0.tensors.push((name, tensor.0.clone()));
    }

    /// Code that fails will give the scene of what ran before.
    #[wasm_bindgen(js_name = endAtError)]
    pub fn end_at_error(&mut self) {
        self.0.ends_at_error = true;
    }

    /// Code that trains will keep its run there, and will not be run to its end unless that comes soon.
    #[wasm_bindgen(js_name = keepIn)]
    pub fn keep_in(&mut self, trainer: &TrainerHandle) {
        (self.0.trainer, self.0.is_hurried) = (trainer.0.clone(), true);
    }

    pub fn run(self, scene: &str) -> Result<Session> {
        let trainer = self.0.trainer.clone();
        let run = run(&self.scene(scene)?)?;
        run.check_values().map(|()| Session(Explainer::new(run), trainer))
    }

    /// For a scene with shapes alone, which has no session.
    pub fn survey(self, scene: &str) -> Result<Survey> {
        run(&self.scene(scene)?).map(Survey)
    }

    /// A scene as a program. It needs no session, since the scene may be one that is refused.
    pub fn code(self, scene: &str, library: Ts<Rules>) -> Result<Ts<Code>> {
        to_js(crate::code::code(&self.scene(scene)?, from_js(&library)?)?)
    }

    /// It is given even for a scene that is refused.
    pub fn upgrade(self, scene: &str) -> Result<Ts<Upgrade>> {
        to_js_in_bulk(json::opened(json::parse(scene)?, self.0).0)
    }

    fn scene(self, text: &str) -> Result<Scene> {
        json::scene(json::parse(text)?, self.0)
    }
}

/// An output that someone got elsewhere.
#[wasm_bindgen]
pub struct Output(Observation);

#[wasm_bindgen]
impl Output {
    #[wasm_bindgen(js_name = fromText)]
    pub fn from_text(text: &str) -> Result<Self> {
        Observation::of_text(text).map(Self)
    }

    /// `text` is the start of the text that the cells were read from, if they were.
    #[wasm_bindgen(js_name = fromCells)]
    pub fn from_cells(cells: TensorHandle, text: Option<String>) -> Result<Self> {
        Ok(Self(match text {
            Some(text) => Observation::of_printed(cells.0, &text)?,
            None => Observation::of_cells(cells.0),
        }))
    }

    /// Notes the cells that it was made from, for the scene's input of this name. Without bounds,
    /// they are as a runtime reported them.
    #[wasm_bindgen(js_name = madeFrom)]
    pub fn made_from(
        &mut self,
        name: String,
        cells: TensorHandle,
        bounds: Option<TensorHandle>,
    ) -> Result<()> {
        let input = match bounds {
            Some(bounds) => Bounded { cells: cells.0, bounds: Some(bounds.0) },
            None => Bounded::reported(cells.0)?,
        };
        self.0.inputs.push((name, input));
        Ok(())
    }
}

#[derive(Serialize, Tsify)]
pub struct BrokenCell {
    tensor: String,
    offset: usize,
}

#[derive(Serialize, Tsify)]
pub struct MarkedPuzzle(Question, Verdict);

#[derive(Serialize, Tsify)]
pub struct MarkedBudget(Question, MarkedPlacement);

/// One scene, run and ready for questions.
#[wasm_bindgen]
pub struct Session(pub(super) Explainer, pub(super) Trainer);

#[wasm_bindgen]
impl Session {
    pub fn stepper(&self) -> Result<CodeStepper> {
        self.0.run.scene().stepper(&self.1).map(CodeStepper)
    }

    /// What one of the code's functions makes of a text, with this iteration's weights.
    pub fn call(&self, function: &str, text: &str) -> Result<String> {
        self.0.run.scene().call(&self.1, function, text)
    }

    pub fn overview(&self) -> Result<Ts<Overview>> {
        to_js(self.0.overview()?)
    }

    pub fn listing(&self) -> Result<Option<Ts<Listing>>> {
        self.0.run.listing().map(to_js_in_bulk).transpose()
    }

    #[wasm_bindgen(js_name = firstNan)]
    pub fn first_nan(&self) -> Result<Option<String>> {
        self.0.first_nan()
    }

    #[wasm_bindgen(js_name = firstBroken)]
    pub fn first_broken(&self, is_infinite: bool) -> Result<Option<Ts<BrokenCell>>> {
        let found = self.0.first_broken(is_infinite)?;
        found.map(|(tensor, offset)| to_js(BrokenCell { tensor, offset })).transpose()
    }

    pub fn layer(&self, layer: Ts<Layer>) -> Result<Ts<LayerReport>> {
        to_js_in_bulk(self.0.layer_report(&from_js(&layer)?)?)
    }

    #[wasm_bindgen(js_name = asCode)]
    pub fn as_code(&self) -> Result<Ts<Converted>> {
        to_js(crate::code::as_code(&self.0.run)?)
    }

    /// The scene's code, with `options` as JSON for one of its steps.
    pub fn rewritten(&self, step: usize, options: &str) -> Result<String> {
        let options = json::step(json::parse(options)?).at(format_args!("steps[{step}]"))?;
        crate::code::rewritten(&self.0.run, step, options)
    }

    pub fn puzzle(&self, calls: Option<Vec<String>>, answer: &str) -> Result<Ts<MarkedPuzzle>> {
        let puzzle = Puzzle { scene: &self.0, calls };
        to_js(MarkedPuzzle(puzzle.question()?, puzzle.mark(answer)))
    }

    /// What goes in each of an exercise's boxes.
    pub fn key(&self, task: Ts<Task>) -> Result<Vec<String>> {
        exercise::key(&self.0, from_js(&task)?)
    }

    #[wasm_bindgen(js_name = checkKey)]
    pub fn check_key(&self, task: Ts<Task>, calls: Option<Vec<String>>) -> Result<()> {
        exercise::check_key(&self.0, from_js(&task)?, calls)
    }

    pub fn cells(&self, window: Ts<Window>, task: Option<Ts<Task>>) -> Result<Ts<CellColumns>> {
        let window = from_js(&window)?;
        let mut cells = self.0.cells(&window)?;
        if let Some(task) = task.as_ref().map(from_js).transpose()? {
            Exercise { scene: &self.0 }.with_digits(
                task,
                &window.tensor,
                &window.ranges,
                &mut cells,
            )?;
        }
        to_js(CellColumns::of(&cells))
    }

    pub fn largest(&self, window: Ts<Window>, count: usize) -> Result<Vec<usize>> {
        self.0.largest(&from_js(&window)?, count)
    }

    /// `palette` holds 256 RGBA colours.
    pub fn raster(
        &self,
        window: Ts<Window>,
        columns: usize,
        width: usize,
        height: usize,
        palette: &[u8],
    ) -> Result<ImageData, JsValue> {
        let raster =
            self.0.raster(&from_js(&window)?, columns, [width, height], colours(palette)?)?;
        image_data(&raster)
    }

    /// With `ids`, it lights only those tensors. Asking again about the same cell is quick.
    pub fn trace(
        &self,
        cell: Ts<CellRef>,
        ids: Option<Vec<usize>>,
        sight: Option<Ts<InSight>>,
    ) -> Result<Ts<Trace>> {
        let sight = sight.as_ref().map(from_js).transpose()?.unwrap_or_default();
        to_js_in_bulk(self.0.trace(&from_js(&cell)?, ids.as_deref(), &sight)?)
    }

    pub fn tiles(&self, tensor: &str) -> Result<Ts<TileReport>> {
        to_js_in_bulk(self.0.tile_report(tensor)?)
    }

    pub fn memory(&self, pass: Ts<PassRef>) -> Result<Ts<MemoryReport>> {
        to_js(self.0.memory_report(from_js(&pass)?)?)
    }

    pub fn steps(
        &self,
        pass: Ts<PassRef>,
        shown: usize,
        colouring: Ts<Colouring>,
        limit: Option<f64>,
    ) -> Result<Ts<StepsReport>> {
        to_js(self.0.steps_report(from_js(&pass)?, shown, from_js(&colouring)?, limit)?)
    }

    pub fn exchange(&self, pass: Ts<PassRef>) -> Result<Ts<ExchangeReport>> {
        to_js_in_bulk(self.0.exchange_report(from_js(&pass)?)?)
    }

    #[wasm_bindgen(js_name = traceExchange)]
    pub fn trace_exchange(&self, pass: Ts<PassRef>, ends: Ts<Ends>) -> Result<Ts<Trace>> {
        to_js(self.0.trace_exchange(from_js(&pass)?, from_js(&ends)?)?)
    }

    /// Of the scene's own placement, or of another that is given as JSON.
    pub fn cost(&self, with_gradients: bool, placement: Option<String>) -> Result<Ts<CostReport>> {
        let Some(placement) = placement else { return to_js(self.0.cost_report(with_gradients)?) };
        let placed = self.0.run.placed(json::placements(json::read(json::parse(&placement)?)?)?)?;
        to_js(Explainer::new(placed).cost_report(with_gradients)?)
    }

    pub fn budget(&self, answers: Vec<String>) -> Result<Ts<MarkedBudget>> {
        let budget = Budget { scene: &self.0 };
        to_js_in_bulk(MarkedBudget(budget.question()?, budget.mark(&answers)?))
    }

    pub fn dissenters(&self, step: usize) -> Result<Vec<String>> {
        Comparer { scene: &self.0 }.dissenters(step)
    }

    pub fn comparison(&self, step: usize) -> Result<Ts<Comparison>> {
        to_js(Comparer { scene: &self.0 }.comparison(step)?)
    }

    pub fn pasted(&self, step: usize, text: &str) -> Result<Ts<PastedCall>> {
        to_js_in_bulk(Comparer { scene: &self.0 }.pasted(step, text)?)
    }

    /// `tolerance` is JSON, so that an error in it has a path.
    pub fn observe(&self, step: usize, observed: &Output, tolerance: &str) -> Result<Ts<Finding>> {
        to_js(Comparer { scene: &self.0 }.observe(
            step,
            &observed.0,
            json::read(json::parse(tolerance)?)?,
        )?)
    }

    pub fn question(&self, task: Ts<Task>) -> Result<Ts<Question>> {
        to_js(Exercise { scene: &self.0 }.question(from_js(&task)?)?)
    }

    pub fn mark(&self, task: Ts<Task>, answers: Vec<String>) -> Result<Vec<Ts<Verdict>>> {
        Exercise { scene: &self.0 }
            .mark_answers(from_js(&task)?, &answers)?
            .into_iter()
            .map(to_js)
            .collect()
    }

    pub fn hint(&self, task: Ts<Task>, cell: Ts<CellRef>) -> Result<Ts<Trace>> {
        to_js(Exercise { scene: &self.0 }.hint(from_js(&task)?, &from_js(&cell)?)?)
    }

    /// The parts of the scene that another problem replaces, as JSON.
    pub fn another(&self, task: Ts<Task>, draw: u32) -> Result<String> {
        Ok(exercise::another(&self.0, from_js(&task)?, draw)?.to_string())
    }

    /// A window onto the first two axes of a height × width × channel tensor, in its own colours.
    pub fn photo(
        &self,
        window: Ts<Window>,
        width: usize,
        height: usize,
    ) -> Result<ImageData, JsValue> {
        image_data(&self.0.photo(&from_js(&window)?, [width, height])?)
    }

    /// A tensor as the bytes of a file.
    pub fn file(&self, tensor: &str, format: Ts<SavedFormat>) -> Result<Vec<u8>> {
        formats::to_file(&self.0.tensor(tensor)?, from_js(&format)?)
    }

    #[wasm_bindgen(js_name = isEditable)]
    pub fn is_editable(&self, tensor: &str) -> bool {
        self.0.tensor(tensor).is_ok_and(|tensor| formats::is_editable(&tensor))
    }

    /// A tensor as editable text, unless it is too large for that.
    pub fn text(&self, tensor: &str) -> Option<String> {
        self.0.tensor(tensor).and_then(|tensor| formats::to_text(&tensor)).ok()
    }

    pub fn edited(&self, tensor: &str, offset: usize, text: &str) -> Result<Ts<TypedTensor>> {
        to_js(formats::edited(&self.0.tensor(tensor)?, offset, text)?)
    }
}

/// Copied out, since an `ImageData` made from a slice would go on pointing into wasm memory.
fn image_data(raster: &Raster) -> Result<ImageData, JsValue> {
    let pixels = Uint8ClampedArray::from(raster.pixels.as_flattened());
    ImageData::new_with_js_u8_clamped_array(&pixels, raster.width as u32)
}

fn colours(palette: &[u8]) -> Result<&[[u8; 4]; 256]> {
    match bytemuck::try_from_bytes(palette) {
        Ok(colours) => Ok(colours),
        Err(_) => refuse!("a palette has 256 RGBA colours"),
    }
}

#[wasm_bindgen]
impl TensorHandle {
    #[wasm_bindgen(js_name = fromText)]
    pub fn from_text(text: &str) -> Result<Self> {
        formats::from_text(text)?.build().map(Self)
    }

    /// None if it is too large to edit as text.
    pub fn text(&self) -> Option<String> {
        formats::to_text(&self.0).ok()
    }
}

/// The frameworks that disagree on the scene of a model's node.
#[wasm_bindgen]
pub fn dissenters(scene: &str) -> Result<Vec<String>> {
    compare::dissenters(&json::scene(json::parse(scene)?, Default::default())?)
}

#[wasm_bindgen(js_name = checkPage)]
pub fn check_page(scene: &str, task: Option<Ts<Task>>) -> Result<()> {
    let task = task.as_ref().map(from_js).transpose()?;
    // A lesson has many pages, so one that asks nothing is not trained until it is shown.
    let (mut scene, is_hurried) = (json::parse(scene)?, task.is_none());
    if let Some(named) =
        scene.as_object_mut().filter(|_| is_hurried).and_then(|own| own.remove("iteration"))
    {
        json::position(named).at("iteration")?;
    }
    exercise::check_page(
        &json::scene(scene, json::Supplied { is_hurried, ..Default::default() })?,
        task,
    )
}
