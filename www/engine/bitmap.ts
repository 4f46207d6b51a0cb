// Heat maps go to the page as BMP, since a browser takes longer to make a PNG than to do all the rest.

import { toBase64 } from "@exodus/bytes/base64.js";

const [FILE_HEADER, INFO_HEADER] = [14, 108];
/** One plane of 32-bit pixels, whose channels are given by masks. */
const FORMAT = [(32 << 16) | 1, 3];
const RGBA_MASKS = [0xff, 0xff00, 0xff0000, 0xff000000];
const SRGB = 0x73524742;

export function toBitmapUrl({ width, height, data }: ImageData): string {
  const start = FILE_HEADER + INFO_HEADER;
  const file = new Uint8Array(start + data.length);
  // A negative height puts the top row first.
  const info = [
    INFO_HEADER,
    width,
    -height,
    ...FORMAT,
    data.length,
    0,
    0,
    0,
    0,
    ...RGBA_MASKS,
    SRGB,
  ];
  file.set(new TextEncoder().encode("BM"));
  file.set(new Uint8Array(Uint32Array.of(file.length, 0, start, ...info).buffer), 2);
  file.set(data, start);
  return `data:image/bmp;base64,${toBase64(file)}`;
}
