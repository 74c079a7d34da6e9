"""The body picker and the drawn muscles, in a real browser the size of a phone."""

import pytest
from playwright.sync_api import expect

from nakmuay.body.muscles import musculature
from nakmuay.export.site import Site
from nakmuay.policy.file import load_policy
from support.browsing import PHONE, SWITCHABLE_DRAWING, TWO_FRAMES, open_page, step, throw

# The mean position and brightness of the vertices that draw one muscle.
_DRAWN = """(name) => {
  const { names } = nakmuay.fighter.world.constants.muscles;
  const { position, color } = nakmuay.view.figures[0].muscles.mesh.geometry.attributes;
  const each = position.count / names.length, first = each * names.indexOf(name);
  const mean = (read) => [...Array(each).keys()].reduce((sum, i) => sum + read(first + i), 0) / each;
  return { height: mean((i) => position.getZ(i)), red: mean((i) => color.getX(i)) };
}"""


@pytest.fixture(scope="module")
def opened(browser, serving):
    with serving(Site(load_policy())) as server:
        opened = open_page(browser, server.url, SWITCHABLE_DRAWING)
        assert not [url for url in opened.requests if "bodies/" in url], "no other body is fetched unasked"
        yield opened


@pytest.fixture
def page(opened):
    opened.page.evaluate("nakmuay.bodies.pick('servo')")
    yield opened.page
    assert opened.errors == []


def _chip(page, label):
    return page.get_by_role("radiogroup", name="Body").get_by_role("radio", name=label)


def _body_once_loaded(page):
    expect(page.locator("#body-progress")).to_be_hidden(timeout=60_000)
    return page.evaluate("nakmuay.fighter.body")


def test_direct_drive_is_offered_beside_the_solver_on_the_same_body(page):
    _chip(page, "Direct").tap()
    assert _body_once_loaded(page) == "myoleg26"
    expect(_chip(page, "Direct")).to_be_checked()
    step(page, 50)
    throw(page, "Rear hook")
    assert "down" not in step(page, 60)
    assert page.evaluate("[nakmuay.fighter.lastStrike.hit, nakmuay.fighter.techniques.length]") == [True, 5]


def test_a_tap_brings_muscles_that_are_drawn_by_their_activation(page):
    expect(page.locator("#legend")).to_be_hidden()
    throw(page, "Cross")
    _chip(page, "MyoLeg26").tap()
    assert _body_once_loaded(page) == "myoleg26"
    expect(page.get_by_role("button", name="Cross", exact=True)).to_have_attribute("aria-current", "true")
    for part in ("#bodies", "#legend"):
        box = page.locator(part).bounding_box()
        assert 0 <= box["x"] <= PHONE["width"] - box["width"]
    step(page, 5)
    assert tuple(page.evaluate("nakmuay.fighter.activations")) == musculature("myoleg26").names

    def drawn(level, name):
        page.evaluate(f"nakmuay.fighter.world.activation.fill({level}); nakmuay.view.redraw(); {TWO_FRAMES}")
        return page.evaluate(_DRAWN, name)

    calf, resting_calf = drawn(1, "left_soleus"), drawn(0, "left_soleus")
    assert calf["red"] > resting_calf["red"] + 0.3
    assert 0.1 < calf["height"] < 0.4 and drawn(0, "neck_lean_plus")["height"] > 1.2


def test_keys_change_the_body_and_the_brain_panel_starts_afresh(page):
    page.keyboard.press("n")
    page.evaluate("nakmuay.fighter.silence(1, [0], [0]); window.oldBrain = nakmuay.brain; nakmuay.step(2)")
    expect(page.locator("#silenced-badge")).to_have_text("1")
    page.keyboard.press("v")
    assert _body_once_loaded(page) == "joint-muscles"
    expect(page.locator("#silenced-badge")).to_be_hidden()
    assert page.evaluate(
        "nakmuay.brain !== oldBrain && oldBrain.signal.aborted && !nakmuay.fighter.held.size"
    )
    assert page.locator("#layers input").count() == len(load_policy(body="joint-muscles").actor.hidden_sizes)

    page.locator("#presets button:enabled").first.wait_for()
    step(page, 2)
    page.get_by_role("radio", name="Muscles").tap()
    page.get_by_role("slider", name="Muscles").press("End")
    expect(page.locator("#muscles-now")).to_contain_text("Right toe flexor")
    page.keyboard.press("n")
    _chip(page, "Pairs").press("ArrowLeft")
    assert _body_once_loaded(page) == "servo"


def test_a_failed_fetch_is_reported_and_he_keeps_his_body(opened, page):
    held = []
    page.route("**/myoleg80/policy.safetensors", lambda route: held.append(route), times=1)
    with page.expect_request("**/myoleg80/policy.safetensors"):
        _chip(page, "MyoLeg80").tap()
    expect(page.locator("#body-progress")).to_be_visible()
    assert step(page, 1) == ["stance"], "he plays on meanwhile"
    held[0].fulfill(status=503)
    expect(page.locator("#body-news")).to_contain_text("MyoLeg80 did not load")
    expect(_chip(page, "Servos")).to_be_checked()
    assert _body_once_loaded(page) == "servo" and step(page, 1) == ["stance"]
    opened.errors[:] = [error for error in opened.errors if "503" not in str(error)]

    for label in ("Pairs", "MyoLeg26", "MyoLeg80"):
        _chip(page, label).tap()
    assert _body_once_loaded(page) == "myoleg80"


def test_every_change_of_body_frees_the_last_ones_worlds(page):
    # The heap's size would not tell: it also grows when its free space is merely scattered.
    page.keyboard.press("n")
    alive = page.evaluate("""async () => {
      const { mujoco } = nakmuay.fighter.world, { MjData } = mujoco, made = new Set(), alive = [];
      const noted = (object) => (made.add(object), object);
      mujoco.MjData = new Proxy(MjData, { construct: (_, [model]) => noted(new MjData(noted(model))) });
      for (let i = 1; i <= 5; i++) {
        await nakmuay.bodies.pick(nakmuay.bodies.entries[i % 4].name);
        nakmuay.step(1);
        alive.push([...made].filter((object) => !object.isDeleted()).length);
      }
      mujoco.MjData = MjData;
      return alive;
    }""")
    page.keyboard.press("n")
    assert alive == [5] * 5, "one model, and two states each for him and for the brain panel's twin"
