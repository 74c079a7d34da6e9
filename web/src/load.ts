/** Fetches everything that the fighter needs, from beside the page. */

import loadMujoco, { type MainModule } from "@mujoco/mujoco";
import wasmUrl from "@mujoco/mujoco/mujoco.wasm?url";
import { type Body, buildBody } from "./body";
import { type Manifest, parsePythonJson } from "./manifest";
import { type Contender, contenderOf } from "./match";
import { decodePolicy } from "./policy/file";
import { decodeTactics } from "./sparring/file";
import type { FetchBody } from "./switcher";

declare const WASM_BYTES: number;

async function download(
  url: string,
  onBytes: (count: number) => void,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const response = await fetch(url, { signal }).catch((cause) => {
    throw new Error(`${url} could not be fetched: the server did not answer.`, { cause });
  });
  if (!response.ok || !response.body) throw new Error(`${url} could not be fetched (${response.status}).`);
  const reader = response.body.getReader();
  const chunks: BlobPart[] = [];
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    chunks.push(chunk.value);
    onBytes(chunk.value.length);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/**
 * `engine` is MuJoCo or, the first time, undefined. It and the contenders are then fetched alongside, and count
 * towards the progress.
 */
async function loadBody(
  folder: string,
  onProgress: (share: number) => void,
  engine?: MainModule,
  signal?: AbortSignal,
): Promise<Body & { contenders: Contender[] }> {
  const manifest = parsePythonJson<Manifest>(
    text(await download(`${folder}manifest.json`, () => {}, signal)),
  );
  const corners = engine ? [] : manifest.corners;
  const sizes = [...Object.values(manifest.bytes), ...corners.map(({ bytes = 0 }) => bytes)];
  const totalBytes = sizes.reduce((sum, more) => sum + more, engine ? 0 : WASM_BYTES);
  let receivedBytes = 0;
  const count = (more: number) => {
    receivedBytes += more;
    onProgress(Math.min(receivedBytes / totalBytes, 1));
  };
  const [mujoco, scene, ring, policy, tactics] = await Promise.all([
    engine ?? download(wasmUrl, count).then((wasmBinary) => loadMujoco({ wasmBinary })),
    download(`${folder}scene.xml`, count, signal).then(text),
    download(`${folder}ring.xml`, count, signal).then(text),
    download(`${folder}policy.safetensors`, count, signal).then(decodePolicy),
    Promise.all(corners.map(({ url }) => (url ? download(url, count).then(decodeTactics) : undefined))),
  ]);
  signal?.throwIfAborted();
  const contenders = corners.map((entry, index) => contenderOf(entry, tactics[index], manifest.constants));
  return { ...buildBody(mujoco, manifest, scene, ring, policy), contenders };
}

/** The first body, the contenders, and the means to fetch others. `onProgress` is given the share that has arrived, from 0 to 1. */
export async function load(
  onProgress: (share: number) => void,
): Promise<Body & { contenders: Contender[]; fetchBody: FetchBody }> {
  const first = await loadBody("", onProgress);
  const { mujoco } = first.fighter.world;
  return { ...first, fetchBody: (folder, onShare, signal) => loadBody(folder, onShare, mujoco, signal) };
}
