//! The small edits of a program that might give one of its calls other options.

use itertools::Itertools;

use super::offers::{Literal, Offers};
use super::tree::{Tree, expression};
use crate::error::Span;
use crate::python::syntax::{Expr, ExprKind, Passed};

/// How many assignments a value is followed through, as from `self.k` to `k` to `K = 3`.
const MAX_HOPS: usize = 3;
/// The most edits that are kept for one value. Those that change least are preferred.
const MAX_WAYS: usize = 24;

type Changes = Vec<(Span, String)>;

#[derive(Clone, Default, PartialEq)]
pub struct Edit {
    changes: Changes,
    /// The variables whose values it changes. Each is given by where the call reads it, with its
    /// new value.
    pub variables: Changes,
    /// Whether it changes where a layer was built.
    pub is_of_layer: bool,
    /// What the edit would destroy. Such an edit is never made, but if it works, it explains why no
    /// other does.
    pub loss: Option<Damage>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Damage {
    Comment(Span),
    Expression(Span),
}

impl Edit {
    pub fn replacing(span: Span, text: impl Into<String>) -> Self {
        Self { changes: vec![(span, text.into())], ..Self::default() }
    }

    pub fn inserting(at: usize, text: impl Into<String>) -> Self {
        Self::replacing(Span { from: at, to: at }, text)
    }

    pub fn and(mut self, other: &Self) -> Self {
        self.changes.extend_from_slice(&other.changes);
        self.variables.extend_from_slice(&other.variables);
        Self {
            is_of_layer: self.is_of_layer || other.is_of_layer,
            loss: self.loss.or(other.loss),
            ..self
        }
    }

    /// The same edit, with the new values written in the call in place of its variables.
    pub fn inlined(&self, call: Span) -> Self {
        let holds = |span: Span| self.variables.iter().any(|(own, _)| own.holds(span));
        let direct = self.changes.iter().filter(|(span, _)| call.holds(*span) && !holds(*span));
        Self { changes: direct.chain(&self.variables).cloned().collect(), ..Self::default() }
    }

    /// The edited text. None if the changes overlap.
    pub fn applied_to(&self, text: &str) -> Option<String> {
        let (mut edited, mut end) = (String::new(), 0);
        for (span, new) in
            self.changes.iter().unique().sorted_by_key(|(span, _)| (span.from, span.to))
        {
            edited = edited + text.get(end..span.from)? + new;
            end = span.to;
        }
        Some(edited + &text[end..])
    }

    /// Where an expression lies after the edit. Each change must be wholly inside it or wholly
    /// outside.
    pub fn moved(&self, span: Span) -> Span {
        let shifted = |at: usize, counts: &dyn Fn(Span) -> bool| {
            let counted = self.changes.iter().unique().filter(|(own, _)| counts(*own));
            counted.fold(at, |at, (own, new)| (at + new.len()).saturating_sub(own.to - own.from))
        };
        Span {
            from: shifted(span.from, &|own| own.to <= span.from),
            to: shifted(span.to, &|own| own.from < span.to),
        }
    }

    fn weight(&self) -> (bool, bool, usize) {
        (self.loss.is_some(), !self.variables.is_empty(), self.changes.len())
    }
}

/// Each way to take one edit from every list.
fn combined(lists: impl IntoIterator<Item = Vec<Edit>>) -> Vec<Edit> {
    lists.into_iter().fold(vec![Edit::default()], |ways, list| {
        let both = ways.into_iter().cartesian_product(&list).map(|(way, next)| way.and(next));
        both.sorted_by_key(Edit::weight).take(MAX_WAYS).collect()
    })
}

impl Tree<'_> {
    /// Edits of a call's arguments, or of those that its layer was built with. The smallest come first.
    pub fn edits_of_call(&self, call: &Expr, offers: &Offers) -> Vec<Edit> {
        let ExprKind::Call(callee, _) = &call.kind else { return vec![] };
        let of_layers = self.builders(callee, MAX_HOPS).into_iter().flat_map(|built| {
            let edits = self.edits_of_arguments(built, offers).into_iter();
            edits.map(|edit| Edit { is_of_layer: true, ..edit })
        });
        in_order(of_layers.chain(self.edits_of_arguments(call, offers)))
    }

    /// The calls that may have made what `callee` holds.
    fn builders<'t>(&'t self, callee: &'t Expr, hops: usize) -> Vec<&'t Expr> {
        let is_built = |node: &&Expr| match &node.kind {
            ExprKind::Call(class, _) => self.is_literal(class),
            _ => false,
        };
        match &callee.kind {
            ExprKind::Call(..)
            | ExprKind::List(_)
            | ExprKind::Tuple(_)
            | ExprKind::Comprehension(..) => callee.walk().filter(is_built).collect(),
            _ if hops == 0 => vec![],
            _ => self
                .sources(callee)
                .into_iter()
                .flat_map(|own| self.builders(own, hops - 1))
                .collect(),
        }
    }

    fn edits_of_arguments(&self, call: &Expr, offers: &Offers) -> Vec<Edit> {
        let ExprKind::Call(_, passed) = &call.kind else { return vec![] };
        let positional = passed.iter().take_while(|one| one.keyword.is_empty());
        let positional = positional.map(|one| one.value.clone()).collect_vec();
        let named = |keyword: &String| passed.iter().position(|one| one.keyword == *keyword);
        let added = |keyword: &str, value: &Literal| {
            let end = passed.last().map_or(call.span.to - 1, |last| self.end_of(last));
            let comma = if passed.is_empty() { "" } else { ", " };
            let equals = if keyword.is_empty() { "" } else { "=" };
            Edit::inserting(end, format!("{comma}{keyword}{equals}{}", value.written(false)))
        };
        let (mut changed, mut further) = (vec![], vec![]);
        for offer in &offers.each {
            let likeliest =
                passed.iter().sorted_by_key(|one| !offer.keywords.contains(&one.keyword));
            changed.extend(likeliest.flat_map(|one| self.ways(&one.value, &offer.value, MAX_HOPS)));
            // As in `x.view(2, 3)` and `torch.transpose(x, 0, 1)`.
            if let Literal::Items(items) = &offer.value {
                for own in (0..2).filter_map(|first| positional.get(first..)) {
                    changed.extend(self.ways_for_each(own, items, "", MAX_HOPS));
                }
            }
            let unused = offer.keywords.iter().filter(|keyword| named(keyword).is_none());
            further.extend(unused.map(|keyword| added(keyword, &offer.value)));
        }
        if positional.len() == passed.len() {
            further.extend(offers.each.iter().map(|offer| added("", &offer.value)));
        }
        let together = offers.together.iter().map(|(place, value)| {
            let at = place.as_ref().map_or_else(|&i| (i < positional.len()).then_some(i), named);
            match at {
                Some(i) => self.ways(&passed[i].value, value, MAX_HOPS),
                None => vec![added(place.as_deref().unwrap_or_default(), value)],
            }
        });
        let mut edits = [changed, further, combined(together)].concat();
        edits.retain(|edit| !edit.changes.is_empty());
        let stale = offers.stale.iter().filter_map(named).map(|i| vec![self.dropped(passed, i)]);
        if let [stale] = &combined(stale)[..]
            && !stale.changes.is_empty()
        {
            edits.extend(edits.clone().into_iter().map(|edit| edit.and(stale)));
        }
        edits.extend((0..passed.len()).rev().map(|i| self.dropped(passed, i)));
        edits
    }

    /// Where an argument ends, including any brackets around its value.
    fn end_of(&self, passed: &Passed) -> usize {
        passed.span.to.max(passed.value.span.to)
    }

    fn dropped(&self, passed: &[Passed], i: usize) -> Edit {
        let own = Span { from: passed[i].span.from, to: self.end_of(&passed[i]) };
        let with_comma =
            i.checked_sub(1).map(|before| Span { from: self.end_of(&passed[before]), ..own });
        let span = with_comma.filter(|&span| !self.has_comment(span)).unwrap_or_else(|| {
            let rest = &self.text[own.to..];
            let after = rest.trim_start_matches(' ').strip_prefix(',').unwrap_or(rest);
            Span { to: self.text.len() - after.trim_start_matches(' ').len(), ..own }
        });
        self.overwriting(span, [&passed[i].value], String::new())
    }

    fn overwriting<'t>(
        &self,
        span: Span,
        gone: impl IntoIterator<Item = &'t Expr>,
        new: String,
    ) -> Edit {
        let computed = gone.into_iter().find(|node| !self.is_literal(node));
        let comment = self.has_comment(span).then_some(Damage::Comment(span));
        Edit {
            loss: computed.map(|node| Damage::Expression(node.span)).or(comment),
            ..Edit::replacing(span, new)
        }
    }

    /// The ways to make an expression give a value. An empty edit says that it may do so already.
    fn ways(&self, own: &Expr, new: &Literal, hops: usize) -> Vec<Edit> {
        let is_list = matches!(own.kind, ExprKind::List(_));
        let mut written = new.written(is_list);
        if own.span.of(self.text).starts_with('\'') {
            written = written.replace('"', "'");
        }
        let whole = self.overwriting(own.span, [own], written.clone());
        match (own.items(), new) {
            (Some(items), Literal::Items(new)) if items.len() == new.len() => {
                self.ways_for_each(items, new, "", hops)
            }
            (Some(items), Literal::Items(new)) => {
                // Items at the end may be left out if they change nothing, as a pad's zeros do.
                let first =
                    items.get(..new.len()).map(|own| self.ways_for_each(own, new, "", hops));
                let comma = if new.len() == 1 && !is_list { "," } else { "" };
                let resized = whole.loss.map(|_| self.ways_for_each(items, new, comma, hops));
                [first, resized].into_iter().flatten().flatten().chain([whole]).collect()
            }
            (Some(items), Literal::One(_)) => {
                let each = self.ways_for_each(items, &vec![new.clone(); items.len()], "", hops);
                let is_number = new.text().is_some_and(|text| text.parse::<f64>().is_ok());
                if is_number { each } else { vec![whole] }
            }
            (None, _) => match simple(own).map(|old| {
                new.text().and_then(expression).and_then(|node| simple(&node)) == Some(old)
            }) {
                Some(true) => vec![Edit::default()],
                Some(false) => vec![whole],
                None => {
                    let sources = if hops == 0 { vec![] } else { self.sources(own) };
                    let followed =
                        sources.into_iter().flat_map(|source| self.ways(source, new, hops - 1));
                    let followed =
                        followed.filter(|edit| edit.loss.is_none() && !edit.changes.is_empty());
                    let followed = followed
                        .map(|edit| Edit { variables: vec![(own.span, written.clone())], ..edit });
                    [Edit::default()].into_iter().chain(followed).chain([whole]).collect()
                }
            },
        }
    }

    /// The ways to change a list of items, which may grow or shrink at its end. `comma` is put
    /// after a list that has shrunk.
    fn ways_for_each(&self, own: &[Expr], new: &[Literal], comma: &str, hops: usize) -> Vec<Edit> {
        let shared = own.len().min(new.len());
        let (Some(kept), Some(last)) = (own[..shared].last(), own.last()) else { return vec![] };
        let tail = Span { from: kept.span.to, to: last.span.to };
        let rest = match own.len().cmp(&new.len()) {
            std::cmp::Ordering::Equal => Edit::default(),
            std::cmp::Ordering::Greater => self.overwriting(tail, &own[shared..], comma.into()),
            std::cmp::Ordering::Less => {
                let further = new[shared..].iter().map(|item| format!(", {}", item.written(false)));
                Edit::inserting(tail.to, further.collect::<String>())
            }
        };
        let each = own.iter().zip(new).map(|(own, new)| self.ways(own, new, hops));
        combined(each.chain([vec![rest]]))
    }

    /// Edits of a subscript's ranges. Each axis has a start, an end and a step, or None where it is left out.
    pub fn edits_of_subscript(
        &self,
        node: &Expr,
        [old, new]: [&[[Option<i64>; 3]]; 2],
    ) -> Vec<Edit> {
        let ExprKind::Index(_, index) = &node.kind else { return vec![] };
        let parts = index.items().unwrap_or(std::slice::from_ref(index));
        let ellipsis = parts.iter().position(|part| matches!(part.kind, ExprKind::Ellipsis));
        let written = |bound: Option<i64>| bound.map_or(String::new(), |bound| bound.to_string());
        let joined = |[start, end, step]: [String; 3]| {
            format!("{start}:{end}{}{step}", if step.is_empty() { "" } else { ":" })
        };
        let (mut lists, mut unwritten) = (vec![], (0..new.len()).collect_vec());
        for (i, part) in parts.iter().enumerate() {
            let ExprKind::Slice(bounds) = &part.kind else { continue };
            let axis = if ellipsis.is_some_and(|at| at < i) {
                (new.len() + i).saturating_sub(parts.len())
            } else {
                i
            };
            let (Some(old), Some(new)) = (old.get(axis), new.get(axis)) else { return vec![] };
            unwritten.retain(|&own| own != axis);
            let is_written = |side: usize| !matches!(bounds[side].kind, ExprKind::None);
            let changed = (0..3).filter(|&side| old[side] != new[side]).collect_vec();
            if changed.iter().all(|&side| is_written(side) && (new[side].is_some() || side != 1)) {
                let step = new[2].unwrap_or(1);
                let usual = [if step < 0 { -1 } else { 0 }, 0, 1];
                let value =
                    |side: usize| Literal::One(new[side].unwrap_or(usual[side]).to_string());
                lists.extend(
                    changed.iter().map(|&side| self.ways(&bounds[side], &value(side), MAX_HOPS)),
                );
            } else {
                let text = joined([0, 1, 2].map(|side| {
                    match changed.contains(&side) || !is_written(side) {
                        true => written(new[side]),
                        false => bounds[side].span.of(self.text).into(),
                    }
                }));
                lists.push(vec![self.overwriting(
                    part.span,
                    changed.iter().map(|&side| &bounds[side]),
                    text,
                )]);
            }
        }
        if let Some(last) = unwritten.iter().rposition(|&axis| old[axis] != new[axis]) {
            let ranges =
                unwritten[..=last].iter().map(|&axis| joined(new[axis].map(written))).join(", ");
            lists.push(vec![match ellipsis {
                Some(at) if last + 1 == unwritten.len() => Edit::replacing(parts[at].span, ranges),
                Some(at) => Edit::inserting(parts[at].span.from, ranges + ", "),
                None => {
                    Edit::inserting(parts.last().unwrap_or(index).span.to, format!(", {ranges}"))
                }
            }]);
        }
        in_order(combined(lists))
    }
}

fn in_order(edits: impl IntoIterator<Item = Edit>) -> Vec<Edit> {
    let edits = edits.into_iter().filter(|edit| !edit.changes.is_empty());
    let edits = edits.sorted_by_key(|edit| (edit.loss.is_some(), !edit.variables.is_empty()));
    edits.unique_by(|edit| edit.changes.clone()).collect()
}

#[derive(PartialEq)]
enum Simple {
    None,
    Number(f64),
    Text(String),
}

/// The value of an expression that needs no calculation.
fn simple(node: &Expr) -> Option<Simple> {
    match &node.kind {
        ExprKind::None => Some(Simple::None),
        ExprKind::Number(number) => Some(Simple::Number(number.to_f64())),
        ExprKind::Text(text) => Some(Simple::Text(text.clone())),
        ExprKind::Unary("-", inner) => match simple(inner)? {
            Simple::Number(number) => Some(Simple::Number(-number)),
            Simple::None | Simple::Text(_) => None,
        },
        _ => None,
    }
}
