"""The plain baseline: the paper's network from stock modules, eager and in float32, on padded batches of 256."""

import time

import numpy as np
import torch
from torch import nn

from layloom.fields.corpus import Corpus
from layloom.fields.masks import explicit_tasks, mask_tasks
from layloom.fields.schema import FIRST

BATCH = 256


class Plain(nn.Module):
    def __init__(self, classes):
        super().__init__()
        self.tables = nn.ModuleList(nn.Embedding(FIRST + count, 256) for count in classes)
        block = nn.TransformerEncoderLayer(256, 8, 512, dropout=0, batch_first=True, norm_first=True)
        block.dropout1.p = block.dropout2.p = 0.1  # The paper drops out only these two.
        self.blocks = nn.TransformerEncoder(block, 4, enable_nested_tensor=False)
        self.heads = nn.ModuleList(nn.Linear(256, count) for count in classes)

    def forward(self, inputs, targets, present):
        state = sum(table(inputs[..., i]) for i, table in enumerate(self.tables))
        state = self.blocks(state, src_key_padding_mask=~present).flatten(0, 1)
        return sum(
            nn.functional.cross_entropy(
                head(state), targets[..., i].flatten() - FIRST, ignore_index=-FIRST, reduction="sum"
            )
            for i, head in enumerate(self.heads)
        ) / len(inputs)


def pages_per_second(corpus: Corpus, steps: int) -> float:
    schema, rng = corpus.schema, np.random.default_rng(0)
    network = Plain([field.classes for field in schema.fields])
    optimizer = torch.optim.Adam(network.parameters(), 1e-4)
    for step in range(-1, steps):
        if step == 0:  # After one step to warm up.
            started = time.perf_counter()
        examples = mask_tasks(schema, corpus.batch(rng.choice(len(corpus), BATCH)), explicit_tasks(schema), rng)
        inputs, targets = (torch.from_numpy(tokens).long() for tokens in (examples.inputs, examples.targets))
        optimizer.zero_grad()
        network(inputs, targets, torch.from_numpy(examples.present)).backward()
        optimizer.step()
    return steps * BATCH / (time.perf_counter() - started)
