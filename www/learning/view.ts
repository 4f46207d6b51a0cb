// The Learning panel: the data under the network's answers, its hidden units, and the path over the loss.

import { type TemplateResult, html, nothing, svg } from "lit";
import { ref } from "lit/directives/ref.js";
import { describe } from "../engine/protocol.js";
import { Query } from "../engine/query.js";
import { type Figure, type Look, cached, drawn, moved } from "../figure/figure.js";
import { type Control, reason } from "../forms/form.js";
import {
  type FitPoint,
  type HiddenLayer,
  type LandscapePicture,
  type LearningPictures,
  clamp,
} from "../scene/scene.js";
import type { Store } from "../state/store.js";
import type { Context } from "../views/context.js";
import { Gauge } from "../views/gauge.js";
import { cellAt, cellOf, selectedIn, selectedPoint } from "./cells.js";
import { learningExport } from "./export.js";
import { fitFigure, fitKey, placeOf, plotOf, radiusOf } from "./fit.js";
import { groundOf, landscapeFigure, landscapeKey } from "./landscape.js";
import { pointRing } from "./marks.js";
import type { Size } from "./plot.js";
import { GAP, sharesOf } from "./room.js";
import { UNIT_GAP, layerTitle, unitFigure } from "./units.js";
import {
  type NamedFit,
  fitText,
  landscapeText,
  pointText,
  positionText,
  scoresOf,
  unitText,
  withNames,
} from "./words.js";

interface Answer extends LearningPictures {
  /** The stamp of the frame that this was made for. */
  stamp: string | undefined;
}

/** The position that an arrow key, Home or End moves to in a list. */
function movedBy(event: KeyboardEvent, from: number, count: number): number | undefined {
  const [back, on] = [from - 1, from + 1];
  const to = {
    ArrowLeft: back,
    ArrowUp: back,
    ArrowRight: on,
    ArrowDown: on,
    Home: 0,
    End: count - 1,
  }[event.key];
  if (to === undefined || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  event.preventDefault();
  event.stopPropagation();
  return clamp(to, 0, count - 1);
}

const lines = (texts: string[], kind: string): TemplateResult[] =>
  texts.map((text) => html`<p class=${kind}>${text}</p>`);

export class LearningView {
  readonly #store: Store;
  readonly #query: Query<Answer>;
  /** Its element is as tall as the room that there is, whatever is drawn. */
  readonly #gauge: Gauge;

  constructor(store: Store) {
    [this.#store, this.#query] = [store, new Query(() => store.redraw())];
    this.#gauge = new Gauge(() => store.redraw());
  }

  get isBusy(): boolean {
    return this.#query.isBusy || this.#gauge.isPending;
  }

  /** None until the scene on show has been worked out. */
  figure(look: Look): Figure | undefined {
    const { fit, landscape, stamp } = this.#answer() ?? {};
    const isFresh = !this.#query.isBusy && stamp === this.#store.frame?.stamp;
    if (!isFresh || !(fit || landscape)) return undefined;
    return learningExport(fit && withNames(fit, this.#store.view), landscape, look);
  }

  /** The last picture stays until the next has come. The worker holds one run, so none is asked for during an edit. */
  #answer(): Answer | undefined {
    const store = this.#store;
    const { frame } = store;
    if (frame?.offers?.learning && !store.isBusy) {
      const { stamp } = frame;
      this.#query.get([stamp], async (api) => {
        const { value, problem } = await api.learning(store.request());
        return problem ? { problem } : { value: { ...value, stamp } };
      });
    }
    return this.#query.latest?.value;
  }

  render(context: Context, width: number): Control {
    const [answer, problem, height] = [
      this.#answer(),
      this.#query.latest?.problem,
      this.#gauge.size?.height,
    ];
    return html`<div class="learning" role="group" aria-label="Learning">
      <div class="gauge" ${ref(this.#gauge.attach)}></div>
      ${problem ? reason(describe(problem)) : nothing}
      ${answer && height !== undefined ? this.#pictures(answer, { width, height }, context) : nothing}
    </div>`;
  }

  #pictures(answer: Answer, room: Size, context: Context): TemplateResult {
    const [shares, { look }] = [sharesOf(answer, room, context.look), context];
    const { selection, labels } = this.#store.view;
    const depends = [answer, room.width, room.height, labels];
    const draw = (): TemplateResult => {
      const fit = answer.fit && withNames(answer.fit, this.#store.view);
      const layers = fit?.layers.map((layer, depth) =>
        this.#layer(fit, layer, depth, shares.unitSide, context),
      );
      return html`<div
          class="pictures ${shares.isAbreast ? "abreast" : ""}"
          style="--across: ${shares.across}px; --gap: ${GAP}px; --unit-gap: ${UNIT_GAP}px"
        >
          ${fit ? this.#fit(fit, shares.fit, shares.across, context) : nothing}
          ${layers?.length ? html`<div class="hidden-layers">${layers}</div>` : nothing}
          ${answer.landscape ? this.#landscape(answer.landscape, shares.landscape, shares.across, look) : nothing}
        </div>
        ${lines(answer.remarks, "hint")}`;
    };
    return html`${cached([...depends, selection], look, draw)}`;
  }

  #fit(fit: NamedFit, box: Size, across: number, { look, pointer }: Context): TemplateResult {
    const [plot, current] = [
      plotOf(fit, box, look),
      selectedPoint(fit, this.#store.view.selection),
    ];
    const choose = (point: FitPoint | undefined): void =>
      point && pointer.walkTo(cellOf(fit, point));
    const keydown = (event: KeyboardEvent): void => {
      const inOrder = fit.points.toSorted((a, b) => (a.at[0] ?? 0) - (b.at[0] ?? 0));
      const to = movedBy(event, current ? inOrder.indexOf(current) : -1, inOrder.length);
      if (to !== undefined) choose(inOrder[to]);
    };
    const figure = fitFigure(fit, plot, look);
    const lit =
      current && pointRing(placeOf(fit, plot, current), radiusOf(fit, box, look) + 5, look);
    return html`<figure>
      <div
        class="points"
        role="application"
        aria-label="Points of the data. The arrow keys go through them."
        tabindex="0"
        @keydown=${keydown}
        @click=${(event: MouseEvent) => choose(plot.nearest(fit.points, (point) => placeOf(fit, plot, point), event))}
      >
        ${drawn({ ...figure, body: svg`${figure.body}${moved(...plot.origin, lit)}` }, fitText(fit))}
      </div>
      <figcaption>
        <div aria-hidden="true">${drawn(fitKey(fit, across, look), "Key")}</div>
        ${lines(scoresOf(fit), "reading")}${lines(fit.notes, "hint")}
        <p class="hint" aria-live=${pointer.hasChosen ? "polite" : "off"}>
          ${current && pointText(fit, current)}
        </p>
      </figcaption>
    </figure>`;
  }

  #layer(
    fit: NamedFit,
    layer: HiddenLayer,
    depth: number,
    side: number,
    { look, pointer }: Context,
  ): TemplateResult {
    const { selection } = this.#store.view;
    const [current, point] = [
      selectedIn(layer.place, selection)?.column,
      selectedPoint(fit, selection),
    ];
    const choose = (unit: number | undefined): void => {
      if (unit !== undefined)
        pointer.walkTo(cellAt(layer.place, point?.role === "batch" ? point.row : 0, unit));
    };
    const option = (values: number[], unit: number): TemplateResult => {
      const text = unitText(layer.place.title, unit, values);
      return html`<div
        role="option"
        id="unit-${depth}-${unit}"
        title=${text}
        aria-selected=${unit === current}
        @click=${() => choose(unit)}
      >
        ${drawn(unitFigure(values, fit.axes.length, side, look), text)}
      </div>`;
    };
    const title = layerTitle(layer, depth);
    return html`<p class="reading" title=${title} aria-hidden="true">${title}</p>
      <div
        class="units"
        role="listbox"
        aria-label=${title}
        aria-orientation="horizontal"
        aria-activedescendant=${current !== undefined && current < layer.units.length ? `unit-${depth}-${current}` : nothing}
        tabindex="0"
        @keydown=${(event: KeyboardEvent) => choose(movedBy(event, current ?? -1, layer.units.length))}
      >
        ${layer.units.map(option)}
      </div>`;
  }

  #landscape(landscape: LandscapePicture, box: Size, across: number, look: Look): TemplateResult {
    const [store, plot] = [this.#store, groundOf(landscape, box, look)];
    const figure = landscapeFigure(landscape, plot, look);
    const goBack = (event: MouseEvent): void => {
      const stop = plot.nearest(landscape.path, ({ at }) => plot.at(at), event);
      if (stop && store.frame?.training) store.showIteration(stop.iteration);
    };
    return html`<figure>
      <div class="points" @click=${goBack}>${drawn(figure, landscapeText(landscape))}</div>
      <figcaption>
        <div aria-hidden="true">${drawn(landscapeKey(landscape, across, look), "Key")}</div>
        ${lines(positionText(landscape), "reading")}${lines(landscape.notes, "hint")}
      </figcaption>
    </figure>`;
  }
}
