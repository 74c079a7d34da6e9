"""Stable-Baselines3's PPO on a recipe's task, to measure ours against. Needs the extra `compare`."""

import math
import time
from typing import Any

import gymnasium
import torch  # pyright: ignore[reportMissingImports]
from stable_baselines3 import PPO  # pyright: ignore[reportMissingImports]
from stable_baselines3.common.logger import Logger  # pyright: ignore[reportMissingImports]
from stable_baselines3.common.vec_env import VecNormalize  # pyright: ignore[reportMissingImports]

from nakmuay.learn.assemble import starting_policy
from nakmuay.learn.recipe import Recipe
from nakmuay.learn.run.folder import Summary
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.learn.run.trainer import SOLVED_SHOVE_NEWTONS
from nakmuay.measure.balance import shove_trials
from nakmuay.studies.speed import calls_a_second
from nakmuay.task.gym.sb3 import Sb3VecEnv, to_policy

# The best for it of those tried. Its batch is as large as the recipe's, whatever the horizon of that.
_LEARNING_RATE, _EPOCHS, _MINIBATCHES, _HORIZON = 5e-4, 4, 4, 16


def _model(recipe: Recipe, threads: int) -> tuple[Any, Any]:
    """It gets all of ours that its options allow: normaliser, actions, curriculum, sizes and discounts."""
    ppo = recipe.ppo
    torch.set_num_threads(threads)
    envs = gymnasium.make_vec(
        "nakmuay/Stance-v0",
        num_envs=ppo.worlds * ppo.horizon // _HORIZON,
        policy=starting_policy(recipe),
        task=recipe.task,
        normalise=True,
        regions=ppo.learning_regions(throwing=False),
        curriculum=recipe.curriculum,
        iteration_steps=ppo.worlds * ppo.horizon,
        stagger=True,
        autoreset_mode="SameStep",
        threads=threads,
    )
    network = {
        "net_arch": list(recipe.hidden),
        "activation_fn": torch.nn.ELU,
        "log_std_init": math.log(ppo.noise_for(False)[0]),
    }
    model = PPO(
        "MlpPolicy",
        VecNormalize(Sb3VecEnv(envs), norm_obs=False, gamma=ppo.gamma),
        learning_rate=_LEARNING_RATE,
        n_steps=_HORIZON,
        batch_size=ppo.worlds * ppo.horizon // _MINIBATCHES,
        n_epochs=_EPOCHS,
        gamma=ppo.gamma,
        gae_lambda=ppo.gae_lambda,
        clip_range=ppo.clip,
        # Its one norm covers both networks, so the critic's large early errors would throttle the actor.
        max_grad_norm=math.inf,
        policy_kwargs=network,
        device="cpu",
        seed=recipe.seed,
    )
    # Its default logger leaves a folder in the temporary directory at every call of `learn`.
    model.set_logger(Logger(None, []))
    return model, envs


def training_rate(recipe: Recipe, threads: int, seconds: float) -> float:
    model, _ = _model(recipe, limit_threads(threads))
    batch = recipe.ppo.worlds * recipe.ppo.horizon
    return batch * calls_a_second(lambda: model.learn(batch, reset_num_timesteps=False), seconds)


def solving(recipe: Recipe, threads: int, most_seconds: float) -> tuple[Summary, str]:
    """By the same test as ours, and timed in the same way. Also says how far the curriculum got."""
    began, threads = time.perf_counter(), limit_threads(threads)
    model, envs = _model(recipe, threads)

    def carry_on(*_: object) -> bool:
        curriculum = envs.curriculum
        if (
            curriculum.solved
            and shove_trials(to_policy(model, envs), SOLVED_SHOVE_NEWTONS, 16, threads=threads).falls
        ):
            curriculum.history.clear()
        return not curriculum.solved and time.perf_counter() - began < most_seconds

    model.learn(2**62, callback=carry_on)
    curriculum = envs.curriculum
    summary = Summary(model.num_timesteps, time.perf_counter() - began, threads, curriculum.solved, False)
    return (
        summary,
        f"stage {curriculum.stage}, shoves at {curriculum.strength:g}, {curriculum.fall_share:.0%} falls",
    )
