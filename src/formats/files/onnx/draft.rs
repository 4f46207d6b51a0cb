//! A scene being written from one node of a model, or from many.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Serialize, Serializer};

use super::facts::{Facts, scalars};
use super::proto::NodeProto;
use crate::error::{Result, refuse};
use crate::frameworks::Rules;
use crate::frameworks::onnx::nodes::{self, Constant, Translation, Under, Wire};
use crate::ops::Step;
use crate::scene::{Captions, Fill, Input, Run, Scene, Source, Wiring, check_name, json, run};
use crate::tensor::{DType, Signature, Tensor, Whole};

const MAX_STEM_LETTERS: usize = 24;

/// A scene, and which of the model's values its tensors stand for.
#[derive(Clone, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct Opened {
    /// Its inputs have generated cells, for real ones to replace.
    #[serde(serialize_with = "as_a_scene_is_written")]
    #[cfg_attr(target_family = "wasm", tsify(type = "object"))]
    pub scene: Scene,
    /// Pairs of a name in the scene and a name in the model.
    pub inputs: Vec<[String; 2]>,
    pub results: Vec<[String; 2]>,
}

impl Opened {
    /// Runs the scene on real cells, which `cells_of` gives by the model's names.
    pub fn run_on(&self, cells_of: &dyn Fn(&str) -> Option<Tensor>) -> Result<Run> {
        let mut scene = self.scene.clone();
        for [name, value] in &self.inputs {
            let Some(cells) = cells_of(value) else {
                refuse!("the cells of {value:.80} are not known")
            };
            let further = scene.tensors.iter_mut().find(|(own, _)| own == name);
            *further.map_or(&mut scene.input, |(_, source)| source) = Source::Tensor(cells);
        }
        run(&scene)
    }
}

/// Serialises only the parts of a scene that a draft sets.
fn as_a_scene_is_written<S: Serializer>(scene: &Scene, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct WrittenParts<'a, Steps> {
        version: i64,
        input: &'a Source,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        tensors: BTreeMap<&'a String, &'a Source>,
        steps: Steps,
        #[serde(flatten)]
        captions: &'a Captions,
        #[serde(skip_serializing_if = "Option::is_none")]
        rules: Option<Rules>,
        #[serde(skip_serializing_if = "Option::is_none")]
        opset: Option<Whole>,
    }
    let written = WrittenParts {
        version: json::VERSION,
        input: &scene.input,
        tensors: scene.tensors.iter().map(|(name, source)| (name, source)).collect(),
        steps: scene.steps.iter().enumerate().map(|(k, step)| scene.written(k, step)).collect_vec(),
        captions: &scene.captions,
        rules: (scene.rules != Rules::Default).then_some(scene.rules),
        opset: (scene.rules == Rules::Onnx).then_some(Whole(scene.opset)),
    };
    written.serialize(serializer)
}

pub struct Draft<'a> {
    facts: &'a Facts<'a>,
    opset: i64,
    rules: Rules,
    /// The inputs, by their names in the scene. The first is x.
    tensors: Vec<(String, Source)>,
    steps: Vec<(Step, Wiring)>,
    /// The inputs that the model does not have, each with its role in its node.
    constants: Vec<(String, &'static str)>,
    inputs: Vec<[String; 2]>,
    results: Vec<[String; 2]>,
    /// From the model's names to the scene's.
    names: BTreeMap<String, String>,
    /// The names that are taken, each with the last number that has been put after it.
    taken: BTreeMap<String, usize>,
}

impl<'a> Draft<'a> {
    pub fn new(facts: &'a Facts<'a>, opset: i64, rules: Rules) -> Self {
        Self {
            facts,
            opset,
            rules,
            tensors: vec![],
            steps: vec![],
            constants: vec![],
            inputs: vec![],
            results: vec![],
            names: BTreeMap::new(),
            taken: ["x", "y"].map(|name| (name.into(), 1)).into(),
        }
    }

    /// Adds the steps that give the node's output with this number. Without a name, the last of
    /// them must stay the scene's last.
    pub fn add(&mut self, node: &NodeProto, output: usize, wanted: Option<&str>) -> Result<()> {
        let under =
            if self.rules == Rules::Default { Under::DefaultRules } else { Under::OwnRules };
        let Translation { steps, constants } = self.for_its_row(node)?.translate(output, under)?;
        let is_read = |value| steps.iter().any(|(_, inputs)| inputs.contains(&value));
        for (_, value) in node.input.iter().enumerate().filter(|&(i, _)| is_read(Wire::Input(i))) {
            self.read(value, Some(&steps[0].0));
        }
        let mut constant_names = BTreeMap::new();
        for (i, (name, constant)) in constants.into_iter().enumerate() {
            if is_read(Wire::Constant(i)) {
                let own = self.tensor(name, source_of(constant));
                self.constants.push((own.clone(), name));
                constant_names.insert(i, own);
            }
        }
        let earlier = self.steps.len();
        for (step, inputs) in steps {
            let written = |value| match value {
                Wire::Input(i) => Input::Name(self.names[&node.input[i]].clone()),
                Wire::Constant(i) => Input::Name(constant_names[&i].clone()),
                Wire::Step(k) => Input::Name(format!("h{}", earlier + k + 1)),
                Wire::Number(number) => Input::Number(number),
            };
            // A step under a framework's rules is alone, and reads x as any first step does.
            let inputs =
                (under == Under::DefaultRules).then(|| inputs.into_iter().map(written).collect());
            self.steps.push((step, Wiring { inputs, ..Wiring::default() }));
        }
        self.conclude(node.output.get(output).map_or("", String::as_str), wanted);
        Ok(())
    }

    /// Puts the steps that have no scope yet in this one.
    pub fn enclose(&mut self, scope: &[String]) {
        let latest = self.steps.iter_mut().rev().take_while(|(_, wiring)| wiring.scope.is_empty());
        latest.for_each(|(_, wiring)| wiring.scope = scope.into());
    }

    /// `about` gives the title of one of the model's values, and whether it is a weight.
    pub fn captions(&self, about: impl Fn(&str) -> (String, bool)) -> Captions {
        let of_model = self.inputs.iter().map(|[name, value]| (name, about(value)));
        let made = self.constants.iter().map(|(name, title)| (name, (title.to_string(), true)));
        let mut captions = Captions::default();
        for (name, (title, is_weight)) in of_model.chain(made) {
            captions.titles.extend((title != *name).then(|| (name.clone(), title)));
            captions.weights.extend(is_weight.then(|| name.clone()));
        }
        captions
    }

    fn for_its_row(&self, node: &NodeProto) -> Result<nodes::OnnxNode> {
        let Some(operator) = node.operator() else {
            refuse!(as Unmodelled, "Tilescope has no steps for {:.40}", node.op_type)
        };
        let input = |position: usize| {
            let value = node.input(position)?;
            let of = self.facts.signature(value)?;
            // A value that the scene already has as a tensor stays one, so that gradients reach it.
            let may_be_a_number = of.rank() == 0 && !self.names.contains_key(value);
            let is_wanted = operator.is_option(position) || may_be_a_number;
            let cells = is_wanted.then(|| scalars(&self.facts.small_value(value)?)).flatten();
            Some(nodes::NodeInput { of, cells })
        };
        Ok(nodes::OnnxNode {
            operator,
            opset: self.opset,
            inputs: (0..node.input.len()).map(input).collect(),
            attributes: node.attribute.iter().map(|own| (own.name.clone(), own.read())).collect(),
            output_count: node.output.len(),
        })
    }

    /// Makes a value an input, unless a step has made it. The first is x.
    pub fn read(&mut self, value: &str, reader: Option<&Step>) {
        let Some(of) = self.facts.signature(value).filter(|_| !self.names.contains_key(value))
        else {
            return;
        };
        // PyTorch's exporter only numbers the weights that it has worked on.
        let wanted = match (value.starts_with("onnx::"), of.rank()) {
            (false, _) => stem(value),
            (true, 2..) => "w".into(),
            (true, _) => "b".into(),
        };
        let [low, high] = match reader {
            _ if of.dtype == DType::Bool => [0, 2],
            Some(Step::OneHot(options)) => [0, options.depth.0.clamp(1, 127)],
            _ if of.dtype.is_float() => [-1, 1],
            // Of all integers, only 0 is sure to be a valid index.
            _ => [0, if self.rules == Rules::Default { 1 } else { 10 }],
        };
        let name = self.tensor(&wanted, Source::Filled(of, Fill::uniform(1, low, high)));
        self.inputs.push([name.clone(), value.into()]);
        self.names.insert(value.into(), name);
    }

    /// Adds an input, and gives its name.
    fn tensor(&mut self, wanted: &str, source: Source) -> String {
        let name = if self.tensors.is_empty() { "x".into() } else { self.free_name(wanted) };
        self.tensors.push((name.clone(), source));
        name
    }

    /// Notes that the last step gives this value.
    fn conclude(&mut self, value: &str, wanted: Option<&str>) {
        let name = wanted.map(|wanted| self.free_name(&stem(wanted)));
        if let Some((_, wiring)) = self.steps.last_mut() {
            wiring.name.clone_from(&name);
        }
        let name = name.unwrap_or("y".into());
        self.results.push([name.clone(), value.into()]);
        self.names.insert(value.into(), name);
    }

    fn free_name(&mut self, wanted: &str) -> String {
        let is_usual =
            |name: &str| name.strip_prefix('h').is_some_and(|rest| rest.parse::<u32>().is_ok());
        let wanted = if check_name(wanted, &[]).is_err() || is_usual(wanted) {
            format!("t_{wanted}")
        } else {
            wanted.into()
        };
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let count = self.taken.entry(wanted.clone()).or_default();
            *count += 1;
            name = format!("{wanted}_{count}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    pub fn finish(self) -> Result<Opened> {
        let mut tensors = self.tensors.into_iter();
        let Some((_, input)) = tensors.next() else { refuse!("there is no tensor to work on") };
        let mut scene = Scene::new(Tensor::from_vec::<f32>(&[0], vec![])?).rules(self.rules);
        (scene.input, scene.tensors) = (input, tensors.collect());
        (scene.steps, scene.wiring) = self.steps.into_iter().unzip();
        if self.rules == Rules::Onnx {
            scene.opset = self.opset;
        }
        Ok(Opened { scene, inputs: self.inputs, results: self.results })
    }
}

fn source_of(constant: Constant) -> Source {
    match constant {
        Constant::Cells(cells) => Source::Tensor(cells),
        Constant::Count { shape, start } => {
            Source::Filled(Signature::new(DType::Int64, shape), Fill::count(start))
        }
    }
}

/// The most telling end of a long name, such as `query_bias` for `layer.0.attention.query.bias`.
fn stem(name: &str) -> String {
    let last = name.rsplit(['/', ':']).next().unwrap_or(name).trim_end_matches("_output_0");
    let parts = last.rsplit('.').take(2).collect_vec().into_iter().rev().join("_");
    let plain =
        parts.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
    plain.take(MAX_STEM_LETTERS).collect()
}
