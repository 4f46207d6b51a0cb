//! As much of the `wasm-bindgen` command as `wasm-pack build` uses here. The real one also holds a
//! web server and client for running tests, and takes several times as long to compile.

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let (mut bindgen, mut out_dir) = (Bindgen::new(), None);
    let mut args = std::env::args().skip(1);
    while let Some(arg) = args.next() {
        let mut value = || args.next().with_context(|| format!("{arg} needs a value"));
        match arg.as_str() {
            "--version" => {
                println!("wasm-bindgen {}", env!("CARGO_PKG_VERSION"));
                return Ok(());
            }
            "--out-dir" => out_dir = Some(value()?),
            "--out-name" => _ = bindgen.out_name(&value()?),
            "--target" if value()? == "web" => _ = bindgen.web(true)?,
            "--typescript" => _ = bindgen.typescript(true),
            "--omit-default-module-path" => _ = bindgen.omit_default_module_path(true),
            flag if flag.starts_with('-') => bail!("{flag} needs the full wasm-bindgen-cli"),
            input => _ = bindgen.input_path(input),
        }
    }
    bindgen.generate(out_dir.context("--out-dir is missing")?)
}
