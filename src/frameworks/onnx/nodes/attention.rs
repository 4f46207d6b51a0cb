//! Attention, and the rotation that gives it positions. Both work on batch × head × position × cell.

use super::writing::{Repeat, number, over};
use super::{Constant, NodeReader, OperatorRow, Wire, row};
use crate::error::{Result, refuse};
use crate::ops::{Gather, Pad, Slice, Softmax, Step};
use crate::tensor::{DType, Scalar};

pub const TABLE: &[OperatorRow] = &[
    row("Attention", ["Q K V attn_mask past_key past_value nonpad_kv_seqlen", ""], attention),
    row("RotaryEmbedding", ["X cos_cache sin_cache position_ids", ""], rotary),
];

/// Splits a tensor into heads. One of rank 3 has its heads side by side, and `attribute` says how
/// many.
fn in_heads(s: &NodeReader, x: Wire, attribute: &str) -> Result<Wire> {
    let (of, said) = (s.of(x)?, s.whole(attribute)?.filter(|&heads| heads != 0));
    match (&of.shape[..], said.map(usize::try_from)) {
        (&[batch, len, width], Some(Ok(heads))) if width % heads == 0 => {
            Ok(s.transpose(s.reshape(x, &[batch, len, heads, width / heads])?, [0, 2, 1, 3]))
        }
        (&[_, heads, _, _], said) if said.is_none_or(|said| said == Ok(heads)) => Ok(x),
        _ => refuse!("{of} is not split into heads, and {attribute} cannot split it"),
    }
}

fn sizes(s: &NodeReader, x: Wire) -> Result<[usize; 4]> {
    let of = s.of(x)?;
    let Ok(sizes) = of.shape[..].try_into() else { refuse!("{of} is not split into heads") };
    Ok(sizes)
}

/// Returns a result to the first input's layout and type.
fn as_given(s: &NodeReader, y: Wire) -> Result<Wire> {
    let [batch, heads, len, width] = sizes(s, y)?;
    s.in_own_type(match s.first.rank() {
        3 => s.reshape(s.transpose(y, [0, 2, 1, 3]), &[batch, len, heads * width])?,
        _ => y,
    })
}

/// The keys or the values, after those that are cached.
fn with_the_past(s: &NodeReader, [new, past]: [usize; 2]) -> Result<Wire> {
    let new = in_heads(s, s.input(new)?, "kv_num_heads")?;
    Ok(s.optional(past).map_or(new, |past| s.concat(&[past, new], 2)))
}

struct Attention {
    mask: Option<Wire>,
    /// How many keys of each example are not padding.
    lengths: Option<Wire>,
    /// How many keys a query sees before its own position, and after it.
    reach: [Option<i64>; 2],
    scale: Option<f64>,
    softcap: f64,
    /// Which stage of the scores the fourth output is.
    shown_stage: i64,
}

impl Attention {
    /// Every option is read here, since the caches are outputs that use none of them.
    fn new(s: &NodeReader) -> Result<Self> {
        let [_, _, _, mask, past_keys, past_values, lengths] =
            std::array::from_fn(|position| s.optional(position));
        if past_keys.is_some() != past_values.is_some() || past_keys.and(lengths).is_some() {
            refuse!("past_key and past_value go together, and not with nonpad_kv_seqlen");
        }
        // The work is done in at least float32, which is within the rounding of any type that could
        // be named here.
        s.pass_over(&["softmax_precision", "q_num_heads"]);
        let window = |name| Ok::<_, crate::Error>(s.whole(name)?.filter(|&size| size >= 0));
        let (before, after) = (window("left_window_size")?, window("right_window_size")?);
        Ok(Self {
            mask,
            lengths,
            reach: [before, if s.flag("is_causal", false)? { Some(0) } else { after }],
            scale: s.number("scale")?.map(|_| s.float("scale", 1.0)).transpose()?,
            softcap: s.float("softcap", 0.0)?,
            shown_stage: s.whole("qk_matmul_output_mode")?.unwrap_or(0),
        })
    }

    /// Which keys each query may see by their positions, unless it sees them all.
    fn visible(&self, s: &NodeReader, queries: usize, keys: usize) -> Result<Option<Wire>> {
        if self.reach == [None; 2] && self.lengths.is_none() {
            return Ok(None);
        }
        let key = s.constant("key", Constant::Count { shape: vec![keys], start: 0 });
        let lengths = self.lengths.map(|lengths| s.reshape(lengths, &[s.first.shape[0], 1, 1, 1]));
        let lengths = lengths.transpose()?;
        let mut tests: Vec<_> =
            lengths.iter().map(|&len| s.step(Step::Less, &[key, len])).collect();
        if self.reach != [None; 2] {
            // The queries follow the cached keys, or end where the padding begins.
            let cached =
                s.optional(4).map(|past| sizes(s, past)).transpose()?.map_or(0, |of| of[2]);
            let start = if lengths.is_some() { -(queries as i64) } else { cached as i64 };
            let query = s.constant("query", Constant::Count { shape: vec![queries, 1], start });
            let query = lengths.map_or(query, |len| s.step(Step::Add, &[query, len]));
            let moved = |by| if by == 0 { query } else { s.step(Step::Add, &[query, number(by)]) };
            let [before, after] = self.reach.map(|reach| reach.map(|by| by.min(i32::MAX.into())));
            tests.extend(before.map(|by| s.step(Step::GreaterEqual, &[key, moved(-by)])));
            tests.extend(after.map(|by| s.step(Step::LessEqual, &[key, moved(by)])));
        }
        Ok(tests.into_iter().reduce(|a, b| s.step(Step::And, &[a, b])))
    }

    /// What is added to the scores: the mask, and −∞ for each key that is hidden.
    fn bias(&self, s: &NodeReader, scores: [usize; 4]) -> Result<Option<Wire>> {
        let [_, _, queries, keys] = scores;
        let shown = |test, bias| s.step(Step::Where, &[test, bias, number(f64::NEG_INFINITY)]);
        let mut bias = None;
        if let Some(mut mask) = self.mask {
            let of = s.of(mask)?;
            let is_bool = of.dtype == DType::Bool;
            // A mask that stops short hides the keys after it.
            if let Some(&covered) = of.shape.last().filter(|&&covered| covered < keys) {
                let pads = [vec![[0, 0]; of.rank() - 1], vec![[0, (keys - covered) as i64]]];
                let hidden = if is_bool { Scalar::Bool(false) } else { f64::NEG_INFINITY.into() };
                mask = s.step(Step::Pad(Pad::new(pads.concat()).value(hidden)), &[mask]);
            }
            s.check_stretches(mask, &scores)?;
            bias = Some(if is_bool { shown(mask, number(0.0)) } else { s.widened(mask)? });
        }
        Ok(self
            .visible(s, queries, keys)?
            .map(|test| shown(test, bias.unwrap_or(number(0.0))))
            .or(bias))
    }
}

fn attention(s: &NodeReader) -> Result<Wire> {
    let options = Attention::new(s)?;
    match s.output() {
        1 => return with_the_past(s, [1, 4]),
        2 => return with_the_past(s, [2, 5]),
        _ => {}
    }
    s.check_one_type(&[s.floats()?, s.input(1)?])?;
    let queries = s.widened(in_heads(s, s.input(0)?, "q_num_heads")?)?;
    let [_, heads, _, width] = sizes(s, queries)?;
    // Several heads of queries may share one of keys and values.
    let for_each_head = |inputs| {
        let x = s.widened(with_the_past(s, inputs)?)?;
        match sizes(s, x)?[1] {
            own if own > 0 && heads % own == 0 => s.repeat(x, 1, heads / own, Repeat::EachCell),
            own => refuse!("{heads} heads of queries cannot share {own} of keys evenly"),
        }
    };
    let products =
        s.step(Step::Matmul, &[queries, s.transpose(for_each_head([1, 4])?, [0, 1, 3, 2])]);
    let scale = options.scale.unwrap_or(1.0 / (width as f64).sqrt());
    let scaled = s.step(Step::Mul, &[products, number(scale)]);
    let capped = match options.softcap {
        ..=0.0 => scaled,
        cap => {
            let squashed = s.step(Step::Tanh, &[s.step(Step::Div, &[scaled, number(cap)])]);
            s.step(Step::Mul, &[squashed, number(cap)])
        }
    };
    let bias = options.bias(s, sizes(s, capped)?)?;
    let masked = bias.map_or(capped, |bias| s.step(Step::Add, &[capped, bias]));
    let softmax = |scores| s.step(Step::Softmax(Softmax::new()), &[scores]);
    let can_hide_all = options.mask.or(options.lengths).is_some() || options.reach[0].is_some();
    let weights = match bias.filter(|_| can_hide_all) {
        None => softmax(masked),
        // A query that sees no key gets zeros. It is kept from the softmax, whose gradient would be NaN.
        Some(bias) => {
            let best = s.step(Step::Max(over(s.of(bias)?.rank().checked_sub(1))), &[bias]);
            let is_blind = s.step(Step::Equal, &[best, number(f64::NEG_INFINITY)]);
            let or_zero = |x| s.step(Step::Where, &[is_blind, number(0), x]);
            or_zero(softmax(or_zero(masked)))
        }
    };
    if s.output() == 0 {
        return as_given(s, s.step(Step::Matmul, &[weights, for_each_head([2, 5])?]));
    }
    let stage = usize::try_from(options.shown_stage).ok();
    match stage.and_then(|stage| [scaled, capped, masked, weights].get(stage).copied()) {
        Some(scores) => s.in_own_type(scores),
        None => refuse!("there is no qk_matmul_output_mode {}", options.shown_stage),
    }
}

/// Rotates each pair of cells by an angle that depends on its position.
fn rotary(s: &NodeReader) -> Result<Wire> {
    s.check_one_type(&[s.floats()?, s.input(1)?, s.input(2)?])?;
    let x = s.widened(in_heads(s, s.input(0)?, "num_heads")?)?;
    let [batch, heads, len, width] = sizes(s, x)?;
    let turned = match s.whole("rotary_embedding_dim")?.unwrap_or(0) {
        0 => width as i64,
        given => given,
    };
    if !(0..=width as i64).contains(&turned) || turned % 2 != 0 {
        refuse!("{turned} cells of a head's {width} cannot be turned in pairs");
    }
    let pairs = turned as usize / 2;
    let angles = |position| {
        let cache = s.input(position)?;
        let own =
            s.optional(3).map_or(cache, |ids| s.step(Step::Gather(Gather::new()), &[cache, ids]));
        match s.of(own)?.shape[..] {
            [examples, positions, count] if [positions, count] == [len, pairs] => {
                let own = s.reshape(s.widened(own)?, &[examples, 1, len, pairs])?;
                s.check_stretches(own, &[batch, heads, len, pairs])
            }
            _ => refuse!("the caches must give {pairs} angles for each of {len} positions"),
        }
    };
    let (cos, sin, is_interleaved) = (angles(1)?, angles(2)?, s.flag("interleaved", false)?);
    let part = |which: usize| match is_interleaved {
        true => {
            Ok(s.step(Step::Slice(Slice::new([which as i64], [turned]).axes([3]).steps([2])), &[x]))
        }
        false => s.slice(x, 3, which * pairs..(which + 1) * pairs),
    };
    let (a, b, times) = (part(0)?, part(1)?, |x, y| s.step(Step::Mul, &[x, y]));
    let mut parts = vec![
        s.step(Step::Sub, &[times(cos, a), times(sin, b)]),
        s.step(Step::Add, &[times(sin, a), times(cos, b)]),
    ];
    if is_interleaved {
        let column = |part| s.reshape(part, &[batch, heads, len, pairs, 1]);
        let side_by_side = s.concat(&[column(parts[0])?, column(parts[1])?], 4);
        parts = vec![s.reshape(side_by_side, &[batch, heads, len, 2 * pairs])?];
    }
    if 2 * pairs < width {
        parts.push(s.slice(x, 3, 2 * pairs..width)?);
    }
    as_given(s, if parts.len() == 1 { parts[0] } else { s.concat(&parts, 3) })
}
