/** Corners that follow a fixed plan. */

import { clamp, subtract, wrap } from "../geometry";
import { type FighterHandle, HEIGHTS } from "../handle";
import type { ClipInfo } from "../policy/policy";

/** Given a fighter and his opponent ten times a second, and commands the first. */
export type Corner = (me: FighterHandle, opponent: FighterHandle) => void;

/** Draws a whole number from `low` up to, but not including, `high`. */
export type Draw = (low: number, high: number) => number;

/** Draws a strike evenly from all that he has, faces the opponent, walks to its range and throws it. */
export function basic(draw: Draw): Corner {
  let chosen: ClipInfo | undefined;
  let rest = 0;
  return (me, opponent) => {
    const { script, aim } = me.controller.view.constants;
    const strikes = me.techniques.filter((info) => info.strike);
    if (me.queue.length || me.mode === "survive" || me.floored || opponent.floored) {
      me.walk(0, 0);
      me.turn(0);
      return;
    }
    if (!chosen && strikes.length) {
      chosen = strikes[draw(0, strikes.length)];
      rest = draw(...script.restDecisions);
    }
    rest--;

    const [x, y] = subtract(opponent.position, me.position);
    const bearing = wrap(Math.atan2(y, x) - me.controller.senses.facing);
    const tooFarM = Math.hypot(x, y) - (chosen?.strike ? chosen.strike.target[0] + aim.bodyRadiusM : 1);
    const square = Math.abs(bearing) < script.squareEnoughRad;
    const placed = Math.abs(tooFarM) < script.nearEnoughM;
    // The other may want another range, so in the end he settles for being too near.
    const ready = square && (placed || (tooFarM < 0 && rest < -script.patienceDecisions));
    const push = Math.sign(tooFarM) * clamp(script.stickAMetre * Math.abs(tooFarM), ...script.stickRange);
    me.walk(placed || ready ? 0 : push, 0);
    me.turn(square ? 0 : script.turnARadian * bearing);
    if (chosen && ready && rest <= 0) {
      me.press(chosen.name, HEIGHTS[draw(0, HEIGHTS.length)]);
      chosen = undefined;
    }
  };
}
