# Ready-built tools for set-up. Its Rust is used only where rustup cannot add the wasm32 target.
name: tilescope
channels:
  - conda-forge
dependencies:
  - rust=1.96.0
  - rust-std-wasm32-unknown-unknown=1.96.0
  - wasm-pack=0.14.0
  - binaryen=121
  - geckodriver=0.37.1
