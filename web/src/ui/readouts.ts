/** The words and numbers over the picture: his mode, the card, and a line of news. */

import type { Game } from "../game";
import type { View } from "../view/view";
import { element, readable, setText } from "./dom";

const NOTE_MS = 2500;
const HINT_MS = 9000;
const FULL_PACE = 0.85;

export class Readouts {
  private latest = { text: "", untilMs: 0 };

  constructor(
    private readonly game: Game,
    private readonly view: View,
  ) {
    game.on("shove", (newtons) => this.note(`Shove: ${newtons.toFixed(0)} N`));
    game.on("cube", (kg, speed) => this.note(`Cube: ${kg.toFixed(1)} kg at ${speed.toFixed(1)} m/s`));
    this.note("Drag on him to shove him", HINT_MS);
  }

  note(text: string, forMs = NOTE_MS): void {
    this.latest = { text, untilMs: performance.now() + forMs };
  }

  update(): void {
    const { mode, controller } = this.game.fighter;
    const { state, library } = controller;
    const label = element("mode");
    if (label.dataset.mode !== mode) label.dataset.mode = mode;
    const inTechnique = mode === "technique" && state.inTechnique;
    const doing = mode === "survive" ? "recovering" : mode;
    setText(label, readable(inTechnique ? library.infos[state.clip].name : doing));

    if (this.view.ring.moving && mode === "walk") this.note("The ropes are scenery: the ring moves with him");
    setText(element("note"), this.news());
    this.showCard();
  }

  private news(): string {
    const { paused, clock } = this.game;
    if (performance.now() < this.latest.untilMs) return this.latest.text;
    if (paused) return "Paused";
    return clock.pace < FULL_PACE ? "Slowed down, so that this device can keep up" : "";
  }

  private showCard(): void {
    const { card } = this.game.latest;
    const { queue } = this.game.fighter;
    element("readout").hidden = !card;
    if (!card) return;
    const { strike } = card;
    element("readout").dataset.tone = card.tone;
    element("readout-figures").hidden = !strike;
    element("waiting").hidden = !queue.length;
    setText(element("readout-name"), readable(card.technique));
    setText(element("readout-verdict"), card.verdict);
    setText(element("readout-reason"), card.reason);
    setText(element("queue"), `${queue.length} to go: ${queue.map(readable).join(", ")}`);
    if (!strike) return;
    setText(element("readout-speed"), strike.speed.toFixed(1));
    setText(element("readout-miss"), (100 * strike.miss).toFixed(1));
    setText(element("readout-impulse"), strike.impulse ? strike.impulse.toFixed(1) : "–");
  }
}
