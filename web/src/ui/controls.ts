/** The controls on the screen. */

import type { Choice, Game } from "../game";
import type { Commands } from "./commands";
import { element, readable, setText } from "./dom";
import { Stick } from "./stick";
import { clickOnTap } from "./taps";

const BUTTONS = [
  "again",
  "cancel",
  "cube",
  "spar",
  "rematch",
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
    commands: Commands,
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
      if (name === "height") game.choose({ height: value as Choice["height"] });
      if (name === "surface") game.choose({ surface: value as Choice["surface"] });
    });
    // After a click, Space and the arrows go back to the fighter. Focus that came by Tab stays.
    // A menu would close if it lost the focus here, so it gives that up once it has changed.
    hud.addEventListener("pointerup", () =>
      setTimeout(() => hud.querySelector<HTMLElement>(":focus:not(select)")?.blur()),
    );
    game.on("body", () => this.fitPolicy());
    game.on("change", () => this.show());
    this.show();
  }

  private fitPolicy(): void {
    const { fighter, offersPads } = this.game;
    const { flow, dashStick } = fighter.controller.settings;
    this.stick.markDash(flow?.dashes === false ? null : dashStick);
    document.body.classList.toggle("no-techniques", !fighter.techniques.length);
    element("pads").hidden = !offersPads;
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
    const { paused, slow, choice, match, player } = this.game;
    document.body.classList.toggle("sparring", Boolean(match));
    document.body.classList.toggle("watching", !player);
    element("spar").ariaPressed = String(Boolean(match));
    element("pause").ariaPressed = String(paused);
    element("slow").ariaPressed = String(slow);
    const chosen: Record<string, string | null> = {
      height: choice.at ? null : choice.height,
      surface: choice.surface,
    };
    for (const radio of element("aim").querySelectorAll("input"))
      radio.checked = chosen[radio.name] === radio.value;
    const prop = this.game.fighter.hanging.bagStays ? undefined : choice.technique?.strike?.prop;
    setText(element("prop-name"), readable(prop ?? "bag"));
  }
}
