import { expect, test } from "vitest";
import { fromHalf } from "../src/policy/container";
import { decodePolicy } from "../src/policy/file";
import { Network } from "../src/policy/network";

const layer = (weights: number[], bias: number[]) => ({
  weights: Float32Array.from(weights),
  bias: Float32Array.from(bias),
});
const network = new Network([layer([1, 0, 2, 0, 3, 0, 4, 0, 5, -1], [0.5, 0]), layer([1, 10], [1])]);
const inputs = Float32Array.of(1, 1, 1, 1, 2);

test("hidden layers are ELU and the last is linear", () => {
  const [hidden, outputs] = network.activations(inputs);
  expect(hidden[0]).toBe(20.5);
  expect(hidden[1]).toBeCloseTo(Math.expm1(-2));
  expect(outputs[0]).toBeCloseTo(21.5 + 10 * Math.expm1(-2));
});

test("a held neuron keeps its level, and the others stay free", () => {
  expect(network.outputs(inputs, new Map([[1, Float32Array.of(Number.NaN, 3)]]))[0]).toBe(51.5);
});

test.each([
  [0x3c00, 1],
  [0xc100, -2.5],
  [0x7bff, 65504],
  [0x0400, 2 ** -14],
  [0x0001, 2 ** -24],
])("the half-precision bits %i are %d", (bits, value) => {
  expect(fromHalf(bits)).toBe(value);
});

test("a file that is not a policy is named as such", () => {
  expect(() => decodePolicy(new TextEncoder().encode("<!doctype html>"))).toThrow("not safetensors");
});
