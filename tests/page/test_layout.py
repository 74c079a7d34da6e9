"""Nothing on the page covers anything else, from the smallest phone to a desk."""

import itertools

import pytest

from nakmuay.export.site import Site
from nakmuay.policy.file import load_policy
from support.browsing import SEEDED, SWITCHABLE_DRAWING, TWO_FRAMES, open_page

pytestmark = pytest.mark.slow

UPRIGHT = [(320, 568), (360, 640), (390, 760), (768, 1024)]
SIDEWAYS = [(568, 320), (640, 360), (844, 390), (932, 430)]
DESKS = [(1024, 600), (1280, 720), (1920, 1080)]
PARTS = "#brand, #mode, #note, #hud > * > button, #turning button, #stick, .card, #bodies, #legend, #picker"
PARTS += ", #aim > div, #brain-panel, #lineup"
# What spills out of a part counts as that part's, unless the part scrolls.
_BOXES = """(parts) => [...document.querySelectorAll(parts)].flatMap((part) => {
  const { left, top, right, bottom } = part.getBoundingClientRect();
  const spill = part.matches(".card, #bodies, #brain-panel") ? part.scrollWidth - part.clientWidth : 0;
  return part.checkVisibility() ? [[part.id || part.ariaLabel, left, top, right + spill, bottom]] : [];
})"""
_CUT_OFF = """(labels) => labels.filter((label) => {
  const [own, button] = [label, label.parentElement].map((part) => part.getBoundingClientRect());
  return own.width > button.width || own.height > button.height;
}).map((label) => `${label.textContent} does not fit`)"""
# The card is tallest with a reason and figures, or with presses waiting.
_STATES = {
    "failed": """
      game.throwTechnique(strikes.at(-1));
      game.throwTechnique(longest);
      Object.assign(longest.strike, { speed: 30, radius: 0 });
      for (let tick = 0; tick < 200 && !game.presses.card.strike; tick++) nakmuay.step(1);
      if (!game.presses.card.strike) throw new Error("The strike has not been scored.");""",
    "waiting": "for (let i = 0; i < 12; i++) game.throwTechnique(longest); nakmuay.step(1);",
    "pads": """
      game.choose({ surface: "pads" });
      for (let draws = 0; draws < 500 && game.round.call.length < 4; draws++) game.startRound();
      game.presses.refuse("jab", "Out of reach", "It lands from 35° right to 35° left.");""",
    "sparring": """
      game.spar(true, { red: null, rounds: 3 });
      const blow = { who: "blue", technique: longest.name, where: "glove", position: [0, 0, 1], time: 0 };
      game.match.bout.blows.push(blow);""",
    "result": """
      game.spar(true, { red: game.contenders.at(-1) });
      Object.assign(game.match.bout.referee, { phase: "over", ending: "count", beaten: ["red"] });""",
}


def busy(page, state):
    """A muscle body has a legend to make room for, and only the servo body has the pads."""
    page.evaluate(f"""async () => {{
      await nakmuay.bodies.pick("{"servo" if state == "pads" else "joint-muscles"}");
      const {{ game, fighter }} = nakmuay;
      {SEEDED}
      const strikes = fighter.techniques.filter((info) => info.strike);
      const [longest] = strikes.sort((a, b) => b.name.length - a.name.length);
      game.spar(false);
      {_STATES[state]}
    }}""")


@pytest.fixture(scope="module")
def page(browser, serving):
    with serving(Site(load_policy(body="joint-muscles"))) as server:
        yield open_page(browser, server.url, SWITCHABLE_DRAWING).page


def clashes(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.evaluate("nakmuay.game.throwCube(0)")  # For its line of news.
    boxes = page.evaluate(f"(parts) => {TWO_FRAMES}.then(() => ({_BOXES})(parts))", PARTS)
    assert len(boxes) >= 10
    found = [name for name, *box in boxes if min(box) < 0 or box[2] > width or box[3] > height]
    found += page.locator(".technique span:visible").evaluate_all(_CUT_OFF)
    for (a, *one), (b, *other) in itertools.combinations(boxes, 2):
        shared = (min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis]) for axis in (0, 1))
        if min(shared) > 0.5:
            found.append(f"{a} and {b}")
    return [f"{width} x {height}: {clash}" for clash in found]


@pytest.mark.parametrize(("state", "panel"), [*itertools.product(_STATES, ["closed", "open"])])
def test_nothing_overlaps_or_leaves_the_screen(page, state, panel):
    busy(page, state)
    if page.locator("#brain-panel").is_visible() != (panel == "open"):
        page.keyboard.press("n")
    found = [clash for size in UPRIGHT + SIDEWAYS + DESKS for clash in clashes(page, *size)]
    assert not found, "\n".join(found)
