// What a file is, as far as its name tells.

export const isModel = ({ name }: File): boolean => /\.onnx$/i.test(name);

export const isProgram = ({ name }: File): boolean => /\.py$/i.test(name);

export const stemOf = ({ name }: File): string => name.replace(/\.\w+$/, "");

const baseName = (path: string): string => path.split(/[/\\]/).at(-1) ?? path;

/** By each path that a model names, its file. A browser tells no folder, so a name will do unless two paths end in it. */
export function weightsAmong(paths: string[], files: File[]): Map<string, File> {
  const found = paths.flatMap((path) => {
    const isUnique = paths.every((other) => other === path || baseName(other) !== baseName(path));
    const file = files.find(({ name }) => name === path || (isUnique && name === baseName(path)));
    return file ? [[path, file] as const] : [];
  });
  return new Map(found);
}
