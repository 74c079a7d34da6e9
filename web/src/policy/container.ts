/** What policy and tactics files share: safetensors, with a JSON description. Python has checked the contents. */

import { parsePythonJson } from "../manifest";
import { verifyChecksum } from "./checksum";
import { type Layer, Network } from "./network";

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

const LENGTH_BYTES = 8;

export class Container<Description> {
  readonly description: Description;
  private readonly entries: Record<string, Entry | undefined>;
  private readonly tensors: Uint8Array;

  constructor(
    file: Uint8Array,
    private readonly kind: "policy" | "tactics",
  ) {
    const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
    const start = file.length < LENGTH_BYTES ? Infinity : LENGTH_BYTES + Number(view.getBigUint64(0, true));
    if (start > file.length) throw new Error(`The ${kind} file is cut off, or is not safetensors.`);
    verifyChecksum(file, kind);
    const header = JSON.parse(new TextDecoder().decode(file.subarray(LENGTH_BYTES, start)));
    const description = parsePythonJson<Description & { kind?: string }>(header.__metadata__.nakmuay);
    const found = description.kind ?? "policy";
    if (found !== kind) throw new Error(`The ${kind} file is a ${found} file.`);
    [this.description, this.entries, this.tensors] = [description, header, file.subarray(start)];
  }

  entry(name: string): Entry {
    const entry = this.entries[name];
    if (!entry) throw new Error(`The ${this.kind} file has no ${name}.`);
    return entry;
  }

  tensor(name: string): Float32Array {
    const { dtype, data_offsets } = this.entry(name);
    // A copy, since a typed array must start on a multiple of its element's size.
    const { buffer } = new Uint8Array(this.tensors.subarray(...data_offsets));
    if (dtype === "F32") return new Float32Array(buffer);
    if (dtype === "F16") return Float32Array.from(new Uint16Array(buffer), fromHalf);
    throw new Error(`The ${this.kind} file holds ${name} as ${dtype}, which the page cannot read.`);
  }

  network(name: string): Network {
    const layers: Layer[] = [];
    for (let i = 0; `${name}.${i}.weights` in this.entries; i++) {
      layers.push({ weights: this.tensor(`${name}.${i}.weights`), bias: this.tensor(`${name}.${i}.bias`) });
    }
    return new Network(layers);
  }
}

const HALF_UNITS = Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** The value of a finite 16-bit float. */
export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const size = ((bits & 1023) + (exponent ? 1024 : 0)) * HALF_UNITS[exponent];
  return bits & 0x8000 ? -size : size;
}
