import dataclasses
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from nakmuay import Bout
from nakmuay.export.film import RINGSIDE_DEG, bout_frames
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.staging import Camera, Frame, far_ropes


@pytest.fixture(scope="module")
def renderer():
    with ChromeRenderer(160, 120) as renderer:
        yield renderer


def kits(picture):
    """The columns of the pixels that are plainly red, and of those that are plainly blue."""
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    return (red > 2 * green + 50).nonzero()[1], (blue > red + green + 30).nonzero()[1]


def test_red_is_on_the_left_and_blue_on_the_right_whatever_their_bodies(renderer):
    bout = Bout(red_body="myoleg26")
    frame = Frame.of(bout.model, bout.data)
    np.testing.assert_array_equal(frame.blue.qpos[:3], bout.data.body("blue/pelvis").xpos)
    red, blue = kits(renderer.draw(frame, renderer.stage.ringside_cameras([frame], 4 / 3, 20, -90)[0]))
    assert min(len(red), len(blue)) > 30
    assert red.max() < 80 < blue.min()


def test_the_camera_keeps_both_in_view_as_they_circle_and_part(renderer):
    (start,) = bout_frames(Bout(), 0.02, 20)
    frames = []
    for turn in np.linspace(0, 5, 60):
        qpos = start.blue.qpos.copy()
        qpos[:2] = start.qpos[:2] + (1 + turn) * np.array([np.cos(turn), np.sin(turn)])
        frames.append(dataclasses.replace(start, blue=Frame(qpos)))
    cameras = renderer.stage.ringside_cameras(frames, 4 / 3, 20, RINGSIDE_DEG)
    for frame, camera in [*zip(frames, cameras, strict=True)][::11]:
        red, blue = kits(renderer.draw(frame, camera, glow=False))
        assert 0 < red.min() < blue.min() and red.max() < blue.max() < 159


def test_only_the_ropes_behind_them_are_drawn():
    assert set(far_ropes(Camera((0, 0, 1), 2.3, -90))) == {"ropes_0", "ropes_1", "ropes_2"}


def test_the_command_films_a_bout_and_still_scores_all_of_it(command, tmp_path):
    path = tmp_path / "bout.gif"
    flags = "--round-seconds", 1, "--film-seconds", 0.2, 0.4, "--size", 64, 48, "--film", path
    assert command("spar", *flags).out.endswith(f"The bout is a draw. The film is {path}.\n")
    with Image.open(path) as film:
        assert (film.size, film.n_frames) == ((64, 48), 4)
    path.write_bytes(b"mine")
    assert "--overwrite" in command("spar", *flags).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--bouts 4", "films none"),
        ("--film-seconds 2 1", "length in seconds"),
        ("--rounds 50", "length in seconds"),
    ],
)
def test_flags_that_disagree_are_refused(command, tmp_path, arguments, message):
    assert message in command("spar", "--film", tmp_path / "a.gif", *arguments.split()).err


def test_the_manuals_programs_run(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "films.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    code = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    exec(code.replace("span=(2, 5)", "span=(0, 0.1)"), names := {})
    assert (tmp_path / "bout.mp4").stat().st_size > 1000
    assert all(len(kit) > 500 for kit in kits(names["picture"]))
