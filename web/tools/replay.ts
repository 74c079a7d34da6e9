/**
 * Repeats each tick that tests/support/agreement.py recorded, from the state that Python was in, and writes
 * what the port made of it. Usage: replay.ts FOLDER, which has a folder of data files for each fighter.
 */

import { strictEqual } from "node:assert";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Bout } from "../src/bout";
import { zeros } from "../src/geometry";
import type { FighterHandle } from "../src/handle";
import { camelCase } from "../src/manifest";
import { CORNERS } from "../src/sparring/rules";
import { Tactics } from "../src/sparring/tactics";
import { loadBout, loadDecider, loadFighter } from "./load";

type Field = [name: string, size: number];
type Call = [method: string, ...args: unknown[]];
type Value = number | boolean | ArrayLike<number>;
type Groups = Record<string, object | undefined>;

const folder = process.argv[2];
const script: {
  fighters: string[];
  state: Field[];
  results: Field[];
  calls: Call[][];
  /** By tick and fighter. */
  actions: number[][][];
  /** By tick: what the corners drew, each from 0 up to 1. */
  draws: number[][];
  bout?: { corners: (string | null)[]; rounds: number | null; roundSeconds: number };
} = JSON.parse(readFileSync(join(folder, "script.json"), "utf8"));
const before = new Float64Array(new Uint8Array(readFileSync(join(folder, "before.f64"))).buffer);

let draws: number[] = [];
function drawAsPythonDid(): number {
  const drawn = draws.shift();
  if (drawn === undefined) throw new Error("The port made more draws than Python.");
  return drawn;
}

const [red, blue] = script.fighters.map((name) => join(folder, name));
const deciders = script.bout?.corners.map((name) => (name ? loadDecider(red, name) : null)) ?? [];
const subject = script.bout
  ? await loadBout(red, blue, { ...script.bout, deciders, random: drawAsPythonDid })
  : await loadFighter(red);
const fighters = subject instanceof Bout ? subject.fighters : [subject];
const { arena, world } = subject;

/** Each fighter's groups, under names that begin with his prefix. */
function ofEach(groupsOf: (fighter: FighterHandle, index: number) => Groups): Groups {
  const named = fighters.flatMap((fighter, index) =>
    Object.entries(groupsOf(fighter, index)).map(([name, group]) => [
      fighter.controller.view.prefix + name,
      group,
    ]),
  );
  return Object.fromEntries(named);
}

function state(): Groups {
  const own = ofEach(({ controller }, index) => ({
    control: controller.state,
    strike: controller.scorer.state,
    blow: Reflect.get(arena, "counters")[index],
    sights: Reflect.get(arena, "sights")[index],
    hanging: Reflect.get(arena, "hanging"),
  }));
  return { data: world.data, world, ...own };
}

/** The object that holds a field such as "red/control.queued_clip", and the field's key in it. */
function locate(name: string, groups: Groups): [Record<string, Value>, string] {
  const [group, field] = name.split(".");
  const owner = groups[group] as Record<string, Value>;
  const key = group === "data" ? field : camelCase(field);
  if (!(key in owner)) throw new Error(`The port has no ${name}.`);
  return [owner, key];
}

function restore([owner, key]: [Record<string, Value>, string], values: Float64Array): void {
  const old = owner[key];
  if (old instanceof Float64Array) old.set(values);
  else if (typeof old === "object") owner[key] = Array.from(values);
  else owner[key] = typeof old === "boolean" ? values[0] !== 0 : values[0];
}

/** `method` may be a corner's, as in "blue.shove". */
function call([method, ...args]: Call): void {
  const [name, corner] = method.split(".").reverse();
  const owner = corner ? Reflect.get(subject, corner) : subject;
  Reflect.apply(Reflect.get(owner, camelCase(name)), owner, args);
}

function latestBlow({ controller, techniques }: FighterHandle): number[] {
  const blow = arena.blows.filter(({ who }) => `${who}/` === controller.view.prefix).at(-1);
  if (!blow) return zeros(9);
  const technique = techniques.findIndex(({ name }) => name === blow.technique);
  const where = world.constants.blows.parts.indexOf(blow.where);
  return [blow.time, Number(blow.clean), blow.speed, blow.impulse, ...blow.position, technique, where];
}

/** What each corner sees, and what a tactician makes of it. */
function corners({ fighters }: Bout): Groups {
  return ofEach((_, index) => {
    const [sight, decider] = [fighters[index].side.sight(), deciders[index]];
    if (!(decider instanceof Tactics)) return { sight };
    const { repertoire } = decider;
    const tactics = {
      inputs: repertoire.inputs(sight),
      allowed: repertoire.allowed(sight),
      chances: decider.chances(sight),
      forecast: decider.forecast(sight),
    };
    return { sight, tactics };
  });
}

function refereeing({ referee, score, blows }: Bout): object {
  const round = score.rounds[referee.round - 1];
  return {
    phase: ["fight", "count", "break", "over"].indexOf(referee.phase),
    times: [referee.round, referee.clock, referee.count],
    blows: blows.length,
    marks: Object.values(score.marks),
    wear: Object.values(score.wear),
    points: Object.values(round.points),
    clean: Object.values(round.clean),
    knockdowns: Object.values(round.knockdowns),
    winner: [null, ...CORNERS].indexOf(score.winner),
    ending: [null, "decision", "count", "stoppage"].indexOf(score.ending),
  };
}

const NO_STRIKE = { hit: 0, miss: 0, speed: 0, peakSpeed: 0, impulse: 0 };
const results: number[] = [];
let offset = 0;
for (const [tick, calls] of script.calls.entries()) {
  const groups = state();
  for (const [name, size] of script.state) {
    restore(locate(name, groups), before.subarray(offset, offset + size));
    offset += size;
  }
  world.forward();
  for (const { controller } of fighters) controller.sense();
  calls.forEach(call);
  const seen = ofEach(({ observation, forecast, neurons, action }) => ({
    before: {
      action,
      observation,
      forecast,
      neurons: neurons.flatMap((layer) => [...layer.subarray(0, 16)]),
    },
  }));
  const sights = subject instanceof Bout ? corners(subject) : {};
  draws = script.draws[tick];
  subject.step(...(script.actions[tick] ?? []));
  strictEqual(draws.length, 0, `The port made fewer draws than Python at tick ${tick}.`);
  const referee = subject instanceof Bout ? refereeing(subject) : undefined;
  const made = ofEach(({ observation, mode, effort, activations, falls, queue, lastStrike }, index) => ({
    after: {
      observation,
      effort,
      falls,
      mode: world.constants.modes.indexOf(mode),
      activations: Object.values(activations),
      waiting: queue.length,
      blow: latestBlow(fighters[index]),
    },
    result: lastStrike ?? NO_STRIKE,
  }));
  const all = { ...state(), ...seen, ...sights, ...made, referee };
  for (const [name, size] of script.results) {
    const [owner, key] = locate(name, all);
    const value = owner[key];
    const values = typeof value === "object" ? Array.from(value, Number) : [Number(value)];
    if (values.length !== size) throw new Error(`${name} has ${values.length} numbers, not ${size}.`);
    results.push(...values);
  }
}
writeFileSync(join(folder, "results.f64"), new Float64Array(results));
