export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as T;
}

/** Strings among the children become text, never markup: a policy's names come from anyone. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Leaves unchanged text alone, so that a screen reader does not repeat it. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** The same for a row of short texts, each with a tone for the style sheet and perhaps its keys. */
export function setMarks(target: HTMLElement, marks: { text: string; tone: string; keys?: string }[]): void {
  const shown = JSON.stringify(marks);
  if (target.dataset.shown === shown) return;
  target.dataset.shown = shown;
  target.replaceChildren(
    ...marks.map(({ text, tone, keys }) =>
      create("span", { className: tone }, text, keys ? create("kbd", {}, keys) : ""),
    ),
  );
}

/** "lead_hook" -> "Lead hook". */
export function readable(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}
