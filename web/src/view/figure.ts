/** One fighter in the picture: the robot, his muscles if he has any, and the shade under his feet. */

import { Group } from "three";
import type { Performer } from "./cast";
import { FootShadow } from "./markers";
import { MuscleMesh } from "./muscles";
import { Robot } from "./robot";

export class Figure {
  readonly group = new Group();
  readonly robot: Robot;
  muscles: MuscleMesh | undefined;
  private readonly shadows: FootShadow[];

  /** `colours` replace those of the look's materials, by name. */
  constructor(
    private performer: Performer,
    colours: Record<string, string>,
  ) {
    this.robot = new Robot(performer.look, colours);
    this.shadows = ["left", "right"].map(
      (side) => new FootShadow(this.robot.segment(`${side}_foot`), this.robot.segment(`${side}_toes`)),
    );
    this.group.add(this.robot.group, ...this.shadows.map((shadow) => shadow.mesh));
    this.become(performer);
  }

  become(performer: Performer): void {
    this.performer = performer;
    this.robot.wear(performer.look);
    this.muscles?.dispose();
    this.muscles = performer.muscles && new MuscleMesh(performer.muscles);
    if (this.muscles) this.group.add(this.muscles.mesh);
  }

  pose(): void {
    this.robot.pose(this.performer.place);
  }

  /** The dearer part, which is needed only when a frame is drawn. */
  finish(effort: ArrayLike<number> | undefined): void {
    this.muscles?.update();
    this.robot.showEffort(effort);
    for (const shadow of this.shadows) shadow.update();
  }
}
