//! Estimates a step's time, by dividing counts by the speeds that the user has entered.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Sizes;

/// The speeds of one device, as they were typed.
#[derive(Default, Deserialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(default)]
pub struct Speeds {
    /// The GB that it sends in a second.
    #[cfg_attr(target_family = "wasm", tsify(type = "number | string"))]
    bandwidth: Option<Value>,
    /// In TFLOP/s.
    #[cfg_attr(target_family = "wasm", tsify(type = "number | string"))]
    rate: Option<Value>,
}

/// Times in seconds. Each is None unless the speed that it needs was given.
#[derive(Serialize)]
#[cfg_attr(target_family = "wasm", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Times {
    sending: Option<f64>,
    computing: Option<f64>,
    /// The time if sending and computing overlap completely. The next field is the time if they do
    /// not overlap at all.
    overlapped: Option<f64>,
    in_turn: Option<f64>,
    /// Why the speed cannot be used.
    bandwidth_fault: Option<&'static str>,
    rate_fault: Option<&'static str>,
}

impl Times {
    pub fn of(sizes: &Sizes, Speeds { bandwidth, rate }: &Speeds) -> Self {
        let seconds = |count: f64, speed: &Option<Value>, unit: f64| {
            Some(count / unit / speed.as_ref()?.as_f64().filter(|&speed| speed > 0.0)?)
        };
        let (sending, computing) =
            (seconds(sizes.sent, bandwidth, 1e9), seconds(sizes.operations, rate, 1e12));
        Self {
            sending,
            computing,
            overlapped: sending.zip(computing).map(|(a, b)| a.max(b)),
            in_turn: sending.zip(computing).map(|(a, b)| a + b),
            bandwidth_fault: (bandwidth.is_some() && sending.is_none())
                .then_some("a bandwidth is a number of GB a second above 0, such as 100"),
            rate_fault: (rate.is_some() && computing.is_none())
                .then_some("a rate is a number of TFLOP a second above 0, such as 400"),
        }
    }
}
