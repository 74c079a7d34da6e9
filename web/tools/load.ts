/** The page's own fighters, in Node, from folders that hold the files of `export.page.data_files`. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import loadMujoco from "@mujoco/mujoco";
import type { Entrant } from "../src/arena/arena";
import { Bout, type Terms } from "../src/bout";
import { Fighter } from "../src/fighter";
import { type Manifest, parsePythonJson } from "../src/manifest";
import { World } from "../src/physics/world";
import { decodePolicy } from "../src/policy/file";
import { decodeTactics } from "../src/sparring/file";
import { Script } from "../src/sparring/scripts";
import type { Decider } from "../src/sparring/sight";

export function loadManifest(folder: string): Manifest {
  return parsePythonJson<Manifest>(readFileSync(join(folder, "manifest.json"), "utf8"));
}

function loadEntrant(folder: string): Entrant {
  const policy = decodePolicy(readFileSync(join(folder, "policy.safetensors")));
  return { policy, constants: loadManifest(folder).constants };
}

async function loadWorld(path: string, { constants }: Entrant): Promise<World> {
  return new World(await loadMujoco(), readFileSync(path, "utf8"), constants);
}

export async function loadFighter(folder: string): Promise<Fighter> {
  const entrant = loadEntrant(folder);
  return new Fighter(entrant.policy, await loadWorld(join(folder, "scene.xml"), entrant));
}

/** The script of that name or, if there is none, the tactics in the file of that name in `folder`. */
export function loadDecider(folder: string, name: string): Decider {
  const style = loadManifest(folder).constants.sparring.scripts.styles[name];
  return style ? new Script(style) : decodeTactics(readFileSync(join(folder, name)));
}

/** The scene is the ring.xml in red's folder. */
export async function loadBout(redFolder: string, blueFolder: string, terms: Terms): Promise<Bout> {
  const [red, blue] = [redFolder, blueFolder].map(loadEntrant);
  return new Bout(await loadWorld(join(redFolder, "ring.xml"), red), red, blue, terms);
}
