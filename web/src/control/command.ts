/** What a person or a script asks of a fighter. It is the controller's only input. */

import type { Vector } from "../geometry";

export const NO_BUTTON = 0;

/** control/command.py describes the fields. One that is left out changes nothing. */
export interface Command {
  button?: number;
  height?: number;
  onProp?: boolean;
  /** Null is at its usual target. */
  at?: Vector | null;
  hold?: boolean;
  target?: Vector;
  getUp?: boolean;
  stick?: Vector;
  turn?: number;
}
