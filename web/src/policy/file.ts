/** Reads the policy file: safetensors, with a JSON description in its metadata. Python has checked its contents. */

import { parsePythonJson } from "../manifest";
import { verifyChecksum } from "./checksum";
import { type Layer, Network } from "./network";
import type { Clip, ClipInfo, Policy } from "./policy";

interface Entry {
  dtype: string;
  shape: number[];
  data_offsets: [number, number];
}

type Description = Pick<Policy, "body" | "blocks" | "settings" | "drive"> & {
  clips: ClipInfo[];
  rising?: ClipInfo;
};

const LENGTH_BYTES = 8;

export function decodePolicy(file: Uint8Array): Policy {
  const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
  const start = file.length < LENGTH_BYTES ? Infinity : LENGTH_BYTES + Number(view.getBigUint64(0, true));
  if (start > file.length) throw new Error("The policy file is cut off, or is not safetensors.");
  verifyChecksum(file);
  const header = JSON.parse(new TextDecoder().decode(file.subarray(LENGTH_BYTES, start)));

  function tensor(name: string): Float32Array {
    const entry: Entry | undefined = header[name];
    if (!entry) throw new Error(`The policy file has no ${name}.`);
    const [from, to] = entry.data_offsets.map((offset) => start + offset);
    // A copy, since a typed array must start on a multiple of its element's size.
    const { buffer } = new Uint8Array(file.subarray(from, to));
    if (entry.dtype === "F32") return new Float32Array(buffer);
    if (entry.dtype === "F16") return Float32Array.from(new Uint16Array(buffer), fromHalf);
    throw new Error(`The policy file holds ${name} as ${entry.dtype}, which the page cannot read.`);
  }

  function network(name: string): Network {
    const layers: Layer[] = [];
    for (let i = 0; `${name}.${i}.weights` in header; i++) {
      layers.push({ weights: tensor(`${name}.${i}.weights`), bias: tensor(`${name}.${i}.bias`) });
    }
    return new Network(layers);
  }

  function clip(info: ClipInfo, name: string): Clip {
    return { info, rows: tensor(name), frames: header[name].shape[1] };
  }

  const { body, blocks, settings, drive, clips, rising } = parsePythonJson<Description>(
    header.__metadata__.nakmuay,
  );
  return {
    body,
    blocks,
    settings,
    drive,
    clips: clips.map((info) => clip(info, `clip.${info.name}`)),
    rising: rising && clip(rising, "rising"),
    mean: tensor("normaliser.mean"),
    spread: tensor("normaliser.spread"),
    actor: network("actor"),
    critic: network("critic"),
  };
}

const HALF_UNITS = Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

/** The value of a finite 16-bit float. */
export function fromHalf(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const size = ((bits & 1023) + (exponent ? 1024 : 0)) * HALF_UNITS[exponent];
  return bits & 0x8000 ? -size : size;
}
