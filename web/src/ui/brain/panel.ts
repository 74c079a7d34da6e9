/** The brain panel's switch, buttons and words. Nothing is built or measured until it is first opened. */

import { Brain, type Preset } from "../../brain/brain";
import { response } from "../../brain/signals";
import type { Game } from "../../game";
import type { Manifest } from "../../manifest";
import type { View } from "../../view/view";
import { create, element, readable, setText } from "../dom";
import { Charts } from "./charts";
import type { Rows } from "./heatmap";
import { neuronRows } from "./rows";
import { Selection } from "./selection";
import { TacticianCard } from "./tactician";

interface Parts {
  brain: Brain;
  charts: Charts;
  selection: Selection;
  tactician: TacticianCard;
}

export class BrainPanel {
  private parts: Parts | undefined;
  private presets: { button: HTMLButtonElement; kind: Preset["kind"]; count: number }[] = [];
  private open = false;
  private neurons: { order: number[]; rows: Rows } | undefined;
  private drawn: unknown[] = [];

  constructor(
    private readonly game: Game,
    private readonly view: View,
    private manifest: Manifest,
  ) {
    element("restore").addEventListener("click", () => {
      this.brain?.restore();
      this.update();
    });
    game.on("body", (next) => this.startAfresh(next));
  }

  get brain(): Brain | undefined {
    return this.parts?.brain;
  }

  toggle(): void {
    this.open = !this.open;
    element("brain-panel").hidden = !this.open;
    element("brain").ariaPressed = String(this.open);
    document.body.classList.toggle("brain-open", this.open);
    this.parts ??= this.build();
    this.parts.brain.watch(this.open);
    this.parts.selection.drop();
    this.view.resize();
    this.update();
  }

  update(): void {
    if (!this.parts) return;
    const { brain, selection, tactician } = this.parts;
    const counts = this.game.fighters
      .flatMap(({ held }) => [...held])
      .map(([layer, levels]) => ({
        layer,
        count: levels.reduce((sum, level) => sum + Number(!Number.isNaN(level)), 0),
      }));
    const silenced = counts.reduce((sum, { count }) => sum + count, 0);
    // The badge outlasts the panel, or he would go on failing for no reason that can be seen.
    setText(element("silenced-badge"), silenced ? `${silenced}` : "");
    if (!this.open) return;

    tactician.update();
    this.draw(this.parts, silenced);
    const { preset, answer, layer, move } = brain;
    const name = readable(move ?? "a shove");
    const where = [...new Set(counts.map((held) => held.layer))].sort();
    const [headline, detail] = selection.rows.length
      ? [`${selection.rows.length} selected`, "Let go to silence them"]
      : silenced
        ? [`${silenced} silenced`, `${describe(preset)}, layer ${where.join(" and ")}`]
        : ["None silenced", answer ? "Pick, or drag on rows" : "Measuring…"];
    setText(element("silenced-count"), headline);
    setText(element("silenced-how"), detail);
    setText(element("presets-title"), `Silence neurons: ${name}`);
    element("restore").toggleAttribute("disabled", !silenced);
    for (const { button, kind, count } of this.presets) {
      const chosen = preset?.kind === kind && preset.count === count && preset.layer === layer;
      const pressed = String(chosen && (kind !== "top" || preset.move === move));
      if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
      button.toggleAttribute("disabled", !answer);
    }
  }

  /** Only if something has changed. */
  private draw({ brain, charts, selection }: Parts, silencedCount: number): void {
    const { history, rows: order, rest, layer, preset, settings } = brain;
    const selected = selection.rows;
    const state = [history, history.added, order, layer, preset, silencedCount, selected[0], selected.length];
    if (state.every((value, i) => value === this.drawn[i])) return;
    this.drawn = state;
    const isSilenced = (neuron: number) =>
      !Number.isNaN(brain.fighter.held.get(layer)?.[neuron] ?? Number.NaN);
    if (this.neurons?.order !== order) {
      this.neurons = order &&
        rest && {
          order,
          rows: neuronRows(
            order,
            ({ neurons }) => response(neurons[layer - 1], rest),
            settings.litAbove,
            isSilenced,
          ),
        };
    }
    const silenced = (order ?? []).flatMap((neuron, row) => (isSilenced(neuron) ? [row] : []));
    charts.draw({ history, neurons: this.neurons?.rows, silenced, selected });
  }

  /** Another body has another network, so nothing that was measured or silenced carries over. */
  private startAfresh(manifest: Manifest): void {
    this.manifest = manifest;
    this.brain?.dispose();
    this.parts = this.open ? this.build() : undefined;
    this.brain?.watch(true);
    setText(element("silenced-badge"), "");
    this.update();
  }

  private build(): Parts {
    const { policy } = this.game.fighter;
    const brain = new Brain(this.game, this.manifest.brain);
    for (const chip of element("layers").querySelectorAll("label")) chip.remove();
    for (let layer = 1; layer <= policy.actor.hiddenSizes.length; layer++) {
      const properties = { type: "radio", name: "layer", ariaLabel: `Layer ${layer}` };
      const radio = create("input", { ...properties, checked: layer === brain.layer });
      radio.addEventListener("change", () => {
        brain.layer = layer;
        this.buildPresets(brain);
        this.update();
      });
      element("layers").append(create("label", { className: "chip" }, radio, `${layer}`));
    }
    this.buildPresets(brain);
    const charts = new Charts(element("charts"), brain.settings, { signal: brain.signal });
    const silenceRows = (rows: number[]) => brain.silence(rows.flatMap((row) => brain.rows?.[row] ?? []));
    return {
      brain,
      charts,
      tactician: new TacticianCard(this.game, brain),
      selection: new Selection(charts.raster, () => brain.rows?.length ?? 0, silenceRows),
    };
  }

  private buildPresets(brain: Brain): void {
    this.presets = [];
    const button = (kind: Preset["kind"], count: number) => {
      const [text, ariaLabel] =
        kind === "all" ? ["All", "Silence all"] : [`${count}`, `Silence ${kind} ${count}`];
      const made = create("button", { type: "button", className: "chip", ariaLabel }, text);
      made.addEventListener("click", () => {
        brain.silencePreset(kind, count);
        this.update();
      });
      this.presets.push({ button: made, kind, count });
      return made;
    };
    const counts = brain.settings.counts.filter((count) => count < brain.width);
    const group = (title: string, buttons: HTMLElement[]) =>
      create(
        "div",
        { className: "segments" },
        create("span", {}, create("i", {}, "Silence "), title),
        ...buttons,
      );
    const kinds = counts.length ? (["top", "random"] as const) : [];
    element("presets").replaceChildren(
      ...kinds.map((kind) =>
        group(
          kind,
          counts.map((count) => button(kind, count)),
        ),
      ),
      group("", [button("all", brain.width)]),
    );
  }
}

function describe(preset: Preset | null): string {
  if (!preset) return "Your choice";
  if (preset.kind === "top") return `Top for ${readable(preset.move ?? "a shove").toLowerCase()}`;
  return preset.kind === "all" ? "Every neuron" : "At random";
}
