// The network of a scene. That of forms is made from what was typed, so a refused step is on its map too.

import { inputNames, operandsOf, resultName } from "../scene/graph.js";
import { labelOf, operatorOf } from "../scene/operators.js";
import { named } from "../scene/overview.js";
import type { InputRole, Listing, OpName, Overview, Scene, Shaped, Step } from "../scene/scene.js";
import { Network, type Operation, type Scope, type TensorFacts, scopesOf } from "./network.js";

const VIEWS = new Set<OpName>(["reshape", "transpose", "broadcast", "slice", "stop_gradient"]);

/** What has been run of a scene. */
export interface Ran {
  overview: Overview;
  listing?: Listing;
  survey?: Shaped[];
  /** Set if it is one iteration of several. */
  training?: object;
}

function roleOf(step: Step): Operation["role"] {
  if (VIEWS.has(step.op)) return "view";
  if (["product", "window"].includes(operatorOf(step).family)) return "heavy";
  return step.op === "add" ? "sum" : "plain";
}

function operationsOf(steps: readonly Step[], inputs: string[]): Operation[] {
  const known = new Set(inputs);
  return steps.map((step, k) => {
    const reads = [...new Set(operandsOf(steps, k).map(String))].filter((name) => known.has(name));
    known.add(resultName(steps, k));
    const [makes, { title }] = [[resultName(steps, k)], operatorOf(step)];
    return { reads, makes, title, label: labelOf(step), role: roleOf(step) };
  });
}

function factsOf({ overview, survey = [] }: Ran): (name: string) => TensorFacts {
  const shaped = new Map(survey.map((tensor) => [tensor.name, tensor]));
  return (name) => named(overview, name) ?? shaped.get(name) ?? { title: name };
}

/** The turns that hold all of an iteration only say which one it is, and the band says that already. */
function withoutOwnTurns(steps: Operation[], scopes: Scope[]): Scope[] {
  const around = (own?: number): number[] =>
    own === undefined ? [] : [own, ...around(scopes[own]?.parent)];
  const chains = [...new Set(steps.map(({ scope }) => scope))].map(around);
  const turns = (chains[0] ?? []).filter(
    (own) => scopes[own]?.kind === "turn" && chains.every((chain) => chain.includes(own)),
  );
  const nearest = (own?: number): number | undefined =>
    around(own).find((one) => !turns.includes(one));
  for (const step of steps) step.scope = nearest(step.scope);
  return scopes.map((scope, i) => ({
    ...scope,
    parent: nearest(scope.parent),
    ...(turns.includes(i) && { name: "" }),
  }));
}

function ofCode(listing: Listing, ran: Ran): Network {
  const steps = operationsOf(listing.steps, listing.inputs);
  for (const [k, step] of steps.entries()) {
    const { occasion, variable } = listing.situations[k] ?? {};
    [step.scope, step.variable] = [occasion, variable];
  }
  const read = new Set(steps.flatMap(({ reads }) => reads));
  const inputs = listing.inputs.flatMap((name, i) =>
    read.has(name) ? [[name, listing.inputRoles[i] as InputRole] as const] : [],
  );
  return new Network({
    steps,
    scopes: ran.training ? withoutOwnTurns(steps, listing.occasions) : listing.occasions,
    inputs: new Map(inputs),
    facts: factsOf(ran),
  });
}

function ofForms(scene: Scene, ran: Ran): Network {
  const [names, weights] = [inputNames(scene), new Set(scene.weights)];
  const steps = operationsOf(scene.steps, names);
  const [scopes, innermost] = scopesOf(scene.steps.map(({ scope }) => scope));
  for (const [k, step] of steps.entries()) {
    step.scope = innermost[k];
    // A model's results have only the names that they were given as it was read.
    if (step.scope === undefined) step.variable = step.makes[0];
  }
  const inputs = names.map((name) => [name, weights.has(name) ? "weight" : "data"] as const);
  return new Network({ steps, scopes, inputs: new Map(inputs), facts: factsOf(ran) });
}

const made = new WeakMap<object, { depends: unknown[]; network: Network }>();

/** The latest network of code, which the next iteration of a run is likely to have too. */
let latest: { outline: string; network: Network } | undefined;

/** The map keeps its plan, its folding and its place for as long as the network is the same object. */
function orLatest(network: Network): Network {
  const { steps, scopes, inputs, facts } = network;
  const names = [...inputs.keys(), ...steps.flatMap(({ makes }) => makes)];
  const tensors = names.map(facts).map(({ title, shape }) => [title, shape]);
  const outline = JSON.stringify([steps, scopes, [...inputs], tensors]);
  if (latest?.outline !== outline) latest = { outline, network };
  return latest.network;
}

/** It stays the same object for as long as the graph does. */
export function networkOf(scene: Scene, ran: Ran): Network {
  const { listing } = ran;
  const [key, depends] = [listing ?? scene.steps, [ran.overview, listing ?? scene.tensors]];
  const known = made.get(key);
  if (known?.depends.every((one, i) => one === depends[i])) return known.network;
  const fresh = listing ? ofCode(listing, ran) : ofForms(scene, ran);
  const network = ran.training ? orLatest(fresh) : fresh;
  made.set(key, { depends, network });
  return network;
}
