/** The top of the brain panel in a bout: whom it follows, and what his tactician has in mind. */

import type { Brain } from "../../brain/brain";
import { type Outlook, outlookOf } from "../../brain/outlook";
import type { Game } from "../../game";
import type { Match } from "../../match";
import type { Sight } from "../../sparring/sight";
import { Tactics } from "../../sparring/tactics";
import { create, element, readable, setText } from "../dom";

const SHOWN_CHOICES = 4;
const STEP_LABELS = new Map(["in", "back", "left", "right"].map((way) => [way, `Step ${way}`]));

export class TacticianCard {
  private readonly rows = Array.from({ length: SHOWN_CHOICES }, () => {
    const [name, chance] = [create("span", {}), create("b", {})];
    return { row: create("li", {}, name, chance), name, chance };
  });
  private readonly radios = [...element("followed").querySelectorAll("input")];
  /** What each corner saw for its latest decision. Between two, the sight drifts from what he acts on. */
  private sights: Sight[] = [];
  private shown: Sight | undefined;

  /** It lasts as long as `brain`. */
  constructor(
    private readonly game: Game,
    private readonly brain: Brain,
  ) {
    const { signal } = brain;
    element("choices").replaceChildren(...this.rows.map(({ row }) => row));
    for (const [corner, radio] of this.radios.entries()) {
      radio.checked = corner === brain.corner;
      radio.addEventListener("change", () => brain.follow(corner), { signal });
    }
    game.on("tick", () => game.match?.bout.contest.deciding && this.look(), signal);
    game.on("reset", () => this.look(), signal);
    this.look();
  }

  update(): void {
    const { match } = this.game;
    if (!match) return;
    const { corner } = this.brain;
    const [decider, sight] = [match.bout.contest.deciders[corner], this.sights[corner]];
    const choosing = decider instanceof Tactics && match.bout.contest.fighting;
    element("outlook").hidden = !choosing;
    setText(element("decider"), choosing ? "Chances of his next choice" : whyNot(match, corner));
    if (choosing && sight !== this.shown) this.show(outlookOf(decider, sight));
    this.shown = choosing ? sight : undefined;
  }

  private look(): void {
    this.sights = this.game.match?.bout.fighters.map(({ side }) => side.sight()) ?? [];
  }

  private show({ chances, forecast }: Outlook): void {
    for (const [index, { row, name, chance }] of this.rows.entries()) {
      const [choice, share] = chances[index] ?? ["", 0];
      row.style.setProperty("--chance", share.toFixed(3));
      setText(name, STEP_LABELS.get(choice) ?? readable(choice));
      setText(chance, choice && `${share < 0.01 ? "<1" : (100 * share).toFixed(0)} %`);
    }
    setText(element("expected"), `${forecast < 0 ? "−" : "+"}${Math.abs(forecast).toFixed(2)}`);
  }
}

function whyNot({ bout }: Match, corner: number): string {
  const decider = bout.contest.deciders[corner];
  if (!decider) return "You decide for him";
  return decider instanceof Tactics ? "His tactician is not asked now" : "A script decides for him";
}
