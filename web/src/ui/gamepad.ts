/** The first gamepad that is plugged in, in the standard layout. index.html lists its buttons. */

import { length, scale, type Vector } from "../geometry";
import type { Commands } from "./commands";

const THROW_BUTTON = 0;
const BUTTONS = [
  [8, "reset"],
  [9, "pause"],
  [13, "slow"],
  [15, "spar"],
] as const;
const ALONE = [
  [1, "cube"],
  [2, "surface"],
  [3, "height"],
  [4, "previous"],
  [5, "next"],
  [6, "cancel"],
  [12, "body"],
  [14, "pads"],
] as const;
const IN_A_BOUT = [
  [12, "opponent"],
  [14, "height"],
] as const;
/** What the first buttons throw in a bout: A, B, X and Y, then the bumpers and the triggers, left before right. */
const TECHNIQUES = ["low_kick", "right_body_kick", "jab", "cross", "lead_hook", "teep", "cover", "check"];

type Named = (typeof BUTTONS | typeof ALONE | typeof IN_A_BOUT)[number][1];

/** Worn sticks rest this far from their middle. */
const DEAD_ZONE = 0.15;

function pastDeadZone(push: Vector): Vector {
  const size = Math.max(length(push), DEAD_ZONE);
  return scale(push, (Math.min(size, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / size);
}

export class Gamepads {
  private wasPressed: boolean[] = [];

  constructor(
    private readonly commands: Pick<Commands, Named | "sparring" | "press" | "pressNamed" | "letGo">,
  ) {}

  /** Run the commands of newly pressed buttons. `push` is right and up on the screen; `turn` is left. */
  poll(pad = firstPad()): { push: Vector; turn: number } {
    const pressed = pad?.buttons.map((button) => button.pressed) ?? [];
    const { commands, wasPressed } = this;
    const { sparring } = commands;
    for (const [index, command] of [...BUTTONS, ...(sparring ? IN_A_BOUT : ALONE)]) {
      if (pressed[index] && !wasPressed[index]) commands[command]();
    }
    for (const index of sparring ? TECHNIQUES.keys() : [THROW_BUTTON]) {
      const holder = `gamepad ${index}`;
      if (!pressed[index] && wasPressed[index]) commands.letGo(holder);
      if (!pressed[index] || wasPressed[index]) continue;
      if (sparring) commands.pressNamed(holder, TECHNIQUES[index]);
      else commands.press(holder);
    }
    this.wasPressed = pressed;
    const [right = 0, down = 0, turnRight = 0] = pad?.axes ?? [];
    return { push: pastDeadZone([right, -down]), turn: pastDeadZone([-turnRight])[0] };
  }
}

function firstPad(): Pick<Gamepad, "buttons" | "axes"> | undefined {
  try {
    return navigator.getGamepads().find(Boolean) ?? undefined;
  } catch {
    // Browsers withhold gamepads from plain HTTP on other hosts, and from some frames.
    return undefined;
  }
}
