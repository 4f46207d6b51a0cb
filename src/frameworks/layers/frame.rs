//! Converts a tensor from a step's order of axes to the order that a library expects.

use itertools::Itertools;

use super::ConvLayer;
use crate::kernels::Part;
use crate::ops::{AxisOrder, Channels};

/// Writes a transpose.
pub type Permute = fn(&str, &[usize]) -> String;

pub struct AxisFrame {
    /// For each of the library's axes, the step's axis. None stands for a unit axis that the step
    /// lacks.
    axes: Vec<Option<usize>>,
    permute: Permute,
}

impl AxisFrame {
    pub fn new(own: &AxisOrder, theirs: &AxisOrder, permute: Permute) -> Self {
        Self { axes: theirs.roles.iter().map(|&role| own.axis(role)).collect(), permute }
    }

    pub fn of_image(own: &AxisOrder, channels: Channels, permute: Permute) -> Self {
        Self::new(own, &channels.image_order(own.count - 2), permute)
    }

    /// The frames of a convolution's image and of its kernel.
    pub fn of_conv(layer: &ConvLayer, channels: Channels, permute: Permute) -> [Self; 2] {
        let kernel = channels.kernel_order(layer.axes().len());
        [
            Self::of_image(&layer.layout.order(Part::Image), channels, permute),
            Self::new(&layer.layout.order(Part::Kernel), &kernel, permute),
        ]
    }

    /// Whether the library has the step's axes in another order.
    pub fn permutes(&self) -> bool {
        !self.axes.iter().flatten().is_sorted()
    }

    pub fn enter(&self, x: &str) -> String {
        let order = self.axes.iter().copied().flatten().collect_vec();
        subscripted(
            &self.permuted(x, &order),
            self.axes.iter().map(|axis| axis.map_or("None", |_| ":")),
        )
    }

    pub fn leave(&self, y: &str) -> String {
        let order = self.axes.iter().flatten().enumerate().sorted_by_key(|&(_, own)| own);
        let dropped = subscripted(y, self.axes.iter().map(|axis| axis.map_or("0", |_| ":")));
        self.permuted(&dropped, &order.map(|(theirs, _)| theirs).collect_vec())
    }

    /// Something for each of the step's axes, in the library's order.
    pub fn arranged<T: Copy>(&self, own: &[T], absent: T) -> Vec<T> {
        self.axes.iter().map(|axis| axis.map_or(absent, |axis| own[axis])).collect()
    }

    fn permuted(&self, x: &str, order: &[usize]) -> String {
        if order.is_sorted() { x.into() } else { (self.permute)(&atom(x), order) }
    }
}

/// Whole axes at the end are left out.
pub fn subscripted(x: &str, items: impl IntoIterator<Item: ToString>) -> String {
    let mut items = items.into_iter().map(|item| item.to_string()).collect_vec();
    while items.pop_if(|item| item == ":").is_some() {}
    if items.is_empty() { x.into() } else { format!("{}[{}]", atom(x), items.join(", ")) }
}

/// Puts an expression in brackets if it has an operator outside all brackets.
pub fn atom(expression: &str) -> String {
    let mut depth = 0;
    let is_compound = expression.chars().any(|letter| {
        depth += i32::from("([".contains(letter)) - i32::from(")]".contains(letter));
        depth == 0 && letter == ' '
    });
    if is_compound { format!("({expression})") } else { expression.into() }
}
