"""The recorder, the renderer, and both commands from end to end."""

import dataclasses
import html
import itertools
import json
import os
import re
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

from nakmuay import Fighter, InputError
from nakmuay.body.look import PARTS, Loft
from nakmuay.brain import record as recorder
from nakmuay.brain.analysis.silence import STUDIES, Study
from nakmuay.brain.events import fork, plan_events
from nakmuay.brain.recording import LEAD_TICKS, load_recording
from nakmuay.brain.report import replay
from nakmuay.brain.report.film import body_size, film_pictures
from nakmuay.cli.main import main
from nakmuay.control.command import Command
from nakmuay.destination import OutFolder
from nakmuay.learn.assemble import with_clips
from nakmuay.measure.trial import Trial
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique
from nakmuay.policy.file import save_policy
from nakmuay.policy.network import Network
from nakmuay.render.chrome import ChromeRenderer
from nakmuay.render.mesh import loft_mesh, part_mesh
from nakmuay.render.staging import Camera, Frame
from nakmuay.render.video import encode_video

ODD_NAME = "</script><b>$\\x{$ {{data}}"


@pytest.fixture(scope="module")
def policy(stance):
    jab = solve(load_technique("jab")).clip()
    odd = dataclasses.replace(jab, info=dataclasses.replace(jab.info, name=ODD_NAME))
    return with_clips(stance, [*stance.clips, jab, odd])


@pytest.fixture(scope="module")
def policy_path(policy, tmp_path_factory):
    path = tmp_path_factory.mktemp("policy") / "two.safetensors"
    save_policy(policy, path)
    return path


@pytest.fixture(scope="module")
def out(policy_path, tmp_path_factory):
    folder = tmp_path_factory.mktemp("brain")
    (folder / "notes.txt").write_text("mine")
    earlier = {folder / name: b"from an earlier run" for name in ("brain-silencing.png", "brain-film.mp4")}
    OutFolder(folder, "brain", []).write(earlier)
    flags = ["--takes", "1", "--silencing", "none", "--threads", "1"]
    assert main(["brain", str(policy_path), "--out", str(folder), *flags]) == 0
    return folder


@pytest.fixture(scope="module")
def recording(out):
    return load_recording(out / "brain-recording.npz")


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def renderer():
    try:
        with ChromeRenderer(*body_size(90)) as opened:
            yield opened
    except InputError as error:
        require(False, str(error))


def test_a_fork_goes_on_exactly_as_its_source(policy):
    source = Trial(policy, 2, threads=1).arena
    source.command(source.worlds.everyone, Command(2, 1.5))
    source.shove(np.array([[0, 50, 0], [80, 0, 0]]))
    copy = fork(source, np.array([1, 1, 0]), 1)
    assert (copy.controller.observation() == source.controller.observation()[[1, 1, 0]]).all()
    for _, arena in itertools.product(range(20), (source, copy)):
        arena.step(np.zeros((arena.worlds.count, 48)))
    assert (copy.worlds.qpos == source.worlds.qpos[[1, 1, 0]]).all()
    assert copy.controller.scorer.result(0) == source.controller.scorer.result(1)


def test_the_first_tick_sees_the_press_before_the_body_moves(recording):
    quiet, jab, step = recording.stance, recording.segments[6], 10 * LEAD_TICKS
    assert (jab.pose[: step + 1] == quiet.pose[: step + 1]).all()
    assert (jab.inputs[:, :LEAD_TICKS] == quiet.inputs[:, :LEAD_TICKS]).all()
    assert (jab.inputs[:, LEAD_TICKS] != quiet.inputs[:, LEAD_TICKS]).any()
    assert jab.torque_nm.shape == (1, 10 * len(jab.seconds), 48)


def test_resting_levels_agree_with_the_fighters(policy, recording):
    ours = recording.stance.neurons["actor_2"].astype(float).mean(axis=(0, 1))
    assert np.abs(ours - Fighter(policy).quiet_levels()[1]).mean() < 0.05


def test_the_knockdown_is_raised_until_he_falls(stance, monkeypatch):
    monkeypatch.setattr(recorder, "KNOCKDOWN_GROWTH", 30)
    gentle = dataclasses.replace(plan_events(stance, ())[-1], newtons=50)
    recording = recorder.record(stance, "stance", [gentle], 1, threads=1)
    assert recording.knockdown_tries_n == (50, 1500)
    assert recording.segments[0].fell.all()


def test_the_report_is_whole_and_keeps_names_as_text(out):
    results = json.loads((out / "results.json").read_text(), parse_constant=pytest.fail)
    assert results["similarity"]["names"][-1] == ODD_NAME
    assert np.shape(results["similarity"]["matrix"]) == (6, 6)
    page = (out / "index.html").read_text("utf-8")
    assert ODD_NAME not in page and html.escape(ODD_NAME) in page
    assert all(
        address.startswith(("data:", "#")) for address in re.findall(r'(?:src|srcset|href)="(.{5})', page)
    )


def test_an_earlier_film_and_chart_go_and_the_users_files_stay(out):
    assert (out / "notes.txt").read_text() == "mine"
    assert not (out / "brain-silencing.png").exists() and not (out / "brain-film.mp4").exists()


@pytest.mark.slow
def test_a_tiny_deep_network_with_no_buttons_is_silenced_on_the_shoves(
    stance, tmp_path, command, monkeypatch
):
    def network(*sizes):
        shapes = itertools.pairwise((len(stance.mean), *sizes))
        return Network(tuple((np.zeros(shape), np.zeros(shape[1])) for shape in shapes))

    save_policy(dataclasses.replace(stance, actor=network(5, 4, 3, 48), critic=network(1)), tmp_path / "p")
    flags = ("--takes", 1, "--silencing", "full", "--threads", 1)
    monkeypatch.setitem(STUDIES, "full", Study("full", 1, 1))
    monkeypatch.setattr(replay, "BUILT", tmp_path / "never built")
    for name in ("results.json", "brain-film.mp4"):
        (tmp_path / name).write_text("mine")
    done = command("brain", tmp_path / "p", "--out", tmp_path, "--overwrite", *flags)
    assert done.status == 0 and done.err.startswith("The report will have no replay")
    assert not (tmp_path / "brain-film.mp4").exists()
    results = json.loads((tmp_path / "results.json").read_text(), parse_constant=pytest.fail)
    assert list(results["layers"]) == ["actor_1", "actor_2", "actor_3"]
    study = results["silencing"]
    assert (study["counts"], study["trials"], study["pooled"]["floor"]["miss_cm"]) == ([3], 28, None)
    assert (tmp_path / "brain-crossed.png").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["brain", "--techniques", "jab,crosss"], "Unknown technique 'crosss'"),
        (["brain", "--film", "--segment", "shove"], "shove_front"),
        (["brain", "--takes", "0"], "takes must be from 1"),
        (["brain", "--layer", "3"], "layer must be from 1 to 2"),
        (["brain", "--lit", "nan"], "lit must be a finite number"),
        (["film", "--do", "jabb"], "Did you mean 'jab'"),
        (["film", "--do", "jab", "--size", "0", "0"], "width must be from 16"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(arguments, message, policy_path, tmp_path, command):
    chosen = ["--policy", policy_path] if arguments[0] == "film" else [policy_path]
    result = command(arguments[0], *chosen, *arguments[1:], "--out", tmp_path / "out.gif")
    assert result.status == 1
    assert message in result.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["index.html", "brain-lit.png", "brain-recording.npz", "brain-film.mp4"])
def test_someone_elses_files_are_not_replaced(name, tmp_path, command):
    (tmp_path / name).write_text("mine")
    assert "--overwrite" in command("brain", "stance", "--out", tmp_path).err
    assert "is a file" in command("brain", "stance", "--out", tmp_path / name).err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_the_policy_is_not_replaced_even_when_asked(stance, tmp_path, command):
    save_policy(stance, tmp_path / "results.json")
    assert "is an input" in command("brain", tmp_path / "results.json", "--out", tmp_path, "--overwrite").err


@pytest.mark.skipif(sys.platform != "linux", reason="The advice differs elsewhere.")
def test_without_opengl_the_package_is_named_and_jax_is_never_loaded(tmp_path):
    program = (
        "import sys; sys.modules['OpenGL'] = None; from nakmuay.cli.main import main\n"
        "assert main(['brain', 'stance', '--film', '--out', 'out']) == 1 and 'jax' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "libosmesa6" in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_loft_is_closed_and_faces_outwards():
    mesh = loft_mesh(Loft(((0, 0, 0, 0, 0), (0, 1, 2, 0, 0), (3, 1, 2, 0, 0), (3, 0, 0, 0, 0))), 256)
    assert np.linalg.det(mesh.vertices[mesh.triangles]).sum() / 6 == pytest.approx(6 * np.pi, rel=1e-3)
    assert all(np.isfinite(part_mesh(part).normals).all() for part in PARTS)


def test_effort_glows_yellow(renderer, recording):
    pose = recording.stance.pose[0]
    plain, lit = (renderer.draw(Frame(pose, effort=np.full(48, share)), Camera()) for share in (0, 1))
    red, green, blue = (lit.astype(float) - plain).mean(axis=(0, 1))
    assert (plain.max(axis=2) > 150).mean() > 0.02
    assert min(red, green) > blue + 3


def test_the_film_runs_at_sixty_frames_a_second(renderer, recording, tmp_path):
    pictures = film_pictures(recording, recording.segments[1:2], "actor_2", 3, renderer)
    film = tmp_path / "film.mp4"
    film.write_bytes(encode_video(film, itertools.islice(pictures, 4), 1))
    about, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "film.mp4"))
    assert (about["fps"], about["size"], len(frames)) == (60, (160, 90), 4)


def test_the_film_command_writes_a_gif(renderer, policy_path, tmp_path, command):
    flags = ("--on", "bag", "--size", 64, 48, "--threads", 1, "--out", tmp_path / "a.gif")
    assert command("film", "--do", "jab", "--policy", policy_path, *flags).status == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.size == (64, 48)
        assert gif.n_frames > 30
