/** The tactician: a small network above the frozen fighter, which picks his next press or step. */

import { NO_BUTTON } from "../control/command";
import type { Library } from "../control/library";
import { FOOTWORK_CLIP } from "../control/state";
import { clamp, scale, type Vector } from "../geometry";
import type { Network } from "../policy/network";
import { FIRST_BUTTON } from "../policy/policy";
import { type Choice, type Decider, draw, type Random, type Sight, STAY } from "./sight";

/** `name` is that of its step or its button, which a strike's three zones share. */
export type Action = Choice & { name: string };

/** The buttons that a tactician knows, by name, which fix its inputs and actions. See docs/sparring.md. */
export class Repertoire {
  constructor(
    private readonly strikes: string[],
    private readonly defences: string[],
  ) {}

  inputs(sight: Sight): Float32Array {
    const { library, opponentsLibrary, place, distance, clip, ownClip } = sight;
    const { steps, tactics } = library.constants.sparring;
    const { typical, inputLimit } = tactics;
    const buttons = [...this.strikes, ...this.defences];
    const [own, other] = [library, opponentsLibrary].map((of) => buttons.map((name) => clipOf(name, of)));
    const blocks: (number | boolean)[][] = [
      [distance / typical.distance - 1, Math.atan2(place[1], place[0])],
      [...scale(sight.velocity, 1 / typical.speed), sight.turned],
      [sight.staggering, clip === FOOTWORK_CLIP],
      ramps(distance, tactics.distanceMarksM),
      scale(sight.limbs, 1 / typical.limbs),
      tactics.limbs.map((limb) => limb === opponentsLibrary.limb(clip)),
      ramps(sight.dueSeconds, tactics.dueMarksSeconds),
      other.map((each) => each === clip && each !== NO_BUTTON),
      scale(sight.ownVelocity, 1 / typical.speed),
      sight.room.map((metres) => Math.min(metres / typical.room, 1) - 1),
      [ownClip >= FIRST_BUTTON ? sight.ownSeconds : 0, ownClip === FOOTWORK_CLIP],
      [sight.workRate / typical.workRate, sight.mayStep],
      steps.map((_, step) => step === sight.step),
      own.map((each) => each === ownClip && each !== NO_BUTTON),
      own.map((each) => sight.habits[each] / typical.habit),
    ];
    return Float32Array.from(blocks.flat(), (value) => clamp(Number(value), -inputLimit, inputLimit));
  }

  /** Staying always is. */
  allowed({ library, mayPress, mayStep }: Sight): boolean[] {
    const steps = library.constants.sparring.steps.length;
    return this.actions(library).map(({ button }, action) =>
      action < steps ? mayStep || action === STAY : mayPress[button],
    );
  }

  /** Each step, then each strike at each zone, then each defence. */
  actions(library: Library): Action[] {
    const { steps, zones } = library.constants.sparring;
    const pressed = [...this.strikes.flatMap((name) => zones.map(() => name)), ...this.defences];
    const zoneOf = (press: number) => ((press % zones.length) + zones.length) % zones.length;
    return [
      ...steps.map(({ name }, step) => ({
        name,
        button: NO_BUTTON,
        zone: zoneOf(step - steps.length),
        step,
      })),
      ...pressed.map((name, press) => ({
        name,
        button: clipOf(name, library),
        zone: zoneOf(press),
        step: STAY,
      })),
    ];
  }
}

/** A fighter who lacks the button has `NO_BUTTON` for it. */
function clipOf(button: string, library: Library): number {
  return Math.max(
    library.infos.findIndex(({ name }) => name === button),
    NO_BUTTON,
  );
}

/** They are all zero for NaN. */
function ramps(value: number, marks: Vector): Vector {
  return marks.map((mark) => Math.max(1 - Math.abs((value - mark) / (marks[1] - marks[0])), 0) || 0);
}

export class Tactics implements Decider {
  constructor(
    readonly repertoire: Repertoire,
    private readonly actor: Network,
    private readonly critic: Network,
  ) {}

  /** Of each action. */
  chances(sight: Sight): Vector {
    const outputs = this.actor.outputs(this.repertoire.inputs(sight));
    const logits = this.repertoire.allowed(sight).map((may, action) => (may ? outputs[action] : -Infinity));
    const highest = Math.max(...logits);
    const weights = logits.map((logit) => Math.exp(logit - highest));
    return scale(weights, 1 / weights.reduce((sum, weight) => sum + weight));
  }

  /** The critic's value: the reward that it expects a second, over the next few. */
  forecast(sight: Sight): number {
    return this.critic.outputs(this.repertoire.inputs(sight))[0];
  }

  /** He draws his action, as in training. Always taking the likeliest, he would hardly ever strike. */
  choose(sight: Sight, random: Random): Choice {
    return this.repertoire.actions(sight.library)[draw(this.chances(sight), random)];
  }
}
