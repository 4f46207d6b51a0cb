#![no_main]

use libfuzzer_sys::fuzz_target;
use tilescope::Scene;

fuzz_target!(|code: &str| {
    // Long numbers ask for large tensors, which are valid but slow.
    let digits = code.split(|letter: char| !letter.is_ascii_digit()).map(str::len).max();
    if digits < Some(3) && !code.contains("**") {
        let _ = Scene::from_code(code, &[]);
    }
});
