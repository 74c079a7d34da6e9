import dataclasses
import shutil
import time

import pytest

from nakmuay import InputError
from nakmuay.learn.parallel.jobs import Job, share_out
from nakmuay.learn.pipeline import retrain
from nakmuay.learn.stages import load_stages, shipped_mismatch
from nakmuay.motion.technique import technique_path
from nakmuay.policy import file as policy_file
from nakmuay.policy.file import load_policy, save_policy
from nakmuay.sparring import file as tactics_file
from support.tiny_run import FORMAT_1, RECIPE, contents, no_pictures, signal_at, write_recipe  # noqa: F401

WITHOUT_PROVENANCE = {
    "stance", "teacher-balance", "teacher-footwork", "teacher-hands", "teacher-legs", "first-student",
}  # fmt: skip
"""These were trained before policies recorded what made them. Take a name off when it is retrained."""

PIPELINE = """
[stages.student]
kind = "distill"
ships = "tiny-student"
teachers = ["left", "right"]
start_from = "left"
total_steps = 64
worlds = 4
horizon = 8
batch = 32
updates = 2
memory = 100

[stages.rough]
extends = "tiny.toml"

[stages.left]
extends = "tiny.toml"
ships = "tiny-left"
start_from = "rough"

[stages.right]
extends = "tiny.toml"
seed = 1
"""


def lay_out(folder, text=PIPELINE):
    shutil.copytree(FORMAT_1, folder / "start")
    write_recipe(folder, dataclasses.replace(RECIPE, start_from="start", total_steps=64))
    (folder / "pipeline.toml").write_text(text)
    return folder / "pipeline.toml"


@pytest.fixture
def pipeline(tmp_path):
    return lay_out(tmp_path)


def trained(out, *arguments, **options):
    """The stages that were run."""
    outcomes = retrain(out, *arguments, **{"threads": 1} | options)
    return [name for name, outcome in outcomes.items() if not outcome.unchanged]


def change(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def policies(out):
    return {path.parent.name: path.read_bytes() for path in out.glob("*/policy.safetensors")}


def test_every_shipped_policy_is_what_the_shipped_pipeline_makes():
    stages = load_stages()
    shipping = {name: stage.ships for name, stage in stages.items() if stage.ships}
    assert sorted(shipping.values()) == sorted(policy_file.shipped_names() + tactics_file.shipped_names())
    assert {
        name for name in policy_file.shipped_names() if not load_policy(name).provenance
    } == WITHOUT_PROVENANCE
    for name, policy in shipping.items():
        assert policy in WITHOUT_PROVENANCE or shipped_mismatch(stages, name) is None
    # Nothing may start from a shipped policy, or the pipeline would not make them from nothing.
    assert [
        name
        for name, stage in stages.items()
        if getattr(stage.recipe, "start_from", None) not in (None, *stage.needs.values())
    ] == []


@pytest.mark.slow
def test_only_changed_stages_and_those_that_need_them_run_again(pipeline, tmp_path):
    out = tmp_path / "out"
    assert trained(out, pipeline, only=["left"]) == ["rough", "left"]
    assert trained(out) == ["right", "student"]
    before = contents(out)
    change(pipeline, "seed = 1", "seed = 1  # A remark.\ndescription = 'Another.'")
    assert trained(out) == [] and contents(out) == before
    change(pipeline, "seed = 1", "seed = 2")
    assert trained(out) == ["right", "student"]
    assert load_policy(out / "right").seed == 2
    change(pipeline, "[stages.rough]", "[stages.rough]\nppo.clip = 0.1\ntask.shove_newtons = [0, 9]")
    assert trained(out) == ["rough", "left", "student"]
    save_policy(dataclasses.replace(load_policy(FORMAT_1), seed=7), tmp_path / "start" / "policy.safetensors")
    assert trained(out) == ["rough", "left", "right", "student"]
    assert trained(shutil.move(out, tmp_path / "moved")) == []


def test_a_stopped_pipeline_carries_on_to_the_same_files_as_in_any_other_folder(
    command, pipeline, tmp_path, monkeypatch
):
    trained(tmp_path / "elsewhere" / "x", lay_out(tmp_path / "elsewhere"), seed=3)
    arguments = ("retrain", "--out", tmp_path / "out", "--threads", 1)
    signal_at(monkeypatch, 7)
    stopped = command(*arguments, pipeline, "--seed", 3)
    assert stopped.status == 130 and "Run the same command" in stopped.out
    assert load_policy(tmp_path / "out" / "student").steps == 32
    assert "seed was 3, not 4" in command(*arguments, "--seed", 4).err
    assert "pipeline was" in command(*arguments, tmp_path / "elsewhere" / "pipeline.toml").err
    assert command(*arguments).out.count("unchanged") == 3
    assert policies(tmp_path / "out") == policies(tmp_path / "elsewhere" / "x")


def test_a_run_that_the_user_made_or_changed_is_neither_replaced_nor_adopted(command, pipeline, tmp_path):
    out = tmp_path / "out"
    assert command("train", tmp_path / "tiny.toml", "--out", out / "rough", "--threads", 1).status == 0
    before = contents(out)
    with pytest.raises(InputError, match=r"did not write .*rough"):
        trained(out, pipeline)
    assert contents(out) == before
    assert len(trained(out, pipeline, overwrite=True)) == 4
    shutil.copy(FORMAT_1 / "policy.safetensors", out / "student")
    with pytest.raises(InputError, match="someone has changed"):
        trained(out)
    assert trained(out, overwrite=True) == ["student"]


@pytest.fixture
def shipped(pipeline, tmp_path, monkeypatch):
    """The tiny pipeline, with a technique, run and committed in a repository of its own."""
    shutil.copy(technique_path("jab"), tmp_path)
    change(pipeline, "seed = 1", "seed = 1\ntechniques = ['jab.toml']\ntask.technique_share = 0.5")
    trained(tmp_path / "out", pipeline)
    folder = shutil.copytree(policy_file.SHIPPED, tmp_path / "shipped")
    monkeypatch.setattr(policy_file, "SHIPPED", folder)
    for stage in ("left", "student"):
        shutil.copy(tmp_path / "out" / stage / "policy.safetensors", folder / f"tiny-{stage}.safetensors")
    return folder


def test_the_check_of_shipped_policies_sees_every_kind_of_drift(shipped, pipeline, tmp_path):
    def mismatch():
        return shipped_mismatch(load_stages(pipeline), "student")

    jab = tmp_path / "jab.toml"
    jab.write_bytes(b"# A remark.\r\n" + jab.read_bytes().replace(b"\n", b"\r\n"))
    assert mismatch() is None
    for file, old, new, cause in (
        (pipeline, "updates = 2", "updates = 3", "student was made with other values of updates"),
        (pipeline, "seed = 1", "seed = 2", "right was made with other values of seed"),
        (pipeline, "[stages.rough]", "[stages.rough]\nppo.clip = 0.1", "rough was made with other values"),
        (pipeline, 'start_from = "rough"', 'start_from = "start"', "left was made from another"),
        (jab, "radius = ", "radius = 1e-1 #", "right was made from another"),
    ):
        change(file, old, new)
        assert cause in mismatch()
        change(file, new, old)
    left = shipped / "tiny-left.safetensors"
    save_policy(dataclasses.replace(load_policy(left), steps=65), left)
    assert mismatch() == "student was made from another left"
    trained(tmp_path / "out", pipeline, steps=1, only=["left"])
    shutil.copy(tmp_path / "out" / "trial-1" / "left" / "policy.safetensors", left)
    assert "no record of a finished run" in shipped_mismatch(load_stages(pipeline), "left")


def test_a_shipped_policy_stands_in_for_its_stage_and_all_before_it(shipped, pipeline, tmp_path):
    assert trained(tmp_path / "new", pipeline, reuse_shipped=True, only=["student"]) == ["right", "student"]
    assert set(policies(tmp_path / "new")) == {"right", "student"}
    shutil.copy(tmp_path / "new" / "student" / "policy.safetensors", shipped / "tiny-student.safetensors")
    assert shipped_mismatch(load_stages(pipeline), "student") is None
    assert trained(tmp_path / "newer", pipeline, reuse_shipped=True) == []
    change(pipeline, "[stages.rough]", "[stages.rough]\nseed = 5")
    assert trained(tmp_path / "new", reuse_shipped=True) == ["rough", "left", "student"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "distill"', 'kind = "distil"', "stage student: Unknown kind"),
        ('start_from = "rough"', 'start_from = "ruogh"', "stage left: There is no policy file at ruogh"),
        ("[stages.rough]", "[stages.rough]\nstart_from = 'student'", "need each other"),
        ("[stages.rough]", '[stages."../rough"]', "usable as a folder's"),
        ("[stages.rough]", "[stage.rough]", "Did you mean 'stages'"),
        ('teachers = ["left", "right"]', "", "stage student: Name at least one teacher"),
        ("seed = 1", "techniques = ['jab']", "stage right: .*technique_share is 0"),
        ("seed = 1", "techniques = ['tiny.toml']", "stage right: .*tiny.toml: Unknown field"),
        ("memory = 100", "memory = 100_000_000_000", "GB of memory"),
    ],
)
def test_a_mistake_in_any_stage_is_named_before_the_first_is_run(pipeline, tmp_path, old, new, message):
    change(pipeline, old, new)
    with pytest.raises(InputError, match=message):
        trained(tmp_path / "out", pipeline)
    assert not (tmp_path / "out").exists()


def test_ready_jobs_share_the_free_cores_and_one_has_the_gpu():
    jobs = {name: Job(time.sleep, gpu=name in "xy") for name in "abcxy"}
    assert share_out(2, {}, ["a"], jobs) == {"a": 2}
    assert share_out(2, {}, ["a", "b", "c"], jobs) == {"a": 1, "b": 1}
    assert share_out(8, {"a": 3}, ["b", "c"], jobs) == {"b": 3, "c": 2}
    assert share_out(2, {"a": 2}, ["b"], jobs) == {}
    assert share_out(4, {"y": 1}, ["x", "a"], jobs) == {"a": 3}


@pytest.mark.slow
def test_stages_side_by_side_give_the_same_policies_as_in_turn(pipeline, tmp_path):
    started = []
    retrain(tmp_path / "shared", pipeline, threads=2, announce=started.append)
    assert started[:2] == ["Starting rough", "Starting right"]
    trained(tmp_path / "in-turn", pipeline)
    assert policies(tmp_path / "shared") == policies(tmp_path / "in-turn")
