#![no_main]

libfuzzer_sys::fuzz_target!(|model: &[u8]| {
    tilescope::exercise(model, "onnx");
});
