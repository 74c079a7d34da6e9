import dataclasses

import pytest
import safetensors
import safetensors.numpy

from nakmuay.policy.file import find_policy, load_policy, save_policy
from nakmuay.policy.policy import FIRST_BUTTON


@pytest.mark.parametrize(
    ("name", "walks"),
    [(name, True) for name in ("servo", "joint-muscles", "myoleg26", "myoleg80", "teacher-footwork")]
    + [(name, False) for name in ("stance", "teacher-balance", "teacher-hands", "teacher-legs")],
)
def test_a_shipped_policy_has_the_skills_of_all_its_training(name, walks):
    policy = load_policy(name)
    assert policy.skills == (
        "stance",
        *["footwork"] * walks,
        *policy.buttons,
        *["rising"] * (name in ("servo", "joint-muscles", "myoleg26", "myoleg80")),
    )


def test_a_format_1_run_keeps_inherited_skills_but_not_a_button_that_was_never_pressed(tmp_path):
    with safetensors.safe_open(find_policy("first-student"), framework="numpy") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load_file(find_policy("first-student"))
    tensors["actor.0.weights"][-1] = 0
    safetensors.numpy.save_file(tensors, tmp_path / "policy.safetensors", metadata)
    assert load_policy(tmp_path).skills == ("stance", "footwork", *load_policy("first-student").buttons[:-1])


def test_a_new_file_says_its_skills_and_provenance(student, tmp_path):
    told = dataclasses.replace(
        student, skills=("stance", "jab"), provenance={"seed": 3, "inputs": {"a": "b"}}
    )
    save_policy(told, tmp_path / "policy.safetensors")
    loaded = load_policy(tmp_path)
    assert (loaded.skills, loaded.provenance) == (told.skills, told.provenance)


def test_a_skill_goes_with_its_clip(student):
    assert dataclasses.replace(student, clips=student.clips[:FIRST_BUTTON]).with_skills("jab").skills == (
        "stance",
        "footwork",
        "rising",
    )
