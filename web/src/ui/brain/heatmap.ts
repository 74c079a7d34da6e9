/** A chart with a row for each joint, muscle or neuron. Any row can be named by mouse, finger or keyboard. */

import type { History, Moment } from "../../brain/history";
import { clamp } from "../../geometry";
import { create } from "../dom";
import { Chart, contextOf } from "./chart";
import { palette, Strip } from "./strip";

const RECOVERING_EDGE_PX = 3;
/** Dark under gold, so that it shows on any colour. */
const NAMED_OUTLINES = [
  { strokeStyle: "#000", lineWidth: 3.5 },
  { strokeStyle: "#f2bd58", lineWidth: 1.5 },
];
const KEY_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

export interface Rows {
  count: number;
  /** From the top row down, each from 0 to 1. */
  shades(moment: Moment): ArrayLike<number>;
  /** A row's name and value or, with null, a word on all of them. */
  describe(row: number | null, moment: Moment): [name: string, value: string];
}

export class Heatmap extends Chart {
  /** The row that the user is pointing at. */
  named: number | null = null;
  private shown: { strip: Strip; rows: Rows; history: History } | null = null;
  private count = 1;
  private readonly shades: Uint32Array;
  private readonly staging = contextOf(document.createElement("canvas"));
  /** A finger cannot land on one row of hundreds, so it gets buttons to step with. */
  private readonly steppers = create("div", { className: "steppers", hidden: true });

  constructor(
    id: string,
    title: string,
    colours: string[],
    private readonly onNaming: () => void,
  ) {
    super(id, title);
    this.shades = palette(...colours);
    const { canvas, steppers } = this;
    Object.assign(canvas, { tabIndex: 0, role: "slider", ariaOrientation: "vertical", ariaValueMin: "1" });
    const point = ({ offsetY, pointerType }: PointerEvent) => {
      steppers.hidden = pointerType === "mouse";
      this.name(Math.floor((this.count * offsetY) / this.height));
    };
    canvas.addEventListener("pointerdown", point);
    canvas.addEventListener("pointermove", point);
    // The click that follows a tap would land on any button that has just appeared under the finger.
    canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    canvas.addEventListener("focus", () => canvas.matches(":focus-visible") && this.name(this.named ?? 0));
    for (const type of ["pointerleave", "blur"]) {
      canvas.addEventListener(type, () => steppers.hidden && this.name(null));
    }
    canvas.addEventListener("keydown", (event) => {
      if (!(event.key in KEY_STEPS)) return;
      // The arrows would otherwise scroll the report, or make him walk.
      event.preventDefault();
      event.stopPropagation();
      this.step(KEY_STEPS[event.key]);
    });
    for (const [text, ariaLabel, onclick] of [
      ["↑", "Row above", () => this.step(-1)],
      ["↓", "Row below", () => this.step(1)],
      ["×", "Name no row", () => this.name(null)],
    ] as const) {
      steppers.append(create("button", { type: "button", ariaLabel, onclick }, text));
    }
    this.figure.append(steppers);
  }

  override fit(): void {
    super.fit();
    this.shown = null;
  }

  draw(history: History, now: Moment | undefined, rows: Rows | undefined): void {
    const { pen, staging, canvas, width, height } = this;
    pen.clearRect(0, 0, width, height);
    if (!rows || !now) return;
    if (this.shown?.rows !== rows || this.shown.history !== history) {
      const strip = new Strip(history, Math.min(rows.count, canvas.height), this.shades, rows.shades);
      this.shown = { strip, rows, history };
      this.count = rows.count;
      this.named &&= Math.min(this.named, rows.count - 1);
      Object.assign(staging.canvas, { width: history.capacity, height: strip.height });
    }
    const { strip } = this.shown;
    strip.catchUp();
    staging.putImageData(new ImageData(new Uint8ClampedArray(strip.pixels.buffer), history.capacity), 0, 0);
    pen.drawImage(staging.canvas, 0, 0, width, height);
    this.recoveringBand(history, RECOVERING_EDGE_PX, 1);

    const [name, value] = rows.describe(this.named, now);
    this.say(name, value);
    if (this.named === null) return;
    Object.assign(canvas, { ariaValueMax: this.count, ariaValueNow: this.named + 1, ariaValueText: name });
    const pitch = height / this.count;
    for (const outline of NAMED_OUTLINES) {
      Object.assign(pen, outline).strokeRect(-3, this.named * pitch - 2, width + 6, pitch + 4);
    }
  }

  /** Colour rows over this much of their right-hand end. However thin a row is, it gets `leastPx`. */
  tint(rows: number[], colour: string, leastPx = 1, length = this.width): void {
    const { pen, height } = this;
    const thickness = Math.max(height / this.count, leastPx);
    // One path, so that rows which share a pixel do not colour it twice.
    pen.beginPath();
    for (const row of rows) {
      const top = clamp(((row + 0.5) * height) / this.count - thickness / 2, 0, height - thickness);
      pen.rect(this.width - length, Math.round(top), length, Math.ceil(thickness));
    }
    pen.fillStyle = colour;
    pen.fill();
  }

  private step(by: number): void {
    this.name((this.named ?? -1) + by);
  }

  private name(row: number | null): void {
    this.named = row === null ? null : clamp(row, 0, this.count - 1);
    this.steppers.hidden ||= row === null;
    this.figure.classList.toggle("naming", row !== null);
    this.onNaming();
  }
}
