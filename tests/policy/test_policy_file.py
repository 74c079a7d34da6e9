import dataclasses
import json

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from nakmuay import Fighter, InputError
from nakmuay.policy.file import encode_policy, find_policy, load_full_precision, load_policy, save_policy
from nakmuay.policy.network import Network
from nakmuay.policy.policy import Block


def test_saving_and_loading_changes_nothing(student, tmp_path):
    save_policy(student, tmp_path / "policy.safetensors")
    assert encode_policy(load_policy(tmp_path)) == encode_policy(student)


def test_of_the_networks_only_weight_matrices_are_half_precision():
    tensors = safetensors.numpy.load_file(find_policy(None))
    halved = {name for name, tensor in tensors.items() if tensor.dtype == np.float16}
    assert {name for name in halved if name.startswith(("actor", "critic"))} == {
        f"{network}.{layer}.weights" for network in ("actor", "critic") for layer in range(3)
    }
    assert sum(tensor.nbytes for name, tensor in tensors.items() if name.startswith("actor")) < 1.1e6


def test_the_full_precision_actor_rounds_to_the_shipped_one(student, stance, tmp_path):
    full = load_full_precision(find_policy(None))
    assert not np.array_equal(full.actor.layers[1][0], student.actor.layers[1][0])
    np.testing.assert_array_equal(full.actor.at_half_precision().layers[1][0], student.actor.layers[1][0])

    path = tmp_path / "policy.safetensors"
    save_policy(full, path, full_precision=True)
    save_policy(
        dataclasses.replace(student, actor=Network(tuple((2 * w, b) for w, b in full.actor.layers))), path
    )
    with pytest.raises(InputError, match="rounded from"):
        load_full_precision(path)


def test_a_policy_is_refused_for_another_body():
    with pytest.raises(InputError, match="for the 'myoleg26' body, not for 'servo'"):
        Fighter("myoleg26", body="servo")


def test_elu_and_held_neurons_worked_by_hand():
    hidden = (np.array([[1.0, -1.0]]), np.zeros(2))
    network = Network((hidden, (np.array([[1.0], [10.0]]), np.array([0.5]))))
    assert network(np.array([[2.0]]))[0, 0] == pytest.approx(2 + 10 * (np.exp(-2) - 1) + 0.5)
    assert network(np.array([[2.0]]), {1: np.array([np.nan, 0.25])})[0, 0] == pytest.approx(5.0)


def rewritten(path, change):
    source = find_policy("stance")
    with safetensors.safe_open(source, framework="numpy") as file:
        about = json.loads(file.metadata()["nakmuay"])
    tensors = {name: tensor.copy() for name, tensor in safetensors.numpy.load_file(source).items()}
    change(about, tensors)
    safetensors.numpy.save_file(tensors, path, {"nakmuay": json.dumps(about)})
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda about, _: about.update(format=3), "Upgrade"),
        (lambda about, _: about.update(buttons=["jab"]), "do not match"),
        (lambda about, _: about.pop("blocks"), "blocks is missing"),
        (lambda about, _: about["clips"][1].update(speeds=[]), "wrong shape"),
        (lambda about, _: about["settings"].update(blend_ticks=0), "blend_ticks"),
        (lambda about, _: about["settings"].pop("calm_ticks"), "lack calm_ticks"),
        (lambda _, tensors: tensors.pop("clip.stance"), "has no 'clip.stance'"),
        (lambda _, tensors: tensors.pop("actor.2.weights"), "does not end in 48"),
        (lambda _, tensors: tensors["actor.0.bias"].fill(np.nan), "not finite"),
    ],
)
def test_a_damaged_policy_is_refused_with_the_cause(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        Fighter(rewritten(tmp_path / "bad.safetensors", change))


@pytest.mark.parametrize("kept", [0, 5, 200, -100])
def test_a_cut_off_policy_is_refused(tmp_path, kept):
    path = tmp_path / "cut.safetensors"
    path.write_bytes(find_policy("stance").read_bytes()[:kept])
    with pytest.raises(InputError, match="cut off"):
        load_policy(path)


def test_a_missing_policy_lists_the_shipped_ones(tmp_path):
    with pytest.raises(InputError, match=r"no policy file.*servo.*stance"):
        load_policy(tmp_path / "nothing.safetensors")


def test_an_input_from_a_later_release_is_refused(stance):
    with pytest.raises(InputError, match="observes 'opponent'"):
        Fighter(dataclasses.replace(stance, blocks=(*stance.blocks, Block("opponent", 9))))


def test_the_users_own_run_comes_before_a_shipped_name(stance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_policy(dataclasses.replace(stance, seed=77), tmp_path / "stance" / "policy.safetensors")
    assert load_policy("stance").seed == 77
