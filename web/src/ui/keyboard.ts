/** Keys go by position, so that W A S D keeps its shape on every layout. index.html lists them. */

import type { Game } from "../game";
import { length, scale, type Vector } from "../geometry";
import type { Commands } from "./commands";

const TAPS = {
  Escape: "cancel",
  Backspace: "cancel",
  KeyC: "cube",
  KeyX: "shove",
  KeyT: "spar",
  KeyG: "glow",
  KeyN: "brain",
  KeyV: "body",
  KeyP: "pause",
  KeyM: "slow",
  KeyR: "reset",
  KeyH: "height",
  KeyB: "surface",
  KeyF: "pads",
  BracketLeft: "previous",
  BracketRight: "next",
  Slash: "help",
} as const;

/** A page's key counts for the next number within this time, and for any number while it is held. */
const PAGE_KEY_MS = 1500;

export class Keyboard {
  private lastPageKey = { key: "", untilMs: 0 };
  private readonly held = new Set<string>();

  constructor(
    private readonly commands: Commands,
    private readonly game: Game,
  ) {
    window.addEventListener("keydown", (event) => this.press(event));
    window.addEventListener("keyup", ({ code }) => {
      this.held.delete(code);
      commands.letGo(code);
    });
    // A key that is let go in another window sends no event here.
    window.addEventListener("blur", () => this.letGoOfAll());
  }

  /** Forward and left, from his own point of view, or null with no direction held. */
  get stick(): Vector | null {
    const direction = [
      this.holding("KeyW", "ArrowUp") - this.holding("KeyS", "ArrowDown"),
      this.holding("KeyA", "ArrowLeft") - this.holding("KeyD", "ArrowRight"),
    ];
    if (!length(direction)) return null;
    const { dashStick } = this.game.fighter.controller.settings;
    const push = this.holding("ShiftLeft", "ShiftRight") ? 1 : 0.95 * dashStick;
    return scale(direction, push / length(direction));
  }

  get turn(): number {
    return this.holding("KeyQ") - this.holding("KeyE");
  }

  private holding(...codes: string[]): number {
    return Number(codes.some((code) => this.held.has(code)));
  }

  private letGoOfAll(): void {
    this.held.clear();
    this.commands.letGo();
  }

  private press(event: KeyboardEvent): void {
    const { code, target } = event;
    // macOS sends no keyup for keys that are let go under Command.
    if (event.metaKey) this.letGoOfAll();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]") && code !== "Slash") return;
    // A browser clicks the focused button again at each repeat of Enter.
    if (event.key === "Enter" && event.repeat) event.preventDefault();
    if (code === "Space" && target instanceof HTMLButtonElement) return;
    if (code.startsWith("Arrow") && target instanceof HTMLInputElement) return;
    if (target instanceof HTMLSelectElement) {
      if (code === "Space" || code.startsWith("Arrow")) return;
      // A letter would also pick the entry that begins with it, and so start another bout.
      if (code.startsWith("Key") || code.startsWith("Digit")) event.preventDefault();
    }

    this.held.add(code);
    const command = TAPS[code as keyof typeof TAPS];
    if (command || code === "Space" || code.startsWith("Arrow")) event.preventDefault();
    if (event.repeat) return;
    if (command) this.commands[command]();
    if (code === "Space") this.commands.press(code);
    const { pages } = this.commands;
    const turnedTo = pages.find(({ key }) => `Key${key}` === code);
    if (turnedTo?.key) this.lastPageKey = { key: turnedTo.key, untilMs: event.timeStamp + PAGE_KEY_MS };
    if (!/^(Digit|Numpad)[1-9]$/.test(code)) return;

    const recent = event.timeStamp < this.lastPageKey.untilMs && this.lastPageKey.key;
    const wanted = recent || pages.find(({ key }) => this.held.has(`Key${key}`))?.key || "";
    const technique = pages.find(({ key }) => key === wanted)?.techniques[Number(code.at(-1)) - 1];
    this.lastPageKey.untilMs = 0;
    if (technique) this.commands.press(code, technique);
  }
}
