/** The first gamepad that is plugged in, in the standard layout. index.html lists its buttons. */

import { length, scale, type Vector } from "../geometry";
import type { Commands } from "./commands";

const THROW_BUTTON = 0;
const BUTTONS = [
  [1, "cube"],
  [2, "surface"],
  [3, "height"],
  [4, "previous"],
  [5, "next"],
  [6, "cancel"],
  [8, "reset"],
  [9, "pause"],
  [12, "body"],
  [13, "slow"],
  [14, "pads"],
  [15, "exchange"],
] as const;
/** Worn sticks rest this far from their middle. */
const DEAD_ZONE = 0.15;

function pastDeadZone(push: Vector): Vector {
  const size = Math.max(length(push), DEAD_ZONE);
  return scale(push, (Math.min(size, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / size);
}

export class Gamepads {
  private wasPressed: boolean[] = [];

  constructor(private readonly commands: Pick<Commands, (typeof BUTTONS)[number][1] | "press" | "letGo">) {}

  /** Run the commands of newly pressed buttons. `push` is right and up on the screen; `turn` is left. */
  poll(pad = firstPad()): { push: Vector; turn: number } {
    const pressed = pad?.buttons.map((button) => button.pressed) ?? [];
    for (const [index, command] of BUTTONS) {
      if (pressed[index] && !this.wasPressed[index]) this.commands[command]();
    }
    if (pressed[THROW_BUTTON] && !this.wasPressed[THROW_BUTTON]) this.commands.press(this);
    if (!pressed[THROW_BUTTON] && this.wasPressed[THROW_BUTTON]) this.commands.letGo(this);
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
