import { expect, test } from "vitest";
import type { ClipInfo } from "../src/policy/policy";
import { keysOf, pagesOf } from "../src/ui/pages";

const family = (name: string, count: number) =>
  Array.from({ length: count }, (_, index) => ({ name: `${name}${index}`, family: name }) as ClipInfo);

test("small and unknown families share a page, and an empty page is left out", () => {
  const pages = pagesOf([...family("kick", 2), ...family("elbow", 2), ...family("dance", 1)]);
  expect(pages.map(({ label, techniques }) => [label, techniques.length])).toEqual([
    ["More", 3],
    ["Kick", 2],
  ]);
  expect([keysOf(pages, "dance0"), keysOf(pages, "kick1")]).toEqual(["J 3", "K 2"]);
});

test("a shipped technique has its place whatever the policy's order", () => {
  const punches = ["superman", "cross", "jab"].map((name) => ({ name, family: "punch" }) as ClipInfo);
  expect(punches.map(({ name }) => keysOf(pagesOf(punches), name))).toEqual(["3", "2", "1"]);
});

test("in a bout the numbers throw the basics, and every other technique keeps two keys", () => {
  const basics = ["check", "jab"].map((name) => ({ name, family: "defence" }) as ClipInfo);
  const pages = pagesOf([...basics, ...family("punch", 1), ...family("kick", 1)], true);
  expect(["jab", "check", "punch0", "kick0"].map((name) => keysOf(pages, name))).toEqual([
    "1",
    "2",
    "U 1",
    "K 1",
  ]);
});

test("a tenth of a kind gets a page and a key of its own, for as long as keys last", () => {
  const pages = pagesOf(family("punch", 46));
  expect(pages.map(({ label }) => label).slice(0, 2)).toEqual(["Punch", "Punch 2"]);
  expect([8, 9, 44, 45].map((index) => keysOf(pages, `punch${index}`))).toEqual(["9", "U 1", "Y 9", ""]);
});
