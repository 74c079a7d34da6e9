"""Driving the page in a browser, paused and stepped by hand."""

from types import SimpleNamespace

PHONE = {"width": 390, "height": 760}
PATIENCE_MS = 180_000
# Drawing takes most of these tests' time, so it is off unless a test looks at the picture.
SWITCHABLE_DRAWING = """
for (const name of ["drawElements", "drawArrays"]) {
  const draw = WebGL2RenderingContext.prototype[name];
  WebGL2RenderingContext.prototype[name] = function (...args) { if (window.drawing) draw.apply(this, args); };
}"""
SEEDED = "let seed = 1234567; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"
TWO_FRAMES = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def open_page(browser, url, script):
    page = browser.new_page(viewport=PHONE, has_touch=True)
    page.set_default_timeout(PATIENCE_MS)
    opened = SimpleNamespace(page=page, requests=[], errors=[])
    page.on("request", lambda request: opened.requests.append(request.url))
    page.on("pageerror", lambda error: opened.errors.append(error))
    page.on("console", lambda message: message.type == "error" and opened.errors.append(message.text))
    page.add_init_script(script)
    page.goto(f"{url}?paused")
    page.locator("#progress").wait_for(state="hidden")
    return opened


def step(page, ticks):
    """Return the modes that he passes through."""
    return page.evaluate(f"Array.from({{length: {ticks}}}, () => (nakmuay.step(1), nakmuay.fighter.mode))")


def technique_button(page, name):
    """Turn to its page first, with one tap, if that is not the one that is shown."""
    button = page.locator(f'.technique[aria-label="{name}"]').first
    if not button.is_visible():
        kind = button.evaluate("(button) => button.parentElement.ariaLabel")
        page.get_by_role("radio", name=kind, exact=True).tap()
    return button


def throw(page, *names):
    for name in names:
        technique_button(page, name).tap()


def step_until(page, condition, most_ticks):
    """Return the modes that he passes through. `condition` is JavaScript, on `fighter` and `game`."""
    modes, reached = page.evaluate(f"""() => {{
      const {{ fighter, game }} = nakmuay, modes = [];
      do modes.push((nakmuay.step(1), fighter.mode));
      while (!({condition}) && modes.length < {most_ticks});
      return [modes, Boolean({condition})];
    }}""")
    assert reached, f"not within {most_ticks} ticks, the last in {modes[-1]}: {condition}"
    return modes


def control_state(page, field):
    return page.evaluate(f"nakmuay.fighter.controller.state.{field}")


def start_afresh(page):
    page.evaluate(f"""() => {{
      {SEEDED}
      window.drawing = false;
      nakmuay.game.choose({{ technique: nakmuay.fighter.techniques[0], surface: "air", height: "middle" }});
      nakmuay.view.orbit.goHome();
      nakmuay.game.spar(false, {{ red: null, blue: nakmuay.game.contenders[0], rounds: 1 }});
    }}""")


def on_screen(page, segment, fighter=0):
    return page.evaluate("(args) => nakmuay.view.onScreen(...args).toArray()", [segment, fighter])


def centre(control):
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, kind, *points, first_finger=0):
    """`points` are all the fingers that are down or, for "End", those that lift: with none, all lift."""
    if not hasattr(page, "devtools"):
        page.devtools = page.context.new_cdp_session(page)
    touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points, first_finger)]
    page.devtools.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    page.evaluate(TWO_FRAMES)
