//! Resize, which has more ways to place and round a position than a step has.

use itertools::Itertools;

use super::writing::signed;
use super::{Constant, NodeReader, OperatorRow, Wire, no_such, row};
use crate::error::{Result, refuse};
use crate::ops::{Coordinates, Gather, Resize, ResizeMode, Step};
use crate::tensor::{Tensor, Whole, shape};

/// A lookup writes an index for each cell along an axis.
const MAX_LOOKED_UP: usize = 1 << 16;

pub const TABLE: &[OperatorRow] =
    &[row("Resize", ["X", "roi scales sizes"], resize), row("Upsample", ["X", "scales"], resize)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum NearestMode {
    Down,
    Up,
    HalfDown,
    HalfUp,
    /// Before opset 11: up along an axis that shrinks, and down along one that grows.
    ByScale,
}

/// One axis that changes.
struct ResizedAxis {
    axis: usize,
    from: usize,
    to: usize,
    scale: f32,
    coordinates: Coordinates,
}

impl ResizedAxis {
    /// Whether its positions follow from its two sizes, as a step's do.
    fn is_plain(&self) -> bool {
        self.scale == self.to as f32 / self.from as f32
    }

    /// The cell that is nearest to each of the result's. Runtimes work this out in float32.
    fn nearest(&self, rounding: NearestMode) -> Result<Vec<i64>> {
        if self.to > MAX_LOOKED_UP {
            refuse!(as Limit, "axis {} would have {} cells, past the limit of {MAX_LOOKED_UP} for a nearest resize", self.axis, self.to);
        }
        let cell = |i: f32| {
            let at = match self.coordinates {
                Coordinates::HalfPixel => (i + 0.5) / self.scale - 0.5,
                Coordinates::Asymmetric => i / self.scale,
                Coordinates::AlignCorners => {
                    i * (self.from as f32 - 1.0) / (self.to.max(2) - 1) as f32
                }
            };
            let rounded = match rounding {
                NearestMode::ByScale if self.scale < 1.0 => at.ceil(),
                NearestMode::Down | NearestMode::ByScale => at.floor(),
                NearestMode::Up => at.ceil(),
                NearestMode::HalfDown => (at - 0.5).ceil(),
                NearestMode::HalfUp => (at + 0.5).floor(),
            };
            (rounded as usize).min(self.from.saturating_sub(1))
        };
        Ok(signed((0..self.to).map(|i| cell(i as f32))).collect())
    }

    /// Whether a nearest step picks the same cells.
    fn rounds_as_a_step(&self, rounding: NearestMode) -> Result<bool> {
        let is_asymmetric = self.coordinates == Coordinates::Asymmetric;
        let of_step = if is_asymmetric { NearestMode::Down } else { NearestMode::HalfUp };
        Ok(self.is_plain() && self.nearest(rounding)? == self.nearest(of_step)?)
    }
}

fn stretches(s: &NodeReader) -> Result<Vec<ResizedAxis>> {
    let (own, is_old) = (&s.first.shape, s.node.opset < 11);
    let axes = s.wholes("axes")?.unwrap_or((0..own.len() as i64).collect());
    let axes = shape::distinct_axes(&Whole::list(axes), own.len())?;
    // At opset 10 there is no roi, and the scales stand in its place.
    let scales = match s.numbers("scales")? {
        None if is_old => s.numbers("roi")?,
        scales => scales,
    };
    let (scales, sizes) = (scales.unwrap_or_default(), s.wholes("sizes")?.unwrap_or_default());
    if scales.len() + sizes.len() != axes.len() || scales.len().min(sizes.len()) > 0 {
        refuse!("a resize takes either a scale or a size for each of its {} axes", axes.len());
    }
    if s.text("keep_aspect_ratio_policy", "stretch")? != "stretch" {
        refuse!(as Unmodelled, "Tilescope has no steps for a resize that keeps the aspect ratio");
    }
    let positions =
        if is_old { "asymmetric" } else { s.text("coordinate_transformation_mode", "half_pixel")? };
    let stretch = |(i, axis): (usize, usize)| {
        let from = own[axis];
        let (to, scale) = match sizes.get(i) {
            Some(&size) => (size, size as f32 / from as f32),
            None => ((from as f32 * scales[i].to_f64() as f32) as i64, scales[i].to_f64() as f32),
        };
        let to = shape::checked([to.into()])?[0];
        let coordinates = match positions {
            "pytorch_half_pixel" if to > 1 => Coordinates::HalfPixel,
            "half_pixel" => Coordinates::HalfPixel,
            "pytorch_half_pixel" | "asymmetric" => Coordinates::Asymmetric,
            "align_corners" => Coordinates::AlignCorners,
            other => refuse!(as Unmodelled, "Tilescope has no steps for {other:.40} positions"),
        };
        Ok(ResizedAxis { axis, from, to, scale, coordinates })
    };
    axes.into_iter().enumerate().map(stretch).filter_ok(|one| one.scale != 1.0).collect()
}

fn resize(s: &NodeReader) -> Result<Wire> {
    let (stretches, mut x) = (stretches(s)?, s.input(0)?);
    // These matter only in a cubic or a cropping resize, and both of those are refused.
    s.pass_over(&["roi", "cubic_coeff_a", "exclude_outside", "extrapolation_value"]);
    let mode = match (s.text("mode", "nearest")?, s.flag("antialias", false)?) {
        ("nearest", false) => ResizeMode::Nearest,
        ("linear", false) if stretches.iter().all(ResizedAxis::is_plain) => ResizeMode::Linear,
        _ => refuse!(as Unmodelled,
            "Tilescope has steps for a nearest resize, and for a linear one to a whole number of cells with no antialiasing"
        ),
    };
    let rounding = match s.node.opset {
        ..11 => NearestMode::ByScale,
        _ => match s.text("nearest_mode", "round_prefer_floor")? {
            "floor" => NearestMode::Down,
            "ceil" => NearestMode::Up,
            "round_prefer_floor" => NearestMode::HalfDown,
            "round_prefer_ceil" => NearestMode::HalfUp,
            other => return no_such("nearest_mode", other),
        },
    };
    for group in stretches.chunk_by(|a, b| a.coordinates == b.coordinates) {
        let mut is_a_step = true;
        for one in group.iter().filter(|_| mode == ResizeMode::Nearest) {
            is_a_step &= one.rounds_as_a_step(rounding)?;
        }
        if is_a_step {
            let options = Resize::new(signed(group.iter().map(|one| one.to)))
                .axes(signed(group.iter().map(|one| one.axis)));
            x = s.step(Step::Resize(options.mode(mode).coordinates(group[0].coordinates)), &[x]);
            continue;
        }
        for one in group {
            let cells = Tensor::from_vec(&[one.to], one.nearest(rounding)?)?;
            let indices = s.constant("nearest", Constant::Cells(cells));
            x = s.step(Step::Gather(Gather::new().axis(one.axis as i64)), &[x, indices]);
        }
    }
    Ok(x)
}
