import { cellsOf, toHandle, toJSON } from "./cells.js";
import { refusal } from "./errors.js";
import { stringify } from "./json.js";
import { Owned, call } from "./module.js";
import type { TensorJSON, TensorSpec, TypedArray } from "./types.js";
import type * as rust from "./wasm/tilescope.js";
import { Operands, TensorHandle } from "./wasm/tilescope.js";

type Op = rust.Step["op"];
/** A number takes its type from the tensors beside it. */
type Operand = Tensor | rust.Scalar;
type BiasAnd<Options> = [options?: Options] | [bias: Tensor, options?: Options];

/** The library's own way in and out of a `Tensor`. */
export let wrap: (handle: TensorHandle) => Tensor;
let share: (tensor: Tensor, path: string) => TensorHandle;

/** Emptied handles. Making one known to the garbage collector takes longer than a small operator. */
const spares: TensorHandle[] = [];
const MAX_SPARES = 16;

function recycle(handle: TensorHandle): void {
  if (spares.length >= MAX_SPARES) return handle.free();
  handle.clear();
  spares.push(handle);
}

/** A new handle on `source`, which errors call `path`. */
export function handleFor(source: TensorSpec | Tensor, path: string): TensorHandle {
  return source instanceof Tensor
    ? share(source, path)
    : call(() => toHandle(TensorHandle, source, path));
}

/** An immutable tensor in wasm memory. Its methods follow the default rules and target. */
export class Tensor {
  readonly #cells: Owned<TensorHandle>;

  static {
    wrap = (handle) => new Tensor(handle);
    share = (tensor, path) => tensor.#cells.use((handle) => handle.share(), path);
  }

  private constructor(handle: TensorHandle) {
    if (!(handle instanceof TensorHandle)) throw refusal("", "make a tensor with Tensor.from()");
    this.#cells = new Owned(handle, "tensor");
  }

  static from(spec: TensorSpec | Tensor): Tensor {
    return new Tensor(handleFor(spec, ""));
  }

  get dtype(): rust.DType {
    return this.#cells.use((handle) => handle.dtype());
  }

  get shape(): number[] {
    return Array.from(this.#cells.use((handle) => handle.shape()));
  }

  /** The number of cells. */
  get size(): number {
    return this.shape.reduce((size, len) => size * len, 1);
  }

  /** Extends or crops each axis. */
  pad(options: rust.Pad): Tensor {
    return this.#apply("pad", options);
  }

  /** Takes a range of each sliced axis, by Python's rules. */
  slice(options: rust.Slice): Tensor {
    return this.#apply("slice", options);
  }

  /** Keeps every so many cells along each axis. */
  subsample(options: rust.Subsample): Tensor {
    return this.#apply("subsample", options);
  }

  /** Encodes each cell, read as an index, along a new axis. */
  oneHot(options: rust.OneHot): Tensor {
    return this.#apply("one_hot", options);
  }

  /** Zeroes cells at random, and scales up the rest. */
  dropout(options: rust.Dropout = {}): Tensor {
    return this.#apply("dropout", options);
  }

  /** Turns each lane of one axis into probabilities. */
  softmax(options: rust.Softmax = {}): Tensor {
    return this.#apply("softmax", options);
  }

  /** Adds, with NumPy's broadcasting and PyTorch's promotion of types. */
  add(other: Operand): Tensor {
    return this.#combine("add", [other]);
  }

  sub(other: Operand): Tensor {
    return this.#combine("sub", [other]);
  }

  mul(other: Operand): Tensor {
    return this.#combine("mul", [other]);
  }

  /** Integers give float32. */
  div(other: Operand): Tensor {
    return this.#combine("div", [other]);
  }

  pow(exponent: Operand): Tensor {
    return this.#combine("pow", [exponent]);
  }

  /** NaN wins. */
  maximum(other: Operand): Tensor {
    return this.#combine("maximum", [other]);
  }

  /** NaN wins. */
  minimum(other: Operand): Tensor {
    return this.#combine("minimum", [other]);
  }

  less(other: Operand): Tensor {
    return this.#combine("less", [other]);
  }

  greater(other: Operand): Tensor {
    return this.#combine("greater", [other]);
  }

  equal(other: Operand): Tensor {
    return this.#combine("equal", [other]);
  }

  /** Selects `then` where this tensor is true, and `otherwise` elsewhere. */
  where(then: Operand, otherwise: Operand): Tensor {
    return this.#combine("where", [then, otherwise]);
  }

  relu(): Tensor {
    return this.#apply("relu");
  }

  sigmoid(): Tensor {
    return this.#apply("sigmoid");
  }

  tanh(): Tensor {
    return this.#apply("tanh");
  }

  sin(): Tensor {
    return this.#apply("sin");
  }

  cos(): Tensor {
    return this.#apply("cos");
  }

  erf(): Tensor {
    return this.#apply("erf");
  }

  exp(): Tensor {
    return this.#apply("exp");
  }

  log(): Tensor {
    return this.#apply("log");
  }

  sqrt(): Tensor {
    return this.#apply("sqrt");
  }

  gelu(options: rust.Gelu = {}): Tensor {
    return this.#apply("gelu", options);
  }

  /** Converts the cells to another element type. */
  cast(options: rust.Cast): Tensor {
    return this.#apply("cast", options);
  }

  /** Gives the same cells, in the same flat order, another shape. */
  reshape(options: rust.Reshape): Tensor {
    return this.#apply("reshape", options);
  }

  /** Puts the axes in another order, by default in reverse. */
  transpose(options: rust.Transpose = {}): Tensor {
    return this.#apply("transpose", options);
  }

  /** Repeats the cells along new axes, and along axes of one cell. */
  broadcast(options: rust.Broadcast): Tensor {
    return this.#apply("broadcast", options);
  }

  /** Integers give int64. */
  sum(options: rust.Reduce = {}): Tensor {
    return this.#apply("sum", options);
  }

  /** Integers give float32. */
  mean(options: rust.Reduce = {}): Tensor {
    return this.#apply("mean", options);
  }

  /** NaN wins. */
  max(options: rust.Reduce = {}): Tensor {
    return this.#apply("max", options);
  }

  /** Joins this tensor and the others along one axis. */
  concat(...given: Tensor[] | [...Tensor[], rust.Concat]): Tensor {
    return this.#combine("concat", ...othersAndOptions(given));
  }

  /** Looks up a slice of this table for each of `indices`. */
  gather(indices: Tensor, options: rust.Gather = {}): Tensor {
    return this.#combine("gather", [indices], options);
  }

  /** The matrix product over the last two axes. Any before them are batches, and are broadcast. */
  matmul(other: Tensor): Tensor {
    return this.#combine("matmul", [other]);
  }

  /** Multiplies this tensor and up to two others, and sums, as the equation says. */
  einsum(...given: [...Tensor[], rust.Einsum]): Tensor {
    return this.#combine("einsum", ...othersAndOptions(given));
  }

  /** Slides a kernel over this tensor, and sums the products at each stop. */
  conv(kernel: Tensor, ...rest: BiasAnd<rust.Conv>): Tensor {
    return this.#combine("conv", ...othersAndOptions([kernel, ...rest]));
  }

  /** The adjoint of `conv`: lays down the kernel once for each cell, and adds where copies overlap. */
  convTranspose(kernel: Tensor, ...rest: BiasAnd<rust.ConvTranspose>): Tensor {
    return this.#combine("conv_transpose", ...othersAndOptions([kernel, ...rest]));
  }

  /** The greatest cell of each window. NaN wins. */
  maxPool(options: rust.MaxPool): Tensor {
    return this.#apply("max_pool", options);
  }

  /** The mean of each window. Integers give float32. */
  avgPool(options: rust.AvgPool): Tensor {
    return this.#apply("avg_pool", options);
  }

  /** Gives some axes more or fewer cells, with no antialiasing. */
  resize(options: rust.Resize): Tensor {
    return this.#apply("resize", options);
  }

  /** Subtracts the mean along some axes, and divides by the standard deviation. */
  normalize(options: rust.Normalize = {}): Tensor {
    return this.#apply("normalize", options);
  }

  /** The mean of −log softmax at each label. This tensor holds logits, with the classes last. */
  crossEntropy(labels: Tensor): Tensor {
    return this.#combine("cross_entropy", [labels]);
  }

  #combine(op: Op, others: Operand[], options?: object): Tensor {
    const operands = call(() => new Operands());
    try {
      for (const [i, operand] of [this, ...others].entries()) {
        if (operand instanceof Tensor)
          operand.#cells.use((handle) => operands.tensor(handle), i ? `inputs[${i}]` : "");
        else call(() => operands.number(stringify(operand)));
      }
      return new Tensor(call(() => operands.apply(op, optionsText(op, options))));
    } finally {
      operands.free();
    }
  }

  #apply(op: Op, options?: object): Tensor {
    const text = optionsText(op, options);
    return this.#cells.use((handle) => {
      const result = spares.pop() ?? handle.share();
      try {
        handle.apply(op, text, result);
      } catch (error) {
        recycle(result);
        throw error;
      }
      return new Tensor(result);
    });
  }

  /** A row-major copy. `bool` comes as a `Uint8Array`, and 16-bit floats as a `Float32Array`. */
  toTypedArray(): TypedArray {
    return this.#cells.use(cellsOf).data;
  }

  toJSON(): TensorJSON {
    return toJSON(this.#cells.use(cellsOf));
  }

  /** Returns the memory now, without waiting for the garbage collector. */
  free(): void {
    this.#cells.free(recycle);
  }

  [Symbol.dispose](): void {
    this.free();
  }
}

function optionsText(op: Op, options: object = {}): string {
  if (typeof options !== "object" || Array.isArray(options))
    throw refusal("", `the options of ${op} are an object, not ${stringify(options).slice(0, 40)}`);
  // A whole step serves as options too.
  return stringify(
    options && !("op" in options)
      ? options
      : { ...options, op: undefined, inputs: undefined, name: undefined },
  );
}

function othersAndOptions(given: (object | undefined)[]): [others: Tensor[], options?: object] {
  const last = given.at(-1);
  return last instanceof Tensor ? [given as Tensor[]] : [given.slice(0, -1) as Tensor[], last];
}
