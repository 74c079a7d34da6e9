/** `bounded_least_squares` of control/allocation.py, for one problem, in arrays that are made once. */

import { clamp } from "../geometry";

function dot(first: Float64Array, second: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < first.length; i++) sum += first[i] * second[i];
  return sum;
}

/**
 * Minimises |matrix x - wanted|² + effortCost |x - rest|² between `low` and `high`, doing no worse than
 * `start`. Newton's method runs on the dual, which has one unknown a row instead of one a column.
 */
export class BoundedLeastSquares {
  /** Row by row. Fill this and the next six in, then call `solve`. */
  readonly matrix: Float64Array;
  readonly wanted: Float64Array;
  readonly rest: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
  readonly start: Float64Array;
  /** Where the search begins. `solve` leaves where it ended. */
  readonly duals: Float64Array;

  private readonly x: Float64Array;
  private readonly uphill: Float64Array;
  private readonly step: Float64Array;
  private readonly unbounded: Float64Array;
  private readonly curvature: Float64Array;

  constructor(
    private readonly rows: number,
    private readonly columns: number,
    private readonly effortCost: number,
    private readonly tiny: number,
    private readonly secantSteps: number,
  ) {
    this.matrix = new Float64Array(rows * columns);
    this.wanted = new Float64Array(rows);
    this.rest = new Float64Array(columns);
    this.low = new Float64Array(columns);
    this.high = new Float64Array(columns);
    this.start = new Float64Array(columns);
    this.duals = new Float64Array(rows);
    this.x = new Float64Array(columns);
    this.uphill = new Float64Array(rows);
    this.step = new Float64Array(rows);
    this.unbounded = new Float64Array(columns);
    this.curvature = new Float64Array(rows * rows);
  }

  /** The answer lasts until the next call. */
  solve(iterations: number): Float64Array {
    const { rows, duals, step } = this;
    this.slope();
    for (let done = 0; done < iterations; done++) {
      this.newtonStep();
      const share = this.share(done < this.secantSteps);
      for (let row = 0; row < rows; row++) duals[row] += share * step[row];
      this.slope();
    }
    return this.noWorseThanStart();
  }

  /**
   * A full step overshoots when it frees more muscles. A secant finds about where the dual peaks, and keeps
   * up with a moving body, but can cycle. Counting every muscle that it passes as free cannot.
   */
  private share(bySecant: boolean): number {
    const { rows, columns, matrix, step, unbounded, low, high, x } = this;
    let curvature = this.effortCost * dot(step, step) + this.tiny;
    for (let i = 0; i < columns; i++) {
      let change = 0;
      for (let row = 0; row < rows; row++) change += step[row] * matrix[row * columns + i];
      if (bySecant) curvature += change * (clamp(unbounded[i] + change, low[i], high[i]) - x[i]);
      else if (unbounded[i] + Math.max(change, 0) > low[i] && unbounded[i] + Math.min(change, 0) < high[i]) {
        curvature += change * change;
      }
    }
    return Math.min(dot(step, this.uphill) / curvature, 1);
  }

  /** Sets `unbounded`, `x` and `uphill` for the present duals. */
  private slope(): void {
    const { rows, columns, matrix, rest, x, duals: at } = this;
    for (let i = 0; i < columns; i++) {
      let sum = 0;
      for (let row = 0; row < rows; row++) sum += at[row] * matrix[row * columns + i];
      this.unbounded[i] = rest[i] + sum;
      x[i] = clamp(this.unbounded[i], this.low[i], this.high[i]);
    }
    for (let row = 0; row < rows; row++) {
      this.uphill[row] = this.wanted[row] - this.product(row, x) - this.effortCost * at[row];
    }
  }

  private product(row: number, x: Float64Array): number {
    const { columns, matrix } = this;
    let sum = 0;
    for (let i = 0; i < columns; i++) sum += matrix[row * columns + i] * x[i];
    return sum;
  }

  /** The curvature is symmetric and positive definite, so elimination needs one triangle and no pivots. */
  private newtonStep(): void {
    const { rows, columns, matrix, curvature, step, unbounded } = this;
    curvature.fill(0);
    for (let i = 0; i < columns; i++) {
      if (unbounded[i] < this.low[i] || unbounded[i] >= this.high[i]) continue;
      for (let row = 0; row < rows; row++) {
        const gain = matrix[row * columns + i];
        if (gain === 0) continue;
        for (let k = row; k < rows; k++) curvature[row * rows + k] += gain * matrix[k * columns + i];
      }
    }
    for (let row = 0; row < rows; row++) curvature[row * rows + row] += this.effortCost;

    step.set(this.uphill);
    for (let pivot = 0; pivot < rows; pivot++) {
      for (let row = pivot + 1; row < rows; row++) {
        const factor = curvature[pivot * rows + row] / curvature[pivot * rows + pivot];
        for (let k = row; k < rows; k++) curvature[row * rows + k] -= factor * curvature[pivot * rows + k];
        step[row] -= factor * step[pivot];
      }
    }
    for (let row = rows - 1; row >= 0; row--) {
      for (let k = row + 1; k < rows; k++) step[row] -= curvature[row * rows + k] * step[k];
      step[row] /= curvature[row * rows + row];
    }
  }

  /** An unfinished dual can give a wild answer, so go only as far towards it as helps. */
  private noWorseThanStart(): Float64Array {
    const { rows, columns, rest, start, effortCost, x: move } = this;
    let gain = 0;
    let cost = this.tiny;
    for (let i = 0; i < columns; i++) {
      move[i] -= start[i];
      gain += effortCost * (rest[i] - start[i]) * move[i];
      cost += effortCost * move[i] * move[i];
    }
    for (let row = 0; row < rows; row++) {
      const moved = this.product(row, move);
      gain += (this.wanted[row] - this.product(row, start)) * moved;
      cost += moved * moved;
    }
    const share = clamp(gain / cost, 0, 1);
    for (let i = 0; i < columns; i++) this.x[i] = start[i] + move[i] * share;
    return this.x;
  }
}
