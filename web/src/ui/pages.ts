/** Sorts a policy's techniques into pages of nine, so that each is two taps or two keys away. */

import type { ClipInfo } from "../policy/policy";

export interface Page {
  label: string;
  /** The letter that comes before a technique's number. The first page needs none, and null has no keys at all. */
  key: string | null;
  techniques: ClipInfo[];
}

const PAGE_SIZE = 9;
/** The kind with no family takes all the others. */
const KINDS = [
  { label: "Punch", key: "", family: "punch" },
  { label: "More", key: "J", family: null },
  { label: "Kick", key: "K", family: "kick" },
  { label: "Defend", key: "L", family: "defence" },
];
/** A policy lists its buttons in the order that it learnt them. Any that are not named here come last. */
const ORDER = `
  jab cross lead_hook rear_hook lead_uppercut rear_uppercut body_jab body_cross body_hook
  lead_elbow rear_elbow pull_counter rear_knee switch_knee
  low_kick left_body_kick right_body_kick teep left_high_kick right_high_kick rear_teep
  cover check rear_check parry block_left block_right lean_back slip_left slip_right
`.split(/\s+/);
/** For a kind that needs more than one page. */
const SPARE_KEYS = ["U", "I", "O", "Y"];

/** Enough to fight with, on one page. */
const BASICS = "jab cross lead_hook low_kick right_body_kick teep rear_knee cover check".split(" ");

/** For a bout the basics come first, and the punches then need a letter. */
export function pagesOf(techniques: ClipInfo[], forABout = false): Page[] {
  const spareKeys = [...SPARE_KEYS];
  const basics = forABout ? BASICS.flatMap((name) => techniques.filter((info) => info.name === name)) : [];
  const place = ({ name }: ClipInfo) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);
  const familyOf = ({ family }: ClipInfo) => (KINDS.some((kind) => kind.family === family) ? family : null);
  const pages = KINDS.flatMap(({ label, key, family }) => {
    const members = techniques
      .filter((info) => familyOf(info) === family)
      .sort((a, b) => place(a) - place(b));
    return Array.from({ length: Math.ceil(members.length / PAGE_SIZE) }, (_, index) => ({
      label: index ? `${label} ${index + 1}` : label,
      key: index || (basics.length && !key) ? (spareKeys.shift() ?? null) : key,
      techniques: members.slice(index * PAGE_SIZE, (index + 1) * PAGE_SIZE),
    }));
  });
  return basics.length ? [{ label: "Basic", key: "", techniques: basics }, ...pages] : pages;
}

/** Such as "2" or "K 3", or nothing if it has none. */
export function keysOf(pages: Page[], technique: string): string {
  for (const { key, techniques } of pages) {
    const index = techniques.findIndex(({ name }) => name === technique);
    if (index >= 0 && key !== null) return `${key} ${index + 1}`.trim();
  }
  return "";
}
