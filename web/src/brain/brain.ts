/** What the panel shows and does, with no DOM: it watches the fighter, and silences his neurons. */

import { Fighter } from "../fighter";
import type { Game } from "../game";
import type { FighterHandle } from "../handle";
import type { BrainSettings } from "../manifest";
import type { World } from "../physics/world";
import { CORNERS } from "../sparring/rules";
import { History } from "./history";
import { drawAtRandom, jointShares, type Rest } from "./signals";
import { type Answer, type Move, Survey } from "./survey";

const SHOWN_SECONDS = 4;
/** Short enough to fit between two frames. */
const SLICE_MS = 5;

/** How the silenced neurons were chosen, where that was in one go. */
export interface Preset {
  kind: "top" | "random" | "all";
  count: number;
  layer: number;
  move: Move;
}

export class Brain {
  readonly history: History;
  readonly survey: Survey;
  /** The hidden layer that is shown and silenced, from 1. */
  layer: number;
  preset: Preset | null = null;
  /** In a match, whom it follows: 0 for red and 1 for blue. */
  corner = 1;
  private watching = false;
  /** The latest that have been marked, in a match. The scorer makes a new state for each technique. */
  private marked: { technique?: object; blow?: object } = {};
  private measuring: Generator<void, void> | null = null;
  private lastAnswers: Answer[] | undefined;
  private readonly joints: number[][];
  private readonly twin: World;
  private readonly life = new AbortController();

  constructor(
    private readonly game: Game,
    readonly settings: BrainSettings,
  ) {
    const { policy, world } = game.fighter;
    const { hinges, tickSeconds } = world.constants;
    this.history = new History(Math.round(SHOWN_SECONDS / tickSeconds));
    this.twin = world.twin();
    this.survey = new Survey(new Fighter(policy, this.twin), settings);
    this.layer = policy.actor.hiddenSizes.length;
    this.joints = settings.joints.map((joint) => joint.hinges.map((hinge) => hinges.indexOf(hinge)));

    const { signal } = this;
    game.on("tick", () => this.record(), signal);
    game.on("change", () => this.measure(), signal);
    game.on("press", (technique) => this.history.mark("press", technique), signal);
    game.on("shove", (newtons) => this.history.mark("blow", `${newtons.toFixed(0)} N`), signal);
    game.on("cube", () => this.history.mark("blow", "cube"), signal);
    game.on("cast", () => this.history.clear(), signal);
    game.on("reset", () => this.afterReset(), signal);
  }

  /** Aborted by `dispose`, for whatever else should end with this brain. */
  get signal(): AbortSignal {
    return this.life.signal;
  }

  /** Stop watching and measuring for good, and free the second fighter. */
  dispose(): void {
    this.life.abort();
    this.twin.free();
  }

  /** While off, nothing is recorded and no measurement begins. Silenced neurons stay silenced. */
  watch(on: boolean): void {
    this.watching = on;
    this.history.clear();
    this.record();
    this.measure();
  }

  /** Both in a match have the policy that was surveyed. */
  get fighter(): FighterHandle {
    return this.game.match?.bout.fighters[this.corner] ?? this.game.fighter;
  }

  follow(corner: number): void {
    [this.corner, this.preset] = [corner, null];
    this.watch(this.watching);
  }

  get move(): Move {
    return this.game.choice.technique?.name ?? null;
  }

  get width(): number {
    return this.game.fighter.policy.actor.hiddenSizes[this.layer - 1];
  }

  get rest(): Rest | undefined {
    return this.survey.rest?.[this.layer - 1];
  }

  /** Undefined while the picked move is being measured. */
  get answer(): Answer | undefined {
    return this.survey.answers.get(this.move)?.[this.layer - 1];
  }

  /** The neuron in each row of the raster. The last move's order stays until the next is known. */
  get rows(): number[] | undefined {
    this.lastAnswers = this.survey.answers.get(this.move) ?? this.lastAnswers;
    return this.lastAnswers?.[this.layer - 1].byPeak;
  }

  /** In place of any that are silenced, so that one choice can be compared with the next. */
  silencePreset(kind: Preset["kind"], count: number): void {
    const { answer, width, layer, move } = this;
    if (!answer) return;
    this.restore();
    this.silence(kind === "random" ? drawAtRandom(width, count) : answer.ranked.slice(0, count));
    this.preset = { kind, count, layer, move };
  }

  /** As well as any that are silenced. */
  silence(neurons: number[]): void {
    const { rest } = this;
    if (!rest) return;
    const levels = neurons.map((neuron) => rest.mean[neuron]);
    this.fighter.silence(this.layer, neurons, levels);
    this.preset = null;
  }

  restore(): void {
    for (const { held } of this.game.fighters) held.clear();
    this.preset = null;
  }

  private afterReset(): void {
    this.history.mark("reset", "reset");
    if (!this.fighter.held.size) this.preset = null;
  }

  private record(): void {
    if (!this.watching) return;
    if (this.game.match) this.markTheFight();
    const { neurons, effort, forecast, mode, controller } = this.fighter;
    const joints = jointShares(effort, this.joints);
    const muscles = Float32Array.from(
      this.settings.muscles,
      ({ index }) => controller.view.activation[index],
    );
    this.history.add({ neurons, joints, muscles, forecast, surviving: mode === "survive" });
  }

  /** His corner presses without telling the game, so his techniques are marked as they begin. */
  private markTheFight(): void {
    const { technique, controller, arena } = this.fighter;
    const blow = arena.blows.filter(({ who, clean }) => clean && who !== CORNERS[this.corner]).at(-1);
    const { marked, history } = this;
    if (history.moments.length) {
      if (technique && controller.scorer.state !== marked.technique) history.mark("press", technique);
      if (blow && blow !== marked.blow) history.mark("blow", `hit: ${blow.where}`);
    }
    this.marked = { technique: controller.scorer.state, blow };
  }

  private measure(): void {
    if (!this.watching || this.measuring || this.answer) return;
    const work = this.survey.measure(this.move);
    this.measuring = work;
    // Timers and not frames, so that a device which draws slowly does not also measure slowly.
    const slice = () => {
      if (this.signal.aborted) return;
      const deadlineMs = performance.now() + SLICE_MS;
      while (!work.next().done) {
        if (performance.now() >= deadlineMs) return void setTimeout(slice);
      }
      this.measuring = null;
      this.measure();
    };
    setTimeout(slice);
  }
}
