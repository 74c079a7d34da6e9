/** The arithmetic of brain/analysis/signals.py, on plain arrays. Rows are ticks, and columns are neurons. */

/** Each neuron's mean in the quiet stance, and the distance from it that counts as a response of 1. */
export interface Rest {
  mean: Float32Array;
  unit: Float32Array;
}

export function columnMeans(rows: Float32Array[]): Float32Array {
  return rows[0].map((_, column) => rows.reduce((sum, row) => sum + row[column], 0) / rows.length);
}

/** `spreadFloor` keeps a neuron that never moves at rest from being lit by a flicker. */
export function restOf(outputs: Float32Array[], spreadFloor: number): Rest {
  const mean = columnMeans(outputs);
  const variance = columnMeans(outputs.map((row) => row.map((output, i) => (output - mean[i]) ** 2)));
  return { mean, unit: variance.map((square) => Math.sqrt(square) + spreadFloor) };
}

export function response(outputs: Float32Array, { mean, unit }: Rest): Float32Array {
  return outputs.map((output, i) => Math.abs(output - mean[i]) / unit[i]);
}

/** Every index, from the greatest value down. Ties go to the lower index. */
export function strongest(pattern: Float32Array): number[] {
  return [...pattern.keys()].sort((a, b) => pattern[b] - pattern[a]);
}

/** Neurons in the order in which their response peaks. */
export function peakOrder(responses: Float32Array[]): number[] {
  const peaks = responses[0].map((_, i) =>
    responses.reduce((best, row, tick) => (row[i] > responses[best][i] ? tick : best), 0),
  );
  return [...peaks.keys()].sort((a, b) => peaks[a] - peaks[b]);
}

/** For each joint, given as its hinges, the share of the motor that is nearest its limit. */
export function jointShares(effort: number[], joints: number[][]): Float32Array {
  return Float32Array.from(joints, (hinges) => Math.min(Math.max(...hinges.map((i) => effort[i])), 1));
}

/** The response at which `brightness` reaches 1, as a multiple of the threshold. */
export const FULL_BRIGHTNESS = 12;

/** From 0 to 1, and 0.45 at the threshold. It flattens, since a fall is ten times as loud as a jab. */
export function brightness(z: number, litAbove: number): number {
  return Math.min((1.125 * z) / (z + 1.5 * litAbove), 1);
}

/** `count` different numbers below `width`. */
export function drawAtRandom(width: number, count: number): number[] {
  return strongest(Float32Array.from({ length: width }, Math.random)).slice(0, count);
}

/** The rows that a drag covers, given its two ends as shares of the raster's height. */
export function rowsBetween(from: number, to: number, rows: number): [start: number, stop: number] {
  const rowAt = (share: number) => Math.max(Math.min(Math.floor(share * rows), rows - 1), 0);
  return [rowAt(Math.min(from, to)), rowAt(Math.max(from, to)) + 1];
}
