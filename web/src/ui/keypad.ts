/** A button for each technique. Where the pages do not fit side by side, tabs choose one. */

import type { Game } from "../game";
import type { ClipInfo } from "../policy/policy";
import type { Commands } from "./commands";
import { create, element, readable } from "./dom";
import { keysOf } from "./pages";

interface ShownPage {
  tab: HTMLInputElement;
  sheet: HTMLElement;
  buttons: Map<string, HTMLButtonElement>;
}

export class Keypad {
  private pages: ShownPage[] = [];
  private chosen: ClipInfo | undefined;
  private called: string | undefined;

  constructor(
    private readonly game: Game,
    private readonly commands: Commands,
  ) {
    game.on("cast", () => this.build());
    game.on("change", () => this.update());
    this.build();
  }

  /** Mark the last technique, and the one that the pads call for. */
  update(): void {
    const [chosen, called] = [this.game.choice.technique, this.game.round?.next?.technique];
    if (chosen === this.chosen && called === this.called) return;
    // In a bout only the tabs turn the page, so that the basics stay under the thumb.
    const turning = chosen !== this.chosen && !this.commands.sparring;
    for (const page of this.pages) {
      if (turning && chosen && page.buttons.has(chosen.name)) this.turnTo(page);
      page.tab.parentElement?.classList.toggle("called", called !== undefined && page.buttons.has(called));
      for (const [name, button] of page.buttons) {
        button.ariaCurrent = String(name === chosen?.name);
        button.classList.toggle("called", name === called);
      }
    }
    [this.chosen, this.called] = [chosen, called];
  }

  private build(): void {
    const { pages } = this.commands;
    this.pages = pages.map(({ label, techniques }) => {
      const buttons = new Map(
        techniques.map((info) => [info.name, this.button(info, keysOf(pages, info.name))]),
      );
      const caption = create("span", { className: "caption", ariaHidden: "true" }, label);
      const sheet = create("div", { role: "group", ariaLabel: label }, caption, ...buttons.values());
      const page = { tab: create("input", { type: "radio", name: "page" }), sheet, buttons };
      page.tab.addEventListener("change", () => this.turnTo(page));
      return page;
    });
    const tabs = this.pages.map(({ tab }, index) =>
      create("label", { className: "chip" }, tab, pages[index].label),
    );
    element("tabs").replaceChildren(...tabs);
    element("pages").replaceChildren(...this.pages.map(({ sheet }) => sheet));
    this.chosen = undefined;
    this.update();
    if (this.commands.sparring) this.turnTo(this.pages[0]);
  }

  private turnTo(page: ShownPage): void {
    page.tab.checked = true;
    for (const { sheet } of this.pages) sheet.classList.toggle("open", sheet === page.sheet);
  }

  private button(info: ClipInfo, keys: string): HTMLButtonElement {
    const name = readable(info.name);
    const title = info.hold ? `${info.description} Hold to keep it up.` : info.description;
    // Three words do not fit on a phone's button.
    const label = name.replace(/^(?:(L)eft|(R)ight)(?= \S+ )/, "$1$2");
    const properties = { type: "button", className: "technique", ariaLabel: name, title } as const;
    const button = create("button", properties, create("span", {}, label), create("kbd", {}, keys));
    button.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      button.setPointerCapture(event.pointerId);
      this.commands.press(button, info);
    });
    button.addEventListener("lostpointercapture", () => this.commands.letGo(button));
    // A click that no pointer made is from the keyboard or a screen reader.
    button.addEventListener("click", ({ detail }) => detail || this.game.throwTechnique(info));
    button.addEventListener("contextmenu", (event) => event.preventDefault());
    return button;
  }
}
