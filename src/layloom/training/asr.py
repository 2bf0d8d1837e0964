"""One of ASR's two phases of training: data in, model folder out."""

import copy
import hashlib
import math
import shutil
from collections.abc import Callable
from dataclasses import asdict, replace
from itertools import chain, zip_longest
from pathlib import Path

import msgspec
import torch

from layloom.document import InputError
from layloom.fields.graph_nodes import LABELS, PAIR_FEATURES, WORDS, Types
from layloom.inference.asr import LANGUAGE_MODEL, VISION_MODEL, AsrConfig, Encoding
from layloom.inference.config import CARD, CONFIG, WEIGHTS
from layloom.inference.folders import ADAPTER, GRAPH
from layloom.models.asr.network import ASR
from layloom.models.asr.vision import load_vision
from layloom.models.hardware import fastest_dtype
from layloom.training.asr_feed import GraphFeed, training_pictures
from layloom.training.checkpoint import checkpoint_path, resume, save_checkpoint
from layloom.training.export import export_graph, replacing, require_writable, write_weights
from layloom.training.feed import TrainingSet
from layloom.training.loop import Budget, Record, Trainer
from layloom.training.recipes import RECIPES, Masking
from layloom.training.run import Plan
from layloom.training.team import default_device, is_leader


def run_asr(plan: Plan, folder: Path, language_model: str | None, report: Callable[[Record], None]) -> Record:
    """An unfinished run at `folder` resumes."""
    folder, recipe, device = folder.resolve(), RECIPES[plan.recipe], default_device()
    require_writable(folder)
    recipe = replace(recipe, batch_size=plan.batch_size or recipe.batch_size)
    torch.manual_seed(plan.seed)
    network = _starting_point(plan.start, recipe.masking(0), language_model, device)
    sets = [
        TrainingSet.read(path, recipe, share, path in plan.unknown_aspect)
        for path, share in zip_longest(plan.data, plan.shares)
    ]
    pictures = {
        split: [
            [training_pictures(page, path) for page in getattr(data, split)]
            for data, path in zip(sets, plan.data, strict=True)
        ]
        for split in ("train", "val")
    }
    if network is None:
        config = AsrConfig(types=Types.of([page for data in sets for page in data.train]))
        if any(chain.from_iterable(pictures["train"])):
            width = load_vision(VISION_MODEL).width
            config = msgspec.structs.replace(config, vision_model=VISION_MODEL, picture_width=width)
        network = ASR(config)
    train = GraphFeed(network.config, sets, pictures["train"], "train", recipe, plan.seed)
    val = (
        GraphFeed(network.config, sets, pictures["val"], "val", recipe, plan.seed) if any(d.val for d in sets) else None
    )
    steps = plan.steps or (math.inf if plan.minutes else recipe.epochs * len(train))

    settings = {
        "recipe": {name: getattr(recipe, name) for name in ("name", "batch_size", "learning_rate", "weight_decay")},
        "data": [{"name": data.name, "pages": len(data.train), "share": data.share} for data in sets],
        "seed": plan.seed,
    }
    boxes = b"".join(nodes.shapes.tobytes() for nodes in train.pages)
    run = hashlib.sha256(msgspec.json.encode([settings, network.config]) + boxes).hexdigest()
    trainer, checkpoint = Trainer(network, recipe, device), checkpoint_path(folder)
    resume(checkpoint, trainer, run)
    budget = Budget(steps, 60 * (plan.minutes or math.inf))
    trainer.run(train, val, budget, report, save=lambda: save_checkpoint(checkpoint, trainer, run))
    if not is_leader():
        return trainer.record

    phases = [*network.config.training, settings | asdict(trainer.record)]
    network.config = msgspec.structs.replace(network.config, training=phases)
    write_asr(folder, network, plan.start)
    checkpoint.unlink(missing_ok=True)
    return trainer.record


def _starting_point(start: Path | None, masking: Masking, name: str | None, device: torch.device) -> ASR | None:
    if masking == "graphs" and name:
        raise InputError("the graph phase has no language model; name it in the next phase, the recipe asr")
    if start is None and masking != "graphs":
        raise InputError("ASR's language phase starts from a model: 'asr', or one trained with the recipe asr-graph")
    if start is None:
        return None
    network = ASR.load(start)
    old = network.config.language_model
    if masking != "graphs":  # An adapter does not survive a change to the features that it reads.
        name = name or old or LANGUAGE_MODEL
        name = str(Path(name).resolve()) if Path(name).is_dir() else name
        network.add_language_model(name, fastest_dtype(device), start if name == old else None)
    network.config = msgspec.structs.replace(network.config, language_model=name, use_matrix=masking != "unsteered")
    return network


def write_asr(folder: Path, network: ASR, start: Path | None) -> None:
    weights = {name: tensor for name, tensor in network.state_dict().items() if not name.startswith("language.")}
    with replacing(folder) as new:
        (new / CONFIG).write_bytes(msgspec.json.encode(network.config))
        (new / CARD).write_text(_card(folder.name, network.config), encoding="utf-8")
        write_weights(new / WEIGHTS, weights)
        if network.language is None or start is None:
            _export(network, new / GRAPH)
        else:
            write_weights(new / ADAPTER, {k: p for k, p in network.language.named_parameters() if p.requires_grad})
            shutil.copyfile(start / GRAPH, new / GRAPH)  # It was frozen.


def _export(network: ASR, path: Path) -> None:
    axes = {0: "pages", 1: "nodes"}
    inputs = {
        "labels": (torch.zeros(2, 5, len(LABELS), dtype=torch.int64), axes),
        "words": (torch.zeros(2, 5, WORDS, dtype=torch.int64), axes),
        "shapes": (torch.zeros(2, 5, 6), axes),
        "pictures": (torch.zeros(2, 5, network.config.picture_width), axes),
        "pairs": (torch.zeros(2, 5, 5, PAIR_FEATURES), axes | {2: "nodes"}),
    }
    outputs = [f"graph_{name}" for name in Encoding._fields]  # The exporter has its own tensor called `embedding`.
    export_graph(copy.deepcopy(network.graph).cpu().eval(), inputs, outputs, path)


def _card(name: str, config: AsrConfig) -> str:
    what = f"a LoRA adapter for `{config.language_model}`" if config.language_model else "no language model yet"
    phases = "".join(
        f"- `{phase['recipe']['name']}`: {phase['step']:,} steps and {phase['pages']:,} pages, from "
        + ", ".join(f"`{data['name']}` ({data['pages']:,} pages)" for data in phase["data"])
        + "\n"
        for phase in config.training
    )
    return (
        f"# {name}\n\nA Layloom ASR model: a graph network, and {what}. `config.json` has the settings and the "
        f"validation losses.\n\n## Training\n\n{phases}\n"
        "The terms of this data may bind the weights too. State them here before sharing.\n"
    )
