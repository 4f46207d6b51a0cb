//! The statistics of dropout's masks, and the masks that saved links rely on.

use itertools::Itertools;
use serde_json::{Value, json};
use tilescope::{Dropout, Tensor, run};

use crate::support::{assert_numbers, numbers, try_run};
use crate::testing::{FLOATS, check, rounding_of, scenes, test};

fn kept(cells: usize, dtype: &str, step: Value, rules: &str, target: Value) -> Vec<bool> {
    let input = json!({"dtype": dtype, "shape": [cells], "fill": {"kind": "constant", "value": 1}});
    let result =
        try_run(&json!({"input": input, "steps": [step], "rules": rules, "target": target}))
            .unwrap();
    numbers(&result.value(1).unwrap()).into_iter().map(|cell| cell != 0.0).collect()
}

fn bits(mask: Vec<bool>) -> String {
    mask.into_iter().map(u8::from).join("")
}

#[test]
fn the_keep_rate_is_within_four_standard_errors() {
    const CELLS: usize = 1_000_000;
    for (ratio, target) in
        [0.1_f64, 0.5, 0.9].into_iter().cartesian_product([json!({"tiles": 8}), json!("mk2")])
    {
        let mask = kept(
            CELLS,
            "float32",
            json!({"op": "dropout", "ratio": ratio, "seed": 1}),
            "default",
            target,
        );
        let rate = mask.into_iter().filter(|&kept| kept).count() as f64 / CELLS as f64;
        let errors = (rate - (1.0 - ratio)) / (ratio * (1.0 - ratio) / CELLS as f64).sqrt();
        println!("ratio {ratio}: kept {rate}, {errors:.2} standard errors off");
        assert!(errors.abs() < 4.0, "ratio {ratio} kept {rate}");
    }
}

#[test]
fn no_two_cells_move_together_across_seeds() {
    const SEEDS: u64 = 4000;
    let ones = Tensor::from_vec(&[64], vec![1.0_f32; 64]).unwrap();
    let masks = (0..SEEDS)
        .map(|seed| numbers(&ones.dropout(&Dropout::new(0.5).seed(seed)).unwrap()))
        .collect_vec();
    let correlation = |a: usize, b: usize| {
        masks.iter().map(|mask| (mask[a] - 1.0) * (mask[b] - 1.0)).sum::<f64>() / SEEDS as f64
    };
    let pairs = (0..64).flat_map(|a| (0..a).map(move |b| (a, b)));
    let strongest = pairs.map(|(a, b)| correlation(a, b).abs()).fold(0.0, f64::max);
    println!("strongest correlation of 2,016 pairs: {strongest}");
    assert!(strongest < 4.5 / (SEEDS as f64).sqrt(), "{strongest}");
}

#[test]
fn masks_stay_as_released() {
    let step = || json!({"op": "dropout", "seed": "8589934593"});
    let toy = || json!({"tiles": 2, "grain": 1, "minElements": 1});
    assert_eq!(bits(kept(16, "float32", step(), "popart", json!("mk2"))), "1110100111101100");
    let masks = ["float16", "float32", "float64"]
        .map(|dtype| bits(kept(56, dtype, step(), "default", toy())));
    assert_eq!(
        masks,
        [
            "10000010111000100011111010000000010001011001001110101111",
            "10001100001110111001001011100001011000101101110100111011",
            "10100111100111101001110011110001011010011110010001110000"
        ]
    );
}

#[test]
fn the_output_is_the_input_times_a_broadcast_mask() {
    check(300, scenes(&["dropout"], FLOATS), |scene| {
        let (step, dtype) = (&scene["steps"][0], scene["input"]["dtype"].as_str().unwrap());
        let ones = json!({"dtype": dtype, "shape": step["shape"], "fill": {"kind": "constant", "value": 1}});
        let alone = try_run(&json!({"input": ones, "steps": [step], "target": scene["target"]}))
            .unwrap()
            .value(1)
            .unwrap();
        let (factors, result) = (numbers(&alone), try_run(&scene).unwrap());
        let x = result.value(0).unwrap();
        let factor = |index: Vec<usize>| {
            let aligned = index[index.len() - alone.shape().len()..].iter().zip(alone.shape());
            factors[aligned.fold(0, |offset, (i, len)| offset * len + i % len)]
        };
        let stretched =
            x.shape().iter().map(|&len| 0..len).multi_cartesian_product().map(factor).collect_vec();
        let products =
            numbers(&x).iter().zip(&stretched).map(|(x, factor)| x * factor).collect_vec();
        assert_numbers(&result.value(1).unwrap(), &products, rounding_of(dtype), &scene);
        assert_numbers(&result.gradient(0).unwrap().unwrap(), &stretched, 0.0, &scene);
    });
}

#[test]
fn a_fresh_seed_is_recorded_and_repeats() {
    let input = json!({"dtype": "float32", "shape": [128], "fill": {"kind": "count"}});
    let fresh = || try_run(&json!({"input": input, "steps": [{"op": "dropout"}]})).unwrap();
    let (first, second) = (fresh(), fresh());
    let again = run(first.scene()).unwrap();
    let [first, second, again] =
        [first, second, again].map(|result| numbers(&result.value(1).unwrap()));
    assert_eq!(first, again);
    assert_ne!(first, second);
}
