//! What the page's worker calls. None of it is public API.

use js_sys::Uint8ClampedArray;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};
use web_sys::ImageData;

use super::columns::CellColumns;
use super::{TensorHandle, to_js};
use crate::compare::{self, Comparer, Observation};
use crate::error::{At, Error, Result, refuse};
use crate::exercise::{self, Budget, Exercise, Puzzle};
use crate::explain::{self, Explainer, Raster};
use crate::formats;
use crate::ops::catalog;
use crate::rounding::Bounded;
use crate::scene::{Scene, json, run};

/// JSON text crosses faster than fields do. JSON cannot write `undefined`, so that is read as `null`.
fn from_js<T: serde::de::DeserializeOwned>(request: JsValue) -> Result<T> {
    let text = js_sys::JSON::stringify(&request).ok().and_then(|text| text.as_string());
    serde_json::from_str(text.as_deref().unwrap_or("null"))
        .map_err(|cause| Error::new(cause.to_string()))
}

/// Many small objects cross faster as one text than field by field. They must hold no NaN.
fn to_js_in_bulk(value: impl serde::Serialize) -> Result<JsValue> {
    let text = serde_json::to_string(&value).map_err(|cause| Error::new(cause.to_string()))?;
    Ok(js_sys::JSON::parse(&text).expect("it was just written as JSON"))
}

/// A scene's large tensors, which are handed over apart so that they stay in wasm while the rest is
/// edited.
#[wasm_bindgen]
pub struct Inputs(json::Held);

#[wasm_bindgen]
impl Inputs {
    #[wasm_bindgen(constructor)]
    pub fn new(x: &TensorHandle) -> Self {
        Self(json::Held { input: Some(x.0.clone()), ..Default::default() })
    }

    /// For code that makes its own x, or has none.
    #[wasm_bindgen(js_name = withoutX)]
    pub fn without_x() -> Self {
        Self(json::Held::default())
    }

    pub fn add(&mut self, name: String, tensor: &TensorHandle) {
        self.0.tensors.push((name, tensor.0.clone()));
    }

    pub fn run(self, scene: &str) -> Result<Session> {
        Ok(Session(Explainer::new(run(&self.scene(scene)?)?)))
    }

    /// A scene as a program. It needs no session, since the scene may be one that is refused.
    #[wasm_bindgen(unchecked_return_type = "Code")]
    pub fn code(
        self,
        scene: &str,
        #[wasm_bindgen(unchecked_param_type = "Rules")] library: &str,
    ) -> Result<JsValue> {
        to_js(crate::code::code(&self.scene(scene)?, json::read(library.into())?))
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

/// One scene, run and ready for questions.
#[wasm_bindgen]
pub struct Session(Explainer);

#[wasm_bindgen]
impl Session {
    /// [`Inputs::run`], with only x held apart.
    #[wasm_bindgen(constructor)]
    pub fn new(scene: &str, x: &TensorHandle) -> Result<Self> {
        Inputs::new(x).run(scene)
    }

    #[wasm_bindgen(unchecked_return_type = "Overview")]
    pub fn overview(&self) -> Result<JsValue> {
        to_js(self.0.overview())
    }

    #[wasm_bindgen(unchecked_return_type = "Listing | null")]
    pub fn listing(&self) -> Result<JsValue> {
        to_js_in_bulk(self.0.listing())
    }

    #[wasm_bindgen(js_name = asCode)]
    pub fn as_code(&self) -> Result<String> {
        crate::code::as_code(self.0.run.scene())
    }

    /// The scene's code, with `options` as JSON for one of its steps.
    pub fn rewritten(&self, step: usize, options: &str) -> Result<String> {
        let options = json::step(json::parse(options)?).at(format_args!("steps[{step}]"))?;
        crate::code::rewritten(self.0.run.scene(), step, options)
    }

    #[wasm_bindgen(unchecked_return_type = "[Question, Verdict]")]
    pub fn puzzle(&self, calls: Option<Vec<String>>, answer: &str) -> Result<JsValue> {
        let puzzle = Puzzle { scene: &self.0, calls };
        to_js(Ok((puzzle.question()?, puzzle.mark(answer))))
    }

    /// What goes in each of an exercise's boxes.
    pub fn key(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
    ) -> Result<Vec<String>> {
        exercise::key(&self.0, from_js(task)?)
    }

    #[wasm_bindgen(js_name = checkKey)]
    pub fn check_key(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
        calls: Option<Vec<String>>,
    ) -> Result<()> {
        exercise::check_key(&self.0, from_js(task)?, calls)
    }

    #[wasm_bindgen(unchecked_return_type = "CellColumns")]
    pub fn cells(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Window")] window: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Task | undefined")] task: JsValue,
    ) -> Result<JsValue> {
        let window = from_js(window)?;
        let mut cells = self.0.cells(&window)?;
        if let Some(task) = from_js(task)? {
            Exercise { scene: &self.0 }.with_digits(
                task,
                &window.tensor,
                &window.ranges,
                &mut cells,
            )?;
        }
        to_js(Ok(CellColumns::of(&cells)))
    }

    /// `palette` holds 256 RGBA colours.
    pub fn raster(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Window")] window: JsValue,
        columns: usize,
        width: usize,
        height: usize,
        palette: &[u8],
    ) -> Result<ImageData, JsValue> {
        let raster =
            self.0.raster(&from_js(window)?, columns, [width, height], colours(palette)?)?;
        image_data(&raster)
    }

    #[wasm_bindgen(unchecked_return_type = "Trace")]
    pub fn trace(
        &self,
        #[wasm_bindgen(unchecked_param_type = "CellRef")] cell: JsValue,
    ) -> Result<JsValue> {
        to_js(self.0.trace(&from_js(cell)?))
    }

    #[wasm_bindgen(unchecked_return_type = "TileReport")]
    pub fn tiles(&self, tensor: &str) -> Result<JsValue> {
        to_js_in_bulk(self.0.tile_report(tensor)?)
    }

    #[wasm_bindgen(unchecked_return_type = "MemoryReport")]
    pub fn memory(
        &self,
        #[wasm_bindgen(unchecked_param_type = "PassRef")] pass: JsValue,
    ) -> Result<JsValue> {
        to_js(self.0.memory_report(from_js(pass)?))
    }

    #[wasm_bindgen(unchecked_return_type = "StepsReport")]
    pub fn steps(
        &self,
        #[wasm_bindgen(unchecked_param_type = "PassRef")] pass: JsValue,
        shown: usize,
        #[wasm_bindgen(unchecked_param_type = "Colouring")] colouring: JsValue,
        limit: Option<f64>,
    ) -> Result<JsValue> {
        to_js(self.0.steps_report(from_js(pass)?, shown, from_js(colouring)?, limit))
    }

    #[wasm_bindgen(unchecked_return_type = "ExchangeReport")]
    pub fn exchange(
        &self,
        #[wasm_bindgen(unchecked_param_type = "PassRef")] pass: JsValue,
    ) -> Result<JsValue> {
        to_js_in_bulk(self.0.exchange_report(from_js(pass)?)?)
    }

    #[wasm_bindgen(js_name = traceExchange, unchecked_return_type = "Trace")]
    pub fn trace_exchange(
        &self,
        #[wasm_bindgen(unchecked_param_type = "PassRef")] pass: JsValue,
        #[wasm_bindgen(unchecked_param_type = "Ends")] ends: JsValue,
    ) -> Result<JsValue> {
        to_js(self.0.trace_exchange(from_js(pass)?, from_js(ends)?))
    }

    /// Of the scene's own placement, or of another that is given as JSON.
    #[wasm_bindgen(unchecked_return_type = "CostReport")]
    pub fn cost(&self, with_gradients: bool, placement: Option<String>) -> Result<JsValue> {
        let Some(placement) = placement else { return to_js(self.0.cost_report(with_gradients)) };
        let placed = self.0.run.placed(json::placements(json::read(json::parse(&placement)?)?)?)?;
        to_js(Explainer::new(placed).cost_report(with_gradients))
    }

    #[wasm_bindgen(unchecked_return_type = "[Question, MarkedPlacement]")]
    pub fn budget(&self, answers: Vec<String>) -> Result<JsValue> {
        let budget = Budget { scene: &self.0 };
        to_js_in_bulk((budget.question()?, budget.mark(&answers)?))
    }

    pub fn dissenters(&self, step: usize) -> Result<Vec<String>> {
        Comparer { scene: &self.0 }.dissenters(step)
    }

    #[wasm_bindgen(unchecked_return_type = "Comparison")]
    pub fn comparison(&self, step: usize) -> Result<JsValue> {
        to_js(Comparer { scene: &self.0 }.comparison(step))
    }

    #[wasm_bindgen(unchecked_return_type = "PastedCall")]
    pub fn pasted(&self, step: usize, text: &str) -> Result<JsValue> {
        to_js(Comparer { scene: &self.0 }.pasted(step, text))
    }

    /// `tolerance` is JSON, so that an error in it has a path.
    #[wasm_bindgen(unchecked_return_type = "Finding")]
    pub fn observe(&self, step: usize, observed: &Output, tolerance: &str) -> Result<JsValue> {
        to_js(Comparer { scene: &self.0 }.observe(
            step,
            &observed.0,
            json::read(json::parse(tolerance)?)?,
        ))
    }

    #[wasm_bindgen(unchecked_return_type = "Question")]
    pub fn question(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
    ) -> Result<JsValue> {
        to_js(Exercise { scene: &self.0 }.question(from_js(task)?))
    }

    #[wasm_bindgen(unchecked_return_type = "Verdict[]")]
    pub fn mark(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
        answers: Vec<String>,
    ) -> Result<JsValue> {
        to_js(Exercise { scene: &self.0 }.mark_answers(from_js(task)?, &answers))
    }

    #[wasm_bindgen(unchecked_return_type = "Trace")]
    pub fn hint(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
        #[wasm_bindgen(unchecked_param_type = "CellRef")] cell: JsValue,
    ) -> Result<JsValue> {
        to_js(Exercise { scene: &self.0 }.hint(from_js(task)?, &from_js(cell)?))
    }

    /// The parts of the scene that another problem replaces, as JSON.
    pub fn another(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Task")] task: JsValue,
        draw: u32,
    ) -> Result<String> {
        Ok(exercise::another(&self.0, from_js(task)?, draw)?.to_string())
    }

    /// A window onto the first two axes of a height × width × channel tensor, in its own colours.
    pub fn photo(
        &self,
        #[wasm_bindgen(unchecked_param_type = "Window")] window: JsValue,
        width: usize,
        height: usize,
    ) -> Result<ImageData, JsValue> {
        image_data(&self.0.photo(&from_js(window)?, [width, height])?)
    }

    /// A tensor as the bytes of a file.
    pub fn file(
        &self,
        tensor: &str,
        #[wasm_bindgen(unchecked_param_type = "SavedFormat")] format: JsValue,
    ) -> Result<Vec<u8>> {
        formats::to_file(&self.0.tensor(tensor)?, from_js(format)?)
    }

    #[wasm_bindgen(js_name = isEditable)]
    pub fn is_editable(&self, tensor: &str) -> bool {
        self.0.tensor(tensor).is_ok_and(|tensor| formats::is_editable(&tensor))
    }

    /// A tensor as editable text, unless it is too large for that.
    pub fn text(&self, tensor: &str) -> Option<String> {
        self.0.tensor(tensor).and_then(|tensor| formats::to_text(&tensor)).ok()
    }

    #[wasm_bindgen(unchecked_return_type = "TypedTensor")]
    pub fn edited(&self, tensor: &str, offset: usize, text: &str) -> Result<JsValue> {
        to_js(formats::edited(&self.0.tensor(tensor)?, offset, text))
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

/// The text of [`Inputs::code`], which the evidence runs in the real libraries.
#[wasm_bindgen]
pub fn code(scene: &str, x: &TensorHandle, library: &str) -> Result<String> {
    Ok(crate::code::code(&Inputs::new(x).scene(scene)?, json::read(library.into())?)?.text)
}

/// The frameworks that disagree on the scene of a model's node.
#[wasm_bindgen]
pub fn dissenters(scene: &str) -> Result<Vec<String>> {
    Ok(compare::dissenters(&json::scene(json::parse(scene)?, Default::default())?))
}

#[wasm_bindgen(js_name = checkPage)]
pub fn check_page(
    scene: &str,
    #[wasm_bindgen(unchecked_param_type = "Task | undefined")] task: JsValue,
) -> Result<()> {
    exercise::check_page(&json::scene(json::parse(scene)?, Default::default())?, from_js(task)?)
}

/// Reads typed or pasted numbers into a [`formats::TypedTensor`], as JSON since there may be many.
/// A caller that will put the doubts to the user gives the choices so far.
#[wasm_bindgen(js_name = readText)]
pub fn read_text(text: &str, edges: Option<String>) -> Result<String> {
    const MAX_TYPED_BYTES: usize = 32 << 20;
    if text.len() > MAX_TYPED_BYTES {
        refuse!(as Limit, "a text box takes up to {MAX_TYPED_BYTES} bytes (32 MiB); open the text as a file");
    }
    let chosen: Option<formats::Edges> =
        edges.map(|edges| json::read(json::parse(&edges)?)).transpose()?;
    let judge = formats::Judge::new(chosen.unwrap_or_default(), chosen.is_some());
    serde_json::to_string(&formats::from_text_with(text, judge)?)
        .map_err(|cause| Error::new(cause.to_string()))
}

/// Every array operator, as JSON.
#[wasm_bindgen]
pub fn catalog() -> Result<String> {
    Ok(serde_json::json!(explain::examples()?).to_string())
}

#[wasm_bindgen(js_name = checkName)]
pub fn check_name(name: &str, taken: Vec<String>) -> Result<()> {
    crate::scene::check_name(name, &taken)
}

/// A new step on the tensor `input`, and the further inputs that it needs, as JSON.
#[wasm_bindgen(js_name = firstStep)]
pub fn first_step(op: &str, input: &str, shape: &[usize], taken: Vec<String>) -> Result<String> {
    Ok(catalog::first_step(op, input, shape, &taken)?.to_string())
}
