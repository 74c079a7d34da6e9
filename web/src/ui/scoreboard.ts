/** The card of a bout: the round, the clock, the judges' view, the latest blow and the result. */

import type { Blow } from "../arena/blows";
import type { Mode } from "../manifest";
import type { Match } from "../match";
import { CORNERS, type Corner, otherThan } from "../sparring/rules";
import { element, readable, setText } from "./dom";

const ENDINGS = { decision: "on points", count: "by a count of ten", stoppage: "by stoppage" };

export function showScoreboard(match: Match): void {
  const { referee, score, blows, over } = match.bout;
  const latest = score.rounds[referee.round - 1];
  const left = Math.ceil(referee.roundSeconds - referee.clock - 1e-6);
  setText(
    element("bout-round"),
    referee.rounds === 1 ? "One round" : `Round ${referee.round} of ${referee.rounds}`,
  );
  setText(element("bout-clock"), `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`);
  for (const corner of CORNERS) {
    setText(element(`${corner}-name`), nameOf(match, corner));
    setText(element(`${corner}-points`), latest.points[corner].toFixed(1));
    setText(element(`${corner}-marks`), `${score.marks[corner]}`);
    element<HTMLProgressElement>(`${corner}-wear`).value = score.wear[corner];
  }
  setText(element("bout-news"), over ? result(match) : describe(match, blows.at(-1)));
  element("rematch").hidden = !over;
}

/** For the label at the top: the mode whose colours it takes, and its words. */
export function refereesCall(match: Match): [Mode, string] {
  const { bout, started } = match;
  const { phase, count, counted } = bout.referee;
  if (!started) return ["stance", "Ready"];
  if (phase === "over") return ["technique", bout.score.winner ? wins(match, bout.score.winner) : "Draw"];
  if (phase !== "count") return ["stance", phase];
  return [
    "down",
    `${counted.length > 1 ? "Both" : nameOf(match, counted[0])} down: ${Math.floor(count + 1e-6)}`,
  ];
}

function nameOf({ player }: Match, corner: Corner): string {
  return player && corner === "red" ? "You" : readable(corner);
}

function wins(match: Match, corner: Corner): string {
  const name = nameOf(match, corner);
  return name === "You" ? "You win" : `${name} wins`;
}

function result(match: Match): string {
  const { winner, ending, marks } = match.bout.score;
  if (!winner || !ending) return "A draw.";
  const margin = ending === "decision" ? `, ${marks[winner]}–${marks[otherThan(winner)]}` : "";
  return `${wins(match, winner)} ${ENDINGS[ending]}${margin}.`;
}

function describe({ player, started }: Match, blow: Blow | undefined): string {
  if (!blow) return started ? "No blow yet." : "Move or strike to start.";
  const { who, technique, clean, where } = blow;
  const whose = player && who === "red" ? "your" : `${who}'s`;
  return readable(`${whose} ${technique} ${clean ? "hit" : "was blocked by"} the ${where}.`);
}
