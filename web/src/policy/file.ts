/** Reads the policy file. See docs/policy-file.md. */

import { Container } from "./container";
import type { Clip, ClipInfo, Policy } from "./policy";

type Description = Pick<Policy, "body" | "blocks" | "settings" | "drive" | "skills"> & {
  clips: ClipInfo[];
  rising?: ClipInfo;
};

export function decodePolicy(file: Uint8Array): Policy {
  const container = new Container<Description>(file, "policy");
  const { body, blocks, settings, drive, skills, clips, rising } = container.description;

  function clip(info: ClipInfo, name: string): Clip {
    return { info, rows: container.tensor(name), frames: container.entry(name).shape[1] };
  }

  return {
    body,
    blocks,
    settings,
    drive,
    skills,
    clips: clips.map((info) => clip(info, `clip.${info.name}`)),
    rising: rising && clip(rising, "rising"),
    mean: container.tensor("normaliser.mean"),
    spread: container.tensor("normaliser.spread"),
    actor: container.network("actor"),
    critic: container.network("critic"),
  };
}
