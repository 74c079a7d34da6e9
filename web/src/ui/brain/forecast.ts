/** The critic's forecast, as a line with a scale. */

import type { History, Moment } from "../../brain/history";
import { create } from "../dom";
import { Chart } from "./chart";

const MARGIN_PX = 6;
const LABEL_PX = 13;

/** Round ends that take in all the values, and zero, so that a wobble does not look like a collapse. */
export function scaleOf(values: number[]): number[] {
  const known = values.filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...known), Math.max(0, ...known)];
  if (low === high) return [0, 1];
  const rough = (high - low) / 8;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((multiple) => multiple * decade >= rough) ?? 10);
  return [Math.floor(low / step), Math.ceil(high / step)].map((steps) =>
    Number((steps * step).toPrecision(3)),
  );
}

const signed = (text: string) => text.replace("-", "−");

export class ForecastChart extends Chart {
  private labelled = "";

  /** The scale also takes in the values in `alwaysShown`. */
  constructor(private readonly alwaysShown: number[]) {
    super("forecast", "Forecast");
  }

  draw(history: History, now: Moment | undefined): void {
    const { pen, width, height } = this;
    const values = history.moments.map((moment) => moment.forecast);
    const [low, high] = scaleOf([...values, ...this.alwaysShown]);
    const y = (value: number) => MARGIN_PX + ((height - 2 * MARGIN_PX) * (high - value)) / (high - low);
    const scale = [0];
    for (const value of [high, low, ...(low * high ? [] : [(low + high) / 2])]) {
      if (scale.every((other) => Math.abs(y(other) - y(value)) >= LABEL_PX)) scale.push(value);
    }
    if (this.labelled !== `${scale} ${height}`) {
      this.labelled = `${scale} ${height}`;
      const label = (value: number) => {
        const made = create("span", {}, signed(`${value}`));
        made.style.top = `${y(value)}px`;
        return made;
      };
      this.axis.replaceChildren(...scale.map(label));
    }

    pen.clearRect(0, 0, width, height);
    this.recoveringBand(history, height, 0.35);
    for (const value of scale) {
      pen.fillStyle = value ? "#232a3b" : "#465069";
      pen.fillRect(0, y(value), width, 1);
    }
    pen.beginPath();
    for (const [index, value] of values.entries()) pen.lineTo(this.x(history, index + 0.5), y(value));
    Object.assign(pen, { strokeStyle: "#3ddc97", lineWidth: 2, lineJoin: "round" });
    pen.stroke();
    if (now) this.say("Reward he expects", signed(now.forecast.toFixed(Math.abs(now.forecast) < 10 ? 2 : 0)));
  }
}
