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

  /** Changes the sign. */
  neg(): Tensor {
    return this.#apply("neg");
  }

  /** The absolute value. */
  abs(): Tensor {
    return this.#apply("abs");
  }

  /** −1, 0 or 1. NaN stays NaN. */
  sign(): Tensor {
    return this.#apply("sign");
  }

  /** Rounds down. */
  floor(): Tensor {
    return this.#apply("floor");
  }

  /** Rounds up. */
  ceil(): Tensor {
    return this.#apply("ceil");
  }

  /** Rounds to the nearest whole number, and a half to the even one. */
  round(): Tensor {
    return this.#apply("round");
  }

  /** Rounds towards 0. */
  trunc(): Tensor {
    return this.#apply("trunc");
  }

  /** 1 over each cell. Integers give float32. */
  reciprocal(): Tensor {
    return this.#apply("reciprocal");
  }

  /** 1 over the square root. */
  rsqrt(): Tensor {
    return this.#apply("rsqrt");
  }

  /** The natural logarithm of 1 plus each cell. */
  log1p(): Tensor {
    return this.#apply("log1p");
  }

  /** The exponential, less 1. */
  expm1(): Tensor {
    return this.#apply("expm1");
  }

  /** The logarithm to base 2. */
  log2(): Tensor {
    return this.#apply("log2");
  }

  /** The logarithm to base 10. */
  log10(): Tensor {
    return this.#apply("log10");
  }

  /** The tangent. */
  tan(): Tensor {
    return this.#apply("tan");
  }

  /** The inverse of the sine. */
  asin(): Tensor {
    return this.#apply("asin");
  }

  /** The inverse of the cosine. */
  acos(): Tensor {
    return this.#apply("acos");
  }

  /** The inverse of the tangent. */
  atan(): Tensor {
    return this.#apply("atan");
  }

  /** The angle of the point whose height is this tensor. */
  atan2(x: Operand): Tensor {
    return this.#combine("atan2", [x]);
  }

  /** The hyperbolic sine. */
  sinh(): Tensor {
    return this.#apply("sinh");
  }

  /** The hyperbolic cosine. */
  cosh(): Tensor {
    return this.#apply("cosh");
  }

  /** The inverse of the hyperbolic sine. */
  asinh(): Tensor {
    return this.#apply("asinh");
  }

  /** The inverse of the hyperbolic cosine. */
  acosh(): Tensor {
    return this.#apply("acosh");
  }

  /** The inverse of the hyperbolic tangent. */
  atanh(): Tensor {
    return this.#apply("atanh");
  }

  /** The logarithm of 1 plus the exponential. */
  softplus(): Tensor {
    return this.#apply("softplus");
  }

  /** Each cell times its sigmoid. */
  silu(): Tensor {
    return this.#apply("silu");
  }

  /** The logarithm of the sum of both exponentials. */
  logaddexp(other: Operand): Tensor {
    return this.#combine("logaddexp", [other]);
  }

  /** The quotient rounded down, as in Python. */
  floorDiv(divisor: Operand): Tensor {
    return this.#combine("floor_div", [divisor]);
  }

  /** The remainder with the sign of the divisor. */
  mod(divisor: Operand): Tensor {
    return this.#combine("mod", [divisor]);
  }

  /** The remainder with the sign of this tensor. */
  fmod(divisor: Operand): Tensor {
    return this.#combine("fmod", [divisor]);
  }

  /** The quotient rounded towards 0. */
  truncDiv(divisor: Operand): Tensor {
    return this.#combine("trunc_div", [divisor]);
  }

  /** Keeps each cell between two bounds. `high` wins if they cross, and NaN passes. */
  clamp(low: Operand, high: Operand): Tensor {
    return this.#combine("clamp", [low, high]);
  }

  /** Whether each cell is at most that of `other`. */
  lessEqual(other: Operand): Tensor {
    return this.#combine("less_equal", [other]);
  }

  /** Whether each cell is at least that of `other`. */
  greaterEqual(other: Operand): Tensor {
    return this.#combine("greater_equal", [other]);
  }

  /** Whether each cell differs from that of `other`. */
  notEqual(other: Operand): Tensor {
    return this.#combine("not_equal", [other]);
  }

  /** Whether each cell is NaN. */
  isNan(): Tensor {
    return this.#apply("is_nan");
  }

  /** Logical on truth values, and bitwise on integers. */
  and(other: Operand): Tensor {
    return this.#combine("and", [other]);
  }

  /** Logical on truth values, and bitwise on integers. */
  or(other: Operand): Tensor {
    return this.#combine("or", [other]);
  }

  /** Logical on truth values, and bitwise on integers. */
  xor(other: Operand): Tensor {
    return this.#combine("xor", [other]);
  }

  /** Logical on truth values, and bitwise on integers. */
  not(): Tensor {
    return this.#apply("not");
  }

  /** Moves the bits up. A negative count shifts them all out. */
  shiftLeft(count: Operand): Tensor {
    return this.#combine("shift_left", [count]);
  }

  /** Moves the bits down, and keeps the sign. A negative count shifts them all out. */
  shiftRight(count: Operand): Tensor {
    return this.#combine("shift_right", [count]);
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

  /** NaN wins. */
  min(options: rust.Reduce = {}): Tensor {
    return this.#apply("min", options);
  }

  /** Integers give int64. */
  prod(options: rust.Reduce = {}): Tensor {
    return this.#apply("prod", options);
  }

  /** Whether any cell is not 0. */
  any(options: rust.Reduce = {}): Tensor {
    return this.#apply("any", options);
  }

  /** Whether no cell is 0. */
  all(options: rust.Reduce = {}): Tensor {
    return this.#apply("all", options);
  }

  /** The logarithm of the sum of the exponentials. */
  logsumexp(options: rust.Reduce = {}): Tensor {
    return this.#apply("logsumexp", options);
  }

  /** The root of the sum of the squares. */
  norm(options: rust.Reduce = {}): Tensor {
    return this.#apply("norm", options);
  }

  /** The position of the first greatest cell, as int64. NaN wins. */
  argmax(options: rust.ArgReduce = {}): Tensor {
    return this.#apply("argmax", options);
  }

  /** The position of the first least cell, as int64. NaN wins. */
  argmin(options: rust.ArgReduce = {}): Tensor {
    return this.#apply("argmin", options);
  }

  /** The running sum. Integers give int64. */
  cumsum(options: rust.Scan = {}): Tensor {
    return this.#apply("cumsum", options);
  }

  /** The running product. Integers give int64. */
  cumprod(options: rust.Scan = {}): Tensor {
    return this.#apply("cumprod", options);
  }

  /** Turns each lane of one axis into the logarithms of probabilities. */
  logSoftmax(options: rust.LogSoftmax = {}): Tensor {
    return this.#apply("log_softmax", options);
  }

  /** Reverses some axes, by default all. */
  flip(options: rust.Flip = {}): Tensor {
    return this.#apply("flip", options);
  }

  /** Shifts the cells along some axes, and wraps around. */
  roll(options: rust.Roll): Tensor {
    return this.#apply("roll", options);
  }

  /** Keeps a triangle of the last two axes, and zeroes the rest. */
  triangle(options: rust.Triangle = {}): Tensor {
    return this.#apply("triangle", options);
  }

  /** Equal cells keep their order, and NaN is the greatest. */
  sort(options: rust.Sort = {}): Tensor {
    return this.#apply("sort", options);
  }

  /** The positions that would sort each lane, as int64. */
  argsort(options: rust.Sort = {}): Tensor {
    return this.#apply("argsort", options);
  }

  /** Looks up each of `indices` in its own lane. */
  takeAlong(indices: Tensor, options: rust.TakeAlong = {}): Tensor {
    return this.#combine("take_along", [indices], options);
  }

  /** Looks up adjacent axes, each in one tensor of indices. */
  index(...given: Tensor[] | [...Tensor[], rust.Index]): Tensor {
    return this.#combine("index", ...othersAndOptions(given));
  }

  /** A copy with `values` written at the row-major `offsets`. A negative offset writes nothing. */
  scatter(offsets: Operand, values: Operand, options: rust.Scatter = {}): Tensor {
    return this.#combine("scatter", [offsets, values], options);
  }

  /** The same cells. In a scene, the gradient stops here, or goes to `straightThroughTo`. */
  stopGradient(...straightThroughTo: [] | [Tensor]): Tensor {
    return this.#combine("stop_gradient", straightThroughTo);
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
