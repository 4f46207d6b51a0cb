//! Adds up what each pair of tiles exchanges.

use std::ops::RangeInclusive;

use serde::Serialize;

use crate::error::{Result, refuse};
use crate::limits::MAX_ROUTES;

/// The bytes that one tile sends another during a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Traffic {
    pub from: u16,
    pub to: u16,
    pub bytes: u64,
}

/// How finely a count must tell tiles apart. The coarser it is, the quicker a product is counted.
pub struct Focus {
    /// This many neighbouring senders are counted as the first of them.
    pub span: u16,
    pub receivers: RangeInclusive<u16>,
}

impl Focus {
    pub const PAIRS: Self = Self::spanning(1);
    /// Only what each tile receives in all. No tile has a number as high as this span.
    pub const RECEIVERS: Self = Self::spanning(u16::MAX);

    pub const fn spanning(span: u16) -> Self {
        Self { span, receivers: 0..=u16::MAX }
    }
}

/// Messages mostly come receiver by receiver, so only the current receiver has a row of counts.
pub struct Tally {
    receiver: u16,
    /// The bytes that the current receiver has got from each sender.
    row: Vec<u64>,
    senders: Vec<u16>,
    /// By sender, each receiver and its bytes.
    sent: Vec<Vec<(u16, u64)>>,
    routes: usize,
}

impl Tally {
    pub fn new(tiles: usize) -> Self {
        Self {
            receiver: 0,
            row: vec![0; tiles],
            senders: vec![],
            sent: vec![vec![]; tiles],
            routes: 0,
        }
    }

    pub fn add(&mut self, from: u16, to: u16, bytes: u64) {
        if to != self.receiver {
            self.close_row();
            self.receiver = to;
        }
        let count = &mut self.row[usize::from(from)];
        if *count == 0 {
            self.senders.push(from);
        }
        *count += bytes;
    }

    fn close_row(&mut self) {
        for from in self.senders.drain(..).map(usize::from) {
            let (bytes, sent) = (std::mem::take(&mut self.row[from]), &mut self.sent[from]);
            let at = match sent.last() {
                Some(&(last, _)) if last >= self.receiver => {
                    sent.partition_point(|&(to, _)| to < self.receiver)
                }
                Some(_) | None => sent.len(),
            };
            match sent.get_mut(at) {
                Some((to, so_far)) if *to == self.receiver => *so_far += bytes,
                _ if self.routes > MAX_ROUTES => {}
                _ => {
                    sent.insert(at, (self.receiver, bytes));
                    self.routes += 1;
                }
            }
        }
    }

    /// Sorted by sender and then by receiver.
    pub fn routes(mut self) -> Result<Vec<Traffic>> {
        self.close_row();
        if self.routes > MAX_ROUTES {
            refuse!(as Limit, "this step joins more pairs of tiles than the limit of {MAX_ROUTES} that can be listed");
        }
        let mut routes = Vec::with_capacity(self.routes);
        for (from, sent) in (0..=u16::MAX).zip(self.sent) {
            routes.extend(sent.into_iter().map(|(to, bytes)| Traffic { from, to, bytes }));
        }
        Ok(routes)
    }
}
