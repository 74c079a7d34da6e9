/** Everything that a button can ask for, whether it is on the screen, a keyboard or a gamepad. */

import type { Game } from "../game";
import type { GameView } from "../game-view";
import { HEIGHTS } from "../handle";
import type { ClipInfo } from "../policy/policy";
import type { Switcher } from "../switcher";
import type { BrainPanel } from "./brain/panel";
import { element } from "./dom";

const KEY_SHOVE_N = 350;

/** Family -> its techniques, both in the policy's order. */
export function byFamily(techniques: ClipInfo[]): Map<string, ClipInfo[]> {
  const families = new Map<string, ClipInfo[]>();
  for (const info of techniques) families.set(info.family, [...(families.get(info.family) ?? []), info]);
  return families;
}

export class Commands {
  constructor(
    private readonly game: Game,
    private readonly view: GameView,
    private readonly panel: BrainPanel,
    private readonly bodies: Switcher,
  ) {}

  /** In the order that the picker shows them. */
  get techniques(): ClipInfo[] {
    return [...byFamily(this.game.fighter.techniques).values()].flat();
  }

  readonly strike = () => this.game.throwTechnique();
  readonly cancel = () => this.game.cancelPresses();
  readonly cube = () => this.game.throwCube(this.bearingInView());
  readonly shove = () => this.game.shove(KEY_SHOVE_N, this.bearingInView());
  readonly pause = () => this.game.togglePause();
  readonly slow = () => this.game.toggleSlowMotion();
  readonly brain = () => this.game.exchange || this.panel.toggle();
  readonly body = () => this.bodies.pickNext();
  readonly next = () => this.pickBy(1);
  readonly previous = () => this.pickBy(-1);
  readonly surface = () => this.game.choose({ surface: this.game.choice.surface === "air" ? "bag" : "air" });

  readonly height = () => {
    this.game.choose({ height: HEIGHTS[(HEIGHTS.indexOf(this.game.choice.height) + 1) % HEIGHTS.length] });
  };

  readonly exchange = () => {
    // The panel shows the player's fighter, who stands still meanwhile.
    if (!element("brain-panel").hidden) this.panel.toggle();
    this.game.watchExchange(!this.game.exchange);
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

  pickAndStrike(index: number): void {
    const technique = this.techniques[index];
    if (!technique) return;
    this.game.choose({ technique });
    this.game.throwTechnique();
  }

  private pickBy(step: number): void {
    const { techniques, game } = this;
    if (!game.choice.technique) return;
    const index = techniques.indexOf(game.choice.technique) + step;
    game.choose({ technique: techniques.at(index % techniques.length) });
  }

  /** From the left or the right of the picture, where the whole flight can be seen. */
  private bearingInView(): number {
    return this.view.orbit.bearing + (Math.random() < 0.5 ? -1 : 1) * (0.5 + 1.3 * Math.random());
  }
}
