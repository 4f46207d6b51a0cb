// Works out what each file is for, of those that come with a model or are dropped on one.

import type { Listed } from "../../../package/readers.js";
import { isModel, stemOf, weightsAmong } from "../../engine/file-names.js";

export interface Arrivals {
  weights: File[];
  /** Each with the input that it is for. An archive has no name, and holds several. */
  inputs: { file: File; name?: string }[];
  /** Activations or a second model, and that model's weights. */
  reference?: { file: File; dataFiles: File[] };
}

export interface Wants {
  missingFiles: string[];
  inputs: string[];
  /** The inputs that have not been given. */
  open: string[];
  /** These give nothing if the file cannot be read. */
  entriesOf(file: File): Promise<Listed[] | undefined>;
  weightsOf(model: File): Promise<string[] | undefined>;
}

const isArchive = ({ name }: File): boolean => /\.(npz|safetensors)$/i.test(name);

export const isActivations = (file: File): boolean =>
  isArchive(file) && /activations/i.test(file.name);

export const filesIn = ({ weights, inputs, reference }: Arrivals): File[] => [
  ...weights,
  ...inputs.map(({ file }) => file),
  ...(reference ? [reference.file, ...reference.dataFiles] : []),
];

/** A file whose use would be a guess is left out. */
export async function sorted(files: File[], wants: Wants): Promise<Arrivals> {
  const weights = [...weightsAmong(wants.missingFiles, files).values()];
  const arrivals: Arrivals = { weights, inputs: [] };
  const rest = (): File[] => files.filter((file) => !filesIn(arrivals).includes(file));

  const named = rest().find(isActivations) ?? rest().find(isModel);
  if (named) {
    const paths = isModel(named) ? await wants.weightsOf(named) : [];
    // Two models may each have a file of one name, or may share one.
    const own = weightsAmong(paths ?? [], [...rest(), ...weights]);
    arrivals.reference = { file: named, dataFiles: [...own.values()] };
  }

  let open = wants.open;
  for (const file of rest().filter((one) => isArchive(one) && !isActivations(one))) {
    const names = (await wants.entriesOf(file))?.map(({ name }) => name) ?? [];
    const isByName = names.some((name) => wants.inputs.includes(name));
    const isByOrder = names.length === wants.inputs.length && names.length === open.length;
    if (arrivals.inputs.length === 0 && (isByName || isByOrder)) {
      arrivals.inputs.push({ file });
      open = isByName ? open.filter((name) => !names.includes(name)) : [];
    } else if (names.length > wants.inputs.length) arrivals.reference ??= { file, dataFiles: [] };
  }

  const singles = (): File[] => rest().filter((file) => !isArchive(file) && !isModel(file));
  for (const name of wants.inputs) {
    const file = singles().find((one) => stemOf(one) === name);
    if (!file) continue;
    arrivals.inputs.push({ file, name });
    open = open.filter((other) => other !== name);
  }
  const isReplacing = wants.inputs.length === 1 && arrivals.inputs.length === 0;
  const [[file, another], [name, next]] = [singles(), isReplacing ? wants.inputs : open];
  if (file && name !== undefined && !another && next === undefined)
    arrivals.inputs.push({ file, name });
  return arrivals;
}
