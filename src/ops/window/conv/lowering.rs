//! A convolution is a pad, a view of the windows, and a matrix product.

use itertools::Itertools;

use super::{BIAS, ConvOp, KERNEL};
use crate::error::Result;
use crate::kernels::{Part, WindowAxis, take};
use crate::lowering::{Flow, Graph, Lower, Site, Transfer, View};
use crate::ops::operator::{computed, differentiated};
use crate::tensor::{Lanes, Signature, memory, shape};

/// Past this, the padded input and its windows are too large to be worth showing.
const MAX_VIEWED_CELLS: f64 = (1 << 22) as f64;

impl ConvOp {
    /// Each tile that holds cells of `to` fetches the cells of `from` that they meet.
    fn fetch(&self, (read, from): (Part, View), (written, to): (Part, View)) -> Transfer {
        let layout = self.layout.clone();
        Transfer { from, to, flow: Flow::read(move |block| layout.meeting(written, block, read)) }
    }

    /// The bias as a view with the result's shape.
    fn spread(&self, graph: &mut Graph, bias: View) -> View {
        let order = self.layout.order(self.layout.result());
        let len = |(&role, &len): (&usize, &usize)| if role == 1 { len } else { 1 };
        let column =
            graph.reshape(bias, &order.roles.iter().zip(&self.output.shape).map(len).collect_vec());
        graph.broadcast(column, &self.output.shape)
    }

    fn padded(&self, graph: &mut Graph, x: View) -> View {
        let (order, mut padded) = (self.layout.order(Part::Image), x);
        let windows =
            self.layout.sizes.axes.iter().zip(2..).filter(|(window, _)| window.pads != [0, 0]);
        let mut zero = None;
        for (window, role) in windows {
            let of = Signature::new(graph.signature(x).dtype, []);
            let zero =
                *zero.get_or_insert_with(|| graph.constant("0", of.clone(), graph.linear(&of), 0));
            let (axis, mut strip) = (order.axis(role).expect("it is spatial"), graph.shape(padded));
            let [before, after] = window.pads.map(|len| {
                strip[axis] = len;
                graph.broadcast(zero, &strip)
            });
            padded = graph.concat_sharing(vec![before, padded, after], axis);
        }
        if padded != x {
            graph.noted_view(
                "Pad with zeros",
                padded,
                "A view: every pad refers to one constant, which no tile has to fetch.",
            );
        }
        padded
    }

    /// The windows as the rows of a matrix, and the kernel as its columns.
    pub(super) fn as_matrices(&self, graph: &mut Graph, site: &Site) -> [View; 2] {
        let (sizes, order) = (self.layout.sizes.clone(), self.layout.order(Part::Image));
        let padded = self.padded(graph, site.inputs[0]);
        let (stops, depth): (usize, usize) = (
            sizes.axes.iter().map(|axis| axis.stops).product(),
            sizes.shape(Part::Kernel)[1..].iter().product(),
        );
        let (shape, features) =
            ([sizes.batch * stops, sizes.groups * depth], sizes.groups * sizes.features);
        let windows = graph.pick(padded, &shape, move |table| {
            let table = order.standard_tensor(table)?;
            let image = &table.shape()[1..];
            let mut offsets = memory::reserve(stops * shape[1])?;
            let counting = |count: fn(&WindowAxis) -> usize| {
                sizes.axes.iter().map(move |axis| 0..count(axis)).multi_cartesian_product()
            };
            for stop in counting(|axis| axis.stops) {
                for (channel, taps) in (0..image[0]).cartesian_product(counting(|axis| axis.taps)) {
                    let along = sizes
                        .axes
                        .iter()
                        .enumerate()
                        .map(|(i, axis)| stop[i] * axis.stride + taps[i] * axis.dilation);
                    offsets.push(shape::offset_of(
                        &[channel].into_iter().chain(along).collect_vec(),
                        image,
                    ) as u32);
                }
            }
            take(&table, Lanes::along(1..image.len() + 1, table.shape()), &offsets, &shape)
        });
        graph.noted_view("Lay each window out as a row", windows, "A view, often called im2col. A cell that is in several windows is referred to several times.");

        let order = self.layout.order(Part::Kernel);
        let columns = graph.pick(site.inputs[KERNEL], &[depth, features], move |table| {
            order.standard_tensor(table)?.with_shape(&[features, depth])?.move_axis(0, 1)
        });
        graph.noted_view(
            "Lay each kernel out as a column",
            columns,
            "A view. Each group's columns meet only that group's part of a row.",
        );
        [windows, columns]
    }

    fn is_worth_viewing(&self) -> bool {
        let sizes = &self.layout.sizes;
        let cells = |along: fn(&WindowAxis) -> f64| {
            (sizes.batch * sizes.groups * sizes.channels) as f64
                * sizes.axes.iter().map(along).product::<f64>()
        };
        let padded = cells(|axis| (axis.len + axis.pads[0] + axis.pads[1]) as f64);
        let windows = cells(|axis| axis.stops as f64 * axis.taps as f64);
        !self.layout.is_transposed && (1.0..=MAX_VIEWED_CELLS).contains(&padded.max(windows))
    }
}

impl Lower for ConvOp {
    fn lower(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        if self.is_worth_viewing() {
            self.as_matrices(graph, site);
        }
        let (layout, to) = (&self.layout, site.allocate(graph, &self.output, None));
        let fetch =
            |slot: usize| self.fetch((layout.part(slot), site.inputs[slot]), (layout.result(), to));
        let mut transfers = vec![fetch(0), fetch(KERNEL)];
        if let Some(&bias) = site.inputs.get(BIAS) {
            transfers.push(Transfer { from: self.spread(graph, bias), to, flow: Flow::Operand });
        }
        let title = match layout.is_transposed {
            true => "Lay down a kernel for each cell, and add",
            false => "Multiply the windows by the kernels",
        };
        let y = computed(self, graph, site, title, to, transfers);
        graph.note("A tile fetches once each element that its cells read. PopLibs plans a convolution in its own way.");
        Ok(y)
    }

    fn lower_gradient(&self, graph: &mut Graph, site: &Site) -> Result<View> {
        let storage = graph.allocate_like(site.name, site.x());
        if site.slot == BIAS {
            let sums = Transfer {
                from: site.incoming,
                to: self.spread(graph, storage),
                flow: Flow::Partial,
            };
            return Ok(differentiated(
                self,
                graph,
                site,
                "Sum the gradient of each channel",
                storage,
                vec![sums],
            ));
        }
        let part = self.layout.part(site.slot);
        let cofactors =
            self.cofactors(site.slot, [site.inputs[0], site.inputs[KERNEL]], site.incoming);
        let transfers = cofactors.map(|cofactor| self.fetch(cofactor, (part, storage))).into();
        let title = match part {
            Part::Image => "Lay down the kernel for each cell of the gradient, and add",
            Part::Kernel => "Sum each weight's products over every window",
            Part::Features => "Convolve the gradient with the kernel",
        };
        Ok(differentiated(self, graph, site, title, storage, transfers))
    }
}
