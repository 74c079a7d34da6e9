/** The words and numbers over the picture: his mode, the card, and a line of news. */

import type { Game } from "../game";
import type { FighterHandle } from "../handle";
import type { Card } from "../presses";
import { element, readable, setMarks, setText } from "./dom";
import { RoundCard } from "./round-card";
import { refereesCall, showScoreboard } from "./scoreboard";

const NOTE_MS = 2500;
const HINT_MS = 9000;
const INTRODUCTION_MS = 5000;
const FULL_PACE = 0.85;

export class Readouts {
  private latest = { text: "", untilMs: 0 };
  private readonly roundCard = new RoundCard();

  constructor(private readonly game: Game) {
    game.on("shove", (newtons) => this.note(`Shove: ${newtons.toFixed(0)} N`));
    game.on("cube", (kg, speed) => this.note(`Cube: ${kg.toFixed(1)} kg at ${speed.toFixed(1)} m/s`));
    game.on("cast", () => this.note(game.match?.player ? game.lineup.blue.description : "", INTRODUCTION_MS));
    game.on("news", (text) => this.note(text));
    this.note("Tap the air to aim. Drag on him to shove him", HINT_MS);
  }

  note(text: string, forMs = NOTE_MS): void {
    this.latest = { text, untilMs: performance.now() + forMs };
  }

  update(): void {
    const { match, fighter } = this.game;
    element("scoreboard").hidden = !match;
    if (match) {
      showScoreboard(match);
      showMode(...refereesCall(match));
    } else showMode(fighter.mode, activityOf(fighter));
    setText(element("note"), this.news());
    this.showCard();
    this.roundCard.show(this.game);
  }

  private news(): string {
    const { paused, clock } = this.game;
    if (this.latest.text && performance.now() < this.latest.untilMs) return this.latest.text;
    if (paused) return "Paused";
    return clock.pace < FULL_PACE ? "Slowed down, so that this device can keep up" : "";
  }

  private showCard(): void {
    const { card, earlier } = this.game.presses;
    const { queue } = this.game.fighter;
    element("readout").hidden = !card || Boolean(this.game.round);
    if (!card) return;
    const { strike } = card;
    element("readout").dataset.tone = card.tone;
    element("readout-figures").hidden = !strike;
    element("waiting").hidden = !queue.length;
    setText(element("readout-name"), readable(card.technique));
    setText(element("readout-verdict"), card.verdict);
    setText(element("readout-reason"), card.reason);
    setMarks(element("earlier"), earlier.map(markOf));
    setText(element("queue"), `${queue.length} to go: ${queue.map(readable).join(", ")}`);
    if (!strike) return;
    setText(element("readout-speed"), strike.speed.toFixed(1));
    setText(element("readout-miss"), (100 * strike.miss).toFixed(1));
    setText(element("readout-impulse"), strike.impulse ? strike.impulse.toFixed(1) : "–");
  }
}

function activityOf({ mode, queue, technique }: FighterHandle): string {
  if (mode === "survive") return "recovering";
  if (mode === "rising") return "getting up";
  if (mode !== "technique") return mode;
  return technique ?? (queue.length ? "stepping" : mode);
}

function markOf({ technique, tone }: Card): { text: string; tone: string } {
  return { text: readable(technique) + { plain: "", good: " ✓", bad: " ✗" }[tone], tone };
}

function showMode(mode: string, text: string): void {
  const label = element("mode");
  if (label.dataset.mode !== mode) label.dataset.mode = mode;
  setText(label, readable(text));
}
