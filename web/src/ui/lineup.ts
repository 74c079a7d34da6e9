/** The menus that choose who fights whom, and for how long. Each choice starts a new bout. */

import type { Game } from "../game";
import { create, element } from "./dom";

export class LineupPicker {
  private readonly menus = ["red-corner", "blue-corner", "rounds"].map(element<HTMLSelectElement>);

  constructor(private readonly game: Game) {
    const [red, blue, rounds] = this.menus;
    const options = () =>
      game.contenders.map(({ name, label, description }) =>
        create("option", { value: name, title: description }, label),
      );
    const chosenIn = ({ value }: HTMLSelectElement) => game.contenders.find(({ name }) => name === value);
    red.append(create("optgroup", { label: "Or watch" }, ...options()));
    blue.append(...options());

    let pointed = false;
    for (const menu of this.menus) {
      menu.addEventListener("pointerdown", () => {
        pointed = true;
      });
      menu.addEventListener("change", () => {
        game.spar(true, { red: chosenIn(red) ?? null, blue: chosenIn(blue), rounds: Number(rounds.value) });
        // After a click, Space and the arrows go back to the fighter. Focus that came by Tab stays.
        if (pointed) menu.blur();
        pointed = false;
      });
    }
    game.on("cast", () => this.show());
    this.show();
  }

  private show(): void {
    const { red, blue, rounds } = this.game.lineup;
    for (const [index, value] of [red?.name ?? "", blue.name, `${rounds}`].entries())
      this.menus[index].value = value;
  }
}
