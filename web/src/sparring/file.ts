/** Reads the tactics file. See docs/sparring.md. */

import { Container } from "../policy/container";
import { Repertoire, Tactics } from "./tactics";

const FORMAT = 1;

interface Description {
  format: number;
  repertoire: { strikes: string[]; defences: string[] };
}

export function decodeTactics(file: Uint8Array): Tactics {
  const container = new Container<Description>(file, "tactics");
  const { format, repertoire } = container.description;
  if (format !== FORMAT)
    throw new Error(`The tactics file has format ${format}, and the page reads ${FORMAT}.`);
  const known = new Repertoire(repertoire.strikes, repertoire.defences);
  return new Tactics(known, container.network("actor"), container.network("critic"));
}
