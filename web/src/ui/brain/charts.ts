/** The charts of the body, the neurons and the forecast on one time axis. The page and the report share them. */

import "./charts.css";
import type { History } from "../../brain/history";
import { brightness, FULL_BRIGHTNESS } from "../../brain/signals";
import type { ChartSettings } from "../../manifest";
import { create } from "../dom";
import { type Chart, recoveringKey, swatch } from "./chart";
import { ForecastChart } from "./forecast";
import { Heatmap, type Rows } from "./heatmap";
import { bodyRows, labels, scaleKey } from "./rows";

/** With less height than this, they take turns. */
const ALL_AT_ONCE_PX = 330;
const LABEL_PX = 10;
const SILENCED = "#ff5d6c";

/** What to draw. */
export interface Showing {
  history: History;
  /** Undefined while they are being measured. */
  neurons: Rows | undefined;
  /** Of a recording: the moments of its event and of the reader's choice. Otherwise the last is now. */
  replay?: { event: number; cursor: number };
  /** Rows of the neurons. */
  silenced?: number[];
  selected?: number[];
}

export class Charts {
  readonly raster: Heatmap;
  private readonly joints: Heatmap;
  private readonly muscles: Heatmap;
  private readonly forecast: ForecastChart;
  private readonly rows: Record<"joints" | "muscles", Rows>;
  private readonly tabs = new Map<Chart, HTMLInputElement>();
  private readonly keys: Map<Chart, HTMLElement[]>;
  private readonly timeAxis = create("div", { className: "time-axis", ariaHidden: "true" });
  private readonly key = create("div", { className: "key" });
  private visible: Chart[] = [];
  private showing: Showing | undefined;
  private timed = "";

  /** They fill `root`, whose size must not depend on its content, until `signal` is aborted. */
  constructor(
    private readonly root: HTMLElement,
    private readonly settings: ChartSettings,
    { signal, forecasts = [] }: { signal?: AbortSignal; forecasts?: number[] },
  ) {
    const { colours, activationPower, litAbove } = settings;
    const redraw = () => this.showing && this.draw(this.showing);
    this.muscles = new Heatmap("muscles", "Muscles", colours.activation, redraw);
    this.joints = new Heatmap("joints", "Joints", colours.effort, redraw);
    this.raster = new Heatmap("raster", "Neurons", colours.response, redraw);
    this.forecast = new ForecastChart(forecasts);
    this.rows = {
      joints: bodyRows(settings.joints, (moment) => moment.joints),
      muscles: bodyRows(settings.muscles, (moment) => moment.muscles, activationPower),
    };
    this.muscles.axis.append(...labels(settings.muscles.map(({ limb }) => limb)));
    this.raster.axis.append(create("span", {}, "Peaks first"), create("span", {}, "Peaks last"));
    const halfBright = `${100 * 0.5 ** (1 / activationPower)}`;
    const [lit, brightest] = [`${litAbove} (lit)`, `${Number((FULL_BRIGHTNESS * litAbove).toPrecision(3))}`];
    this.keys = new Map<Chart, HTMLElement[]>([
      [this.muscles, [scaleKey("Activation", colours.activation, halfBright, "100 %")]],
      [this.joints, [scaleKey("Effort", colours.effort, "50", "100 %")]],
      [this.raster, [scaleKey("Response", colours.response, lit, brightest, brightness(litAbove, litAbove))]],
    ]);

    const arrange = () => {
      this.arrange();
      redraw();
    };
    const chooser = create("div", { className: "tabs", role: "radiogroup", ariaLabel: "Chart" });
    const body = settings.muscles.length ? [this.muscles, this.joints] : [this.joints];
    for (const chart of [...body, this.raster, this.forecast]) {
      const radio = create("input", { type: "radio", name: "chart", onchange: arrange });
      radio.checked = chart === this.raster;
      this.tabs.set(chart, radio);
      chooser.append(create("label", {}, radio, chart.title));
    }
    root.classList.add("charts");
    root.replaceChildren(
      chooser,
      ...[...this.tabs.keys()].map(({ figure }) => figure),
      this.timeAxis,
      this.key,
    );
    const sizes = new ResizeObserver(arrange);
    sizes.observe(root);
    signal?.addEventListener("abort", () => sizes.disconnect());
  }

  draw(showing: Showing): void {
    const { history, neurons, replay, silenced = [], selected = [] } = showing;
    const { raster, visible } = this;
    const first = !this.showing;
    this.showing = showing;
    if (first) this.arrange();
    const now = history.moments.at(replay?.cursor ?? -1);
    for (const kind of ["muscles", "joints"] as const) {
      if (visible.includes(this[kind])) this[kind].draw(history, now, this.rows[kind]);
    }
    if (visible.includes(raster)) {
      raster.draw(history, now, neurons);
      raster.tint(silenced, `${SILENCED}88`);
      raster.tint(silenced, SILENCED, 2, 10);
      raster.tint(selected, "#ffffff55");
    }
    if (visible.includes(this.forecast)) this.forecast.draw(history, now);
    for (const chart of visible) chart.marks(history, chart === visible.at(-1), replay?.cursor);
    this.labelTime(history.capacity, replay?.event);
  }

  /** Choose the charts and the labels that there is room for. */
  private arrange(): void {
    const { root, tabs, raster, forecast, joints, settings } = this;
    if (!root.clientHeight) return;
    const compact = root.clientHeight < ALL_AT_ONCE_PX;
    const offered = [...tabs.keys()].filter((chart) => compact || (chart !== raster && chart !== forecast));
    const chosen = offered.find((chart) => tabs.get(chart)?.checked) ?? offered[0];
    this.visible = compact ? [chosen] : [chosen, raster, forecast];
    root.classList.toggle("compact", compact);
    for (const [chart, radio] of tabs) {
      radio.checked = chart === chosen;
      radio.parentElement?.toggleAttribute("hidden", offered.length < 2 || !offered.includes(chart));
      chart.figure.hidden = !this.visible.includes(chart);
    }
    const silenceable = this.showing?.silenced && this.visible.includes(raster);
    const scales = this.visible.flatMap((chart) => this.keys.get(chart) ?? []);
    this.key.replaceChildren(
      ...scales,
      ...(silenceable ? [swatch("silenced", SILENCED)] : []),
      recoveringKey(),
    );
    const roomy = !compact && joints.canvas.clientHeight >= LABEL_PX * settings.joints.length;
    joints.axis.replaceChildren(...labels(settings.joints.map(({ name, limb }) => (roomy ? name : limb))));
    for (const chart of this.visible) chart.fit();
    this.timed = "";
  }

  private labelTime(ticks: number, event: number | undefined): void {
    if (this.timed === `${ticks} ${event}`) return;
    this.timed = `${ticks} ${event}`;
    const { timeAxis, settings } = this;
    const [spanSeconds, zeroSeconds] = [ticks, event ?? ticks].map((count) => count * settings.tickSeconds);
    const step = [0.5, 1, 2].find((seconds) => (seconds * timeAxis.clientWidth) / spanSeconds > 42) ?? 5;
    timeAxis.replaceChildren();
    for (let at = zeroSeconds % step; at <= spanSeconds; at += step) {
      const seconds = Number((at - zeroSeconds).toFixed(1));
      const label = create(
        "span",
        {},
        at === spanSeconds && !seconds ? "now" : `${seconds} s`.replace("-", "−"),
      );
      // Near an end, a label slides along its tick so that it stays inside the chart.
      const share = at / spanSeconds;
      label.style.left = `${100 * share}%`;
      label.style.setProperty("--tick", share < 0.06 ? "0%" : share > 0.92 ? "100%" : "50%");
      timeAxis.append(label);
    }
  }
}
