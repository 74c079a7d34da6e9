/** What the rows of each heatmap are, how they are labelled, and the key to their colours. */

import type { Moment } from "../../brain/history";
import { brightness } from "../../brain/signals";
import { clamp } from "../../geometry";
import type { BodyRow } from "../../manifest";
import { create, readable } from "../dom";
import type { Rows } from "./heatmap";

/** Joints or muscles. Colour follows `levels` raised to `power`. */
export function bodyRows(rows: BodyRow[], levels: (moment: Moment) => Float32Array, power = 1): Rows {
  return {
    count: rows.length,
    shades: (moment) => levels(moment).map((level) => clamp(level, 0, 1) ** power),
    describe(row, moment) {
      const now = levels(moment);
      const shown = row ?? Math.max(now.indexOf(Math.max(...now)), 0);
      const { name } = rows[shown];
      return [row === null ? `Highest: ${name}` : readable(name), `${(100 * now[shown]).toFixed(0)} %`];
    },
  };
}

/** `order` is the neuron in each row, and `responses` gives every neuron's, by its number. */
export function neuronRows(
  order: number[],
  responses: (moment: Moment) => Float32Array,
  litAbove: number,
  isSilenced = (_neuron: number) => false,
): Rows {
  return {
    count: order.length,
    shades(moment) {
      const z = responses(moment);
      return order.map((neuron) => brightness(z[neuron], litAbove));
    },
    describe(row, moment) {
      const z = responses(moment);
      if (row === null) return ["Lit", `${z.filter((each) => each > litAbove).length} of ${order.length}`];
      const neuron = order[row];
      const value = `response ${z[neuron].toFixed(z[neuron] < 10 ? 1 : 0)}`;
      return [`Neuron ${neuron}`, isSilenced(neuron) ? "silenced" : value];
    },
  };
}

/** One label for each run of equal names, as tall as its rows. */
export function labels(names: string[]): HTMLElement[] {
  return [...new Set(names)].map((name) => {
    const label = create("span", {}, readable(name.replace(/^left/, "L").replace(/^right/, "R")));
    label.style.flexGrow = `${names.filter((other) => other === name).length}`;
    return label;
  });
}

/** A colour scale, with the values at its ends and at `split`, which is a share of the way along it. */
export function scaleKey(
  title: string,
  colours: string[],
  middle: string,
  end: string,
  split = 0.5,
): HTMLElement {
  const part = (side: string, share: number) => {
    const bar = create("i", { className: "ramp" });
    bar.style.background = `linear-gradient(to right, ${colours}) ${side} / ${100 / share}% no-repeat`;
    return bar;
  };
  return create("span", {}, `${title} 0`, part("left", split), middle, part("right", 1 - split), end);
}
