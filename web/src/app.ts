/** Joins the game to the picture and the controls, and runs the frame loop. */

import type { Body } from "./body";
import type { Brain } from "./brain/brain";
import type { Fighter } from "./fighter";
import { Game } from "./game";
import { GameView } from "./game-view";
import type { Contender } from "./match";
import { type FetchBody, Switcher } from "./switcher";
import { BodyPicker } from "./ui/bodies";
import { BrainPanel } from "./ui/brain/panel";
import { Commands } from "./ui/commands";
import { Controls } from "./ui/controls";
import { Gamepads } from "./ui/gamepad";
import { Keyboard } from "./ui/keyboard";
import { Keypad } from "./ui/keypad";
import { LineupPicker } from "./ui/lineup";
import { listenToPointers } from "./ui/pointer";
import { Readouts } from "./ui/readouts";
import { hideSplash, showFailure } from "./ui/splash";
import { frameInStage } from "./ui/stage";

/** `window.nakmuay`, for tests and the console. */
export interface Handle {
  /** A new one after each change of body, when the old one stops working. */
  readonly fighter: Fighter;
  bodies: Switcher;
  game: Game;
  view: GameView;
  /** Undefined until the brain panel has been opened. */
  readonly brain: Brain | undefined;
  /** Read the controls and run this many ticks now, even while paused. */
  step(ticks: number): void;
}

function stop(error: unknown): void {
  showFailure("The simulation has stopped. Reload the page to start again.", error);
}

export function run(
  first: Body,
  contenders: Contender[],
  fetchBody: FetchBody,
  canvas: HTMLCanvasElement,
  context: WebGL2RenderingContext,
): Handle {
  const { manifest } = first;
  const game = new Game(first, contenders);
  game.paused = new URLSearchParams(location.search).has("paused");
  const view = new GameView(canvas, context, game);
  const panel = new BrainPanel(game, view, manifest);
  const bodies = new Switcher(manifest.bodies, manifest.picked, fetchBody, (body) => {
    try {
      game.changeBody(body);
    } catch (error) {
      stop(error);
    }
  });
  new BodyPicker(bodies, game, manifest.look.muscles);
  new LineupPicker(game);
  const commands = new Commands(game, view, panel, bodies);
  const controls = new Controls(game, commands);
  const keypad = new Keypad(game, commands);
  const keyboard = new Keyboard(commands, game);
  const gamepads = new Gamepads(commands);
  const readouts = new Readouts(game);
  listenToPointers(canvas, game, view, readouts);
  frameInStage(canvas, view);

  function steer(): void {
    const pad = gamepads.poll();
    const onScreen = controls.stick.held ? controls.stick.push : pad.push;
    const asked = keyboard.stick ?? game.stickFor(view.orbit.alongFloor(onScreen));
    game.steer(asked, keyboard.turn || controls.turn || pad.turn);
    const { stick, heading } = game.fighters[0].controller.state;
    controls.stick.show(stick, view.orbit.screenAngleOf(heading));
  }

  function show(): void {
    readouts.update();
    keypad.update();
    panel.update();
  }

  // Browsers send a hidden tab no frames, so it stands still. The time away is not owed on its return.
  let lastMs: number | undefined;
  document.addEventListener("visibilitychange", () => {
    lastMs = undefined;
  });

  function frame(nowMs: number): void {
    const seconds = (nowMs - (lastMs ?? nowMs)) / 1000;
    lastMs = nowMs;
    try {
      steer();
      game.advance(seconds);
      view.draw(seconds);
      show();
      requestAnimationFrame(frame);
    } catch (error) {
      stop(error);
    }
  }

  hideSplash();
  requestAnimationFrame(frame);
  return {
    get fighter() {
      return game.fighter;
    },
    bodies,
    game,
    view,
    get brain() {
      return panel.brain;
    },
    step(ticks) {
      steer();
      for (let i = 0; i < ticks; i++) game.tick();
      view.catchUp();
      show();
    },
  };
}
