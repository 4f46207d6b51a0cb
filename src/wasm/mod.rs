//! The bindings, and nothing else. Scenes come in as JSON text, so that unknown keys are noticed
//! and errors keep their path; cells go around that as bytes; reports go out as plain objects.

#[cfg(any(feature = "package", feature = "page"))]
mod calls;
#[cfg(feature = "page")]
mod columns;
#[cfg(feature = "page")]
mod devices;
#[cfg(feature = "page")]
mod editing;
#[cfg(feature = "formats")]
mod files;
#[cfg(feature = "page")]
mod learning;
#[cfg(feature = "formats")]
mod model;
#[cfg(feature = "package")]
mod package;
#[cfg(feature = "page")]
mod programs;
#[cfg(feature = "page")]
mod session;
#[cfg(feature = "page")]
mod shardings;
#[cfg(feature = "page")]
mod strategy;
mod tensor;
#[cfg(all(test, feature = "package", feature = "page"))]
mod tests;
#[cfg(feature = "page")]
mod trainer;
#[cfg(feature = "page")]
mod update;

use serde::{Serialize, de::DeserializeOwned};
use tsify::{Ts, Tsify};
use wasm_bindgen::{JsCast, JsValue};

use self::tensor::TensorHandle;
use crate::error::{Clash, Error, ErrorKind, Result, Span};

/// What a thrown `TilescopeError` holds beside its message.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    /// Where the cause lies, such as `steps[0].pads[1]`. Empty when it is the whole argument.
    path: String,
    reason: String,
    kind: ErrorKind,
    /// Where the code built the library's layer that was running.
    #[tsify(optional, type = "CodeSpan")]
    layer: Option<Span>,
    /// Whether it is past a limit that a scene with `"values": false` does not have.
    is_too_large: bool,
    #[tsify(optional)]
    clash: Option<Clash>,
    /// The part of a scene's code that is at fault.
    #[tsify(optional, type = "CodeSpan")]
    span: Option<Span>,
    /// The calls that led there, the innermost first.
    #[tsify(optional, type = "CodeSpan[]")]
    callers: Vec<Span>,
    /// What the code printed before it stopped.
    #[tsify(optional)]
    printed: String,
}

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name("TilescopeError");
        let (path, reason, kind) = (error.path().into(), error.reason().into(), error.kind());
        let (clash, span) = (error.clash().cloned(), error.span());
        let (callers, printed) = (error.callers().into(), error.printed().into());
        let (is_too_large, layer) = (error.is_too_large(), error.layer());
        let refusal =
            Refusal { path, reason, kind, is_too_large, clash, span, callers, layer, printed };
        let fields = to_js(refusal).expect("a refusal is plain data").js_value();
        js_sys::Object::assign(&thrown, fields.unchecked_ref()).into()
    }
}

fn to_js<T: Tsify + Serialize>(report: T) -> Result<Ts<T>> {
    report.into_ts().map_err(|cause| Error::new(cause.to_string()))
}

/// Many small objects cross faster as one text than field by field. They must hold no NaN.
fn to_js_in_bulk<T: Tsify + Serialize>(report: T) -> Result<Ts<T>> {
    let text = serde_json::to_string(&report).map_err(|cause| Error::new(cause.to_string()))?;
    Ok(Ts::new_unchecked(js_sys::JSON::parse(&text).expect("it was just written as JSON")))
}

/// JSON text crosses faster than fields do.
fn from_js<T: Tsify + DeserializeOwned>(request: &Ts<T>) -> Result<T> {
    let text = js_sys::JSON::stringify(&request.js_value()).ok().and_then(|text| text.as_string());
    serde_json::from_str(text.as_deref().unwrap_or("null"))
        .map_err(|cause| Error::new(cause.to_string()))
}
