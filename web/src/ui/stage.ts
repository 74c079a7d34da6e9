/** Keeps the camera's frame on #stage, the cell of the layout that the controls leave free. */

import type { View } from "../view/view";
import { element } from "./dom";

export function frameInStage(canvas: HTMLCanvasElement, view: View): void {
  const stage = element("stage");
  new ResizeObserver(() => {
    const { top, left, right, bottom } = stage.getBoundingClientRect();
    const covered = { top, left, right: canvas.clientWidth - right, bottom: canvas.clientHeight - bottom };
    for (const [edge, px] of Object.entries(covered))
      canvas.style.setProperty(`--covered-${edge}`, `${px}px`);
    view.resize();
  }).observe(stage);
}
