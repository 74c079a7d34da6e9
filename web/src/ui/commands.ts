/** Everything that a button can ask for, whether it is on the screen, a keyboard or a gamepad. */

import type { Game } from "../game";
import type { GameView } from "../game-view";
import { HEIGHTS } from "../handle";
import type { ClipInfo } from "../policy/policy";
import type { Switcher } from "../switcher";
import type { BrainPanel } from "./brain/panel";
import { element } from "./dom";
import { type Page, pagesOf } from "./pages";

const KEY_SHOVE_N = 350;

export class Commands {
  /** The key, finger or button that made the latest press, until it lets go. */
  private holder: unknown;

  constructor(
    private readonly game: Game,
    private readonly view: GameView,
    private readonly panel: BrainPanel,
    private readonly bodies: Switcher,
  ) {}

  get pages(): Page[] {
    return pagesOf(this.game.fighter.techniques, this.sparring);
  }

  get sparring(): boolean {
    return this.game.match !== null;
  }

  readonly cancel = () => {
    this.game.cancelPresses();
    if (this.game.choice.at) this.game.choose({ at: null });
  };

  readonly cube = () => this.game.throwCube(this.bearingInView());
  readonly shove = () => this.game.shove(KEY_SHOVE_N, this.bearingInView());
  readonly pause = () => this.game.togglePause();
  readonly slow = () => this.game.toggleSlowMotion();
  readonly brain = () => this.panel.toggle();
  readonly body = () => this.bodies.pickNext();
  readonly next = () => this.pickBy(1);
  readonly previous = () => this.pickBy(-1);
  readonly surface = () => this.game.choose({ surface: this.game.choice.surface === "air" ? "bag" : "air" });

  readonly pads = () => this.game.choose({ surface: this.game.round ? "air" : "pads" });
  readonly again = () => this.game.startRound();

  readonly height = () => {
    this.game.choose({ height: HEIGHTS[(HEIGHTS.indexOf(this.game.choice.height) + 1) % HEIGHTS.length] });
  };

  readonly spar = () => this.game.spar(!this.sparring);
  readonly rematch = () => this.game.reset();

  readonly opponent = () => {
    const { contenders, lineup } = this.game;
    this.game.spar(true, { blue: contenders[(contenders.indexOf(lineup.blue) + 1) % contenders.length] });
  };

  readonly reset = () => {
    this.view.orbit.goHome();
    this.game.reset();
  };

  readonly glow = () => {
    this.view.glowing = !this.view.glowing;
    this.view.redraw();
    element("glow").ariaPressed = String(this.view.glowing);
  };

  readonly help = () => {
    const dialog = element<HTMLDialogElement>("help-list");
    if (dialog.open) dialog.close();
    else dialog.showModal();
  };

  /** Throw a technique, by default the last one. A defence that can be held stays up until `letGo(holder)`. */
  press(holder: unknown, technique?: ClipInfo): void {
    this.holder = holder;
    this.game.throwTechnique(technique, true);
  }

  /** The same by name. It does nothing if the policy lacks that technique. */
  pressNamed(holder: unknown, name: string): void {
    const technique = this.game.fighter.techniques.find((info) => info.name === name);
    if (technique) this.press(holder, technique);
  }

  letGo(holder = this.holder): void {
    if (holder === this.holder) this.game.player?.release();
  }

  private pickBy(step: number): void {
    const { game } = this;
    const techniques = pagesOf(game.fighter.techniques).flatMap((page) => page.techniques);
    if (!game.choice.technique) return;
    const index = techniques.indexOf(game.choice.technique) + step;
    game.choose({ technique: techniques.at(index % techniques.length) });
  }

  /** From the left or the right of the picture, where the whole flight can be seen. */
  private bearingInView(): number {
    return this.view.orbit.bearing + (Math.random() < 0.5 ? -1 : 1) * (0.5 + 1.3 * Math.random());
  }
}
