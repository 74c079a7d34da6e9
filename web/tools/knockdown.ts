/** Counts the falls after shoves of each strength. Usage: knockdown.ts FOLDER SHOVES NEWTONS... */

import { MathUtils } from "three";
import { loadFighter } from "./load";

const PATIENCE_TICKS = 200;

const [folder, shoves, ...forces] = process.argv.slice(2);
const fighter = await loadFighter(folder);
const random = () => MathUtils.seededRandom();

/** He stands, walks or strikes, and is shoved at any moment and from any side. */
function falls(newtons: number, trial: number): boolean {
  const { techniques } = fighter;
  fighter.reset(random());
  if (trial % 3 === 1) fighter.walk(2 * random() - 1, 2 * random() - 1);
  if (trial % 3 === 2) fighter.press(techniques[Math.floor(random() * techniques.length)].name);
  for (let ticks = 5 + 35 * random(); ticks > 0; ticks--) fighter.step();
  fighter.shove(newtons, 360 * random());
  for (let tick = 0; tick < PATIENCE_TICKS && fighter.mode !== "down"; tick++) fighter.step();
  return fighter.mode === "down";
}

for (const newtons of forces.map(Number)) {
  MathUtils.seededRandom(newtons);
  const fallen = Array.from({ length: Number(shoves) }, (_, trial) => falls(newtons, trial)).filter(Boolean);
  console.log(`${fighter.body}, ${newtons} N: ${fallen.length} falls in ${shoves}`);
}
