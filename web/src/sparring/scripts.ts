/** Corners that follow a fixed style. They see and choose as a tactician does. */

import { NO_BUTTON } from "../control/command";
import { FIRST_BUTTON } from "../policy/policy";
import type { Style } from "./constants";
import {
  BACK,
  type Choice,
  type Decider,
  draw,
  IN,
  LEFT,
  type Random,
  RIGHT,
  type Sight,
  STAY,
} from "./sight";

/** It makes the same draws as Python's, in the same order, whether it needs them or not. */
export class Script implements Decider {
  constructor(private readonly style: Style) {}

  choose(sight: Sight, random: Random): Choice {
    const button = this.button(sight, random);
    const step = this.step(sight, random);
    const zone = Math.floor(sight.library.constants.sparring.zones.length * random());
    return { button, zone, step: sight.mayStep && button === NO_BUTTON ? step : STAY };
  }

  private button(sight: Sight, random: Random): number {
    const { library, dueSeconds, ownClip } = sight;
    const { attacks, counters, followsUp, defends, favours } = this.style;
    const { openingSeconds, answers } = library.constants.sparring.scripts;
    const openToACounter = dueSeconds > openingSeconds[0] && dueSeconds < openingSeconds[1];
    const eagerness = openToACounter ? Math.max(counters, attacks) : attacks;
    const striking = random() < (library.info(ownClip).strike ? followsUp : eagerness);
    const defending = random() < defends && dueSeconds >= openingSeconds[1] && ownClip < FIRST_BUTTON;
    const weights = library.infos.map(({ name, strike }, clip) => {
      if (!sight.mayPress[clip]) return 0;
      if (defending) return Number(answers[sight.opponentsLibrary.limb(sight.clip)].includes(name));
      return striking && strike ? (favours[library.limb(clip)] ?? 1) : 0;
    });
    return draw(weights, random);
  }

  private step({ step, distance, library }: Sight, random: Random): number {
    const { rangeM, circles } = this.style;
    const { keepsCircling, nearEnoughM } = library.constants.sparring.scripts;
    const circling = step === LEFT || step === RIGHT;
    const eitherWay = random() < 0.5 ? LEFT : RIGHT;
    const goesRound = random() < (circling ? keepsCircling : circles);
    const tooFarM = rangeM ? distance - rangeM : 0;
    if (Math.abs(tooFarM) > nearEnoughM) return tooFarM > 0 ? IN : BACK;
    if (!goesRound) return STAY;
    return circling ? step : eitherWay;
  }
}
