import { expect, test } from "vitest";
import { History } from "../src/brain/history";
import * as signals from "../src/brain/signals";
import { Survey } from "../src/brain/survey";
import { scaleOf } from "../src/ui/brain/forecast";
import { palette, Strip } from "../src/ui/brain/strip";

const rows = (...table: number[][]) => table.map((row) => Float32Array.from(row));
const moment = (...joints: number[]) => ({
  neurons: [],
  joints: Float32Array.from(joints),
  muscles: new Float32Array(),
  forecast: 0,
  surviving: false,
});

test("a response is the distance from rest, in spreads plus the floor", () => {
  const rest = signals.restOf(rows([1, 5], [3, 5]), 0.25);
  expect([...rest.mean]).toEqual([2, 5]);
  expect([...signals.response(Float32Array.of(-0.5, 6), rest)]).toEqual([2, 4]);
});

test("ties in strength and in the time of the peak go to the lower number", () => {
  expect(signals.strongest(Float32Array.of(1, 10, 2, 10))).toEqual([1, 3, 2, 0]);
  expect(signals.peakOrder(rows([0, 0, 5, 0], [0, 1, 0, 9], [2, 1, 0, 0]))).toEqual([2, 1, 3, 0]);
});

test("a joint shows its hardest-working motor, up to its limit", () => {
  expect([...signals.jointShares([0.25, 0.5, 1.5], [[0, 1], [2]])]).toEqual([0.5, 1]);
});

test("brightness is 0.45 at the threshold and stops at 1", () => {
  expect([0, 3, 1000].map((z) => signals.brightness(z, 3))).toEqual([0, 0.45, 1]);
  expect(signals.brightness(3 * signals.FULL_BRIGHTNESS, 3)).toBe(1);
  expect(signals.brightness(2.9 * signals.FULL_BRIGHTNESS, 3)).toBeLessThan(1);
});

test("a random draw has no repeats, and differs from the last", () => {
  const drawn = signals.drawAtRandom(512, 160);
  expect(new Set(drawn).size).toBe(160);
  expect(signals.drawAtRandom(512, 160)).not.toEqual(drawn);
});

test.each([
  [0.25, 0.5, [2, 5]],
  [0.5, 0.25, [2, 5]],
  [0.3, 0.3, [2, 3]],
  [-1, 2, [0, 8]],
])("a drag from %d to %d covers rows %j of 8", (from, to, covered) => {
  expect(signals.rowsBetween(from, to, 8)).toEqual(covered);
});

test("the survey ranks by response and not by size, from the press on, a tick at a time", () => {
  let [ticks, sincePress, steps] = [0, -Infinity, 0];
  const twin = {
    reset() {
      [ticks, sincePress] = [0, -Infinity];
    },
    step() {
      ticks++;
      sincePress++;
      steps++;
    },
    press() {
      sincePress = 0;
    },
    shove() {},
    get layerOutputs() {
      const at = (tick: number) => Number(sincePress === tick);
      const restless = (ticks % 2 ? 10 : -10) + 20 * at(1);
      const settling = ticks < 2 ? 99 : 7;
      return rows([restless, 2 * at(3), at(0), settling + 50 * at(4)], [0]);
    },
  };
  const lengths = { settlingTicks: 2, quietTicks: 6, responseTicks: 4 };
  const survey = new Survey(twin, { ...lengths, spreadFloor: 0.05, shoveN: 1 });
  for (const _ of survey.measure("jab")) {
    expect(steps).toBeLessThanOrEqual(1);
    steps = 0;
  }
  expect(survey.rest?.map((rest) => [...rest.mean])).toEqual([[0, 0, 0, 7]]);
  expect(survey.answers.get("jab")).toEqual([{ ranked: [1, 2, 0, 3], byPeak: [2, 3, 0, 1] }]);
});

test("the history keeps only its last moments, and a mark goes to the next", () => {
  const history = new History(3);
  for (let tick = 0; tick < 100; tick++) {
    if (tick === 98) history.mark("press", "jab");
    history.add(moment(tick));
  }
  expect(history.moments.map(({ joints, mark }) => [joints[0], mark?.text])).toEqual([
    [97, undefined],
    [98, "jab"],
    [99, undefined],
  ]);
});

test("a strip scrolls to the left, averages rows that share a pixel, and empties with its history", () => {
  const history = new History(3);
  const strip = new Strip(history, 2, palette("#000000", "#ff0000"), ({ joints }) => joints);
  const reds = () => {
    strip.catchUp();
    return [...new Uint8Array(strip.pixels.buffer).filter((_, i) => i % 4 === 0)];
  };
  history.add(moment(1, 1, 0.4, 0));
  expect(reds()).toEqual([0, 0, 255, 0, 0, 51]);
  history.add(moment(0, 0, 1, 1));
  expect(reds()).toEqual([0, 255, 0, 0, 51, 255]);
  history.add(moment(0.2, 0.2, 0, 0));
  history.add(moment(0.4, 0.4, Number.NaN, 0));
  expect(reds()).toEqual([0, 51, 102, 255, 0, 0]);
  history.clear();
  expect(reds()).toEqual([0, 0, 0, 0, 0, 0]);
});

test.each([
  [
    [0.93, 0.97],
    [0, 1],
  ],
  [
    [-3, 41, Number.NaN],
    [-10, 50],
  ],
  [
    [-1.2, 2.1],
    [-1.5, 2.5],
  ],
  [[], [0, 1]],
])("the forecast's scale for %j is round, and takes in zero", (values, scale) => {
  expect(scaleOf(values)).toEqual(scale);
});
