"""Saves a tiny random model of each architecture, with the logits and tokens that transformers gives it."""

import json
import shutil
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

HERE = Path(__file__).parent
COMMON = {"bos_token_id": None, "eos_token_id": None, "pad_token_id": None, "max_position_embeddings": 160}
SIZES = {"hidden_size": 24, "intermediate_size": 22, "num_hidden_layers": 2, "vocab_size": 37}
ROPE = {
    "rope_type": "llama3", "rope_theta": 500.0, "factor": 8.0,
    "low_freq_factor": 1.0, "high_freq_factor": 4.0, "original_max_position_embeddings": 32,
}
SMALL = SIZES | {"intermediate_size": 11, "num_attention_heads": 6, "num_key_value_heads": 3}
GEMMA = COMMON | SMALL | {"head_dim": 6, "query_pre_attn_scalar": 9, "sliding_window": 4, "sliding_window_pattern": 2}
MODELS = {
    "llama": (torch.float16, transformers.LlamaConfig(
        **COMMON, **SIZES, num_attention_heads=6, num_key_value_heads=3, head_dim=8,
        attention_bias=True, mlp_bias=True, rope_parameters=ROPE,
    )),
    "qwen2": (torch.bfloat16, transformers.Qwen2Config(
        **COMMON, **SIZES | {"vocab_size": 256}, num_attention_heads=4, num_key_value_heads=1, tie_word_embeddings=True,
    )),
    "gpt2": (torch.float32, transformers.GPT2Config(
        **COMMON, n_embd=12, n_head=3, n_layer=2, vocab_size=37, scale_attn_by_inverse_layer_idx=True,
    )),
    "mistral": (torch.bfloat16, transformers.MistralConfig(
        **COMMON | {"max_position_embeddings": 64}, **SMALL, sliding_window=20,
        rope_parameters={"rope_type": "dynamic", "rope_theta": 100.0, "factor": 4.0},
    )),
    "qwen3": (torch.bfloat16, transformers.Qwen3Config(
        **COMMON, **SMALL, head_dim=10, use_sliding_window=True, sliding_window=5, max_window_layers=1,
        rope_parameters={"rope_type": "yarn", "rope_theta": 100.0, "factor": 4.0, "original_max_position_embeddings": 40},
    )),
    "gemma3_text": (torch.bfloat16, transformers.Gemma3TextConfig(
        **GEMMA, final_logit_softcapping=3.0, rope_scaling={"rope_type": "linear", "factor": 8.0},
    )),
    "gemma3": (torch.bfloat16, transformers.Gemma3Config(
        text_config=GEMMA, mm_tokens_per_image=1, vision_config={
            "hidden_size": 2, "intermediate_size": 2, "num_hidden_layers": 0, "num_attention_heads": 1,
            "image_size": 2, "patch_size": 2,
        },
    )),
    "phi3": (torch.float16, transformers.Phi3Config(
        **COMMON, **SMALL | {"hidden_size": 48}, partial_rotary_factor=0.75, original_max_position_embeddings=64,
        rope_scaling={"type": "longrope", "short_factor": [1.0, 1.1, 1.3], "long_factor": [1.2, 3.0, 9.0]},
    )),
    "smollm3": (torch.bfloat16, transformers.SmolLM3Config(
        **COMMON, **SMALL, no_rope_layer_interval=2, use_sliding_window=True, sliding_window=66,
    )),
    "mixtral": (torch.float16, transformers.MixtralConfig(**COMMON, **SMALL, num_local_experts=3)),
    "qwen3_moe": (torch.bfloat16, transformers.Qwen3MoeConfig(
        **COMMON, **SMALL, num_experts=5, num_experts_per_tok=3, moe_intermediate_size=7, mlp_only_layers=[0],
    )),
}


def save(folder: Path, dtype: torch.dtype, config: transformers.PretrainedConfig) -> None:
    model = transformers.AutoModelForCausalLM.from_config(config)
    for name, weight in model.named_parameters():
        is_scale = weight.ndim == 1 and name.endswith("weight")
        weight.data.normal_(mean=float(is_scale), std=0.3)
    shutil.rmtree(folder, ignore_errors=True)
    model.to(dtype).save_pretrained(folder, max_shard_size="10KB" if folder.name == "llama" else "1GB")
    (folder / "generation_config.json").unlink()
    if folder.name == "gpt2":  # as the first GPT-2 was published: without a prefix, and with its masks
        tensors = {k.removeprefix("transformer."): v for k, v in load_file(folder / "model.safetensors").items()}
        save_file(tensors | {"h.0.attn.bias": torch.ones(1, 1, 2, 2)}, folder / "model.safetensors", {"format": "pt"})
    if folder.name == "qwen2":
        letters = sorted(pre_tokenizers.ByteLevel.alphabet())
        tokenizer = Tokenizer(models.BPE({letter: i for i, letter in enumerate(letters)}, []))
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
        tokenizer.save(str(folder / "tokenizer.json"), pretty=False)


@torch.no_grad()
def record(folder: Path) -> None:
    prompts = []
    # 61 and 70 cross a page of the cache and some trained lengths, while decoding and while reading.
    for length in (7, 1, 61, 70) if folder.name in ("llama", "qwen2", "gpt2") else (70, 1, 61, 7):
        with torch.random.fork_rng():  # Dynamic rope remembers the longest text, so each prompt has a model of its own.
            model = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype=torch.float32, attn_implementation="eager", experts_implementation="eager",
            )
        ids = torch.randint(model.config.get_text_config().vocab_size, (1, length))
        if not prompts:
            np.save(folder / "logits.npy", model(ids).logits[0].numpy())
        cached = folder.name != "phi3"  # Where its long frequencies begin, transformers drops the cache and so the text.
        whole = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=8, do_sample=False, use_cache=cached)
        prompts.append({"input_ids": ids[0].tolist(), "continuation_ids": whole[0, length:].tolist()})
    (folder / "expected.json").write_text(json.dumps({"prompts": prompts}) + "\n")


if __name__ == "__main__":
    torch.manual_seed(1)
    for name, (dtype, config) in MODELS.items():
        save(HERE / name, dtype, config)
        record(HERE / name)
