#![no_main]

const EXTENSIONS: [&str; 6] = ["npy", "npz", "safetensors", "pb", "txt", "png"];

// The first byte picks the format.
libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some((&choice, file)) = data.split_first() {
        tilescope::exercise(file, EXTENSIONS[usize::from(choice) % EXTENSIONS.len()]);
    }
});
