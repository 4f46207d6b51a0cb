// The ways in which a step's tensors can stand on the stage, from the usual one to the most cramped.

import { isGradient } from "../scene/overview.js";
import type { TensorInfo } from "../scene/scene.js";
import { type Arrangement, type Tiering, aroundWeights, inRows, inTiers } from "./arrange.js";
import type { Grid } from "./grid.js";
import { type Lineup, type Member, withTitles } from "./lineup.js";
import { asProduct, besideGradients, overGradients } from "./product.js";

/** A lineup, and how it stands: in tiers, or else in rows. For a product, tiers only put its gradients under its values. */
export type Standing = Lineup & {
  tiering?: Tiering;
  hasWeightsStacked?: boolean;
  /** Where a product's gradients stand, if they give most of the room to its values. */
  smallGradients?: "under" | "beside";
};

/** Whether this tensor is a gradient that is drawn small. */
export const givesWay = ({ smallGradients }: Standing, info: TensorInfo): boolean =>
  !!smallGradients && isGradient(info);

const tiering = (hasOperandsAbreast: boolean, hasPassesAbreast: boolean): Tiering => ({
  hasOperandsAbreast,
  hasPassesAbreast,
});

export const usualStanding = (lineup: Lineup, isNarrow: boolean): Standing => ({
  ...lineup,
  tiering: isNarrow ? tiering(false, false) : undefined,
});

/** In order of preference. */
export function standingsOf(
  lineup: Lineup,
  isNarrow: boolean,
  mayShrinkGradients: boolean,
): Standing[] {
  const { members, picture } = lineup;
  const columns = new Set(members.map(({ column }) => column)).size;
  const others = [tiering(false, !isNarrow), ...(columns > 2 ? [tiering(true, !isNarrow)] : [])];
  const tierings =
    picture === "product"
      ? [...(isNarrow ? [] : [undefined]), tiering(false, false)]
      : isNarrow
        ? [...others, undefined]
        : [undefined, ...others];
  const titled = (...brevities: Member["brevity"][]): Standing[] =>
    tierings.flatMap((own) =>
      brevities.map((brevity) => ({ ...withTitles(lineup, brevity), tiering: own })),
    );
  const stacked = (brevity: Member["brevity"]): Standing[] =>
    columns > 3 ? [{ ...withTitles(lineup, brevity), hasWeightsStacked: true }] : [];
  const unequal = (brevity: Member["brevity"], ofGradients = brevity): Standing[] =>
    mayShrinkGradients && picture === "product" && members.some(({ info }) => isGradient(info))
      ? (["under", "beside"] as const).map((smallGradients) => ({
          ...lineup,
          members: members.map((one) => ({
            ...one,
            brevity: isGradient(one.info) ? ofGradients : brevity,
          })),
          smallGradients,
        }))
      : [];
  return [
    titled(undefined, "brief"),
    stacked("brief"),
    unequal("brief"),
    unequal("brief", "bare"),
    unequal("bare"),
    titled("bare"),
    stacked("bare"),
  ].flat();
}

export function arranged(
  standing: Standing,
  textScale: number,
  gridFor: (info: TensorInfo) => Grid,
): Arrangement {
  const { overview, members, picture, tiering: tiers } = standing;
  const placed = members.map((member) => ({ ...member, grid: gridFor(member.info), x: 0, y: 0 }));
  if (standing.hasWeightsStacked) return aroundWeights(overview, placed, textScale);
  if (standing.smallGradients)
    return (standing.smallGradients === "under" ? overGradients : besideGradients)(placed);
  if (picture === "product") return asProduct(placed, !!tiers);
  return tiers ? inTiers(overview, placed, textScale, tiers) : inRows(overview, placed, textScale);
}
