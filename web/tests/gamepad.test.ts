import { expect, test } from "vitest";
import type { Commands } from "../src/ui/commands";
import { Gamepads } from "../src/ui/gamepad";

function setUp(sparring = false) {
  const called: string[] = [];
  const record = (name: string) => (_?: unknown, technique?: string) => called.push(technique ?? name);
  const commands = new Proxy(
    {},
    { get: (_, name: string) => (name === "sparring" ? sparring : record(name)) },
  );
  return { called, gamepads: new Gamepads(commands as Commands) };
}

const pad = (axes: number[], ...pressed: boolean[]) => ({
  axes,
  buttons: pressed.map((down) => ({ pressed: down, touched: down, value: Number(down) })),
});

test("a held button acts once, and the one that throws also lets go", () => {
  const { called, gamepads } = setUp();
  for (const down of [true, true, false, true]) gamepads.poll(pad([], down, !down));
  expect(called).toEqual(["press", "cube", "letGo", "press"]);
});

test("in a bout each button throws its own technique, and none throws a cube", () => {
  const { called, gamepads } = setUp(true);
  for (const down of [true, true, false]) gamepads.poll(pad([], false, down, !down));
  expect(called).toEqual(["right_body_kick", "letGo", "jab"]);
});

test("a drifting stick is at rest, and a full push is one", () => {
  const { gamepads } = setUp();
  const drifting = gamepads.poll(pad([0.1, -0.05, 0.1]));
  expect(Math.hypot(...drifting.push, drifting.turn)).toBe(0);
  expect(gamepads.poll(pad([0, -1, 1]))).toEqual({ push: [0, 1], turn: -1 });
});

test("no gamepad asks for nothing", () => {
  const { push, turn } = setUp().gamepads.poll();
  expect(Math.hypot(...push, turn)).toBe(0);
});
