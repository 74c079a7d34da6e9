/** Fetches everything that the fighter needs, from beside the page. */

import loadMujoco, { type MainModule } from "@mujoco/mujoco";
import wasmUrl from "@mujoco/mujoco/mujoco.wasm?url";
import { type Body, buildBody } from "./body";
import { type Manifest, parsePythonJson } from "./manifest";
import { decodePolicy } from "./policy/file";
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

/** `engine` is MuJoCo or, the first time, undefined: it is then fetched alongside, and counts towards the progress. */
async function loadBody(
  folder: string,
  onProgress: (share: number) => void,
  engine?: MainModule,
  signal?: AbortSignal,
): Promise<Body> {
  const manifest = parsePythonJson<Manifest>(
    text(await download(`${folder}manifest.json`, () => {}, signal)),
  );
  const totalBytes =
    (engine ? 0 : WASM_BYTES) + Object.values(manifest.bytes).reduce((sum, more) => sum + more);
  let receivedBytes = 0;
  const count = (more: number) => {
    receivedBytes += more;
    onProgress(Math.min(receivedBytes / totalBytes, 1));
  };
  const [mujoco, scene, ring, policy] = await Promise.all([
    engine ?? download(wasmUrl, count).then((wasmBinary) => loadMujoco({ wasmBinary })),
    download(`${folder}scene.xml`, count, signal).then(text),
    download(`${folder}ring.xml`, count, signal).then(text),
    download(`${folder}policy.safetensors`, count, signal).then(decodePolicy),
  ]);
  signal?.throwIfAborted();
  return buildBody(mujoco, manifest, scene, ring, policy);
}

/** The first body, and the means to fetch others. `onProgress` is given the share that has arrived, from 0 to 1. */
export async function load(onProgress: (share: number) => void): Promise<Body & { fetchBody: FetchBody }> {
  const first = await loadBody("", onProgress);
  const { mujoco } = first.fighter.world;
  return { ...first, fetchBody: (folder, onShare, signal) => loadBody(folder, onShare, mujoco, signal) };
}
