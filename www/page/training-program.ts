// Writes a short program that trains a network on a table.

import { AUTOMATIC } from "../scene/edits.js";
import { type RecordColumn, VERSION } from "../scene/scene.js";
import type { Table } from "./tables.js";

/** With more rows than this, each iteration takes a batch. */
const MOST_AT_ONCE = 512;
const MOST_LISTED = 24;

export interface Task {
  /** Positions among the table's columns. */
  inputs: number[];
  target: number;
  isClassification: boolean;
}

function described({ name, hasWords, classes }: RecordColumn, at: number): string {
  const words =
    hasWords && classes.length ? ` (${classes.map((word, i) => `${i} ${word}`).join(", ")})` : "";
  return `# ${at}: ${`${name}${words}`.replaceAll(/[\s\p{C}]+/gu, " ").slice(0, 120)}`;
}

function targetOf({ hasWords, classes }: RecordColumn, isClassification: boolean): string {
  if (!isClassification) return "rows[:, -1:]";
  if (hasWords || classes.every((own, i) => Number(own) === i)) return "rows[:, -1].long()";
  return `(rows[:, -1:] == torch.tensor([${classes.map(Number).join(", ")}])).float().argmax(1)`;
}

function codeOf(
  { name, columns, tensor }: Table,
  { inputs, target, isClassification }: Task,
): string {
  const column = (at: number): RecordColumn => columns[at] as RecordColumn;
  const used = [...inputs, target];
  const isBatched = Number(tensor.shape[0]) > MOST_AT_ONCE;
  const [loss, answer] = isClassification
    ? ["F.cross_entropy", "logits"]
    : ["F.mse_loss", "estimate"];
  const batch = isBatched ? "[batch]" : "";
  const lines = [
    `# The columns of ${name}. The last is the target.`,
    ...[...inputs.slice(0, MOST_LISTED), target].map((at) => described(column(at), at)),
    "import torch",
    "import torch.nn.functional as F",
    "from torch import nn",
    "",
    "torch.manual_seed(0)",
    `rows = ${name}[:, [${used.join(", ")}]].detach().float()`,
    used.some((at) => column(at).missing > 0) &&
      "rows = rows[~rows.isnan().any(1)]  # whole rows only",
    "rows = rows[torch.randperm(len(rows))]",
    `X, y = rows[:, :-1], ${targetOf(column(target), isClassification)}`,
    "n = len(X) * 4 // 5",
    "X_train, y_train = X[:n], y[:n]",
    "X_test, y_test = X[n:], y[n:]",
    "",
    "mean, std = X_train.mean(0), X_train.std(0) + 1e-8",
    !isClassification && "y_mean, y_std = y_train.mean(), y_train.std()",
    "model = nn.Sequential(",
    `    nn.Linear(${inputs.length}, 8), nn.Tanh(),`,
    "    nn.Linear(8, 8), nn.Tanh(),",
    `    nn.Linear(8, ${isClassification ? column(target).classes.length : 1}),`,
    ")",
    "",
    "def predict(x):",
    `    return model((x - mean) / std)${isClassification ? "" : " * y_std + y_mean"}`,
    "",
    "optimizer = torch.optim.Adam(model.parameters(), lr=0.01)",
    `for step in range(${isBatched ? 1000 : 300}):`,
    isBatched && "    batch = torch.randint(n, (64,))",
    `    ${answer} = predict(X_train${batch})`,
    `    loss = ${loss}(${answer}, y_train${batch})`,
    "    optimizer.zero_grad()",
    "    loss.backward()",
    "    optimizer.step()",
    "    if step % 10 == 0:",
    "        with torch.no_grad():",
    `            test_loss = ${loss}(predict(X_test), y_test)`,
    "",
  ];
  return lines.filter((line) => line !== false).join("\n");
}

/** As a file would hold it. */
export function trainingScene(table: Table, task: Task): object {
  const [target, inputs] = [
    table.columns[task.target],
    task.inputs.map((at) => table.columns[at]?.name),
  ];
  const labels = {
    X_train: [null, inputs],
    X_test: [null, inputs],
    ...(task.isClassification
      ? { logits: [null, target?.classes] }
      : { y_train: [null, [target?.name]] }),
  };
  return {
    version: VERSION,
    code: codeOf(table, task),
    tensors: { [table.name]: table.tensor },
    upstream: AUTOMATIC,
    view: { labels },
  };
}
