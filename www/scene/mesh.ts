// Changes to a scene's mesh, which its shardings follow.

import { withView } from "./edits.js";
import { freeName } from "./graph.js";
import type { Placement, Scene } from "./scene.js";

/** Each axis with its size, which may be any text that was typed. */
export type MeshAxes = [string, unknown][];

const USUAL_NAMES = ["X", "Y", "Z", "W"];

const withAxes = (scene: Scene, axes: MeshAxes): Scene => ({
  ...scene,
  mesh: Object.fromEntries(axes) as Scene["mesh"],
});

/** What is said of tiles means nothing on devices, nor the other way round. */
const unplaced = (scene: Scene): Scene =>
  withView({ ...scene, placement: undefined }, { pinned: undefined, tilesOf: undefined });

/** Small tensors divide among few devices. */
export const withMesh = (scene: Scene): Scene =>
  scene.values === false
    ? withView(withAxes(unplaced(scene), [["X", 8]]), { aside: "sizes" })
    : withAxes(unplaced(scene), [["X", 2]]);

export const withoutMesh = (scene: Scene): Scene =>
  withView({ ...unplaced(scene), mesh: undefined }, { form: undefined, hop: undefined });

export const withAxisSized = (scene: Scene, axes: MeshAxes, at: number, size: unknown): Scene =>
  withAxes(
    scene,
    axes.map(([name, own], i) => [name, i === at ? size : own]),
  );

export function withAxisAdded(scene: Scene, axes: MeshAxes): Scene {
  const taken = axes.map(([name]) => name);
  const name = USUAL_NAMES.find((own) => !taken.includes(own)) ?? freeName("X", taken);
  return withAxes(scene, [...axes, [name, 2]]);
}

/** Without a new name it is removed, and tensors are no longer split over it. */
export function withAxisRenamed(scene: Scene, axes: MeshAxes, from: string, to?: string): Scene {
  const renamed = (name: string): string[] => (name !== from ? [name] : to ? [to] : []);
  const follow = (placement: Placement): Placement => {
    if (typeof placement !== "object" || !("shard" in placement)) return placement;
    const all = placement.shard.map((spec) => [spec ?? []].flat().flatMap(renamed));
    return { shard: all.map((names) => (names.length > 1 ? names : (names[0] ?? null))) };
  };
  const placed = Object.entries(scene.placement ?? {}).map(([name, own]) => [name, follow(own)]);
  return withAxes(
    { ...scene, placement: scene.placement && Object.fromEntries(placed) },
    axes.flatMap(([name, size]) => renamed(name).map((now): MeshAxes[0] => [now, size])),
  );
}
