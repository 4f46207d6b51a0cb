//! A loop asks for the same steps on the same shapes again and again, so each is read and resolved once.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::frameworks::Dialect;
use crate::ops::{Op, Step};
use crate::python::{Machine, Outcome, Value};

/// When a cache has this many entries, it is emptied.
const MAX_KEPT: usize = 4096;

/// Returns the step for an operator's name and options. `read` is called only if it is not cached.
pub fn step_of(
    m: &mut Machine,
    [op, options]: [Value; 2],
    read: impl FnOnce(&mut Machine) -> Outcome<Step>,
) -> Outcome<Step> {
    thread_local!(static STEPS: RefCell<FxHashMap<Vec<u8>, Step>> = RefCell::default());
    let mut key = Vec::with_capacity(128);
    if m.spell_out(op, &mut key).and_then(|()| m.spell_out(options, &mut key)).is_none() {
        return read(m);
    }
    if let Some(step) = STEPS.with_borrow(|steps| steps.get(&key).cloned()) {
        return Ok(step);
    }
    let step = read(m)?;
    STEPS.with_borrow_mut(|steps| {
        if steps.len() >= MAX_KEPT {
            steps.clear();
        }
        steps.insert(key, step.clone());
    });
    Ok(step)
}

/// A cache of the operators that steps have resolved to. Copies of a run share it.
#[derive(Clone, Default)]
pub struct Resolved(Rc<RefCell<FxHashMap<Operands, Alike>>>);

/// The steps that have been resolved on the same operands.
type Alike = Vec<(Step, Dialect, Op)>;

/// The operands' types, shapes and numbers as words, which are equal only if the operands are
/// identical.
pub type Operands = Vec<u64>;

impl Resolved {
    pub fn get(
        &self,
        (step, dialect): (&Step, Dialect),
        operands: Operands,
        resolve: impl FnOnce() -> Result<Op>,
    ) -> Result<Op> {
        /// The most steps that are kept for one set of operands. A loop over rows makes a new slice
        /// for each.
        const MAX_ALIKE: usize = 32;
        // These are not cached: their options hold floats, and `==` would take −0 for 0.
        if matches!(step, Step::Pad(_) | Step::OneHot(_) | Step::Dropout(_)) {
            return resolve();
        }
        let mut all = self.0.borrow_mut();
        let mut alike = all.get(&operands).into_iter().flatten();
        if let Some((.., op)) = alike.find(|own| own.0 == *step && own.1 == dialect) {
            return Ok(op.clone());
        }
        let op = resolve()?;
        if all.len() >= MAX_KEPT / 4 {
            all.clear();
        }
        let alike = all.entry(operands).or_default();
        alike.truncate(MAX_ALIKE - 1);
        alike.push((step.clone(), dialect, op.clone()));
        Ok(op)
    }
}
