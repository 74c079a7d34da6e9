"""Random input to the page in headless Chromium: errors, NaNs, and memory over time.

Usage: python benchmarks/page_soak.py [--minutes 10] [--seed 0] [--draw]. It needs `npm run build` in web/,
and Linux or macOS. It exits with 1 after an error, a NaN or a diverged world. The seed fixes the order of the
inputs, but not the ticks at which they arrive.
"""

import argparse
import json
import os
import random
import select
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nakmuay.export.server import PageServer
from nakmuay.export.site import Site
from nakmuay.policy.file import load_policy

WIDTH, HEIGHT = 360, 640
SAMPLES = 10
PATIENCE_S = 180
MEAN_WAIT_S = 0.1
FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
HELD_KEYS = (*(f"Key{letter}" for letter in "WASDQE"), "ShiftLeft", "ArrowUp", "ArrowLeft")
TAPPED_KEYS = (
    *(f"Key{letter}" for letter in "HBFGNXJKLU"),
    *(f"Digit{digit}" for digit in range(1, 10)),
    *("Space", "BracketLeft", "BracketRight"),
)
PAD_BUTTONS = (0, 1, 2, 3, 4, 5, 8, 12, 14)

# three.js still builds, uploads and frees everything. Software WebGL would leave little time for the rest.
NO_RASTERISING = """
for (const name of ["clear", "drawElements", "drawArrays"]) WebGL2RenderingContext.prototype[name] = () => {};
"""
BEFORE_LOADING = """
window.pad = { buttons: Array.from({ length: 16 }, () => ({ pressed: false })), axes: [0, 0, 0, 0] };
navigator.getGamepads = () => [pad];
// DevTools hears only of errors that were thrown, which a ResizeObserver's are not.
addEventListener("error", ({ error, message }) => error || console.error(message));
"""
WATCH = """async () => {
  while (!window.nakmuay) await new Promise((done) => setTimeout(done, 100));
  const { game, view } = nakmuay;
  window.seen = { NaNs: 0, diverged: 0, falls: 0, bodyChanges: 0, timesHidden: 0, ticksWhileHidden: 0 };
  const sound = (value) =>
    typeof value === "number" ? Number.isFinite(value) : Object.values(value ?? {}).every(
      (part) => typeof part === "string" || sound(part));
  let wasDown = false;
  game.on("tick", () => {
    const { world, controllers } = (game.match?.bout ?? game.fighter).arena, [{ state }] = controllers;
    const arrays = ["qpos", "qvel", "act", "ctrl"].map((name) => world.field(name));
    const played = [game.presses.card, game.round?.call, game.choice.at];
    const numbers = [arrays, state, played, game.clock.pace, view.orbit.camera.position];
    seen.NaNs += !sound(numbers) || document.body.textContent.includes("NaN");
    seen.diverged += world.diverged;
    seen.falls += state.down && !wasDown;
    seen.ticksWhileHidden += document.hidden;
    wasDown = state.down;
  });
  game.on("body", () => seen.bodyChanges++);
  document.addEventListener("visibilitychange", () => (seen.timesHidden += document.hidden));
}"""
# A point on one of the controls that match, scrolled into view. `share` chooses which, and then where.
POINT_ON = """(selector, share) => {
  const shown = [...document.querySelectorAll(selector)].filter((control) => control.checkVisibility());
  const control = shown[Math.floor(share * shown.length)];
  if (!control) return null;
  control.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { x, y, width, height } = control.getBoundingClientRect();
  return [x + width / 2, y + height * (0.2 + 0.6 * ((share * shown.length) % 1))];
}"""
# Memory depends on the body and the panel, so every sample is taken with the same ones.
SETTLE = """async () => {
  if (!document.getElementById("brain-panel").hidden) document.getElementById("brain").click();
  nakmuay.game.spar(false);
  await nakmuay.bodies.pick(nakmuay.bodies.entries[0].name);
  nakmuay.view.draw(0);
  const { memory, programs } = nakmuay.view.renderer.info;
  return {
    "simulated s": nakmuay.game.ticks * nakmuay.fighter.world.constants.tickSeconds,
    "body changes": seen.bodyChanges,
    "WASM MB": nakmuay.fighter.world.qpos.buffer.byteLength / 1e6,
    geometries: memory.geometries,
    textures: memory.textures,
    shaders: programs.length,
  };
}"""


class Tab:
    """A tab, by the DevTools protocol. Playwright will not do: it keeps every tab visible and in focus."""

    def __init__(self, browser: subprocess.Popen) -> None:
        self.errors, self.warnings = Counter[str](), Counter[str]()
        self._browser, self._unread, self._sent, self._address = browser, b"", 0, {}
        self.other_id, self.id = (
            self.send("Target.createTarget", url="about:blank")["targetId"] for _ in "ab"
        )
        self._address = self.send("Target.attachToTarget", targetId=self.id, flatten=True)
        for domain in ("Page", "Runtime", "Log"):
            self.send(f"{domain}.enable")

    def send(self, method: str, **params: Any) -> dict[str, Any]:
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": params} | self._address
        self._browser.stdin.write(json.dumps(request).encode() + b"\0")
        self._browser.stdin.flush()
        while (message := self._receive()).get("id") != self._sent:
            self._note(message.get("method"), message.get("params"))
        if failure := message.get("error") or message["result"].get("exceptionDetails"):
            raise RuntimeError(f"{method} failed: {failure}")
        return message["result"]

    def call(self, function: str, *args: Any) -> Any:
        expression = f"({function})(...{json.dumps(args)})"
        answer = self.send("Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
        return answer["result"].get("value")

    def _receive(self) -> dict[str, Any]:
        pipe = self._browser.stdout
        while b"\0" not in self._unread:
            if not (select.select([pipe], [], [], PATIENCE_S)[0] and (more := os.read(pipe.fileno(), 65536))):
                raise RuntimeError(f"The browser has stopped answering. Errors so far: {list(self.errors)}")
            self._unread += more
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)

    def _note(self, event: str | None, details: Any) -> None:
        if event == "Runtime.exceptionThrown":
            level, parts = "error", [details["exceptionDetails"].get("exception", {})]
        elif event == "Runtime.consoleAPICalled":
            level, parts = details["type"], details["args"]
        elif event == "Log.entryAdded":
            level, parts = details["entry"]["level"], [{"value": details["entry"]["text"]}]
        else:
            return
        if level in ("error", "warning"):
            text = " ".join(str(part.get("description", part.get("value"))) for part in parts)
            (self.errors if level == "error" else self.warnings)[text] += 1


class Player:
    """Keys and fingers stay down across other inputs, since it is overlaps that break things."""

    def __init__(self, tab: Tab, seed: int) -> None:
        self.tab, self.random = tab, random.Random(seed)
        self.made = Counter[str]()
        self._keys, self._fingers = set[str](), dict[int, dict[str, float]]()
        tab.send("Emulation.setTouchEmulationEnabled", enabled=True, maxTouchPoints=5)
        self._resize(WIDTH, HEIGHT)

    def act(self) -> None:
        weights = {
            self.cube: 6,
            self.button: 16,
            self.key: 14,
            self.held_key: 8,
            self.stick: 12,
            self.drag: 8,
            self.wheel: 2,
            self.gamepad: 5,
            self.body: 3,
            self.interlude: 2,
            self.hidden_tab: 1,
            self.turn_phone: 1,
            self.let_go: 4,
        }
        (action,) = self.random.choices(list(weights), list(weights.values()))
        action()
        self.made[action.__name__.replace("_", " ")] += 1
        time.sleep(self.random.expovariate(1 / MEAN_WAIT_S))

    def cube(self) -> None:
        self._tap("#cube")

    def button(self) -> None:
        groups = (
            ".technique",
            "#view",
            "#cancel, #again, #rematch",
            "#tabs label",
            "#aim label",
            "#spar, #glow, #brain, #reset",
            "#brain-panel .chip",
        )
        self._tap(self.random.choice(groups))

    def key(self) -> None:
        self._press(self.random.choice(TAPPED_KEYS))

    def held_key(self) -> None:
        key = self.random.choice(HELD_KEYS)
        self._send_key("Up" if key in self._keys else "Down", key)
        self._keys ^= {key}

    def stick(self) -> None:
        self._slide(1, self._point_on(self.random.choice(("#stick", "#stick", "#turning button"))), 40)

    def drag(self) -> None:
        """On him, on the raster or anywhere on the picture, with one of two fingers."""
        him = self.tab.call("() => nakmuay.view.onScreen('chest').toArray()")
        start = self.random.choice((him, self._point_on("#raster"), self._point_on("#view")))
        finger = self.random.choice((2, 3))
        self._slide(finger, start, 80)
        if self.random.random() < 0.7:
            self._lift(finger)

    def wheel(self) -> None:
        self._mouse("Wheel", HEIGHT / 4, WIDTH / 2, deltaX=0, deltaY=self.random.gauss(0, 400))

    def gamepad(self) -> None:
        axes = [self.random.uniform(-1, 1) for _ in range(4)]
        script = "(axes, index) => { pad.axes = axes; pad.buttons[index].pressed ^= true; }"
        self.tab.call(script, axes, self.random.choice(PAD_BUTTONS))

    def body(self) -> None:
        """Up to three picks in a row, so that some overtake others."""
        self._tap("#bodies label")
        for _ in range(self.random.randrange(3)):
            self._press("KeyV")

    def interlude(self) -> None:
        """A few inputs while paused, in slow motion or under the help."""
        key = self.random.choice(("KeyP", "KeyM", "Slash"))
        self._press(key)
        for action in self.random.choices((self.cube, self.key, self.drag, self.stick, self.body), k=4):
            action()
        self._press(key)

    def hidden_tab(self) -> None:
        """Half the time, with a body on its way."""
        if self.random.random() < 0.5:
            self._press("KeyV")
        self.tab.send("Target.activateTarget", targetId=self.tab.other_id)
        time.sleep(self.random.uniform(0.2, 3))
        self.tab.send("Target.activateTarget", targetId=self.tab.id)

    def turn_phone(self) -> None:
        self._resize(*self.random.choice(((WIDTH, HEIGHT), (HEIGHT, WIDTH))))

    def let_go(self) -> None:
        while self._keys:
            self._send_key("Up", self._keys.pop())
        for finger in list(self._fingers):
            self._lift(finger)
        self.tab.call("() => pad.axes.fill(0)")

    def _resize(self, width: int, height: int) -> None:
        self.tab.send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def _press(self, code: str) -> None:
        for kind in ("Down", "Up"):
            self._send_key(kind, code)

    def _send_key(self, kind: str, code: str) -> None:
        self.tab.send("Input.dispatchKeyEvent", type=f"key{kind}", code=code)

    def _mouse(self, kind: str, x: float, y: float, **details: Any) -> None:
        self.tab.send("Input.dispatchMouseEvent", type=f"mouse{kind}", x=x, y=y, **details)

    def _point_on(self, selector: str) -> list[float] | None:
        return self.tab.call(POINT_ON, selector, self.random.random())

    def _tap(self, selector: str) -> None:
        if point := self._point_on(selector):
            self._slide(4, point, 0)
            self._lift(4)

    def _slide(self, finger: int, start: list[float] | None, spread_px: float) -> None:
        right, down = (self.random.gauss(0, spread_px) for _ in "xy")
        if start is None:
            return
        self._lift(finger)
        x, y = start
        for kind, point in (("Start", {"x": x, "y": y}), ("Move", {"x": x + right, "y": y + down})):
            self._fingers[finger] = point | {"id": finger}
            self._touch(kind, list(self._fingers.values()))

    def _lift(self, finger: int) -> None:
        if finger in self._fingers:
            self._touch("End", [self._fingers.pop(finger)])

    def _touch(self, kind: str, points: list[dict[str, float]]) -> None:
        self.tab.send("Input.dispatchTouchEvent", type=f"touch{kind}", touchPoints=points)


@contextmanager
def new_tab(browser_path: str) -> Iterator[Tab]:
    # Chromium wants its pipes as descriptors 3 and 4, and has no sandbox for root.
    shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
    flags = [*FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [*shell, browser_path, *flags, f"--user-data-dir={profile}"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as browser:
            try:
                yield Tab(browser)
            finally:
                browser.terminate()


def sample_memory(player: Player) -> dict[str, float]:
    player.let_go()
    sample = player.tab.call(SETTLE)
    player.tab.send("HeapProfiler.collectGarbage")
    heap, dom = map(player.tab.send, ("Runtime.getHeapUsage", "Memory.getDOMCounters"))
    return sample | {
        "JS heap MB": heap["usedSize"] / 1e6,
        "buffers MB": heap["backingStorageSize"] / 1e6,
        "DOM nodes": dom["nodes"],
        "listeners": dom["jsEventListeners"],
    }


def soak(tab: Tab, url: str, minutes: float, seed: int, draw: bool) -> bool:
    """Print the report, and say whether the page came through."""
    errors, warnings = tab.errors, tab.warnings
    tab.send(
        "Page.addScriptToEvaluateOnNewDocument", source=BEFORE_LOADING + ("" if draw else NO_RASTERISING)
    )
    player = Player(tab, seed)
    tab.send("Page.navigate", url=url)
    tab.call(WATCH)

    samples, played_s = min(SAMPLES, max(round(2 * minutes), 1)), 0.0
    for index in range(samples + 1):
        began = time.monotonic()
        while played_s + time.monotonic() - began < 60 * minutes * index / samples:
            player.act()
        played_s += time.monotonic() - began
        row = {"minutes": played_s / 60, "inputs": player.made.total()} | sample_memory(player)
        if index == 0:
            print("  ".join(row))
        print("  ".join(f"{round(value, 1):{len(name)}g}" for name, value in row.items()), flush=True)

    seen = tab.call("() => ({ ...seen, framesDrawn: nakmuay.view.framesDrawn })")
    seen |= {"errors": errors.total(), "warnings": warnings.total()}
    for counts in (dict(player.made.most_common()), seen):
        print(", ".join(f"{name} {count}" for name, count in counts.items()))
    for text, count in (errors + warnings).items():
        print(f"{count} times: {text}")
    return not (errors or seen["NaNs"] or seen["diverged"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10, help="of input, not counting the samples")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--draw", action="store_true", help="rasterise too, which is slow without a GPU")
    options = parser.parse_args()
    names = (os.environ.get("NAKMUAY_BROWSER"), "chromium", "chromium-browser", "google-chrome")
    browser_path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if browser_path is None:
        parser.error("It needs Chromium or Chrome: install one, or give its path in NAKMUAY_BROWSER.")

    with PageServer(Site(load_policy()), 0) as server, new_tab(browser_path) as tab:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        survived = soak(tab, server.url, options.minutes, options.seed, options.draw)
        server.shutdown()
    sys.exit(0 if survived else 1)


if __name__ == "__main__":
    main()
