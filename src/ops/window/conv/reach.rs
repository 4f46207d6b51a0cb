//! Which cells of a convolution's image, kernel and features meet in a product.

use itertools::Itertools;

use super::ConvLayout;
use crate::kernels::Part::{self, Features, Image, Kernel};
use crate::kernels::WindowAxis;
use crate::lowering::Block;
use crate::ops::window::geometry::{cells_under, distinct, stops_over};

impl ConvLayout {
    /// The cells of `to` that meet a block of another part.
    pub fn meeting(&self, from: Part, block: &Block, to: Part) -> Vec<Block> {
        let (sizes, block) = (&self.sizes, self.order(from).standard(block, vec![0]));
        if [Image, Kernel, Features].iter().any(|&part| sizes.shape(part).contains(&0)) {
            return vec![];
        }
        let along = |(window, given): (_, &Vec<usize>)| along(window, from, given, to);
        let spatial = sizes.axes.iter().zip(&block[2..]).map(along).collect_vec();
        let batch = if from == Kernel { (0..sizes.batch).collect() } else { block[0].clone() };
        let (grouped, per_group) = match from {
            Image => (&block[1], sizes.channels),
            Kernel => (&block[0], sizes.features),
            Features => (&block[1], sizes.features),
        };
        let in_group = |members: &[usize]| {
            let group = members[0] / per_group;
            let all_features = || (group * sizes.features..(group + 1) * sizes.features).collect();
            let (features, channels): (Vec<usize>, Vec<usize>) = match from {
                Image => {
                    (all_features(), members.iter().map(|channel| channel % per_group).collect())
                }
                Kernel => (members.to_vec(), block[1].clone()),
                Features => (members.to_vec(), (0..sizes.channels).collect()),
            };
            let leading = match to {
                Image => [
                    batch.clone(),
                    channels.iter().map(|channel| group * sizes.channels + channel).collect(),
                ],
                Kernel => [features, channels],
                Features => [batch.clone(), features],
            };
            self.order(to).own(&[&leading[..], &spatial].concat())
        };
        grouped.chunk_by(|a, b| a / per_group == b / per_group).map(in_group).collect()
    }

    /// The cell of the third part that is in a product with these two, which must meet.
    pub fn third(
        &self,
        (from, a): (Part, &[usize]),
        (to, b): (Part, &[usize]),
    ) -> Option<Vec<usize>> {
        let mut known = [None, None, None];
        known[from as usize] = Some(self.order(from).standard(a, 0));
        known[to as usize] = Some(self.order(to).standard(b, 0));
        let sizes = &self.sizes;
        let axes = sizes.axes.iter().zip(2..);
        let (part, leading, spatial): (_, _, Option<Vec<usize>>) = match &known {
            [None, Some(w), Some(y)] => {
                let channel = y[1] / sizes.features * sizes.channels + w[1];
                (
                    Image,
                    [y[0], channel],
                    axes.map(|(window, i)| window.source(y[i], w[i])).collect(),
                )
            }
            [Some(x), None, Some(y)] => {
                let taps = axes.map(|(window, i)| window.tap_between(y[i], x[i]));
                (Kernel, [y[1], x[1] % sizes.channels], taps.collect())
            }
            [Some(x), Some(w), None] => {
                let stops = axes.map(|(window, i)| stop_between(window, x[i], w[i]));
                (Features, [x[0], w[0]], stops.collect())
            }
            _ => unreachable!("two different parts are given"),
        };
        Some(self.order(part).own(&[&leading[..], &spatial?].concat()))
    }
}

fn stop_between(window: &WindowAxis, cell: usize, tap: usize) -> Option<usize> {
    let distance = usize::try_from(cell as i64 - window.position(0, tap)).ok()?;
    let stop = distance / window.stride;
    (distance.is_multiple_of(window.stride) && stop < window.stops).then_some(stop)
}

fn along(window: &WindowAxis, from: Part, given: &[usize], to: Part) -> Vec<usize> {
    let each = given.iter().copied();
    match (from, to) {
        (Features, Image) => cells_under(window, given),
        (Image, Features) => stops_over(window, given),
        (Features, Kernel) => distinct(each.map(|stop| window.taps_inside(stop)).dedup().flatten()),
        (Kernel, Features) => distinct(each.map(|tap| window.stops_inside(tap)).dedup().flatten()),
        (Image, Kernel) => distinct(each.flat_map(|cell| window.readers(cell)).map(|(_, tap)| tap)),
        (Kernel, Image) => distinct(each.flat_map(|tap| {
            window.stops_inside(tap).map(move |stop| window.position(stop, tap) as usize)
        })),
        (Image, Image) | (Kernel, Kernel) | (Features, Features) => given.to_vec(),
    }
}
