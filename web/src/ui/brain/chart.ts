/** A figure with time running from left to right, and what every such figure draws. Lengths are CSS pixels. */

import type { History } from "../../brain/history";
import { create, readable, setText } from "../dom";

const MARK_COLOURS = { press: "#eef1f7", blow: "#ff9b33", reset: "#a3adc2" };
const RECOVERING = "#a877ff";

export function contextOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const context = canvas.getContext("2d");
  if (!context) throw new Error("This browser cannot draw the brain panel.");
  return context;
}

/** An entry in the key under the charts. */
export function swatch(label: string, colour: string): HTMLElement {
  const patch = create("i", {});
  patch.style.background = colour;
  return create("span", {}, patch, label);
}

export const recoveringKey = () => swatch("recovering", RECOVERING);

export class Chart {
  readonly figure: HTMLElement;
  readonly canvas: HTMLCanvasElement;
  /** The labels to the left of the canvas. */
  readonly axis = create("div", { className: "axis", ariaHidden: "true" });
  protected readonly pen: CanvasRenderingContext2D;
  protected width = 0;
  protected height = 0;
  private readonly reading = { name: create("span", {}), value: create("b", {}) };

  constructor(
    id: string,
    readonly title: string,
  ) {
    this.canvas = create("canvas", { id, ariaLabel: title, role: "img" });
    this.pen = contextOf(this.canvas);
    const now = create(
      "span",
      { id: `${id}-now`, className: "reading" },
      this.reading.name,
      " ",
      this.reading.value,
    );
    const caption = create("figcaption", {}, create("span", { className: "title" }, title), now);
    this.figure = create("figure", { className: id }, caption, this.axis, this.canvas);
  }

  /** Match the canvas to its box. */
  fit(): void {
    const { canvas, pen } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    canvas.width = Math.max(Math.round(this.width * devicePixelRatio), 1);
    canvas.height = Math.max(Math.round(this.height * devicePixelRatio), 1);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.imageSmoothingEnabled = false;
    pen.font = `600 10px ${getComputedStyle(canvas).fontFamily}`;
  }

  /** A dashed line at each press, push and reset, and a solid one at the moment `cursor`. */
  marks(history: History, labelled: boolean, cursor?: number): void {
    const { pen, height } = this;
    let freeFrom = 0;
    for (const [index, { mark }] of history.moments.entries()) {
      if (!mark) continue;
      const x = Math.round(this.x(history, index));
      pen.fillStyle = MARK_COLOURS[mark.kind];
      for (let y = 0; y < height; y += 6) pen.fillRect(x - 1, y, 1, 3);
      if (!labelled || x < freeFrom) continue;
      const text = readable(mark.text);
      Object.assign(pen, { strokeStyle: "#121724", lineWidth: 3, lineJoin: "round" });
      pen.strokeText(text, x + 3, height - 7);
      pen.fillText(text, x + 3, height - 7);
      freeFrom = x + 6 + pen.measureText(text).width;
    }
    pen.fillStyle = MARK_COLOURS.press;
    if (cursor !== undefined) pen.fillRect(this.x(history, cursor + 0.5) - 1, 0, 2, height);
  }

  protected say(name: string, value: string): void {
    setText(this.reading.name, name);
    setText(this.reading.value, value);
  }

  protected recoveringBand(history: History, height: number, opacity: number): void {
    const { pen } = this;
    pen.beginPath();
    for (const [index, { surviving }] of history.moments.entries()) {
      if (surviving) pen.rect(this.x(history, index), 0, this.width / history.capacity, height);
    }
    Object.assign(pen, { fillStyle: RECOVERING, globalAlpha: opacity });
    pen.fill();
    pen.globalAlpha = 1;
  }

  protected x({ capacity, moments }: History, index: number): number {
    return (this.width * (capacity - moments.length + index)) / capacity;
  }
}
