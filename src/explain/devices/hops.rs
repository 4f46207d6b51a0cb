//! A collective after each of its hops: what every device has, and what has just happened.

use itertools::Itertools;
use serde::Serialize;

use super::holders::first_copy;
use super::pieces::{Holding, Piece, PieceInfo};
use crate::error::Result;
use crate::mesh::ring::Ring;
use crate::mesh::{Collective, Layout, Mesh, Move, Shards, block_of};
use crate::scene::Run;
use crate::scene::sharded::Making;
use crate::tensor::{Signature, Tensor, shape};
use crate::writing::notation::{counted, grouped, to_places};
use crate::writing::{Calculation, Working};

const MAX_RING: usize = 32;
/// The most cells that are gone through to draw one hop.
const MAX_WORK: f64 = 3e8;

#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
pub struct HopsReport {
    pub count: usize,
    /// How many hops have been made. None if the result is on show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hop: Option<usize>,
    /// The index of the mesh axis.
    pub over: usize,
    pub sentence: String,
    /// Such as `Each has sent 8 of 24 bytes.`
    pub sent: String,
}

pub struct Hops<'a> {
    mesh: &'a Mesh,
    of: &'a Signature,
    collective: Collective,
    by: &'a Move,
    /// What the devices hold before the first hop.
    shards: Shards,
}

impl<'a> Hops<'a> {
    /// None unless a collective makes the form.
    pub fn of(run: &'a Run, form: usize) -> Result<Option<Self>> {
        let plan = run.mesh_plan()?;
        let (Some(call), Making::Moved { source, by, .. }) =
            (run.collective(form), &plan.all[form].making)
        else {
            return Ok(None);
        };
        let (mesh, of) = (&plan.mesh, &run.plan().operands[plan.all[form].id].signature);
        Ok(Some(Self { mesh, of, collective: call.op, by, shards: run.shards(*source)? }))
    }

    fn size(&self) -> usize {
        self.mesh.size(self.by.over)
    }

    fn shard_size(&self) -> usize {
        self.by.from.shard(self.of, self.mesh).size()
    }

    pub fn is_playable(&self) -> bool {
        let work = self.shard_size() as f64 * (self.size() * self.mesh.devices()) as f64;
        self.size() <= MAX_RING && work <= MAX_WORK
    }

    fn ring(&self, device: usize) -> Ring {
        self.shards.ring(self.collective, self.by, device, self.mesh)
    }

    pub fn count(&self) -> usize {
        self.ring(0).hops()
    }

    pub fn holding(&self, hops: usize, device: usize) -> Result<Holding> {
        let Self { mesh, by, collective, .. } = *self;
        let (ring, group, n) = (self.ring(device), mesh.group(device, by.over), self.size());
        let own = mesh.position(device, by.over);
        let block = |layout: &Layout, at: usize| layout.block(&self.of.shape, mesh, group[at]);
        // What one device starts with, and another ends with.
        let shared = |from: usize, to: usize| {
            let pairs = block(&by.from, from).into_iter().zip(block(&by.to, to));
            pairs.map(|(a, b)| a.start.max(b.start)..a.end.min(b.end)).collect_vec()
        };
        let sent = (0..hops).map(|hop| ring.message(hop, own)).collect_vec();
        let came = hops.checked_sub(1).and_then(|hop| {
            (0..n).map(|from| ring.message(hop, from)).find(|message| message.to == own)
        });
        let info = |sources: &[usize], origin: usize| PieceInfo {
            origin: first_copy(&by.from, group[origin], mesh),
            terms: sources.iter().map(|&at| mesh.part(group[at], &by.from.partial)).collect(),
            ..Default::default()
        };
        let sent_to =
            |chunk| sent.last().filter(|last| last.chunk == chunk).map(|last| group[last.to]);
        let was_sent = |chunk| sent.iter().any(|message| message.chunk == chunk);

        let mut pieces = vec![];
        for chunk in 0..n {
            if collective == Collective::AllToAll && chunk != own {
                let (start, block) = (block(&by.from, own), shared(own, chunk));
                let within =
                    block.iter().zip(&start).map(|(a, b)| a.start - b.start..a.end - b.start);
                let cells = block_of(self.shards.on(device, mesh), &within.collect_vec())?;
                let (is_spent, sent_to) = (was_sent(chunk), sent_to(chunk));
                let info = PieceInfo { is_spent, sent_to, ..info(&[own], own) };
                pieces.push(Piece { info, block, stretch: None, cells, before: None });
            }
            let Some(cells) = ring.held(hops, own, chunk)? else { continue };
            let sources = ring.sources(hops, own, chunk);
            let is_new = came.is_some_and(|message| message.chunk == chunk);
            let (is_spent, sent_to) = (was_sent(chunk) && sources.len() < n, sent_to(chunk));
            let summing = || PieceInfo { is_spent, is_new, sent_to, ..info(&sources, own) };
            let (info, block, stretch) = match collective {
                Collective::AllGather => (
                    PieceInfo { is_new, sent_to, ..info(&sources, chunk) },
                    block(&by.from, chunk),
                    None,
                ),
                Collective::AllToAll => {
                    let is_new = came.is_some_and(|message| message.from == chunk);
                    (PieceInfo { is_new, ..info(&sources, chunk) }, shared(chunk, own), None)
                }
                Collective::ReduceScatter => (summing(), block(&by.to, chunk), None),
                Collective::AllReduce => (summing(), block(&by.to, own), Some(ring.span(chunk))),
            };
            let before = if info.is_new { ring.held(hops - 1, own, chunk)? } else { None };
            pieces.push(Piece { info, block, stretch, cells, before });
        }
        let cells = sent.iter().map(|message| match collective {
            Collective::AllGather => self.shard_size(),
            Collective::AllToAll | Collective::ReduceScatter => self.shard_size() / n,
            Collective::AllReduce => ring.span(message.chunk).len(),
        });
        let sent = cells.sum::<usize>() as u64 * self.of.dtype.width() as u64;
        Ok(Holding { pieces, sent: Some(sent) })
    }

    pub fn report(&self, hop: Option<usize>) -> Result<HopsReport> {
        let (count, all) = (self.count(), self.by.bytes(self.of, self.mesh));
        let written = |bytes: f64| match bytes.fract() == 0.0 {
            true => grouped(bytes as u64),
            false => to_places(bytes, 2),
        };
        let is_uneven = self.collective == Collective::AllReduce
            && !self.shard_size().is_multiple_of(self.size());
        let so_far = hop.map_or(String::new(), |hop| {
            format!("{} of ", written(all * hop as f64 / count as f64))
        });
        let each = if is_uneven { "On average each" } else { "Each" };
        Ok(HopsReport {
            count,
            hop,
            over: self.by.over,
            sentence: hop.map_or_else(|| Ok(self.outcome()), |hop| self.sentence(hop))?,
            sent: format!("{each} has sent {so_far}{} bytes.", written(all)),
        })
    }

    fn outcome(&self) -> String {
        let (over, n) = (&self.mesh.axes()[self.by.over].name, self.size());
        let hops = counted(self.count() as u64, "hop");
        let has = match (self.collective, self.by.to.split_by(self.by.over)) {
            (Collective::AllGather, _) => format!("all {n} shards"),
            (Collective::AllToAll, Some(axis)) => format!("its own part of axis {axis}"),
            (Collective::ReduceScatter, _) => "its own part of the sum".into(),
            (Collective::AllReduce, _) => "the whole sum".into(),
            (Collective::AllToAll, None) => unreachable!("an all-to-all splits an axis"),
        };
        format!("After {hops}, each device along {over} has {has}.")
    }

    fn sentence(&self, hop: usize) -> Result<String> {
        let n = self.size();
        Ok(match (self.collective, hop) {
            (Collective::AllGather, 0) => {
                format!("Each device starts with its own shard, 1 of the {n} that it needs.")
            }
            (Collective::AllGather, _) => format!(
                "Each device sends the next {}, and now has {} of the {n}.",
                if hop == 1 {
                    "a copy of its own shard"
                } else {
                    "the shard that it last received"
                },
                hop + 1
            ),
            (Collective::AllToAll, 0) => {
                format!(
                    "Each device cuts its shard into {n} chunks. One stays, and each of the rest belongs on another device."
                )
            }
            (Collective::AllToAll, _) => format!(
                "Each device sends one chunk straight to where it belongs, {} further round the ring.",
                counted(hop as u64, "place")
            ),
            (Collective::ReduceScatter | Collective::AllReduce, 0) => {
                format!(
                    "Each device cuts its partial sums into {n} chunks. Each chunk has 1 of its {n} terms."
                )
            }
            (Collective::ReduceScatter | Collective::AllReduce, _) if hop < n => format!(
                "Each device sends a chunk to the next, which adds its own to make {}.{}",
                if hop + 1 == n {
                    "a finished sum".into()
                } else {
                    format!("{} of {n} terms", hop + 1)
                },
                self.example(hop)?.unwrap_or_default()
            ),
            (Collective::ReduceScatter | Collective::AllReduce, _) => format!(
                "The adding is done. Each device sends the next a finished chunk, and now has {} of the {n}.",
                hop + 2 - n
            ),
        })
    }

    /// One of a hop's additions, in the first ring.
    fn example(&self, hop: usize) -> Result<Option<String>> {
        let (ring, group) = (self.ring(0), self.mesh.group(0, self.by.over));
        let mut messages = (0..self.size()).map(|from| ring.message(hop - 1, from));
        let found = messages.find(|message| !ring.span(message.chunk).is_empty());
        let Some(message) = found.filter(|_| self.shard_size() > 0) else { return Ok(None) };
        let first = |hops: usize, device: usize| {
            let first = |cells: Tensor| cells.at(&shape::index_of(0, cells.shape()));
            ring.held(hops, device, message.chunk).map(|cells| cells.map(first))
        };
        let (Some(sent), Some(own), Some(sum)) =
            (first(hop - 1, message.from)?, first(hop - 1, message.to)?, first(hop, message.to)?)
        else {
            return Ok(None);
        };
        let terms = [sent, own].into_iter().map(|term| vec![term.to_f64()]);
        let working =
            Working { calculation: Some(Calculation::sum(terms, 2)), ..Default::default() };
        let equation = working.equation(String::new(), sum, self.of.dtype);
        Ok(Some(format!(" On device {}, {equation}.", group[message.to])))
    }
}
