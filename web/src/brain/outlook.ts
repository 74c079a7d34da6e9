/** What a tactician is about to choose, and what he expects of it. It uses no DOM. */

import type { Sight } from "../sparring/sight";
import type { Tactics } from "../sparring/tactics";

export interface Outlook {
  /** Of each step and button that he may choose, the likeliest first. A strike's three zones are added up. */
  chances: [name: string, chance: number][];
  forecast: number;
}

export function outlookOf(tactics: Tactics, sight: Sight): Outlook {
  const actions = tactics.repertoire.actions(sight.library);
  const byName = new Map<string, number>();
  for (const [action, chance] of tactics.chances(sight).entries()) {
    const { name } = actions[action];
    if (chance) byName.set(name, (byName.get(name) ?? 0) + chance);
  }
  return { chances: [...byName].sort((a, b) => b[1] - a[1]), forecast: tactics.forecast(sight) };
}
