//! The forms that tensors take in one pass of one step, and the names by which a view asks for them.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{DevicesRequest, subject_of};
use crate::error::Result;
use crate::explain::{Explainer, Subject};
use crate::mesh::Collective;
use crate::scene::Direction;
use crate::scene::sharded::{Making, MeshPlan};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct FormRef {
    pub tensor: String,
    #[serde(rename = "as")]
    pub kind: FormKind,
    /// Tells apart forms of the same kind in one pass of a step.
    #[serde(default, skip_serializing_if = "is_first")]
    pub nth: usize,
}

fn is_first(nth: &usize) -> bool {
    *nth == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "snake_case")]
pub enum FormKind {
    Stored,
    Computed,
    Added,
    Cut,
    AllGather,
    AllToAll,
    ReduceScatter,
    AllReduce,
}

impl From<Collective> for FormKind {
    fn from(collective: Collective) -> Self {
        match collective {
            Collective::AllGather => Self::AllGather,
            Collective::AllToAll => Self::AllToAll,
            Collective::ReduceScatter => Self::ReduceScatter,
            Collective::AllReduce => Self::AllReduce,
        }
    }
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct FormRow {
    pub title: String,
    pub is_gradient: bool,
    /// The forms, in the order in which they are made.
    pub forms: Vec<ListedForm>,
}

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct ListedForm {
    pub form: FormRef,
    pub label: String,
    pub is_collective: bool,
}

/// One pass of one step. Its forms are indices into the plan.
pub struct PassForms<'a> {
    pub plan: &'a MeshPlan,
    step: usize,
    pub backward: bool,
    /// The forms that it makes, and the stored ones that it reads.
    forms: Vec<usize>,
    /// The ids of the step's operands.
    operands: &'a [usize],
}

impl<'a> PassForms<'a> {
    fn new(scene: &'a Explainer, plan: &'a MeshPlan, step: usize, backward: bool) -> Self {
        let operands = scene.run.topology().inputs.get(step).map_or(&[][..], |ids| ids);
        let mut pass = Self { plan, step, backward, forms: vec![], operands };
        let is_stored = |&form: &usize| stored(plan, subject_of(&plan.all[form])) == Some(form);
        let made = (0..plan.all.len()).filter(|&form| pass.makes(form));
        let forms = made
            .flat_map(|form| plan.all[form].sources().into_iter().filter(is_stored).chain([form]));
        let forms = forms.filter(|&form| !scene.run.topology().is_number(plan.all[form].id));
        pass.forms = forms.map(|form| before_idle_moves(plan, form)).sorted().dedup().collect();
        pass
    }

    pub fn makes(&self, form: usize) -> bool {
        maker(self.plan, form) == Some((self.step, self.backward))
    }

    fn kind(&self, form: usize) -> FormKind {
        match &self.plan.all[form].making {
            _ if !self.makes(form) => FormKind::Stored,
            Making::Given => FormKind::Stored,
            Making::Computed { .. } => FormKind::Computed,
            Making::Added(_) => FormKind::Added,
            Making::Moved { by, .. } => by.collective.map_or(FormKind::Cut, FormKind::from),
        }
    }

    fn subject(&self, form: usize) -> Subject {
        subject_of(&self.plan.all[form])
    }

    fn alike(&self, subject: Subject, kind: FormKind) -> impl Iterator<Item = usize> {
        let is_alike =
            move |&form: &usize| (self.subject(form), self.kind(form)) == (subject, kind);
        self.forms.iter().copied().filter(is_alike)
    }

    pub fn reference(&self, form: usize, scene: &Explainer) -> FormRef {
        let (subject, kind) = (self.subject(form), self.kind(form));
        let nth = self.alike(subject, kind).take_while(|&own| own < form).count();
        FormRef { tensor: scene.name(subject), kind, nth }
    }

    /// Finds a form. One that this pass stores was also made by it, so it is found under the kind
    /// that made it.
    fn find(&self, subject: Subject, kind: FormKind, nth: usize) -> Option<usize> {
        if kind != FormKind::Stored {
            return self.alike(subject, kind).nth(nth);
        }
        let form = before_idle_moves(self.plan, stored(self.plan, subject)?);
        self.forms.contains(&form).then_some(form)
    }

    pub fn label(&self, form: usize) -> String {
        let (own, mesh) = (&self.plan.all[form], &self.plan.mesh);
        match &own.making {
            _ if !self.makes(form) => "as stored".into(),
            Making::Given => "as stored".into(),
            Making::Computed { .. } if mesh.parts(&own.layout.partial) > 1 => "partial sums".into(),
            Making::Computed { .. } => "as computed".into(),
            Making::Added(_) => "shares added".into(),
            Making::Moved { by, .. } => {
                let what = by.collective.map_or("cut".into(), |op| op.to_string());
                format!("{what} over {}", mesh.axes()[by.over].name)
            }
        }
    }

    /// Groups the forms by tensor: first the gradient that arrives, then what the pass reads, then
    /// what it works out.
    fn by_tensor(&self) -> Vec<(Subject, Vec<usize>)> {
        let of =
            |subject| self.forms.iter().copied().filter(move |&own| self.subject(own) == subject);
        let subjects = self
            .forms
            .iter()
            .map(|&form| self.subject(form))
            .unique_by(|&own| (own.id(), matches!(own, Subject::Gradient(_))));
        let mut rows = subjects.map(|subject| (subject, of(subject).collect_vec())).collect_vec();
        rows.sort_by_key(|(subject, forms)| {
            let slot = self.operands.iter().position(|&id| id == subject.id());
            (self.makes(forms[0]), !matches!(subject, Subject::Gradient(_)), slot)
        });
        rows
    }

    pub fn rows(&self, scene: &Explainer) -> Vec<FormRow> {
        let listed = |form: usize| ListedForm {
            form: self.reference(form, scene),
            label: self.label(form),
            is_collective: self.makes(form) && scene.run.collective(form).is_some(),
        };
        let row = |(subject, forms): (Subject, Vec<usize>)| FormRow {
            title: scene.title(subject).brief,
            is_gradient: matches!(subject, Subject::Gradient(_)),
            forms: forms.into_iter().map(listed).collect(),
        };
        self.by_tensor().into_iter().map(row).collect()
    }

    /// The first form in which the devices differ, or else the first.
    pub fn opening(&self) -> Option<usize> {
        let forms = self.by_tensor().into_iter().flat_map(|(_, forms)| forms);
        forms.min_by_key(|&form| self.plan.mesh.parts(&self.plan.all[form].layout.used()) == 1)
    }
}

impl Explainer {
    /// Returns the pass that has the requested form, the step's other pass, and the form.
    pub(super) fn form_in_hand<'a>(
        &'a self,
        plan: &'a MeshPlan,
        request: &DevicesRequest,
    ) -> Result<(PassForms<'a>, PassForms<'a>, usize)> {
        let [asked, other] = [request.backward, !request.backward]
            .map(|backward| PassForms::new(self, plan, request.step, backward));
        let subject = |name: &str| match self.named(name).ok()? {
            Subject::Mask(id) => Some(Subject::Value(id)),
            Subject::Parameters(id) => Some(Subject::Gradient(id)),
            own @ (Subject::Value(_) | Subject::Gradient(_)) => Some(own),
        };
        let named =
            request.form.iter().filter_map(|own| Some((subject(&own.tensor)?, own.kind, own.nth)));
        let in_hand = request.tensor.as_deref().and_then(subject);
        for (subject, kind, nth) in named.chain(in_hand.map(|own| (own, FormKind::Stored, 0))) {
            if let Some(form) = asked.find(subject, kind, nth) {
                return Ok((asked, other, form));
            }
            if let Some(form) = other.find(subject, kind, nth) {
                return Ok((other, asked, form));
            }
            // A tensor of another step, or one that this step's gradients do not read.
            if let Some(form) = stored(plan, subject).filter(|_| kind == FormKind::Stored) {
                return Ok((asked, other, before_idle_moves(plan, form)));
            }
        }
        let form = asked.opening().unwrap_or(plan.values[0]);
        Ok((asked, other, form))
    }
}

pub fn stored(plan: &MeshPlan, subject: Subject) -> Option<usize> {
    match subject {
        Subject::Value(id) => Some(plan.values[id]),
        Subject::Gradient(id) => plan.gradients[id],
        Subject::Mask(_) | Subject::Parameters(_) => None,
    }
}

/// The step that makes a form, and whether it does so going backward.
fn maker(plan: &MeshPlan, form: usize) -> Option<(usize, bool)> {
    match &plan.all[form].making {
        Making::Given => None,
        Making::Computed { step, slot, .. } => Some((*step, slot.is_some())),
        Making::Moved { step, pass, .. } => Some((*step, *pass == Direction::Backward)),
        Making::Added(shares) => maker(plan, *shares.iter().max()?),
    }
}

/// Looks behind any moves along a mesh axis of one device, which change nothing.
fn before_idle_moves(plan: &MeshPlan, form: usize) -> usize {
    match &plan.all[form].making {
        Making::Moved { source, by, .. } if plan.mesh.size(by.over) == 1 => {
            before_idle_moves(plan, *source)
        }
        _ => form,
    }
}
