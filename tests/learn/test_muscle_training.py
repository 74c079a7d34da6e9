import dataclasses
import json

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter, InputError, schema
from nakmuay.body.muscles import musculature
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.command import Command
from nakmuay.control.drive import EXCITATION_AN_ACTION
from nakmuay.control.strike import StrikeResult
from nakmuay.learn.algorithms.distill import Distiller
from nakmuay.learn.algorithms.faculty import Faculty
from nakmuay.learn.assemble import starting_policy, starting_student
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.learn.recipe import Distillation, Recipe, load_recipe
from nakmuay.learn.resting import reference_torque
from nakmuay.learn.run.trainer import Trainer
from nakmuay.measure.muscles import Standing, seconds_to_fold
from nakmuay.motion.clip import COLUMNS
from nakmuay.policy.file import load_policy, save_policy
from nakmuay.studies import experiment
from nakmuay.task.config import TaskConfig
from nakmuay.task.environment import Environment
from nakmuay.task.rewards import reward_terms


@pytest.fixture(scope="module")
def recipe():
    shipped = load_recipe("direct-stance")
    small = dataclasses.replace(shipped.ppo, worlds=8, horizon=8, minibatches=1)
    return dataclasses.replace(shipped, body="myoleg26", ppo=small, hidden=(32, 32))


@pytest.fixture(scope="module")
def direct(recipe):
    return starting_policy(recipe)


def with_drive(policy, **changes):
    return dataclasses.replace(policy, drive=dataclasses.replace(policy.drive, **changes))


def test_a_direct_action_is_an_excitation_and_survives_the_file(direct, tmp_path):
    save_policy(with_drive(direct, reflex_gain=0), tmp_path / "direct.safetensors")
    fighter = Fighter(tmp_path / "direct.safetensors", "myoleg26")
    action = np.zeros(len(musculature("myoleg26").names))
    action[:2] = 5, -5
    fighter.step(8, action)
    assert fighter.data.ctrl[:2] == pytest.approx([1, 0])
    assert fighter.data.ctrl[2:] == pytest.approx(direct.drive.resting[2:])


def test_resting_excitations_give_the_stances_torques_and_the_reflex_holds_him_up(direct):
    def torque_error_nm(policy):
        fighter = Fighter(policy, "myoleg26")
        mujoco.mj_forward(fighter.model, fighter.data)
        return np.abs(fighter.data.qfrc_actuator[6:54] - reference_torque(fighter.controller.state)).max()

    assert torque_error_nm(direct) < 0.5 * torque_error_nm(
        with_drive(direct, resting=(0.5,) * direct.actions)
    )
    assert seconds_to_fold(direct, 2) > 1.3 * seconds_to_fold(with_drive(direct, reflex_gain=0), 2)


def test_direct_drive_defaults_to_relaxed_arms_a_reflex_and_no_filter(recipe, direct):
    assert recipe.drive == DriveConfig("direct")
    in_arms = np.isin(direct.drive.action_regions("myoleg26"), "arms")
    assert np.array(direct.drive.resting)[in_arms].mean() < 0.15
    assert (direct.drive.reflex_gain, direct.settings.action_filter) == (3, 1)


def test_a_run_keeps_the_reflex_of_the_policy_that_it_starts_from(recipe, direct, tmp_path):
    save_policy(with_drive(direct, reflex_gain=0), path := tmp_path / "direct.safetensors")
    assert starting_policy(dataclasses.replace(recipe, start_from=str(path))).drive.reflex_gain == 0


@pytest.mark.parametrize(("body", "refitted"), [("myoleg26", False), ("servo", True)])
def test_a_run_keeps_the_fibres_of_a_policy_from_the_same_body(body, refitted, tmp_path):
    save_policy(dataclasses.replace(load_policy("stance"), body=body), path := tmp_path / "old.safetensors")
    drive = starting_policy(Recipe(body="myoleg26", start_from=str(path))).drive
    assert (drive.refitted_fibres, drive.glides) == (refitted, refitted)


def test_a_tutored_run_resumes_exactly(recipe, direct):
    trainer, resumed = Trainer(recipe, direct, 1), Trainer(recipe, direct, 1)
    trainer.iterate()
    resumed.restore(*trainer.snapshot())
    assert trainer.iterate()["reward"] == resumed.iterate()["reward"]
    np.testing.assert_array_equal(trainer.policy.actor.layers[-1][0], resumed.policy.actor.layers[-1][0])


def test_a_tutor_draws_his_muscles_towards_the_labels(recipe, direct):
    tutor = dataclasses.replace(recipe.tutor, weight=10.0)
    trainer = Trainer(dataclasses.replace(recipe, tutor=tutor), direct, 1)
    for _ in range(25):
        trainer.iterate()
    action, label = trainer.policy.act(trainer.environment.observation()), trainer.tutor.label()
    learning = np.isin(direct.drive.action_regions("myoleg26"), recipe.ppo.learning_regions(throwing=False))
    assert np.square(action - label)[:, learning].mean() < 0.9 * np.square(label)[:, learning].mean()
    assert not trainer.tutor.weights(tutor.fade_steps).any()


def test_hindsight_moves_a_reflex_s_set_point_as_it_would_a_servo_s_target(direct):
    fighter, elbow = Fighter(direct), HINGE_NAMES.index("left_elbow")
    drive, state = fighter.controller.drive, fighter.controller.state
    before = drive.reflex()
    state.reference[0, COLUMNS["angles"].start + elbow] += 0.1
    change = EXCITATION_AN_ACTION * 0.1 * drive.actions_to_turn()[elbow]
    assert np.count_nonzero(change) == 2
    np.testing.assert_allclose(drive.reflex()[0] - before[0], change, atol=1e-9)


def test_the_tutor_shows_the_arms_a_punch(recipe, direct, tmp_path):
    save_policy(direct, tmp_path / "stance.safetensors")
    punches = dataclasses.replace(
        load_recipe("direct-punches"), body="myoleg26", ppo=recipe.ppo, techniques=("jab",),
        start_from=str(tmp_path / "stance.safetensors"),
    )  # fmt: skip
    trainer = Trainer(punches, starting_policy(punches), 1)
    arena, extensor = (
        trainer.environment.arena,
        musculature("myoleg26").names.index("left_elbow_minus"),
    )
    arena.stand(arena.worlds.everyone, [np.zeros(recipe.ppo.worlds)])
    resting = trainer.tutor.label()[0, extensor]
    arena.command(arena.worlds.everyone, Command(2, 1.44))
    labels = []
    for _ in range(10):
        labels.append(trainer.tutor.label())
        arena.step(labels[-1])
    assert np.max(labels, axis=0)[0, extensor] > resting + 1
    assert trainer.iterate()["speed_bar"] == 0.4


def test_a_direct_student_learns_the_excitations_of_an_allocated_teacher():
    recipe = Distillation(
        teachers=("myoleg26",), direct=True, hidden=(32, 32), worlds=8, horizon=8, memory=2000, batch=64
    )
    faculty = Faculty([load_policy("myoleg26")])
    student = starting_student(recipe, faculty)
    assert (student.actions, student.drive.direct, student.rising) == (106, True, None)
    distiller, resumed = Distiller(student, faculty, recipe, 1), Distiller(student, faculty, recipe, 1)
    first = distiller.iterate()["imitation_loss"]
    resumed.restore(*distiller.snapshot())
    assert distiller.iterate()["reward"] == resumed.iterate()["reward"]
    assert np.isfinite(first)
    assert distiller.policy.actor.layers[-1][0].any()


@pytest.mark.parametrize("teachers", [("servo",), ("myoleg26", "myoleg26")])
def test_a_direct_student_needs_one_teacher_with_muscles(teachers):
    with pytest.raises(InputError, match="one teacher, with muscles"):
        starting_student(Distillation(teachers=teachers, direct=True), Faculty([*map(load_policy, teachers)]))


@pytest.mark.parametrize("gets_up", [True, False])
def test_a_student_gets_up_only_if_his_task_lets_him(student, gets_up):
    recipe = Distillation(teachers=("servo",), hidden=(8, 8), task=TaskConfig(gets_up=gets_up))
    assert (starting_student(recipe, Faculty([student])).rising is not None) == gets_up


def test_effort_costs_as_the_cube_of_activation():
    fighter = Fighter(body="joint-muscles")
    controller = fighter.controller
    fighter.data.act[:] = 0.5
    terms = reward_terms(controller, controller.senses.soles_world, controller.state.correction)
    assert terms["effort"][0] == pytest.approx(0.125)


def test_co_contraction_costs_only_where_muscles_oppose_each_other():
    fighter = Fighter(body="joint-muscles")
    controller = fighter.controller

    def cost(plus, minus):
        fighter.data.act[0::2], fighter.data.act[1::2] = plus, minus
        terms = reward_terms(controller, controller.senses.soles_world, controller.state.correction)
        return terms["co_contraction"][0]

    assert cost(1, 0) == 0
    assert 0 < cost(1, 0.02) == pytest.approx(cost(1, 0.04) / 2)
    assert cost(1, 1) == 1


def test_resting_on_a_limit_costs_in_proportion(fighter):
    def crowding(knee_deg):
        fighter.data.joint("right_knee").qpos = np.radians(knee_deg)
        controller = fighter.controller
        return reward_terms(controller, controller.senses.soles_world, controller.state.correction)[
            "joint_limits"
        ][0]

    usual = crowding(40)
    assert [crowding(angle) - usual for angle in (11, 5, 0)] == pytest.approx([0, 0.5, 1])


def test_the_speed_bar_rises_only_when_it_is_cleared(student):
    coach = Environment(student, TaskConfig(technique_share=1, first_speed_bar=0.4), 1, 0, 1).coach
    jab = 2 + student.buttons.index("jab")
    for speed, bar in ((1.3, 0.4), (1.5, 0.45)):
        for _ in range(200):
            coach.raise_bar(StrikeResult("jab", False, 0.02, speed, speed, 0), jab)
        assert coach.speed_bar[0] == pytest.approx(bar)


@pytest.mark.slow
def test_a_recipe_sets_the_body_the_lag_and_a_weak_muscle(command, tmp_path):
    path = tmp_path / "injured.toml"
    path.write_text(
        'body = "myoleg26"\nstart_from = "stance"\n[drive]\nfilter_seconds = 0.08\n'
        "strengths = { left_soleus = 0.5 }\n[ppo]\nworlds = 4\nminibatches = 1\nepochs = 1\n"
    )
    assert command("train", path, "--out", tmp_path / "run", "--steps", 1).status == 0
    assert command("train", path, "--out", tmp_path / "run", "--steps", 100, "--resume").status == 0
    fighter = Fighter(tmp_path / "run", "myoleg26")
    left, right = (fighter.model.actuator(f"{side}_soleus").gainprm[2] for side in ("left", "right"))
    assert left == right / 2
    assert fighter.policy.settings.action_filter == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('[drive]\nkind = "direct"', "needs a body with muscles"),
        ('body = "myoleg26"\n[task]\nphysics_hz = 100', "250 or more"),
        ('body = "myoleg26"\n[tutor]\npolicy = "stance"', "direct"),
        ('body = "myoleg26"\n[drive.strengths]\nleft_vaslat = 0.5', "left_vasti"),
        ('body = "myoleg26"\nstart_from = "myoleg26"\n[drive]\nkind = "direct"', "joint targets"),
    ],
)
def test_a_recipe_that_cannot_work_says_why(tmp_path, text, named):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=named):
        starting_policy(load_recipe(tmp_path / "bad.toml"))


@pytest.mark.slow
def test_the_experiment_reports_an_unsolved_run_as_such(command, tmp_path, monkeypatch):
    arguments = (
        "muscles",
        "--out",
        tmp_path,
        "--bodies",
        "joint-muscles",
        "--drives",
        "allocated",
        "--steps",
        1,
    )
    (tmp_path / "experiment.md").write_text("My notes.")
    assert "--overwrite" in command(*arguments).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My notes."]
    result = command(*arguments, "--overwrite")
    assert "not solved in 0.00 M steps" in result.out
    (run,) = json.loads((tmp_path / "experiment.json").read_text())["runs"]
    assert run["ended"]["steps"] == load_policy(tmp_path / "joint-muscles-allocated-0").steps
    assert run["open_loop_jab_m_s"][0] > run["open_loop_jab_m_s"][1]
    assert (tmp_path / "experiment.png").read_bytes().startswith(b"\x89PNG")
    # The run has its own settings, whatever becomes of the recipe.
    monkeypatch.setattr(
        experiment, "load_recipe", lambda name: dataclasses.replace(load_recipe(name), total_steps=9)
    )
    assert command(*arguments).out == result.out


def test_a_servo_result_reads_back_although_it_has_no_co_contraction(tmp_path):
    fields = {field.name: 1.0 for field in dataclasses.fields(Standing)} | {"co_contraction": None}
    result = experiment.Result("servo", "servo", 0, {}, standing=Standing(**fields))
    (path := tmp_path / "result.json").write_text(json.dumps(schema.plain(result)))
    assert experiment.read_result(path) == result


@pytest.mark.parametrize("name", ["joint-muscles", "myoleg26", "myoleg80"])
def test_a_bodys_recipe_names_no_button_that_a_recipe_extending_it_may_lack(name):
    task = load_recipe(name).task
    assert not (task.favoured or task.practised or task.drill or task.heavy or task.lead_ins)
