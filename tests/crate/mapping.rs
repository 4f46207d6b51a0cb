//! The linear mapping.

use itertools::Itertools;
use tilescope::{DType, LinearMapping, Target, linear_mapping};

use crate::testing::{check, test};

fn sizes(request: &LinearMapping) -> Vec<u64> {
    linear_mapping(request).unwrap().iter().map(|part| part.end - part.begin).collect()
}

#[test]
fn shares_follow_the_formula() {
    let eight = Target::new(8);
    let cases: [(u64, DType, Target, &[u64]); 7] = [
        (0, DType::Float32, eight, &[]),
        (62, DType::Float32, eight, &[62]),
        (63, DType::Float32, eight, &[32, 31]),
        (100, DType::Float32, eight, &[32, 34, 34]),
        (100, DType::Float16, eight, &[100]),
        (42, DType::Float32, eight.grain(4).min_elements(6), &[8, 12, 12, 10]),
        (1 << 40, DType::Int8, Target::new(2), &[1 << 39; 2]),
    ];
    for (elements, dtype, target, wanted) in cases {
        assert_eq!(sizes(&LinearMapping::new(elements, dtype, target)), wanted);
    }
    assert_eq!(sizes(&LinearMapping::new(65_536, DType::Float32, Target::mk2())).len(), 1425);
}

#[test]
fn offset_and_direction_renumber_the_tiles() {
    let ten = || LinearMapping::new(10, DType::Float32, Target::new(4).grain(1).min_elements(1));
    let tiles =
        |request| linear_mapping(&request).unwrap().iter().map(|part| part.tile).collect_vec();
    assert_eq!(tiles(ten().offset(3)), [3, 0, 1, 2]);
    assert_eq!(tiles(ten().offset(1).descending(true)), [2, 1, 0, 3]);
    assert_eq!(linear_mapping(&ten().offset(4)).unwrap_err().path(), "offset");
}

#[test]
fn intervals_agree_with_the_closed_form_for_each_element() {
    check(
        300,
        (1..400_u64, 1..40_u16, 1..9_u32, 0..40_u32),
        |(elements, tiles, grain, minimum)| {
            let target = Target::new(tiles).grain(grain).min_elements(minimum);
            let parts =
                linear_mapping(&LinearMapping::new(elements, DType::Float32, target)).unwrap();
            let (grain, used) = (u64::from(grain), parts.len() as u64);
            let listed = parts.iter().flat_map(|part| {
                (part.begin..part.end).map(|element| (element, u64::from(part.tile)))
            });
            let closed = (0..elements).map(|element| {
                (element, ((element / grain + 1) * used - 1) / elements.div_ceil(grain))
            });
            itertools::assert_equal(listed, closed);
        },
    );
}
