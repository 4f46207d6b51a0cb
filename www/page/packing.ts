// Scenes on their way between Python and the page: JSON, with long arrays beside it as bytes.

import { ARRAYS, heldTypeOf } from "../../package/cells.js";
import { spell } from "../../package/json.js";
import type { TypedArray } from "../../package/types.js";
import type { DType } from "../scene/scene.js";

export type Buffers = Record<string, DataView>;

interface Reference {
  buffer: string;
  held: DType;
}

/** It knows the arrays that Python has, so that they are not sent back with every change. */
export class Packing {
  readonly #references = new WeakMap<TypedArray, Reference>();

  /** For `JSON.parse`. */
  reviver(buffers: Buffers): (key: string, value: unknown) => unknown {
    return (key, value) => {
      const { buffer: name, held } = Object(value) as Partial<Reference>;
      if (key !== "data" || name === undefined || !held || !buffers[name]) return value;
      // A copy, since the bytes lie in a larger message at any alignment.
      const { buffer, byteOffset, byteLength } = buffers[name];
      const cells = new ARRAYS[held](
        buffer.slice(byteOffset, byteOffset + byteLength) as ArrayBuffer,
      );
      this.#references.set(cells, { buffer: name, held });
      return cells;
    };
  }

  /** Gives buffers only if the value has an array that is not among those `sent`. */
  pack(value: unknown, sent: Buffers): { text: string; buffers?: Buffers } {
    const buffers: Buffers = {};
    const text = JSON.stringify(value, (key, part: unknown) => {
      if (!ArrayBuffer.isView(part)) return spell(key, part);
      const cells = part as TypedArray;
      const reference = this.#references.get(cells) ?? {
        buffer: `page ${Math.random()}`,
        held: heldTypeOf(cells) as DType,
      };
      this.#references.set(cells, reference);
      buffers[reference.buffer] = new DataView(cells.buffer, cells.byteOffset, cells.byteLength);
      return reference;
    });
    return Object.keys(buffers).every((name) => name in sent) ? { text } : { text, buffers };
  }
}
