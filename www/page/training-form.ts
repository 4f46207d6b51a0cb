// Asks which of a table's columns to predict, and from which.

import { type TemplateResult, html, nothing } from "lit";
import { checkbox, select } from "../forms/form.js";
import { counted } from "../layout/text.js";
import { type RecordColumn, range } from "../scene/scene.js";
import type { Table } from "./tables.js";
import { type Task, trainingScene } from "./training-program.js";

/** Whole numbers with more values than this are taken for amounts at first. */
const MOST_NUMBERED_CLASSES = 10;

const canBeTarget = ({ hasWords, classes }: RecordColumn): boolean =>
  !hasWords || classes.length > 1;

export class TrainingForm {
  readonly #table: Table;
  readonly #redraw: () => void;
  readonly #open: (scene: object) => void;
  #task: Task;

  constructor(table: Table, redraw: () => void, open: (scene: object) => void) {
    [this.#table, this.#redraw, this.#open] = [table, redraw, open];
    const { columns } = table;
    const inputs = range(columns.length).filter((at) => !columns[at]?.isKey);
    this.#task = this.#predicting(columns.findLastIndex(canBeTarget), inputs);
  }

  #predicting(target: number, inputs: number[]): Task {
    const { hasWords, classes } = this.#table.columns[target] as RecordColumn;
    const isClassification =
      hasWords || (classes.length > 1 && classes.length <= MOST_NUMBERED_CLASSES);
    return {
      target,
      isClassification,
      inputs: inputs.filter((at) => at !== target).toSorted((a, b) => a - b),
    };
  }

  #change(task: Task): void {
    this.#task = task;
    this.#redraw();
  }

  render(): TemplateResult {
    const [{ file, columns, tensor, notes }, task] = [this.#table, this.#task];
    const { target, inputs, isClassification } = task;
    const { hasWords, classes } = columns[target] as RecordColumn;
    const targets = Object.fromEntries(
      columns.flatMap((own, at) => (canBeTarget(own) ? [[String(at), own.name]] : [])),
    );
    const choose = (at: string): void =>
      this.#change(this.#predicting(Number(at), [...inputs, target]));
    const input = ({ name }: RecordColumn, at: number): unknown => {
      const set = (isOn: boolean): void =>
        this.#change({
          ...task,
          inputs: range(columns.length).filter((own) => (own === at ? isOn : inputs.includes(own))),
        });
      return at === target ? nothing : checkbox(name, inputs.includes(at), set);
    };
    const asClasses = checkbox(`as ${classes.length} classes`, isClassification, (isOn) =>
      this.#change({ ...task, isClassification: isOn }),
    );
    return html`<h3>Train a network on ${file.name}</h3>
      <p class="hint">It has ${counted(Number(tensor.shape[0]), "row")}. ${notes.join(" ")}</p>
      <div class="tools">
        <label class="inline"
          >Predict ${select("Column to predict", targets, String(target), choose)}</label
        >
        ${!hasWords && classes.length > 1 ? asClasses : nothing}
      </div>
      <div class="tools table-columns" role="group" aria-label="Columns to predict it from">
        from ${columns.map(input)}
      </div>
      <p class="hint">
        ${inputs.length > 2 ? "Choose one or two, and the data is drawn under the network’s answers." : "The data will be drawn under the network’s answers."}
      </p>
      <div class="tools">
        <button
          class="primary"
          ?disabled=${inputs.length === 0}
          @click=${() => this.#open(trainingScene(this.#table, task))}
        >
          Write the program
        </button>
      </div>`;
  }
}
