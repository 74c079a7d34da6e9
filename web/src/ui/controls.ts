/** The controls on the screen. */

import type { Game } from "../game";
import type { Height, Surface } from "../handle";
import { byFamily, type Commands } from "./commands";
import { create, element, readable, setText } from "./dom";
import { Stick } from "./stick";
import { clickOnTap } from "./taps";

const BUTTONS = [
  "strike",
  "cancel",
  "cube",
  "exchange",
  "glow",
  "brain",
  "pause",
  "slow",
  "reset",
  "help",
] as const;

export class Controls {
  readonly stick: Stick;
  /** 1 while the left turn button is held, and -1 for the right. */
  turn = 0;

  constructor(
    private readonly game: Game,
    private readonly commands: Commands,
  ) {
    this.stick = new Stick(element("stick"));
    for (const name of BUTTONS) element(name).addEventListener("click", commands[name]);
    this.holdToTurn(element("turn-left"), 1);
    this.holdToTurn(element("turn-right"), -1);
    this.fitPolicy();

    const hud = element("hud");
    clickOnTap(hud);
    hud.addEventListener("change", ({ target }) => {
      const { name, value } = target as HTMLInputElement;
      if (name === "technique") game.choose({ technique: commands.techniques[Number(value)] });
      if (name === "height") game.choose({ height: value as Height });
      if (name === "surface") game.choose({ surface: value as Surface });
    });
    // After a click, Space and the arrows go back to the fighter. Focus that came by Tab stays.
    hud.addEventListener("pointerup", () =>
      setTimeout(() => hud.querySelector<HTMLElement>(":focus")?.blur()),
    );
    game.on("body", () => this.fitPolicy());
    game.on("change", () => this.show());
    this.show();
  }

  private fitPolicy(): void {
    const { techniques } = this.commands;
    this.stick.markDash(this.game.fighter.controller.settings.dashStick);
    document.body.classList.toggle("no-techniques", !techniques.length);
    element("picker").replaceChildren();
    for (const [family, members] of byFamily(techniques)) {
      const chips = members.map((info) => {
        const radio = create("input", {
          type: "radio",
          name: "technique",
          value: `${techniques.indexOf(info)}`,
        });
        return create("label", { className: "chip", title: info.description }, radio, readable(info.name));
      });
      const heading = create("span", { className: "caption", ariaHidden: "true" }, readable(family));
      element("picker").append(
        create("div", { role: "group", ariaLabel: readable(family) }, heading, ...chips),
      );
    }
  }

  private holdToTurn(button: HTMLElement, left: number): void {
    const hold = () => {
      this.turn = left;
    };
    const release = () => {
      if (this.turn === left) this.turn = 0;
    };
    button.addEventListener("pointerdown", (event) => {
      button.setPointerCapture(event.pointerId);
      hold();
    });
    button.addEventListener("keydown", ({ key }) => {
      if (key === " " || key === "Enter") hold();
    });
    button.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const event of ["lostpointercapture", "keyup", "blur"]) button.addEventListener(event, release);
    window.addEventListener("blur", release);
  }

  private show(): void {
    const { paused, slow, choice, exchange } = this.game;
    document.body.classList.toggle("watching", Boolean(exchange));
    element("exchange").ariaPressed = String(Boolean(exchange));
    element("brain").toggleAttribute("disabled", Boolean(exchange));
    element("pause").ariaPressed = String(paused);
    element("slow").ariaPressed = String(slow);
    if (!choice.technique) return;
    const values = { ...choice, technique: this.commands.techniques.indexOf(choice.technique) };
    for (const [name, value] of Object.entries(values)) {
      const radio = document.querySelector<HTMLInputElement>(`input[name="${name}"][value="${value}"]`);
      if (!radio || radio.checked) continue;
      radio.checked = true;
      radio.parentElement?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    setText(element("strike-name"), readable(choice.technique.name));
    setText(element("prop-name"), readable(choice.technique.strike?.prop ?? "bag"));
  }
}
