//! The paths from the cells of a step's input to those of its result.
//!
//! An operator describes them once, as a few stages, and they can then be followed either way. A
//! set of cells is a bit for each, so it is exact however scattered it is.

mod bits;
mod cuts;
mod nest;

use itertools::Itertools;

pub use self::{
    bits::{Bits, Number},
    cuts::{Cut, Joining, Uncut, has_weight},
    nest::{Each, Loop, Nest},
};
use crate::kernels::{Axes, Part, WindowAxis, stride_of};
use crate::tensor::Lanes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Forward,
    Back,
}

impl Way {
    /// Puts what belongs to the end that it starts from first.
    fn turned<const N: usize, T>(self, mut ends: [T; N]) -> [T; N] {
        if self == Self::Back {
            ends.swap(0, 1);
        }
        ends
    }
}

/// With no stages, each cell leads to the one at the same offset.
#[derive(Debug, Default)]
pub struct Paths(Vec<Stage>);

#[derive(Debug)]
enum Stage {
    Only(Bits),
    Nests {
        /// How many cells there are at each end.
        sizes: [usize; 2],
        nests: Vec<Nest>,
        gate: Option<Bits>,
        /// Whether every cell at either end is on some path.
        misses_none: bool,
    },
    /// In each lane, runs of positions lead to runs of positions: their two starts, and their length.
    Runs {
        lanes: Lanes,
        len: usize,
        runs: Vec<[usize; 3]>,
    },
    Either(Paths, Paths),
}

type Labelled<'a> = &'a [Option<usize>];

fn size_of(axes: Labelled, sizes: &[usize]) -> usize {
    axes.iter().flatten().map(|&label| sizes[label]).product()
}

impl Paths {
    /// The other ends of the paths that have one end among `cells`.
    pub fn follow(&self, way: Way, mut cells: Bits) -> Bits {
        for i in 0..self.0.len() {
            let stage = &self.0[if way == Way::Back { self.0.len() - 1 - i } else { i }];
            cells = stage.follow(way, cells);
        }
        cells
    }

    fn with(mut self, stage: Stage) -> Self {
        self.0.push(stage);
        self
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    pub fn or(self, other: Self) -> Self {
        Self(vec![Stage::Either(self, other)])
    }

    /// Keeps the paths that go through these cells.
    pub fn through(open: Bits) -> Self {
        Self::default().only(open)
    }

    /// Keeps the paths that have reached these cells.
    pub fn only(self, open: Bits) -> Self {
        self.with(Stage::Only(open))
    }

    /// Extends the paths to the cells that agree on every label that the two ends share.
    pub fn relabelled(self, from: Labelled, to: Labelled, sizes: &[usize]) -> Self {
        let long = |axes: Labelled| -> Axes {
            axes.iter().copied().filter(|label| label.is_some_and(|own| sizes[own] > 1)).collect()
        };
        let ends = [size_of(from, sizes), size_of(to, sizes)];
        // Summing over no positions reads nothing.
        if sizes.contains(&0) {
            return self.nested(ends, vec![], None);
        }
        if from == to && is_plain(from) {
            return self;
        }
        let (from, to) = (long(from), long(to));
        let is_plain = is_plain(&from) && is_plain(&to);
        let lacks_some = |a: Labelled, b: Labelled| b.iter().any(|label| !a.contains(label));
        if from == to && is_plain {
            return self;
        }
        if lacks_some(&from, &to) && lacks_some(&to, &from) {
            let shared = distinct(to.iter().copied().filter(|label| from.contains(label)));
            return self.relabelled(&from, &shared, sizes).relabelled(&shared, &to, sizes);
        }
        let nests = vec![nest_over([&from, &to, &[]], sizes)];
        self.with(Stage::Nests { sizes: ends, nests, gate: None, misses_none: is_plain })
    }

    /// The same, wherever the cell of `gate` that agrees with both ends is set.
    pub fn gated(self, [from, to, of_gate]: [Labelled; 3], gate: Bits, sizes: &[usize]) -> Self {
        let ends = [size_of(from, sizes), size_of(to, sizes)];
        self.nested(ends, vec![nest_over([from, to, of_gate], sizes)], Some(gate))
    }

    pub fn nested(self, sizes: [usize; 2], nests: Vec<Nest>, gate: Option<Bits>) -> Self {
        self.with(Stage::Nests { sizes, nests, gate, misses_none: false })
    }

    /// From each cell to every cell of its lane.
    pub fn within_lanes(shape: &[usize], runs_along: impl Fn(usize) -> bool) -> Self {
        let all: Axes = (0..shape.len()).map(Some).collect();
        let kept: Axes = (0..shape.len()).filter(|&axis| !runs_along(axis)).map(Some).collect();
        Self::default().relabelled(&all, &kept, shape).relabelled(&kept, &all, shape)
    }

    /// In every lane, on from the first position of each pair to the second, in a lane of `len`.
    pub fn paired(
        self,
        lanes: Lanes,
        len: usize,
        pairs: &mut dyn Iterator<Item = (usize, usize)>,
    ) -> Self {
        let mut runs: Vec<[usize; 3]> = vec![];
        for (from, to) in pairs {
            match runs.last_mut() {
                Some([a, b, len]) if (*a + *len, *b + *len) == (from, to) => *len += 1,
                _ => runs.push([from, to, 1]),
            }
        }
        self.in_runs(lanes, len, runs)
    }

    /// The same for runs of positions, each as its two starts and its length.
    pub fn in_runs(self, lanes: Lanes, len: usize, runs: Vec<[usize; 3]>) -> Self {
        self.with(Stage::Runs { lanes, len, runs })
    }

    /// To each cell of a result from the cell of the input at its offset, if there is one.
    pub fn picking(input: usize, offsets: &[u32]) -> Self {
        let pairs = offsets.iter().map(|&offset| offset as usize).zip(0..);
        let mut pairs = pairs.filter(|&(offset, _)| offset < input);
        Self::default().paired(Lanes::along(0..1, &[input]), offsets.len(), &mut pairs)
    }

    /// On from one shape to another, an axis at a time. Those that shrink go first.
    pub fn by_axis(
        mut self,
        from: &[usize],
        to: &[usize],
        along: &dyn Fn(Self, usize, Lanes) -> Self,
    ) -> Self {
        let mut shape = from.to_vec();
        for grows in [false, true] {
            for axis in (0..to.len()).filter(|&axis| (to[axis] > from[axis]) == grows) {
                self = along(self, axis, Lanes::along(axis..axis + 1, &shape));
                shape[axis] = to[axis];
            }
        }
        self
    }

    /// In every lane, on from a window's cells, taps or stops to those of another part that meet them.
    pub fn windowed(self, lanes: Lanes, window: &WindowAxis, [from, to]: [Part; 2]) -> Self {
        let (len, Lanes { outer, inner, .. }) = (window.len_of(to), lanes);
        let nest = |(start, one): (Each, Loop)| {
            let ends = |each: Each| [each[from as usize] * inner, each[to as usize] * inner, 0];
            let loops = vec![
                Loop { len: outer, strides: [lanes.len * inner, len * inner, 0] },
                Loop { len: one.len, strides: ends(one.strides) },
                Loop { len: inner, strides: [1, 1, 0] },
            ];
            Nest { start: ends(start), loops }
        };
        let nests = sweeps(window).into_iter().map(nest).collect();
        self.nested([lanes.size(), outer * len * inner], nests, None)
    }
}

/// Every meeting of a window's cell, tap and stop, as a few loops with their starts. These go by [`Part`].
pub fn sweeps(window: &WindowAxis) -> Vec<(Each, Loop)> {
    let sweep = |stop, tap, len, strides| {
        (len > 0).then(|| ([window.position(stop, tap) as usize, tap, stop], Loop { len, strides }))
    };
    let of_tap = |tap| {
        let stops = window.stops_inside(tap);
        sweep(stops.start, tap, stops.len(), [window.stride, 0, 1])
    };
    let of_stop = |stop| {
        let taps = window.taps_inside(stop);
        sweep(stop, taps.start, taps.len(), [window.dilation, 1, 0])
    };
    match window.taps <= window.stops {
        true => (0..window.taps).filter_map(of_tap).collect(),
        false => (0..window.stops).filter_map(of_stop).collect(),
    }
}

/// Each label once.
pub fn distinct(labels: impl Iterator<Item = Option<usize>>) -> Axes {
    let mut found = vec![];
    for label in labels {
        if label.is_some() && !found.contains(&label) {
            found.push(label);
        }
    }
    found
}

/// Whether no label is repeated, as it is for a diagonal.
fn is_plain(axes: Labelled) -> bool {
    (1..axes.len()).all(|axis| axes[axis].is_none() || !axes[..axis].contains(&axes[axis]))
}

fn nest_over(ends: [Labelled; 3], sizes: &[usize]) -> Nest {
    let labels = distinct(ends.iter().flat_map(|axes| axes.iter().copied()));
    let along =
        |label| Loop { len: sizes[label], strides: ends.map(|axes| stride_of(label, axes, sizes)) };
    Nest { start: [0; 3], loops: labels.into_iter().flatten().map(along).collect_vec() }
}

impl Stage {
    fn follow(&self, way: Way, cells: Bits) -> Bits {
        match self {
            Self::Only(open) => cells.and(open),
            Self::Either(a, b) => a.follow(way, cells.clone()).or(&b.follow(way, cells)),
            Self::Nests { sizes, misses_none: true, .. } if cells.is_full() => {
                Bits::all(way.turned(*sizes)[1])
            }
            Self::Nests { sizes, nests, gate, .. } => {
                let mut reached = Bits::none(way.turned(*sizes)[1]);
                nests.iter().for_each(|nest| nest.carry(way, &cells, gate.as_ref(), &mut reached));
                reached
            }
            Self::Runs { lanes: Lanes { outer, len: own, inner }, len, runs } => {
                let [from, to] = way.turned([own * inner, len * inner]);
                let (mut reached, mut next) = (Bits::none(outer * to), cells.first());
                while let Some(lane) = next.map(|offset| offset / from) {
                    for &run in runs {
                        let [a, b, len] = way.turned(run);
                        let start = lane * from + a * inner;
                        reached.set_from(lane * to + b * inner, &cells, start..start + len * inner);
                    }
                    next = cells.first_in((lane + 1) * from..cells.size());
                }
                reached
            }
        }
    }
}
