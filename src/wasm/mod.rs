//! The bindings, and nothing else. Scenes come in as JSON text, so that unknown keys are noticed
//! and errors keep their path; cells go around that as bytes; reports go out as plain objects.

#[cfg(feature = "page")]
mod columns;
#[cfg(feature = "formats")]
mod files;
#[cfg(feature = "formats")]
mod model;
#[cfg(feature = "package")]
mod package;
#[cfg(feature = "page")]
mod session;
mod tensor;
#[cfg(all(test, feature = "package", feature = "page"))]
mod tests;

use serde::Serialize;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use self::tensor::TensorHandle;
use crate::error::{Error, Result};

#[wasm_bindgen(typescript_custom_section)]
const NUMBERS: &str = r#"
/** A number. `"nan"`, `"inf"`, `"-inf"` and decimal strings spell what JSON cannot. */
export type Scalar = number | bigint | boolean | string;
/** A whole number. */
export type Whole = number | bigint | string;
/** A slice's start, end or step, which may overshoot. */
export type Bound = Whole;
/** A 64-bit integer. */
export type Seed = Whole;
"#;

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = js_sys::Error::new(&error.to_string());
        thrown.set_name("TilescopeError");
        let [kind, clash, span] =
            [to_js(Ok(error.kind())), to_js(Ok(error.clash())), to_js(Ok(error.span()))]
                .map(Result::unwrap_or_default);
        let (path, reason) = (error.path().into(), error.reason().into());
        for (key, value) in
            [("path", path), ("reason", reason), ("kind", kind), ("clash", clash), ("span", span)]
        {
            js_sys::Reflect::set(&thrown, &key.into(), &value).expect("an Error takes properties");
        }
        thrown.into()
    }
}

fn to_js(report: Result<impl Serialize>) -> Result<JsValue> {
    serde_wasm_bindgen::to_value(&report?).map_err(|cause| Error::new(cause.to_string()))
}
