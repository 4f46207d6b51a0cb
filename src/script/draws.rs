//! The primitives that draw random numbers: a library's own, or Tilescope's.

use super::graph::NodeOrigin;
use super::primitives::{NewInput, bits, numbers, read, runtime};
use crate::error::Result;
use crate::frameworks::random::{Law, RandomGenerator};
use crate::kernels::{bits_as, from_bits, split_mix};
use crate::python::{Machine, Native, Outcome, Value, fail};
use crate::tensor::{Scalar, Signature, Tensor, shape};

pub static DRAWS: &[Native] = &[
    Native("generator", 2..=2, |m, [maker, seed, ..]| {
        let Some(seed) = m.scalar(seed).and_then(Scalar::to_integer) else {
            fail!(TypeError, "a seed is a whole number, not {}", m.type_name(seed))
        };
        let generator = RandomGenerator::new(read(m, maker)?, seed as u128);
        Ok(m.new_opaque(generator))
    }),
    Native("drawn", 6..=6, |m, [class, dtype, sizes, source, law, pair]| {
        let label = m.lasting_text("random");
        let made = NewInput::read(m, [class, dtype, sizes, label])?;
        // Once one draw has been skipped, the generator is out of step, so later draws would be
        // wrong.
        let has_values = runtime(m)?.graph.conditions.has_values;
        let cells = has_values.then(|| draw(m, source, law, &made.of, pair)).transpose()?;
        let (graph, of) = (&mut runtime(m)?.graph, made.of.clone());
        let node = match cells {
            Some(cells) => graph.add_input(NodeOrigin::Made, &made.label, of, |_| Ok(cells))?,
            None => graph.add_unknown(NodeOrigin::Made, &made.label, of)?,
        };
        made.holding(m, node)
    }),
    Native("draws", 5..=5, |m, [dtype, count, source, law, pair, ..]| {
        let of = Signature::new(read(m, dtype)?, shape::checked([m.index(count)?.into()])?);
        m.make_room(of.size() as u64)?;
        let is_shared = m
            .opaque::<RandomGenerator>(source)
            .is_ok_and(|own| !matches!(own, RandomGenerator::Jax(_)));
        if is_shared {
            runtime(m)?.graph.check_values()?;
        }
        let tensor = draw(m, source, law, &of, pair)?;
        let cells = tensor.cells()?;
        let numbers = (0..of.size()).map(|offset| m.new_number(cells.get(offset))).collect();
        Ok(m.new_list(numbers))
    }),
    Native("places_among", 3..=3, |m, [weights, points, rows, ..]| {
        let [weights, points] = [weights, points].map(|numbers| {
            m.items(numbers)?.into_iter().map(|number| m.float(number)).collect::<Outcome<Vec<_>>>()
        });
        let (mut sums, points, rows) = (weights?, points?, m.index(rows)?.max(1) as usize);
        let lengths = [sums.len(), points.len()].map(|len| (len / rows).max(1));
        let mut places = vec![];
        for (sums, points) in sums.chunks_mut(lengths[0]).zip(points.chunks(lengths[1])) {
            (1..sums.len()).for_each(|i| sums[i] += sums[i - 1]);
            let (total, others) = sums.split_last().expect("a row has a weight");
            let place =
                |&point: &f64| Value::from(others.partition_point(|sum| sum / total <= point));
            places.extend(points.iter().map(place));
        }
        Ok(m.new_list(places))
    }),
    Native("mix", 2..=2, |m, [seed, index, ..]| {
        Ok(Value::Int(split_mix(bits(m, seed)?, bits(m, index)?) as i64))
    }),
    Native("stream", 0..=2, |m, [seed, drawn, ..]| {
        let new =
            if seed.bound().is_some() { Some((bits(m, seed)?, bits(m, drawn)?)) } else { None };
        let random = &mut runtime(m)?.random;
        let (seed, drawn) = std::mem::replace(random, new.unwrap_or(*random));
        Ok(m.new_tuple(vec![Value::Int(seed as i64), Value::Int(drawn as i64)]))
    }),
    Native("next_seed", 0..=0, |m, _| {
        let runtime = runtime(m)?;
        let (seed, drawn) = runtime.random;
        runtime.random.1 = drawn.wrapping_add(1);
        (runtime.record.has_random, runtime.record.has_own_random) = (true, true);
        Ok(m.new_number(split_mix(seed, drawn).into()))
    }),
];

/// Draws from a library's generator, or else from a seed of Tilescope's own.
fn draw(
    m: &mut Machine,
    source: Value,
    law: Value,
    of: &Signature,
    pair: Value,
) -> Outcome<Tensor> {
    let pair = numbers(m, pair)?;
    m.spend(100 + of.size() as u64)?;
    runtime(m)?.graph.check_room(of)?;
    if m.scalar(source).is_some() {
        let seed = bits(m, source)?;
        return Ok(own(seed, &m.text_of(law)?, of, pair.map(Scalar::to_f64))?);
    }
    runtime(m)?.record.has_random = true;
    let law: Law = read(m, law)?;
    Ok(m.opaque::<RandomGenerator>(source)?.draw(law, of, pair)?)
}

fn own(seed: u64, law: &str, of: &Signature, [first, second]: [f64; 2]) -> Result<Tensor> {
    // Uniform, from 0 up to 1.
    let unit = |index: usize| (split_mix(seed, index as u64) >> 11) as f64 / (1_u64 << 53) as f64;
    // Normal, by the Box–Muller transform.
    let normal = |index: usize| {
        (-2.0 * libm::log(1.0 - unit(2 * index))).sqrt()
            * libm::cos(std::f64::consts::TAU * unit(2 * index + 1))
    };
    // A narrow type must not round up to the bound, which is never drawn.
    let below = |drawn: f64| match of.dtype.encode_float(drawn) {
        bits if second > first && of.dtype.round(drawn) >= second && second > 0.0 => bits - 1,
        bits => bits,
    };
    from_bits(of, |i| match law {
        "normal" => bits_as(of.dtype, (first + second * normal(i)).into()),
        "symmetric" => bits_as(of.dtype, (second * (2.0 * unit(i) - 1.0)).into()),
        "below" => bits_as(of.dtype, (unit(i) < second).into()),
        "uniform" if of.dtype.is_float() => Ok(below(first + (second - first) * unit(i))),
        _ => bits_as(of.dtype, (first + (second - first) * unit(i)).floor().into()),
    })
}
