"""A whole training run: data in, model folder out."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

import msgspec
import torch

from layloom.document.errors import InputError, unknown
from layloom.fields.masks import task_columns
from layloom.models.flexdm import FlexDM
from layloom.models.networks import build_network, load_network
from layloom.training.checkpoint import checkpoint_path, resume, save_checkpoint
from layloom.training.export import require_writable, write_model
from layloom.training.feed import Feed, TrainingSet
from layloom.training.growth import fitted_schema, grown
from layloom.training.loop import Budget, Record, Trainer
from layloom.training.recipes import RECIPES, Recipe
from layloom.training.team import default_device, is_leader


@dataclass(frozen=True)
class Plan:
    """What the person asked for. `layloom.train` describes it."""

    data: tuple[Path, ...]
    recipe: str
    minutes: float | None
    steps: int | None
    batch_size: int | None
    start: Path | None
    shares: tuple[float, ...]
    unknown_aspect: tuple[Path, ...]
    seed: int
    encoder: str | None = None
    favored: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise unknown("recipe", self.recipe, RECIPES)
        if self.encoder and (RECIPES[self.recipe].generative or self.start):
            raise InputError("an encoder is for a new model, of the recipe content or of a row of FlexDM's tables")
        if self.favored and RECIPES[self.recipe].is_asr:
            raise InputError("ASR's recipes cannot favour a type")
        if not self.data or len(self.shares) not in (0, len(self.data)):
            raise InputError("name at least one data set, and either no shares or one for each")
        amounts = [("minutes", self.minutes), ("steps", self.steps), ("the batch size", self.batch_size)]
        for name, value in (*amounts, *(("each share", share) for share in self.shares)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be more than 0")
        if self.seed < 0:
            raise InputError("the seed must be 0 or more")
        for path in set(self.unknown_aspect) - set(self.data):
            raise InputError(f"{path}: its aspect is said to be unknown, but it is not among the data sets")


def run_training(plan: Plan, folder: Path, report: Callable[[Record], None]) -> Record:
    folder = folder.resolve()
    require_writable(folder)
    recipe, start = RECIPES[plan.recipe], None
    if plan.start:
        start = load_network(plan.start)
        if (start.schema.generative, start.config.kind) != (recipe.generative, recipe.network.kind):
            raise InputError(f"{plan.start}: this is not the network that the recipe {recipe.name!r} trains")
        recipe = replace(recipe, network=start.config, learning_rate=recipe.learning_rate / 3)
    recipe = replace(recipe, batch_size=plan.batch_size or recipe.batch_size, encoder=plan.encoder or recipe.encoder)
    sets = [
        TrainingSet.read(path, recipe, share, path in plan.unknown_aspect)
        for path, share in zip_longest(plan.data, plan.shares)
    ]
    types = {element.type for data in sets for page in data.train for element in page.elements if element.type}
    for kind in set(plan.favored) - types:
        raise unknown("type", kind, types)
    recipe = replace(recipe, favored=plan.favored)
    budget = Budget(plan.steps or math.inf, 60 * (plan.minutes or math.inf))
    return fit(sets, folder, recipe, budget, start=start, seed=plan.seed, report=report)


def fit(
    sets: Sequence[TrainingSet],
    folder: Path,
    recipe: Recipe,
    budget: Budget,
    *,
    start: FlexDM | None,
    seed: int,
    report: Callable[[Record], None],
    graphs: bool = True,
) -> Record:
    """Train a new network, or go on from `start`, adding to its vocabularies. An unfinished run at `folder` resumes."""
    torch.manual_seed(seed)
    pages = [page for data in sets for page in data.train]
    if start:
        network = grown(start, pages, recipe.house)
    else:
        assets = [data.assets for data in sets for _ in data.train]
        network = build_network(fitted_schema(pages, recipe, assets), recipe.network)
    tasks = tuple(task for task in recipe.tasks if task_columns(network.schema, task))
    if recipe.tasks and not tasks:
        raise InputError(f"the recipe {recipe.name!r} learns {recipe.tasks[0]}, and this data has no field for it")
    recipe = replace(recipe, tasks=tasks)
    train = Feed(network.schema, sets, "train", recipe, seed)
    val = Feed(network.schema, sets, "val", recipe, seed) if any(data.val for data in sets) else None
    if math.isinf(budget.steps) and math.isinf(budget.seconds):
        budget = Budget(steps=recipe.epochs * len(train))

    device = default_device()
    trainer = Trainer(network, recipe, device)
    settings = {
        "recipe": msgspec.to_builtins(recipe),
        "data": [{"name": data.name, "pages": len(data.train), "share": data.share} for data in sets],
        "continued": start is not None,
        "seed": seed,
    }
    run = hashlib.sha256(msgspec.json.encode([settings, network.schema]) + train.corpus.tokens.tobytes()).hexdigest()
    checkpoint = checkpoint_path(folder)
    resume(checkpoint, trainer, run)
    trainer.run(train, val, budget, report, save=lambda: save_checkpoint(checkpoint, trainer, run))
    if not is_leader():
        return trainer.record

    hardware = torch.cuda.get_device_name(device) if device.type == "cuda" else "a CPU"
    training = settings | asdict(trainer.record) | {"hardware": hardware}
    write_model(folder, network, training, _card(folder.name, network, training), graphs)
    checkpoint.unlink(missing_ok=True)
    return trainer.record


def _card(name: str, network: FlexDM, training: dict[str, Any]) -> str:
    parameters = sum(parameter.numel() for parameter in network.parameters())
    data = "".join(f"- `{data['name']}`: {data['pages']:,} pages\n" for data in training["data"])
    origin = "from another model's weights" if training["continued"] else "from scratch"
    return (
        f"# {name}\n\nA Layloom model of {parameters:,} parameters, trained {origin} with the recipe "
        f"`{training['recipe']['name']}`: {training['step']:,} steps in {training['seconds'] / 60:.1f} minutes on "
        f"{training['hardware']}. `config.json` has the settings and the validation losses.\n\n"
        f"## Data\n\n{data}\nThe terms of this data may bind the weights too. State them here before sharing.\n"
    )
