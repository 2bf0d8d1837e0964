"""Two processes on loopback against one."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from layloom import InputError
from layloom.inference.config import NetworkConfig, read_config
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget
from layloom.training.recipes import RECIPES
from layloom.training.run import fit


def train(data, folder):
    """Without dropout, which differs by process. Batches of 7 or 8 pages do not always divide evenly."""
    network = NetworkConfig(width=32, depth=1, heads=2, hidden=32, dropout=0, box_width=16)
    recipe = replace(RECIPES["layloom"], network=network, batch_size=7, learning_rate=5e-3)
    sets = [TrainingSet.read(data, recipe)]
    fit(sets, folder, recipe, Budget(10), start=None, seed=0, report=lambda _: None, graphs=False)


def test_two_processes_under_torchrun_train_the_model_that_one_does(menu_data, tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--local-addr", "127.0.0.1"]
    meeting = ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    subprocess.run([*torchrun, *meeting, __file__, menu_data, tmp_path / "two"], env=loopback, check=True, timeout=300)
    train(menu_data, tmp_path / "one")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one", "two"]
    one, two = ([v["loss"] for v in read_config(tmp_path / name).training["validations"]] for name in ("one", "two"))
    assert np.allclose(one, two, rtol=0.01) and one[-1] < 0.9 * one[0]
    one, two = (load_file(tmp_path / name / "weights.safetensors")["box_context.weight"] for name in ("one", "two"))
    assert torch.dist(one.float(), two.float()) < 0.01 * one.float().norm()


def test_a_world_that_cannot_be_joined_is_refused(menu_data, tmp_path, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    monkeypatch.delenv("RANK", raising=False)
    with pytest.raises(InputError, match="cannot be joined"):
        train(menu_data, tmp_path / "model")


if __name__ == "__main__":
    train(*map(Path, sys.argv[1:]))
