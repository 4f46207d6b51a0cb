// The most arithmetic that this browser can do without fused multiply-add: a bare loop of 128-bit
// loads, multiplies and adds, whose sums stay in registers and whose factors stay in the first cache.

import wabt from "wabt";

const TERMS = 512;
const { parseWat } = await wabt();

/** A tile of so many rows by two registers. Each term has its two vectors, and then a float for each row. */
function program(rows: number): string {
  const each = (write: (row: number, side: string) => string): string =>
    Array.from({ length: rows }, (_, row) => write(row, "left") + write(row, "right")).join("\n");
  const factor = (row: number): string =>
    `(local.tee $factor (v128.load32_splat offset=${32 + 4 * row} (local.get $at)))`;
  return `(module (memory 1)
    (func (export "run") (param $rounds i32)
      (local $at i32) (local $left v128) (local $right v128) (local $factor v128)
      ${each((row, side) => `(local $${side}${row} v128)`)}
      (loop $round
        (local.set $at (i32.const ${64 * TERMS}))
        (loop $term
          (local.set $left (v128.load (local.get $at)))
          (local.set $right (v128.load offset=16 (local.get $at)))
          ${each(
            (row, side) => `(local.set $${side}${row} (f32x4.add (local.get $${side}${row})
              (f32x4.mul ${side === "left" ? factor(row) : "(local.get $factor)"} (local.get $${side}))))`,
          )}
          (br_if $term (local.tee $at (i32.sub (local.get $at) (i32.const 64)))))
        (br_if $round (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
      ${each((row, side) => `(v128.store offset=${40_000 + 32 * row + (side === "left" ? 0 : 16)} (i32.const 0) (local.get $${side}${row}))`)}))`;
}

/** For each size of tile, a call that makes about so many multiplications and additions. */
export const bareLoops = (operations: number): [string, () => void][] =>
  [4, 5].map((rows) => {
    const bytes = parseWat("peak.wat", program(rows), { simd: true }).toBinary({}).buffer;
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes)));
    const run = exports["run"] as (rounds: number) => void;
    return [`${rows}×2 tile`, () => run(Math.round(operations / (16 * rows * TERMS)))];
  });
