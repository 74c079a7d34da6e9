/** The frame that he senses a spin in, which goes round with him. control/spin.py says why. */

import { smoothstep, span, type Vector, yawed } from "../geometry";
import type { Library } from "./library";
import type { ControlState } from "./state";

type Blocks = Record<string, Vector>;

export function inSpinsFrame(blocks: Blocks, state: ControlState, library: Library): Blocks {
  if (!library.spins[state.clip]) return blocks;
  const { familiarTurnRad, levelVectors } = library.constants.flow;
  const hipsYaw = (row: Vector): number => {
    const [w, , , z] = library.column(row, "pelvisQuat");
    return 2 * Math.atan2(z, w);
  };
  const hips = hipsYaw(state.reference) - hipsYaw(library.guard);
  const turn = hips * smoothstep(Math.abs(hips) / familiarTurnRad - 1);
  const turned = { ...blocks };
  for (const [name, firsts] of levelVectors) {
    turned[name] = [...blocks[name]];
    for (const at of firsts) turned[name].splice(at, 2, ...yawed(span(blocks[name], [at, at + 2]), -turn));
  }
  return turned;
}
