// The little that is used of two libraries that come without types.

declare module "d3-array" {
  export function group<T, K>(items: Iterable<T>, key: (item: T) => K): Map<K, T[]>;
  export function ticks(start: number, stop: number, count: number): number[];
}

declare module "d3-contour" {
  interface Contours {
    size(size: [columns: number, rows: number]): Contours;
    contour(values: number[], threshold: number): { coordinates: [number, number][][][] };
  }
  export function contours(): Contours;
}
