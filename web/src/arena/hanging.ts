/** The bag and the ball: where they hang, and for how long. */

import type { Controller } from "../control/controller";
import {
  add,
  clamp,
  length,
  level,
  scale,
  span,
  subtract,
  upInFrame,
  type Vector,
  vectorAt,
  yawed,
} from "../geometry";
import type { HangingProp, Span } from "../manifest";
import type { World } from "../physics/world";
import type { Strike } from "../policy/policy";

/** A prop, and where the scene keeps its state. */
interface Hung extends HangingProp {
  mocap: number;
  position: Span;
  velocity: Span;
}

/** A prop is either hung for one strike, at its target, or is a bag that stays until it is removed. */
export class Hanging {
  bagStays = false;
  private readonly world: World;
  private readonly bag: Hung;
  private readonly ball: Hung;

  constructor(private readonly controller: Controller) {
    const { world, constants } = controller.view;
    this.world = world;
    [this.bag, this.ball] = constants.hangingProps.map((prop) => {
      const [position, velocity] = world.bodyState(prop.name);
      const mocap = world.model.body_mocapid[world.id("body", `${prop.name}_rest`)];
      return { ...prop, mocap, position, velocity };
    });
  }

  /** At rest, over `place` on the floor. */
  hangBag(place: Vector): void {
    this.put(this.bag, [...place, this.world.constants.stayingBagHeightM]);
    this.bagStays = true;
    this.world.forward();
  }

  removeBag(): void {
    this.put(this.bag, this.bag.parkedAt);
    this.bagStays = false;
    this.world.forward();
  }

  get bagNear(): boolean {
    const away = level(subtract(this.bagAtRest, this.controller.senses.comWorld));
    return this.bagStays && length(away) <= this.world.constants.nearBagM;
  }

  /** Put away what the last technique had, and hang a prop at `target` for a `strike` that has none. */
  hangForStrike(strike: Strike | undefined, target: Vector): void {
    const { bag, ball } = this;
    const { state, settings } = this.controller;
    this.put(ball, ball.parkedAt);
    if (!this.bagStays) this.put(bag, bag.parkedAt);
    if (strike && !this.bagNear) {
      const prop = strike.prop === ball.name ? ball : bag;
      const centre = hangingCentre(prop, target, yawed(strike.approach, state.heading));
      if (prop === bag) this.bagStays = Boolean(settings.flow);
      if (prop === bag && settings.flow) centre[2] = bag.lowestCentre;
      this.put(prop, centre);
    }
    this.world.forward();
  }

  /** Where a strike would meet the bag's surface at `height`, `seconds` from now. */
  pointOnBag(clip: number, origin: Vector, height: number, seconds: number): Vector {
    const { world, bag } = this;
    const { library } = this.controller;
    const strike = library.requireStrike(clip);
    const hook = add(this.bagAtRest, [0, 0, bag.chainLength]);
    const [w, x, y, z] = span(world.qpos, bag.position);
    const axis = upInFrame([w, -x, -y, -z]);
    const below = hook[2] - height;
    const now = subtract(level(hook), scale(axis, below / axis[2]));
    // The spin is in the bag's own frame, which may have twisted on its chain.
    const spin = yawed(span(world.qvel, bag.velocity), 2 * Math.atan2(z, w));
    const centre = add(now, scale([-spin[1], spin[0]], below * seconds));
    // A hook or a round kick lands squarely on its own side of the bag. If that is a stretch, it lands
    // nearer to the front, as a person's would.
    const { heading } = this.controller.state;
    const squarely = bearing(strike.approach);
    const easiest = bearing(subtract(yawed(subtract(centre, origin), -heading), strike.target));
    // A shin is long: it can neither get to the front past the side, nor right round to the side.
    const shares = library.limb(clip) === "shin" ? world.constants.squarenessOfAKick : [0, 1];
    const ends = scale(shares, squarely);
    const inwards = heading + clamp(easiest, Math.min(...ends), Math.max(...ends));
    return [...subtract(centre, yawed([bag.radius, 0], inwards)), height];
  }

  private get bagAtRest(): Vector {
    return vectorAt(this.world.field("mocap_pos"), this.bag.mocap);
  }

  private put({ mocap, position, velocity }: Hung, centre: Vector): void {
    const { world } = this;
    world.qpos.set(span(world.model.qpos0, position), position[0]);
    world.qvel.fill(0, ...velocity);
    world.field("mocap_pos").set(centre, 3 * mocap);
  }
}

function bearing([ahead, left]: Vector): number {
  return Math.atan2(left, ahead);
}

/** Where to hang a prop so that a limb travelling along `approach` meets its surface at `target`. */
function hangingCentre(prop: HangingProp, target: Vector, approach: Vector): Vector {
  const direction = prop.halfLength ? [approach[0], approach[1], 0] : approach;
  const [x, y, z] = add(target, scale(direction, prop.radius / length(direction)));
  return [x, y, Math.max(z, prop.lowestCentre)];
}
