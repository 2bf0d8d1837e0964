"""A frozen causal language model with a LoRA adapter, fed graph tokens in place of vision tokens (section 3.4)."""

from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from layloom.inference.asr import MAX_NODES, AsrConfig
from layloom.models.asr.pretrained import pretrained


class LanguageModel(nn.Module):
    def __init__(self, name: str, config: AsrConfig, dtype: torch.dtype) -> None:
        super().__init__()
        self.body = pretrained(name, dtype).get_decoder()  # Of a multimodal model, this leaves the vision tower behind.
        self.body.set_attn_implementation("eager")  # The fused kernels are slower on a few dozen tokens.
        words = self.body.get_input_embeddings()
        self.dtype = dtype
        self.longest = min(MAX_NODES, getattr(self.body.config, "max_position_embeddings", MAX_NODES + 1) - 1)
        lora = LoraConfig(
            r=config.rank, lora_alpha=2 * config.rank, target_modules="all-linear", exclude_modules=r".*mlp.*"
        )
        inject_adapter_in_model(lora, self.body)
        for parameter in self.body.parameters():
            if parameter.requires_grad:
                parameter.data = parameter.data.float()  # Small updates vanish in bfloat16.
        for layer in self._adapters():
            layer.cast_input_dtype_enabled = False  # Autocast would only turn it back.
        self.enter = nn.Sequential(nn.LayerNorm(config.token_width), nn.Linear(config.token_width, words.embedding_dim))
        self.leave = nn.Linear(words.embedding_dim, config.token_width)
        nn.init.zeros_(self.leave.weight)  # So that the second phase starts from what the first one learnt.
        nn.init.zeros_(self.leave.bias)

    def merge(self) -> None:
        """Fold the adapter into the weights, for inference."""
        for layer in self._adapters():
            layer.merge()

    def _adapters(self) -> list[Any]:
        return [layer for layer in self.body.modules() if isinstance(layer, LoraLayer)]

    def forward(self, tokens: Tensor, cache: Any = None, remember: bool = False) -> tuple[Tensor, Any]:
        """tokens [pages, steps, token width], which follow those in `cache` -> as many states, and the new cache."""
        embedded = self.enter(tokens).to(self.dtype)
        output = self.body(inputs_embeds=embedded, cache=cache, use_cache=remember)
        states = output.last_hidden_state.float()
        return self.leave(nn.functional.layer_norm(states, states.shape[-1:])), output.cache
