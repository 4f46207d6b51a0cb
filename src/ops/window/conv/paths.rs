//! The paths from a convolution's input or kernel to its result.

use itertools::Itertools;

use super::ConvLayout;
use crate::kernels::Part::{self, Features, Image, Kernel};
use crate::kernels::{Axes, labelled, stride_of};
use crate::ops::paths::{Each, Loop, Nest, sweeps};
use crate::ops::{Bits, Paths, Way};

/// The labels of the axes. Features and channels are counted within their group.
const BATCH: usize = 0;
const GROUP: usize = 1;
const FEATURE: usize = 2;
const CHANNEL: usize = 3;
const SPATIAL: usize = 4;

impl ConvLayout {
    /// By label.
    fn sizes_of(&self, part: Part) -> Vec<usize> {
        let sizes = &self.sizes;
        let spatial = sizes.axes.iter().map(|window| window.len_of(part));
        [sizes.batch, sizes.groups, sizes.features, sizes.channels]
            .into_iter()
            .chain(spatial)
            .collect()
    }

    /// As a part is stored.
    fn axes_of(&self, part: Part) -> Axes {
        let labels = |role: usize| match (part, role) {
            (Image | Features, 0) => vec![BATCH],
            (Image, 1) => vec![GROUP, CHANNEL],
            (Features, 1) | (Kernel, 0) => vec![GROUP, FEATURE],
            (Kernel, 1) => vec![CHANNEL],
            _ => vec![SPATIAL + role - 2],
        };
        self.order(part).roles.into_iter().flat_map(labels).map(Some).collect()
    }

    /// With the channels last, so that they are followed a word at a time.
    fn by_channel(&self, part: Part) -> Axes {
        let spatial = (SPATIAL..SPATIAL + self.sizes.axes.len()).collect_vec();
        let (before, after): (&[usize], &[usize]) = match part {
            Image => (&[BATCH], &[GROUP, CHANNEL]),
            Features => (&[BATCH], &[GROUP, FEATURE]),
            Kernel if self.sizes.features > self.sizes.channels => {
                (&[], &[GROUP, CHANNEL, FEATURE])
            }
            Kernel => (&[], &[GROUP, FEATURE, CHANNEL]),
        };
        labelled(&[before, &spatial, after].concat())
    }

    /// From each cell of a part to every cell of the result that it is in a product for.
    pub fn paths(&self, from: Part) -> Paths {
        let to = self.result();
        let (own, ends) = (self.axes_of(from), self.axes_of(to));
        let shared = own.iter().flatten().copied().filter(|&label| ends.contains(&Some(label)));
        let (shared, sizes) = (shared.collect_vec(), [from, to].map(|part| self.sizes_of(part)));
        let [before, after] =
            sizes.each_ref().map(|sizes| shared.iter().map(|&label| sizes[label]).collect_vec());
        Paths::default()
            .relabelled(&own, &labelled(&shared), &sizes[0])
            .by_axis(&before, &after, &|paths, axis, lanes| match shared[axis].checked_sub(SPATIAL)
            {
                Some(i) => paths.windowed(lanes, &self.sizes.axes[i], [from, to]),
                None => paths,
            })
            .relabelled(&labelled(&shared), &ends, &sizes[1])
    }

    /// Those of them whose other factor, which is of part `other`, is among `open`.
    pub fn paths_past(&self, from: Part, other: Part, open: Bits) -> Paths {
        let parts = [from, self.result(), other];
        let (own, laid) = (parts.map(|p| self.axes_of(p)), parts.map(|p| self.by_channel(p)));
        let sizes = parts.map(|part| self.sizes_of(part));
        let strides = |label| -> Each { [0, 1, 2].map(|i| stride_of(label, &laid[i], &sizes[i])) };
        let leading = (0..SPATIAL).map(|own| Loop { len: sizes[0][own], strides: strides(own) });
        let leading = leading.collect_vec();
        let nest = |swept: Vec<(Each, Loop)>| {
            let mut nest = Nest { start: [0; 3], loops: leading.clone() };
            for (label, (start, along)) in (SPATIAL..).zip(swept) {
                let strides = strides(label);
                let scaled = |each: Each| [0, 1, 2].map(|i| each[parts[i] as usize] * strides[i]);
                nest.start.iter_mut().zip(scaled(start)).for_each(|(sum, own)| *sum += own);
                nest.loops.push(Loop { len: along.len, strides: scaled(along.strides) });
            }
            nest
        };
        let nests = self.sizes.axes.iter().map(sweeps).multi_cartesian_product().map(nest);
        let to_laid = |i: usize| Paths::default().relabelled(&own[i], &laid[i], &sizes[i]);
        let ends = [0, 1].map(|i| self.shape(parts[i]).iter().product());
        to_laid(0)
            .nested(ends, nests.collect(), Some(to_laid(2).follow(Way::Forward, open)))
            .relabelled(&laid[1], &own[1], &sizes[1])
    }
}
