"""Makes the benchmark's Llama, and times transformers and llama.cpp as they decode with it.

    python peers.py DIR [--threads N] [--llama-bench PROGRAM]

DIR gets 135 million random float32 weights in SmolLM-135M's shape, unless it has them.
"""

import argparse
import json
import struct
import subprocess
import time
from pathlib import Path

import torch
import transformers
from safetensors.torch import load_file

PROMPT, TOKENS, ROUNDS = 16, 128, 3
CONFIG = transformers.LlamaConfig(
    vocab_size=49152, hidden_size=576, intermediate_size=1536, num_hidden_layers=30, num_attention_heads=9,
    num_key_value_heads=3, tie_word_embeddings=True, eos_token_id=None,
)
GGUF_NAMES = {
    "model.embed_tokens": "token_embd", "model.norm": "output_norm", "model.layers": "blk",
    "input_layernorm": "attn_norm", "post_attention_layernorm": "ffn_norm",
    "self_attn.q_proj": "attn_q", "self_attn.k_proj": "attn_k", "self_attn.v_proj": "attn_v", "self_attn.o_proj": "attn_output",
    "mlp.gate_proj": "ffn_gate", "mlp.up_proj": "ffn_up", "mlp.down_proj": "ffn_down",
}


@torch.inference_mode()
def time_transformers(folder: Path) -> float:
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    out = model(torch.arange(PROMPT)[None])
    began = time.perf_counter()
    for _ in range(TOKENS):
        out = model(out.logits[:, -1:].argmax(-1), past_key_values=out.past_key_values)
    return TOKENS / (time.perf_counter() - began)


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value)) + value.encode()


def setting(key: str, value: int | float | str) -> bytes:
    if isinstance(value, str):
        return text(key) + struct.pack("<I", 8) + text(value)
    return text(key) + (struct.pack("<II", 4, value) if isinstance(value, int) else struct.pack("<If", 6, value))


def write_gguf(folder: Path, path: Path) -> None:
    """Writes the same weights in llama.cpp's format. Every tensor's size is a multiple of its alignment."""
    c, tensors = CONFIG, load_file(folder / "model.safetensors")
    settings = {
        "general.architecture": "llama", "tokenizer.ggml.model": "no_vocab", "llama.vocab_size": c.vocab_size,
        "llama.context_length": c.max_position_embeddings, "llama.block_count": c.num_hidden_layers,
        "llama.embedding_length": c.hidden_size, "llama.feed_forward_length": c.intermediate_size,
        "llama.attention.head_count": c.num_attention_heads, "llama.attention.head_count_kv": c.num_key_value_heads,
        "llama.attention.layer_norm_rms_epsilon": c.rms_norm_eps,
    }
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(settings)) + b"".join(setting(*s) for s in settings.items())
    offset = 0
    for name, tensor in tensors.items():
        if "q_proj" in name or "k_proj" in name:  # llama.cpp turns adjacent elements, not a head's halves.
            tensors[name] = tensor.reshape(-1, 2, c.head_dim // 2, c.hidden_size).transpose(1, 2).reshape(tensor.shape)
        for old, new in GGUF_NAMES.items():
            name = name.replace(old, new)
        header += text(name) + struct.pack(f"<I{tensor.ndim}QIQ", tensor.ndim, *reversed(tensor.shape), 0, offset)
        offset += tensor.nbytes
    with path.open("wb") as file:
        file.write(header + bytes(-len(header) % 32))
        for tensor in tensors.values():
            file.write(tensor.numpy().tobytes())


def time_llama_cpp(folder: Path, program: str, threads: int) -> float:
    path = folder / "model.gguf"
    if not path.exists():
        write_gguf(folder, path)
    flags = f"-t {threads} -p 0 -d {PROMPT} -n {TOKENS} -r {ROUNDS} -o json".split()
    done = subprocess.run([program, "-m", path, *flags], capture_output=True, text=True, check=True)
    return max(json.loads(done.stdout)[0]["samples_ts"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--llama-bench")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    transformers.logging.disable_progress_bar()
    if not (args.folder / "config.json").exists():
        torch.manual_seed(1)
        transformers.LlamaForCausalLM(CONFIG).save_pretrained(args.folder)
    print(f"transformers  {max(time_transformers(args.folder) for _ in range(ROUNDS)):.1f} tokens/s")
    if args.llama_bench:
        print(f"llama.cpp     {time_llama_cpp(args.folder, args.llama_bench, args.threads):.1f} tokens/s")
