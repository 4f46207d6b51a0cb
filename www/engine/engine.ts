// The one worker, which every playground on a page shares.

import { type Remote, proxy, wrap } from "comlink";
import type { Progress } from "../scene/scene.js";
import wasmUrl from "../wasm/page_bg.wasm?url";
import type { Outcome } from "./protocol.js";
import type { Api } from "./worker.js";
// oxlint-disable-next-line import/default -- Vite supplies the default export.
import EngineWorker from "./worker.js?worker&inline";

const INTERRUPTED = Symbol("interrupted");

let compiled: Promise<WebAssembly.Module> | undefined;
/** A small module that serves the first screen, and traps on anything else. */
let lean: Promise<WebAssembly.Module> | undefined;
let current:
  | {
      worker: Worker;
      api: Remote<Api>;
      started: Promise<void>;
      isLean: boolean;
      isReady?: boolean;
    }
  | undefined;
let hasLoaded = false;
let generation = 0;
const waiting = new Set<(reason: typeof INTERRUPTED) => void>();

/** By client, those who wait for a frame. */
export const watchers = new Map<number, (progress: Progress) => void>();
const report = (client: number, progress: Progress): void => watchers.get(client)?.(progress);

export async function compile(url: string): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`its wasm file gave status ${response.status}`);
  // Compiling as the bytes arrive needs this type, which not every server gives.
  const headers = { "content-type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(response.body, { headers }));
}

const whole = (): Promise<WebAssembly.Module> => (compiled ??= compile(wasmUrl));

/** How many questions wait for the whole module to come. */
let stalled = 0;
/** Is told of each such wait. */
let onStall: ((wait: Promise<unknown>) => void) | undefined;

export const isFetchingEngine = (): boolean => stalled > 0;

/** Whether the worker has yet to get its first module. */
export const isLoadingEngine = (): boolean => !!current && !hasLoaded;

export function watchStalls(listener: typeof onStall): void {
  onStall = listener;
}

const failure = (error: unknown): Outcome<never> => ({
  problem: {
    kind: "failed",
    path: "",
    reason: `the engine failed: ${error instanceof Error ? error.message : error}`,
  },
});

/** Call it before the first question. */
export function beginLean(url: string): void {
  lean = compile(url);
}

/** The lean module goes on answering until the whole module has come. */
export function fetchWhole(): void {
  // If the module cannot be fetched, the first question that needs it tries again, and says why.
  if (lean) whole().then(leaveLean, () => (compiled = undefined));
}

function leaveLean(): void {
  lean = undefined;
  if (current?.isLean) replaceWorker();
}

/** For what the lean module cannot answer. It goes on answering the rest, even if the whole one never comes. */
async function askWhole<T>(
  question: (api: Remote<Api>) => Promise<Outcome<T>>,
  signal?: AbortSignal,
): Promise<Outcome<T> | undefined> {
  const aborted = new Promise((resolve) => signal?.addEventListener("abort", resolve));
  if (signal?.aborted) return undefined;
  fetchWhole();
  stalled++;
  const wait = Promise.race([whole(), aborted])
    .then(() => undefined, failure)
    .finally(() => stalled--);
  onStall?.(wait);
  const failed = await wait;
  if (failed) return failed;
  return signal?.aborted ? undefined : ask(question, signal);
}

function start(): NonNullable<typeof current> {
  const worker = new EngineWorker();
  const api = wrap<Api>(worker);
  const blocked = new Promise<never>((_, reject) => {
    worker.addEventListener("error", () =>
      reject(
        new Error("its worker could not start; a content security policy must allow blob: workers"),
      ),
    );
  });
  return {
    worker,
    api,
    isLean: !!lean,
    started: Promise.race([
      (lean ?? whole()).then((module) => {
        hasLoaded = true;
        return api.start(module, proxy(report));
      }),
      blocked,
    ]),
  };
}

/** Counts the workers that have been replaced, so that a caller can tell when to send data again. */
export const workerGeneration = (): number => generation;

/** Stops whatever is running and returns its memory. Other callers' questions are asked again. */
export function replaceWorker(): void {
  current?.worker.terminate();
  current = undefined;
  generation++;
  for (const interrupt of waiting) interrupt(INTERRUPTED);
}

/** Resolves to nothing if the worker was replaced after `signal` was aborted. */
export async function ask<T>(
  question: (api: Remote<Api>) => Promise<Outcome<T>>,
  signal?: AbortSignal,
): Promise<Outcome<T> | undefined> {
  const engine = (current ??= start());
  const { api, started } = engine;
  let interrupt!: (reason: typeof INTERRUPTED) => void;
  const interrupted = new Promise<typeof INTERRUPTED>((resolve) =>
    waiting.add((interrupt = resolve)),
  );
  try {
    // Once it can, the question leaves at once, so that the worker is busy while the page redraws.
    const asked = engine.isReady ? question(api) : started.then(() => question(api));
    const answer = await Promise.race([asked, interrupted]);
    engine.isReady = true;
    if (answer !== INTERRUPTED) return answer;
  } catch (error) {
    // Whatever broke this worker must not spoil the next question.
    waiting.delete(interrupt);
    if (current === engine) replaceWorker();
    if (engine.isLean) return askWhole(question, signal);
    compiled = undefined;
    return failure(error);
  } finally {
    waiting.delete(interrupt);
  }
  return signal?.aborted ? undefined : ask(question, signal);
}
