/** The panel's three charts, and the drag over the raster. */

import type { Brain } from "../../brain/brain";
import type { Moment } from "../../brain/history";
import { brightness, response, rowsBetween } from "../../brain/signals";
import { clamp } from "../../geometry";
import type { MuscleLook } from "../../manifest";
import type { Held } from "../../policy/network";
import { create, element, readable, setText } from "../dom";
import { Chart } from "./chart";
import { palette, Strip } from "./strip";

// The report's colours, from brain/report/style.py.
const EFFORT = palette("#121724", "#553417", "#b5681a", "#f7b52c", "#fff3b8");
const RESPONSE = palette("#121724", "#14284a", "#2079cc", "#6fd3ff", "#ffffff");
const SURVIVE_EDGE_PX = 3;
const SILENCED_TAB_PX = 8;

interface Row {
  name: string;
  limb: string;
}

export class Charts {
  private readonly joints: Chart;
  private readonly raster: Chart;
  private readonly forecast: Chart;
  /** The top chart: of joints or of muscles. */
  private effort: { strip: Strip; rows: Row[]; of: (moment: Moment) => Float32Array } | null = null;
  private responses: { strip: Strip; rows: number[] } | null = null;
  /** The ends of a drag, as shares of the raster's height. */
  private drag: { pointer: number; from: number; to: number } | null = null;
  private drawn: unknown[] = [];

  constructor(
    private readonly brain: Brain,
    private readonly held: Held,
    private readonly look: MuscleLook,
  ) {
    const { history, signal } = brain;
    const charts = ["joints", "raster", "forecast"].map((id) => new Chart(element(id), history));
    [this.joints, this.raster, this.forecast] = charts;
    const redraw = () => {
      this.effort = this.responses = null;
      this.draw();
    };
    element("effort-kind").addEventListener("change", redraw, { signal });
    this.listenToDrags(this.raster.canvas);
    const sizes = new ResizeObserver(() => {
      for (const chart of charts) chart.fit();
      redraw();
    });
    for (const { canvas } of charts) sizes.observe(canvas);
    signal.addEventListener("abort", () => sizes.disconnect());
    for (const chart of charts) chart.fit();
  }

  /** The neurons under a drag that has not been let go. */
  get selected(): number[] {
    const { drag, brain } = this;
    return (drag && brain.rows?.slice(...rowsBetween(drag.from, drag.to, brain.width))) ?? [];
  }

  /** Forget a drag that has not been let go. A hidden raster has no rows under the pointer. */
  dropDrag(): void {
    this.drag = null;
  }

  /** Draws only if something has changed. `silenced` is how many neurons are held. */
  update(silenced: number): void {
    const { history, rows, preset, layer } = this.brain;
    const shown = [history.added, rows, layer, preset, silenced, this.drag];
    if (shown.some((value, i) => value !== this.drawn[i])) this.draw();
    this.drawn = shown;
  }

  private draw(): void {
    const { joints, raster, forecast } = this;
    this.effort ??= this.chooseEffort();
    joints.heatmap(this.effort.strip);
    raster.clear();
    this.drawRaster();
    for (const chart of [joints, raster]) {
      chart.surviveBand(SURVIVE_EDGE_PX);
      chart.marks();
    }
    forecast.clear();
    forecast.surviveBand(forecast.height, 0.35);
    forecast.forecast();
    forecast.marks(true);
    this.showNumbers();
  }

  private chooseEffort(): NonNullable<Charts["effort"]> {
    const { history, settings } = this.brain;
    const { colours, colourPower } = this.look;
    const muscles = settings.muscles.length > 0 && element<HTMLInputElement>("show-muscles").checked;
    const rows = muscles ? settings.muscles : settings.joints;
    const of = (moment: Moment) => (muscles ? moment.muscles : moment.joints);
    const shaded = (moment: Moment) =>
      of(moment).map((level) => clamp(level, 0, 1) ** (muscles ? colourPower : 1));
    const height = muscles ? Math.min(rows.length, this.joints.canvas.height) : rows.length;
    element("brain-panel").classList.toggle("showing-muscles", muscles);
    this.labelRows(rows);
    return { strip: new Strip(history, height, muscles ? palette(...colours) : EFFORT, shaded), rows, of };
  }

  private drawRaster(): void {
    const { raster, drag } = this;
    const { rows, rest, layer, history, settings } = this.brain;
    if (!rows || !rest) return;
    if (this.responses?.rows !== rows) {
      const strip = new Strip(history, Math.min(rows.length, raster.canvas.height), RESPONSE, (moment) => {
        const z = response(moment.neurons[layer - 1], rest);
        return rows.map((neuron) => brightness(z[neuron], settings.litAbove));
      });
      this.responses = { strip, rows };
    }
    raster.heatmap(this.responses.strip);

    const levels = this.held.get(layer);
    const silent = (row: number) => levels && row < rows.length && !Number.isNaN(levels[rows[row]]);
    for (let start = 0; start < rows.length; start++) {
      let stop = start;
      while (silent(stop)) stop++;
      if (stop === start) continue;
      raster.tint(start, stop, rows.length, "#ff2d4438");
      raster.tint(start, stop, rows.length, "#ff5d6c", SILENCED_TAB_PX);
      start = stop;
    }
    if (drag) raster.tint(...rowsBetween(drag.from, drag.to, rows.length), rows.length, "#ffffff55");
  }

  private showNumbers(): void {
    const { history, rest, layer, width, settings } = this.brain;
    const now = history.moments.at(-1);
    if (!now || !this.effort) return;
    const levels = this.effort.of(now);
    const hardest = levels.indexOf(Math.max(...levels));
    const share = `${(100 * levels[hardest]).toFixed(0)} %`;
    setText(element("joints-now"), hardest < 0 ? "" : `${readable(this.effort.rows[hardest].name)} ${share}`);
    const lit = rest && response(now.neurons[layer - 1], rest).filter((z) => z > settings.litAbove);
    setText(element("raster-now"), lit ? `${lit.length} of ${width} lit` : "");
    setText(element("forecast-now"), now.forecast.toFixed(Math.abs(now.forecast) < 10 ? 2 : 0));
  }

  /** A label for each joint, and one for each limb where those would not fit, or the rows are muscles. */
  private labelRows(rows: Row[]): void {
    const short = (name: string) => readable(name.replace(/^left/, "L").replace(/^right/, "R"));
    const { joints } = this.brain.settings;
    element("joint-names").replaceChildren(...joints.map(({ name }) => create("span", {}, short(name))));
    const limbs = [...new Set(rows.map((row) => row.limb))].map((limb) => {
      const label = create("span", {}, short(limb));
      label.style.flexGrow = `${rows.filter((row) => row.limb === limb).length}`;
      return label;
    });
    element("limb-names").replaceChildren(...limbs);
  }

  private listenToDrags(canvas: HTMLCanvasElement): void {
    const listen = (
      type: `pointer${"down" | "move" | "up"}` | "lostpointercapture",
      listener: (event: PointerEvent) => void,
    ) => canvas.addEventListener(type, listener, { signal: this.brain.signal });
    const shareOf = ({ offsetY }: PointerEvent) => offsetY / canvas.clientHeight;
    listen("pointerdown", (event) => {
      if (this.drag || event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.drag = { pointer: event.pointerId, from: shareOf(event), to: shareOf(event) };
    });
    listen("pointermove", (event) => {
      if (this.drag?.pointer === event.pointerId) this.drag = { ...this.drag, to: shareOf(event) };
    });
    listen("pointerup", ({ pointerId }) => {
      if (this.drag?.pointer === pointerId && this.selected.length) this.brain.silence(this.selected);
    });
    listen("lostpointercapture", ({ pointerId }) => {
      if (this.drag?.pointer === pointerId) this.drag = null;
    });
  }
}
