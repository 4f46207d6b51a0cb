//! A pasted layer is for its library's layout. Where the scene's tensors are in another, this finds
//! the same layer for them, and says so.

use super::reading::CallReader;
use super::steps::CallMeaning;
use crate::compare::layouts::{channels_in_scene, channels_of, spatial_axes};
use crate::error::{Error, ErrorKind, Result};
use crate::frameworks::Rules;
use crate::ops::{AvgPool, Channels, MaxPool, Step, Typing};
use crate::tensor::{Tensor, Whole};

impl CallReader<'_> {
    /// The call as steps for the scene's tensors.
    pub fn fitted(&self) -> Result<CallMeaning> {
        if let Some(moved) = self.with_channels_moved() {
            return Ok(moved);
        }
        let mut reading = match self.read(&self.cells()) {
            Ok(reading) => reading,
            Err(error) => return self.with_axes_added(&error).ok_or(error),
        };
        let Some(step) = reading.plain() else { return Ok(reading) };
        if let Some(moved) = self.on_the_steps_axes(step) {
            let note = "this call is for a layout with its batch and channels elsewhere than this scene has them. The call below moves them";
            (reading.steps[0].0, reading.caveat) = (moved, Some(note.into()));
        } else if self.misreads_channels(reading.rules, step) == Some(true) {
            let note = "TensorFlow's layout has channels last, so this call leaves alone the last axis, along which the step works";
            reading.caveat = Some(note.into());
        }
        Ok(reading)
    }

    /// Reads a layer whose channels are at the other end from the scene's.
    fn with_channels_moved(&self) -> Option<CallMeaning> {
        let mut moved = self.cells();
        let rank = moved[0].shape().len();
        let ours = channels_in_scene(self.run, self.k, moved[0].shape())?;
        let is_first = ours == Channels::First;
        let theirs = if is_first { Channels::Last } else { Channels::First };
        // A call takes its groups and its pads from its operands' shapes, so it must see them in its own layout.
        for (operand, order) in
            moved.iter_mut().zip([Channels::image_order, Channels::kernel_order])
        {
            if operand.shape().len() == rank {
                let standard = order(ours, rank - 2).standard(operand.shape(), 1);
                *operand = operand.with_shape(&order(theirs, rank - 2).own(&standard)).ok()?;
            }
        }
        let mut reading = self.read(&moved).ok()?;
        channels_of(reading.plain()?, &self.operands(&moved))
            .filter(|&channels| channels == theirs)?;

        let spatial = if is_first { 2..rank } else { 1..rank - 1 };
        let (spatial, mut remedy) =
            (Some(Whole::list(spatial.map(|axis| axis as i64))), "The call below moves them");
        match &mut reading.steps[0].0 {
            Step::Conv(options) => options.channels = Some(ours),
            Step::ConvTranspose(options) => options.channels = Some(ours),
            Step::MaxPool(MaxPool { axes, .. }) | Step::AvgPool(AvgPool { axes, .. }) => {
                *axes = spatial
            }
            Step::Resize(options) => options.axes = spatial,
            // A pad may be meant for any axes, so it is left as it was written.
            _ => {
                (reading, remedy) =
                    (self.read(&self.cells()).ok()?, "As written, it pads the channels")
            }
        }
        let [wanted, had] = if is_first { ["last", "first"] } else { ["first", "last"] };
        let caveat = format!(
            "this call is for a layout with channels {wanted}, but this scene has channels {had}. {remedy}"
        );
        Some(CallMeaning { caveat: Some(caveat), ..reading })
    }

    /// Reads a layer that its library refuses only because the scene has no batch axis or no
    /// channel axis.
    fn with_axes_added(&self, refusal: &Error) -> Option<CallMeaning> {
        let cells = self.cells();
        let padded = |tensor: &Tensor, [before, after]: [usize; 2]| {
            tensor.with_shape(&[&vec![1; before], tensor.shape(), &vec![1; after]].concat()).ok()
        };
        let with = |[image, kernel]: [[usize; 2]; 2]| {
            let mut lifted = cells.clone();
            lifted[0] = padded(&cells[0], image)?;
            if cells.get(1).is_some_and(|own| own.shape().len() + 2 == lifted[0].shape().len()) {
                lifted[1] = padded(&cells[1], kernel)?;
            }
            let reading = self.read(&lifted).ok()?;
            let result = reading.result(Rules::Default, self.run, &lifted, &[]).ok()?;
            reading.on_fewer_axes(
                reading.plain()?,
                reading.steps[0].1.len(),
                self.run,
                &cells,
                &result,
            )
        };
        let ways = [[[1, 0], [2, 0]], [[2, 0], [2, 0]], [[1, 1], [0, 2]]];
        let reading =
            ways.into_iter().filter(|_| refusal.kind() != ErrorKind::Limit).find_map(with)?;
        let caveat = format!(
            "as written, {} refuses this: {}. The call below adds the axes that it needs",
            reading.rules.title(),
            refusal.reason()
        );
        Some(CallMeaning { caveat: Some(caveat), ..reading })
    }

    /// The pasted pool on the axes of the current step's pool, if that gives another shape.
    fn on_the_steps_axes(&self, step: &Step) -> Option<Step> {
        fn pool(step: &mut Step) -> Option<(usize, &mut Option<Vec<Whole>>)> {
            match step {
                Step::MaxPool(MaxPool { window, axes, .. })
                | Step::AvgPool(AvgPool { window, axes, .. }) => Some((window.len(), axes)),
                _ => None,
            }
        }
        let (mut moved, mut current) = (step.clone(), self.run.scene().steps.get(self.k)?.clone());
        let ((count, axes), (own_count, own)) = (pool(&mut moved)?, pool(&mut current)?);
        *axes = own.take();
        let operands = self.operands(&self.cells());
        let shape = |step: &Step| {
            step.resolve(&operands, &Typing::DEFAULT).ok().map(|op| op.output().clone())
        };
        (count == own_count && shape(&moved) != shape(step)).then_some(moved)
    }

    /// Whether a TensorFlow layer takes for channels an axis along which the current step works.
    fn misreads_channels(&self, rules: Rules, step: &Step) -> Option<bool> {
        let operands = self.operands(&self.cells());
        let last = operands[0].shape().len().checked_sub(1)?;
        let has_last = |step| spatial_axes(step, &operands).map(|axes| axes.contains(&last));
        let is_layer = rules == Rules::Tensorflow && !matches!(step, Step::Pad(_));
        Some(is_layer && has_last(self.run.scene().steps.get(self.k)?)? && !has_last(step)?)
    }
}
