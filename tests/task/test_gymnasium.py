import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from nakmuay import Fighter, InputError
from nakmuay.body.scene import BODIES
from nakmuay.render.staging import Camera
from nakmuay.task.config import TaskConfig
from nakmuay.task.curriculum import SOLVED_ITERATIONS
from nakmuay.task.environment import Environment
from nakmuay.task.gym.info import unbatch
from nakmuay.task.rewards import WEIGHTS

STANCE, TECHNIQUES, GET_UP = "nakmuay/Stance-v0", "nakmuay/Techniques-v0", "nakmuay/GetUp-v0"
SHORT = {"episode_seconds": 0.5}
SHORT_STEPS = 25


def batch(count=3, name=STANCE, **arguments):
    return gymnasium.make_vec(name, count, threads=1, **arguments)


def rest(envs):
    return envs.step(np.zeros(envs.action_space.shape))


def height(controller):
    return controller.worlds.qpos[:, 2]


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize(
    ("name", "body"), [(STANCE, "servo"), (GET_UP, "servo"), *((TECHNIQUES, body) for body in BODIES)]
)
def test_the_checker_passes(name, body):
    env = gymnasium.make(name, body=body).unwrapped
    check_env(env, skip_render_check=True, skip_close_check=True)


@pytest.mark.filterwarnings("error", "ignore:The frames are flat sketches")
def test_the_checker_has_no_advice_when_actions_reach_one():
    check_env(
        gymnasium.make(TECHNIQUES, action_limit=1, render_mode="rgb_array", width=32, height=32).unwrapped
    )


def test_importing_registers_them_and_loads_no_learner():
    code = (
        "import sys, nakmuay, gymnasium; nakmuay.Fighter().step(); assert 'nakmuay.task' not in sys.modules;"
        f"gymnasium.spec({STANCE!r}); gymnasium.make({TECHNIQUES!r}).reset();"
        "assert not {'jax', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("body", ["servo", "myoleg26"])
def test_the_spaces_are_fighters(body):
    env, fighter = gymnasium.make(STANCE, body=body), Fighter(body=body)
    assert fighter.observation in env.observation_space
    env.action_space.seed(0)
    fighter.step(action=env.action_space.sample())


def test_fighter_and_the_environment_move_alike_from_the_same_state(stance):
    task = {"physics_hz": 500, "complete_scene": True, "shove_newtons": [0, 0]}
    env, fighter = gymnasium.make(STANCE, policy=stance, task=task), Fighter(stance)
    env.reset(seed=0)
    for arena in (env.unwrapped.environment.arena, fighter._arena):
        arena.stand(np.array([0]), [np.zeros(1)])
    for action in np.random.default_rng(0).normal(0, 0.3, (5, stance.actions)):
        fighter.step(action=action)
        assert env.step(action)[0] == pytest.approx(fighter.observation, abs=1e-3)


def test_the_interface_converts_for_fighter(stance):
    envs = batch(1, policy=stance, normalise=True, regions=["neck"], action_limit=2)
    observations, _ = envs.reset(seed=0)
    raw = envs.environment.observation()[0]
    assert np.array_equal(observations[0], envs.interface.observation(raw))
    assert np.array_equal(observations[0], stance.normalise(raw))
    whole = envs.interface.action(np.full(envs.single_action_space.shape, 9))
    assert whole.tolist() == [2 * (region == "neck") for region in stance.drive.action_regions("servo")]
    with pytest.raises(InputError, match="the same policy"):
        envs.interface.observation(Fighter().observation)


def test_the_shipped_policy_lands_strikes(student):
    envs, struck, hits = batch(4, TECHNIQUES, policy=student), 0, 0
    observations, _ = envs.reset(seed=0)
    for _ in range(200):
        observations, *_, info = envs.step(student.act(observations))
        struck, hits = struck + info["struck"].sum(), hits + info["hit"].sum()
    assert struck >= hits > struck / 2


def test_getting_up_ends_in_a_truncation_and_staying_down_in_a_termination(student):
    envs, ends = batch(4, GET_UP, policy=student), []
    for act in (student.act, lambda observations: np.zeros(envs.action_space.shape)):
        observations, first = envs.reset(seed=0)[0], np.zeros((2, 4), bool)
        assert envs.environment.controller.state.down.all()
        while not (over := first.any(axis=0)).all():
            observations, _, *ended, _ = envs.step(act(observations))
            first |= np.array(ended) & ~over
        ends.append(first.sum(axis=1))
    (_, stood), (failed, _) = ends
    assert stood >= 3 and failed >= 3


def test_it_is_the_trainers_environment_to_the_bit(student):
    task = TaskConfig(episode_seconds=1.5, technique_share=0.6, walk_share=0.2)
    ours = Environment(student, task, 4, seed=5, threads=1)
    envs = batch(4, policy=student, task=task, stagger=True, autoreset_mode="SameStep")
    observations, ends = envs.reset(seed=5)[0], np.zeros(2)
    for action in np.random.default_rng(0).normal(0, 1, (100, 4, student.actions)):
        assert np.array_equal(observations, ours.observation())
        outcome, (observations, *theirs, _) = ours.step(action), envs.step(action)
        assert np.array_equal(theirs, [outcome.reward, outcome.fell, outcome.timed_out])
        ends += outcome.fell.sum(), outcome.timed_out.sum()
    assert ends.all()


@pytest.mark.parametrize("body", ["servo", "myoleg26"])
def test_a_seed_repeats_whatever_came_before(body):
    envs = batch(
        2, TECHNIQUES, body=body, task=SHORT | {"prop_share": 0.5, "shove_every_seconds": [0.2, 0.3]}
    )
    first, other, again = (
        [envs.reset(seed=seed), *(rest(envs) for _ in range(SHORT_STEPS + 5))] for seed in (1, 2, 1)
    )
    assert data_equivalence(first, again, exact=True)
    assert not data_equivalence(first, other)


def test_one_world_is_a_batch_of_one(student):
    env = gymnasium.make(TECHNIQUES, policy=student)
    envs = batch(1, TECHNIQUES, policy=student)
    assert np.array_equal(env.reset(seed=3)[0], envs.reset(seed=3)[0][0])
    for _ in range(10):
        (observation, reward, *_, info), (observations, rewards, *_, infos) = rest(env), rest(envs)
        assert np.array_equal(observation, observations[0])
        assert (reward, info) == (rewards[0], unbatch(infos, 1)[0])


def test_the_next_step_resets_and_pays_nothing(stance):
    envs = batch(policy=stance, task=SHORT, extra_rewards={"height": height})
    envs.reset(seed=0)
    truncations = [rest(envs)[3].all() for _ in range(SHORT_STEPS)]
    assert truncations == [False] * (SHORT_STEPS - 1) + [True]
    _, rewards, fell, timed_out, info = rest(envs)
    assert not np.any([rewards, fell, timed_out, envs.environment.age])
    assert unbatch(info, 3) == [{}] * 3


def test_the_same_step_resets_and_keeps_the_last_observation(stance):
    ends = {}
    for mode in ("SameStep", "Disabled"):
        envs = batch(policy=stance, task=SHORT, autoreset_mode=mode)
        envs.reset(seed=0)
        observations, *_, info = [rest(envs) for _ in range(SHORT_STEPS)][-1]
        ends[mode] = np.stack(info.get("final_obs", observations))
        assert envs.environment.age.all() == (mode == "Disabled")
    assert np.array_equal(ends["SameStep"], ends["Disabled"])


def test_a_mask_resets_only_its_worlds(stance):
    envs, mask = batch(policy=stance, autoreset_mode="Disabled"), np.array([False, True, False])
    envs.reset(seed=0)
    before = rest(envs)[0]
    after, _ = envs.reset(options={"reset_mask": mask})
    assert np.array_equal((before != after).any(axis=1), mask)
    seeded, _ = envs.reset(seed=6, options={"reset_mask": mask})
    assert np.array_equal(seeded[~mask], before[~mask])
    assert np.array_equal(seeded[1], gymnasium.make(STANCE, policy=stance).reset(seed=7)[0])


def test_each_seed_of_a_list_decides_its_own_worlds_start(student):
    arguments = {"policy": student, "task": {"midway_share": 0.7}}
    envs, alone = batch(3, TECHNIQUES, **arguments), gymnasium.make(TECHNIQUES, **arguments)
    for seeds in ([4, 9, 4], np.array([9, 2**40, 0]), (None, 4, None)):
        for seed, observation in zip(seeds, envs.reset(seed=seeds)[0], strict=True):
            assert seed is None or observation == pytest.approx(alone.reset(seed=seed)[0], abs=1e-5)
        rest(envs)
    assert not np.array_equal(*(envs.reset(seed=[None, 4, 5])[0][0] for _ in range(2)))
    first, again = ([envs.reset(seed=[1, 2, 3]), *(rest(envs) for _ in range(30))] for _ in range(2))
    assert data_equivalence(first, again, exact=True)


def test_options_that_mean_nothing_here_are_ignored(stance):
    for env in (batch(policy=stance), gymnasium.make(STANCE, policy=stance)):
        assert np.array_equal(env.reset(seed=1, options={"low": 0})[0], env.reset(seed=1)[0])


@pytest.mark.parametrize("graphics", [True, False])
def test_frames_have_the_size_and_the_camera_asked_for(stance, monkeypatch, graphics):
    def no_library(*_):
        raise InputError("Drawing needs OpenGL.")

    if not graphics:
        monkeypatch.setattr("nakmuay.render.chrome.open_context", no_library)
    frames = []
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        for camera in ("front", Camera(bearing_deg=-90)):
            with gymnasium.make(
                STANCE, policy=stance, render_mode="rgb_array", width=96, height=64, camera=camera
            ) as env:
                env.reset(seed=0)
                frames.append(env.render())
    sketched = any("flat sketches" in str(warning.message) for warning in heard)
    if graphics and sketched:
        pytest.skip("There is no graphics library.")
    assert sketched != graphics
    assert [(frame.shape, frame.dtype) for frame in frames] == [((64, 96, 3), np.uint8)] * 2
    assert not np.array_equal(*frames)
    assert (np.median(frames) < 100) == graphics


def test_terms_add_up_and_a_fall_pays_nothing(stance):
    env = gymnasium.make(
        STANCE, policy=stance, extra_rewards={"height": height}, task={"rewards": {"alive": 3}}
    )
    env.reset(seed=0)
    _, reward, fell, timed_out, info = rest(env)
    terms = info["reward_terms"]
    assert list(terms) == [*WEIGHTS, "height"]
    assert (terms["alive"], terms["height"]) == (3, height(env.unwrapped.environment)[0])
    assert reward == pytest.approx(sum(terms.values()))
    while not (fell or timed_out):
        _, reward, fell, timed_out, _ = rest(env)
    assert (fell, reward) == (True, 0)


def test_a_world_that_diverges_ends_alone(stance, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log where it stands.
    envs = batch(policy=stance)
    envs.reset(seed=0)
    envs.environment.worlds.qvel[1, 8] = np.nan
    observations, rewards, fell, _, info = rest(envs)
    assert fell.tolist() == info["diverged"].tolist() == [False, True, False]
    assert observations in envs.observation_space and np.isfinite(rewards).all()
    assert not rest(envs)[2].any() and not rest(envs)[2].any()


def test_gymnasiums_own_batching_and_wrappers_work(stance):
    for mode in ("sync", "vector_entry_point"):
        envs = RecordEpisodeStatistics(gymnasium.make_vec(STANCE, 2, mode, policy=stance, task=SHORT))
        envs.reset(seed=0)
        info = [rest(envs) for _ in range(SHORT_STEPS)][-1][-1]
        assert info["episode"]["l"].tolist() == [SHORT_STEPS] * 2


def test_a_good_policy_climbs_the_curriculum_to_solved(stance):
    task = SHORT | {"shove_newtons": [0, 10]}
    envs = batch(4, policy=stance, task=task, curriculum=True, iteration_steps=8, autoreset_mode="SameStep")
    observations, stages = envs.reset(seed=0)[0], []
    assert envs.environment.controller.rhythm_rate == envs.environment.shoves.strength == 0
    while not envs.curriculum.solved and len(stages) < 800:
        observations = envs.step(stance.act(observations))[0]
        stages.append(envs.curriculum.stage)
    assert list(dict.fromkeys(stages)) == ["hold", "rhythm", "shoves", "full"]
    assert stages.count("full") == 2 * SOLVED_ITERATIONS + 1
    envs.reset(seed=0)
    assert envs.curriculum.stage == "hold"


def test_falling_is_not_solved(stance):
    envs = batch(4, policy=stance, iteration_steps=32)
    envs.reset(seed=0)
    for _ in range(9 * SOLVED_ITERATIONS):
        rest(envs)
    assert len(envs.curriculum.history) == SOLVED_ITERATIONS
    assert envs.curriculum.fall_share == 1 and not envs.curriculum.solved


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"body": "robot", "policy": None}, "myoleg26"),
        ({"body": "myoleg26"}, "Choose from: servo"),
        ({"policy": "nobody"}, "Shipped policies"),
        ({"policy": 3}, "shipped name"),
        ({"bodie": "servo"}, "Did you mean 'body'"),
        ({"lesson": "techniques"}, "no buttons"),
        ({"lesson": "getup"}, "to get up"),
        ({"task": {"episode": 3}}, "episode_seconds"),
        ({"task": {"rewards": {"style": 1}}}, "alive"),
        ({"task": "stance"}, "must be a dict"),
        ({"extra_rewards": {"alive": height}}, "new name"),
        ({"extra_rewards": {"height": 1}}, "functions"),
        ({"regions": "legs"}, "lower_back"),
        ({"regions": ["tail"]}, "lower_back"),
        ({"regions": []}, "lower_back"),
        ({"action_limit": 6}, "to 5"),
        ({"normalise": "yes"}, "True or False"),
        ({"iteration_steps": 0}, "at least 1"),
        ({"autoreset_mode": "same"}, "SameStep"),
        ({"render_mode": "ansi"}, "rgb_array"),
        ({"camera": "behind"}, "back"),
        ({"width": 5}, "from 16"),
        ({"num_envs": 0}, "from 1"),
    ],
)
def test_bad_arguments_name_the_choices(stance, arguments, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make_vec(STANCE, **{"policy": stance} | arguments)


def test_bad_calls_are_refused(stance):
    envs = batch(policy=stance, extra_rewards={"lump": lambda _: 1.0})
    with pytest.raises(ResetNeeded):
        rest(envs)
    envs.reset(seed=0)
    for call, message in [
        (lambda: envs.step(np.zeros(stance.actions)), "shape"),
        (lambda: envs.step(np.full(envs.action_space.shape, np.nan)), "finite"),
        (lambda: envs.reset(seed=-1), "seed"),
        (lambda: envs.reset(seed=[1, 2]), "each of the 3 worlds"),
        (lambda: envs.reset(seed=[1, 2, 0.5]), "whole number"),
        (lambda: envs.reset(options="fast"), "dict"),
        (lambda: envs.reset(options={"reset_mask": [0, 1, 2]}), "booleans"),
        (lambda: rest(envs), "'lump'"),
        (lambda: gymnasium.make(STANCE, threads=2), "make_vec"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
