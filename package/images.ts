// Images other than PNG, which the browser decodes. Rust reads PNG, since a browser would round it.

import type { Cells } from "./cells.js";
import { refusal } from "./errors.js";

const MAX_CELLS = 2 ** 26;
/** A canvas much wider or taller than this stays blank, so a picture is read in squares. */
const SQUARE = 4096;

export const isPng = (bytes: Uint8Array): boolean =>
  [0x89, 0x50, 0x4e, 0x47].every((byte, i) => bytes[i] === byte);

/** Height × width × 3 of uint8, turned upright as its EXIF data says. */
export async function decodeInBrowser(bytes: Uint8Array): Promise<Cells> {
  if (typeof createImageBitmap === "undefined")
    throw refusal(
      "",
      "this is not a PNG. Other images are decoded by a browser, and there is none here",
    );
  const options = { colorSpaceConversion: "none", imageOrientation: "from-image" } as const;
  const image = await createImageBitmap(new Blob([bytes as BlobPart]), options).catch(() => {
    throw refusal("", "this is not a PNG or JPEG image, or it is damaged");
  });
  try {
    const { width, height } = image;
    if (width * height * 3 > MAX_CELLS)
      throw refusal(
        "",
        `shape ${height}×${width}×3 is past the limit of ${MAX_CELLS} cells (2^26)`,
        "limit",
      );
    const data = new Uint8Array(width * height * 3);
    for (let top = 0; top < height; top += SQUARE)
      for (let left = 0; left < width; left += SQUARE) copySquare(image, left, top, data);
    return { dtype: "uint8", shape: [height, width, 3], data };
  } finally {
    image.close();
  }
}

function copySquare(image: ImageBitmap, left: number, top: number, rgb: Uint8Array): void {
  const [width, height] = [
    Math.min(SQUARE, image.width - left),
    Math.min(SQUARE, image.height - top),
  ];
  const context = new OffscreenCanvas(width, height).getContext("2d", {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context.drawImage(image, -left, -top);
  const rgba = context.getImageData(0, 0, width, height).data;
  for (let row = 0, from = 0; row < height; row++) {
    let to = ((top + row) * image.width + left) * 3;
    for (let column = 0; column < width; column++, from += 4) {
      if (rgba[from + 3] !== 255)
        throw refusal("", "this image is transparent and is not a PNG; save it as one");
      for (let channel = 0; channel < 3; channel++) rgb[to++] = rgba[from + channel] ?? 0;
    }
  }
}
