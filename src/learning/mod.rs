//! Pictures of learning: the data under the network's answers, and a path over the loss.
//!
//! Both come from one iteration's scene, whose steps are run again on a grid. A picture is true to
//! the program, or there is none.

mod answers;
mod axis;
mod dropout;
mod features;
mod fit;
mod iteration;
mod landscape;
mod loss;
mod matrix;
mod model;
mod points;
mod replay;
mod rows;
mod surface;
mod unrolled;

use std::collections::BTreeMap;

use once_cell::unsync::OnceCell;
use serde::Serialize;

use self::features::Recipe;
use self::fit::FitPicture;
use self::iteration::IterationScene;
use self::landscape::LandscapePicture;
use self::model::{FittedModel, ModelSearch};
use self::points::PointRole;
use self::surface::Surface;
use self::unrolled::Unrolled;
use crate::error::Result;
use crate::explain::Explainer;
use crate::script::WeightKey;
use crate::tensor::Tensor;

#[derive(Default, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct LearningPictures {
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub fit: Option<FitPicture>,
    #[cfg_attr(target_family = "wasm", tsify(optional))]
    pub landscape: Option<LandscapePicture>,
    /// A sentence on each picture that cannot be drawn, or on the moment that they are of.
    pub remarks: Vec<String>,
}

/// Draws one program's pictures, and keeps their axes steady from iteration to iteration.
#[derive(Default)]
pub struct Learner {
    ranges: fit::Ranges,
    window: Option<landscape::Viewport>,
    preamble: OnceCell<Option<Explainer>>,
    /// Whether an iteration has anything to show, cached by its numbers of steps and weights.
    verdicts: BTreeMap<[usize; 2], bool>,
}

/// The steps that the pictures are of.
struct StepsOnShow<'a> {
    at: IterationScene<'a>,
    number: usize,
    unrolled: Option<Unrolled<'a>>,
}

impl<'a> StepsOnShow<'a> {
    /// None if the scene is no part of a loop that trains.
    fn of(scene: &'a Explainer) -> Result<Option<Self>> {
        let Some(script) = &scene.run.scene().script else { return Ok(None) };
        let (steps, weights, number, unrolled) = if let Some(number) = script.iteration {
            // A tensor that the scene gives has a gradient too. If the code has weights of its own,
            // that tensor is data.
            let is_own =
                |name: &str| script.clues.get(name).is_none_or(|clue| clue.given.is_none());
            let has_own = script.weights.iter().any(|(name, _)| is_own(name));
            let weights = script.weights.iter().filter(|(name, _)| !has_own || is_own(name));
            let weights = weights.filter_map(|(name, _)| scene.run.id(name).ok());
            (0..script.steps.len(), weights.collect(), number, None)
        } else if let Some(unrolled) = Unrolled::of(&scene.run) {
            (unrolled.last_turn(), unrolled.weights(), unrolled.turns.len() - 1, Some(unrolled))
        } else {
            return Ok(None);
        };
        Ok(Some(Self { at: IterationScene::new(scene, steps, weights)?, number, unrolled }))
    }
}

impl Learner {
    /// Whether there is a picture, or a reason worth giving for there being none.
    pub fn has_something(&mut self, scene: &Explainer) -> Result<bool> {
        let Some(StepsOnShow { at, unrolled, .. }) = StepsOnShow::of(scene)? else {
            return Ok(false);
        };
        let outline = [at.steps.len(), at.weights.len()];
        if let Some(&known) = self.verdicts.get(&outline) {
            return Ok(known);
        }
        let has_fit = match FittedModel::find(&at)? {
            ModelSearch::Found(model) => {
                with_recipes(&self.preamble, &model, |_| Ok(()))?.is_some()
            }
            ModelSearch::Obstacle(_) => unrolled.is_none(),
            ModelSearch::Nothing => false,
        };
        let has_any = has_fit || !matches!(Surface::of(&at), Ok(None));
        Ok(*self.verdicts.entry(outline).or_insert(has_any))
    }

    pub fn pictures(
        &mut self,
        scene: &Explainer,
        history: &dyn Fn(WeightKey) -> Vec<(usize, Tensor)>,
    ) -> Result<LearningPictures> {
        let Some(StepsOnShow { at, number, unrolled }) = StepsOnShow::of(scene)? else {
            return Ok(LearningPictures::default());
        };
        let history = |id: usize| {
            let weights = scene.run.scene().script.iter().flat_map(|script| &script.weights);
            let mut keys = weights.filter(|(name, _)| *name == at.graph.names[id]).map(|own| own.1);
            match &unrolled {
                Some(unrolled) => unrolled.history(id),
                None => keys.next().map_or(vec![], history),
            }
        };
        let (mut pictures, search) = (LearningPictures::default(), FittedModel::find(&at)?);
        let mut obstacle = None;
        match search {
            ModelSearch::Found(model) => {
                let draw = |recipes: &[Recipe]| fit::fit(&model, recipes, &mut self.ranges);
                match with_recipes(&self.preamble, &model, draw) {
                    Ok(fit) => pictures.fit = fit,
                    Err(error) => {
                        pictures.remarks.push(format!("The data is not drawn: {}.", error.reason()))
                    }
                }
            }
            ModelSearch::Obstacle(reason) => obstacle = Some(reason),
            ModelSearch::Nothing => {}
        }
        let mut points = pictures.fit.iter().flat_map(|fit| &fit.points);
        let is_of_minibatch = points.any(|point| point.role == PointRole::Rest);
        let draw = |surface: Surface| {
            landscape::landscape(&at, &surface, &history, number, is_of_minibatch, &mut self.window)
        };
        match Surface::of(&at).and_then(|surface| surface.map(draw).transpose()) {
            Ok(landscape) => pictures.landscape = landscape,
            Err(error) => {
                pictures.remarks.insert(0, format!("The loss is not drawn: {}.", error.reason()))
            }
        }
        pictures.remarks.extend(obstacle.filter(|_| pictures.landscape.is_none()));
        if unrolled.is_some() {
            pictures.remarks.push("This is as the loop’s last turn began.".into());
        }
        Ok(pictures)
    }
}

/// None if the model has more than two columns, and they are not made from fewer.
fn with_recipes<T>(
    preamble: &OnceCell<Option<Explainer>>,
    model: &FittedModel,
    work: impl FnOnce(&[Recipe]) -> Result<T>,
) -> Result<Option<T>> {
    if model.columns.len() <= 2 {
        return work(&[]).map(Some);
    }
    let Some(above) = preamble.get_or_init(|| features::preamble(model.rows.at)) else {
        return Ok(None);
    };
    let at = IterationScene::new(above, 0..above.run.ops().len(), vec![])?;
    let mut recipes = features::recipes(&at, model.batch.width)?;
    let Some(own) = recipes.iter().position(|recipe| recipe.makes(model.batch.row(0))) else {
        return Ok(None);
    };
    recipes.swap(0, own);
    work(&recipes).map(Some)
}
