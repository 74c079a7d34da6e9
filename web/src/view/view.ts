/** The picture of a cast in the ring. It is drawn only when something in it has changed. */

import {
  ACESFilmicToneMapping,
  Color,
  Matrix4,
  PCFShadowMap,
  Raycaster,
  Scene,
  Vector2,
  Vector3,
  WebGLRenderer,
} from "three";
import { buildArena, DARKNESS } from "./arena";
import { BlowMarks } from "./blows";
import type { Cast, Overlay, RopeSizes } from "./cast";
import { Figure } from "./figure";
import { Lighting } from "./lighting";
import { ShoveArrow, TargetMarker } from "./markers";
import { Orbit } from "./orbit";
import { Pads } from "./pads";
import { Props } from "./props";
import { Ring } from "./ring";

const MOST_PIXELS_PER_POINT = 2;
const FEWEST_PIXELS_PER_POINT = 0.6;
/** Slower than 25 frames a second, so that a display which is capped at 30 keeps its sharpness. */
const SLOW_FRAME_SECONDS = 0.04;
const SLOW_SECONDS_TO_COARSEN = 2;
/** A drag counts as being on him within this distance of a segment's origin, as it looks on the screen. */
const GRAB_M = 0.24;

export class View {
  readonly orbit = new Orbit();
  /** One for each fighter of the cast. */
  figures: Figure[] = [];
  framesDrawn = 0;

  private readonly renderer: WebGLRenderer;
  private readonly scene = new Scene();
  private readonly ring: Ring;
  private readonly blows = new BlowMarks();
  private readonly target = new TargetMarker();
  private readonly pads = new Pads();
  private readonly arrow = new ShoveArrow();
  private readonly lighting: Lighting;
  private readonly drawnFrom = new Matrix4();
  /** Figures and props are kept from one cast to the next, since new ones cost their shaders' compilation. */
  private readonly wardrobe: Figure[] = [];
  private readonly propsBySize = new Map<string, Props>();
  private props: Props | undefined;
  private cast: Cast = { fighters: [] };
  private pixelsPerPoint = MOST_PIXELS_PER_POINT;
  private slowSeconds = 0;
  private stale = true;

  /** Give `ropes` only if the scene has them. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    ropes?: RopeSizes,
  ) {
    this.ring = new Ring(ropes);
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.toneMapping = ACESFilmicToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.type = PCFShadowMap;
    this.lighting = new Lighting(this.renderer, this.scene);
    this.scene.background = new Color(DARKNESS);
    this.scene.add(buildArena(), this.ring.group);
    this.scene.add(this.target.mesh, this.pads.group, this.blows.group, this.arrow.group);
    canvas.addEventListener("webglcontextrestored", () => {
      this.lighting.bakeReflections();
      this.redraw();
    });
    new ResizeObserver(() => this.resize()).observe(canvas);
    this.resize();
  }

  /** In place of the last cast, which is never read again. */
  show(cast: Cast): void {
    this.cast = cast;
    for (const { group } of this.figures) group.removeFromParent();
    this.figures = cast.fighters.map((performer, index) => {
      this.wardrobe[index]?.become(performer);
      this.wardrobe[index] ??= new Figure(performer, index % 2 ? performer.look.blueColours : {});
      this.scene.add(this.wardrobe[index].group);
      return this.wardrobe[index];
    });
    this.props?.group.removeFromParent();
    if (cast.props) {
      const { hangingProps, cube } = cast.props.sizes;
      const sizes = JSON.stringify([hangingProps, cube]);
      this.props = this.propsBySize.get(sizes) ?? new Props(cast.props.sizes);
      this.propsBySize.set(sizes, this.props);
      this.scene.add(this.props.group);
    }
    this.redraw();
  }

  redraw(): void {
    this.stale = true;
  }

  /**
   * Pose the cast, and move the camera for `seconds`: Infinity puts it where it would settle.
   * `heading` is the way that a lone fighter faces. Two are seen from the side.
   */
  follow(seconds: number, heading = 0): void {
    for (const figure of this.figures) figure.pose();
    const pelvises = this.figures.map(({ robot }) => robot.segment("pelvis").position);
    this.orbit.follow(pelvises, heading, seconds);
    if (seconds > 0) this.redraw();
    if (Number.isFinite(seconds)) this.keepUp(seconds);
  }

  /** Call `follow` first. While time stands still, this draws only after `redraw` or a move of the camera. */
  render({ effort, target, pads = [], blows = [], shove }: Overlay = {}): void {
    const { camera, focus } = this.orbit;
    if (!this.stale && camera.matrixWorld.equals(this.drawnFrom)) return;
    for (const [index, figure] of this.figures.entries()) figure.finish(effort?.[index]);
    if (this.cast.props) this.props?.pose(this.cast.props.place, focus);
    this.target.show(target);
    this.pads.show(pads);
    this.blows.show(blows);
    this.arrow.show(shove, this.segment("chest", shove?.fighter));
    this.ring.fade(focus, camera.position);
    this.lighting.follow(focus);
    this.renderer.render(this.scene, camera);
    this.drawnFrom.copy(camera.matrixWorld);
    this.stale = false;
    this.framesDrawn++;
  }

  /** Where a segment is, in CSS pixels from the canvas's top left. */
  onScreen(segment: string, fighter = 0): Vector2 {
    return this.project(this.segment(segment, fighter));
  }

  /** The line of sight through a point of the canvas, in the world. */
  rayThrough(x: number, y: number): { origin: number[]; direction: number[] } {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2((2 * x) / clientWidth - 1, 1 - (2 * y) / clientHeight),
      this.orbit.camera,
    );
    return { origin: caster.ray.origin.toArray(), direction: caster.ray.direction.toArray() };
  }

  isOnHim(x: number, y: number, fighter = 0): boolean {
    const pelvis = this.segment("pelvis", fighter);
    const up = new Vector3().setFromMatrixColumn(this.orbit.camera.matrixWorld, 1);
    const reach = this.project(up.setLength(GRAB_M).add(pelvis)).distanceTo(this.project(pelvis));
    const pointer = new Vector2(x, y);
    const { children } = this.figures[fighter].robot.group;
    return children.some((part) => this.project(part.position).distanceTo(pointer) < reach);
  }

  /** Also needed when the controls come to cover a different part of the canvas. */
  resize(): void {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    const style = getComputedStyle(this.canvas);
    const covered = (edge: string) => Number.parseFloat(style.getPropertyValue(`--covered-${edge}`)) || 0;
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, this.pixelsPerPoint));
    this.orbit.frame(width, height, covered("top"), covered("bottom"), covered("left"), covered("right"));
    this.redraw();
  }

  private segment(name: string, fighter = 0): Vector3 {
    return this.figures[fighter].robot.segment(name).position;
  }

  private project(point: Vector3): Vector2 {
    const { x, y } = point.clone().project(this.orbit.camera);
    return new Vector2(((1 + x) * this.canvas.clientWidth) / 2, ((1 - y) * this.canvas.clientHeight) / 2);
  }

  /** Trade sharpness for speed where frames keep coming late. */
  private keepUp(frameSeconds: number): void {
    const late = frameSeconds > SLOW_FRAME_SECONDS;
    this.slowSeconds = Math.max(this.slowSeconds + (late ? Math.min(frameSeconds, 0.5) : -frameSeconds), 0);
    const current = this.renderer.getPixelRatio();
    if (this.slowSeconds < SLOW_SECONDS_TO_COARSEN || current <= FEWEST_PIXELS_PER_POINT) return;
    this.pixelsPerPoint = Math.max(0.75 * current, FEWEST_PIXELS_PER_POINT);
    this.slowSeconds = 0;
    this.resize();
  }
}
