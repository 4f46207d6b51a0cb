//! What a program prints and plots.

use serde::Serialize;

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(rename = "CodeOutput"))]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub printed: String,
    pub plots: Vec<Plot>,
    /// The calls and arguments of Matplotlib that were passed over, each once.
    pub passed_over: Vec<String>,
}

/// One call of `plot`, `scatter`, `hist` or `imshow`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct Plot {
    /// Plots with the same number share their axes.
    pub figure: usize,
    pub kind: PlotKind,
    /// A histogram's edges, or a picture's shape.
    pub x: Vec<f64>,
    /// A histogram's counts, or a picture's cells.
    pub y: Vec<f64>,
    /// For a scatter, the numbers that colour its points, if it has any.
    pub colours: Vec<f64>,
    pub label: String,
    pub scales: PlotScales,
}

#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PlotScales {
    /// The numbers at the ends of the colour ramp, where the code sets them.
    pub least: Option<f64>,
    pub greatest: Option<f64>,
    /// Whether a picture's first row is at the bottom.
    pub rows_rise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum PlotKind {
    Line,
    Scatter,
    Histogram,
    Picture,
}
