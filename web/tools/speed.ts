/** Times the page's physics, controller and network on one core, and prints JSON. Usage: speed.ts FOLDER TACTICS */

import { MathUtils } from "three";
import { loadBout, loadDecider, loadFighter } from "./load";

const WARM_UP_TICKS = 150;
const TICKS = 1000;
const TICKS_BETWEEN_EVENTS = 100;
/** Short enough to start inside the ropes. */
const CUBE_FLIGHT_SECONDS = 0.15;

const [folder, tactics] = process.argv.slice(2);
const fighter = await loadFighter(folder);
const random = () => MathUtils.seededRandom();
const tactician = loadDecider(folder, tactics);
const bout = await loadBout(folder, folder, { deciders: [tactician, tactician], rounds: null, random });
const { techniques } = fighter;

/** A cube, a walk and a technique on the bag, in turn, so that contacts cost what they do in play. */
function alone(tick: number): void {
  const event = tick / TICKS_BETWEEN_EVENTS;
  if (Number.isInteger(event)) {
    fighter.walk(event % 3 === 1 ? -0.6 : 0, 0);
    if (event % 3 === 0) fighter.throwCube(5, 7, 70 * event, CUBE_FLIGHT_SECONDS);
    if (event % 3 === 2 && techniques.length) {
      fighter.press(techniques[event % techniques.length].name, "middle", "bag");
    }
  }
  fighter.step();
  if (fighter.mode === "down") fighter.reset();
}

/** A count is cheaper than a fight, so they start again after a fall. */
function sparring(tick: number): void {
  if (!bout.contest.fighting || !tick) bout.reset(random(), random());
  bout.step();
}

/** By processor time. */
function timesRealTime(play: (tick: number) => void): number {
  for (let tick = 0; tick < WARM_UP_TICKS; tick++) play(tick);
  const before = process.cpuUsage();
  for (let tick = 0; tick < TICKS; tick++) play(tick);
  const { user, system } = process.cpuUsage(before);
  return (TICKS * fighter.world.constants.tickSeconds) / ((user + system) / 1e6);
}

console.log(
  JSON.stringify({
    "one fighter": timesRealTime(alone),
    "two fighters and their tacticians": timesRealTime(sparring),
  }),
);
