/** The card of the pad round: the score, the clock and the call. */

import type { Game } from "../game";
import type { Called, PadRound } from "../pad-round";
import type { Card } from "../presses";
import { element, readable, setMarks, setText } from "./dom";
import { keysOf, pagesOf } from "./pages";

export class RoundCard {
  /** Since the page was opened. */
  private best = 0;

  show({ round, presses, fighter }: Game): void {
    element("round").hidden = !round;
    if (!round) return;
    if (round.over) this.best = Math.max(this.best, round.score);
    const pages = pagesOf(fighter.techniques);
    const mark = (called: Called) => ({
      text: readable(called.technique) + (called.hit === undefined ? "" : called.hit ? " ✓" : " ✗"),
      tone: called === round.next ? "called" : called.hit ? "good" : (called.card?.tone ?? ""),
      keys: called.card ? "" : keysOf(pages, called.technique),
    });
    setText(element("round-score"), `Score ${round.score}`);
    setText(element("round-clock"), round.over ? `Best ${this.best}` : `${Math.ceil(round.secondsLeft)} s`);
    setMarks(element("call"), round.call.map(mark));
    setText(element("round-news"), news(round, presses.card));
    element("again").hidden = !round.over;
  }
}

function news({ over, started, spoilt, hits, judged }: PadRound, latest: Card | null): string {
  if (over) return `Time. He hit ${hits} of ${judged} pads.`;
  if (latest?.verdict === "Out of reach") return `Out of reach. ${latest.reason}`;
  if (!started) return "Throw these to start.";
  if (spoilt) return "Wrong strike: no bonus.";
  return `${hits} of ${judged} hit.`;
}
