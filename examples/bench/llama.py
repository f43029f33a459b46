"""Times llama.cpp on the cases of BenchmarkGenerate in actors/generate, under each of its settings that matter.

It needs llama-cpp-python, which pip compiles for the machine, and a model from llama.cpp's convert_hf_to_gguf.py.
"""

import argparse
import os
import statistics
import time
from collections.abc import Sequence
from typing import NamedTuple

import llama_cpp as llama
import numpy as np


class Case(NamedTuple):
    rows: int
    prompt: int
    tokens: int

    def __str__(self) -> str:
        return f"{self.rows}x{self.prompt}+{self.tokens}"


class Setting(NamedTuple):
    flash_attention: bool
    micro_batch: int


CASES = {str(case): case for case in (Case(1, 16, 64), Case(8, 16, 64), Case(1, 512, 0), Case(1, 2048, 0))}


class Context:
    def __init__(self, model: llama.llama_model_p, case: Case, setting: Setting) -> None:
        params = llama.llama_context_default_params()
        params.n_threads = params.n_threads_batch = os.cpu_count()
        params.n_ctx, params.n_seq_max = case.rows * (case.prompt + case.tokens), case.rows
        params.n_ubatch, params.flash_attn_type = setting.micro_batch, int(setting.flash_attention)
        self.case, self.context = case, llama.llama_init_from_model(model, params)
        self.batch = llama.llama_batch_init(case.rows * case.prompt, 0, 1)
        self.vocabulary = llama.llama_vocab_n_tokens(llama.llama_model_get_vocab(model))

    def close(self) -> None:
        llama.llama_batch_free(self.batch)
        llama.llama_free(self.context)

    def read(self, rows: Sequence[Sequence[int]], start: int) -> tuple[list[list[int]], float]:
        """Gives each row's likeliest next token, and the seconds that llama_decode took."""
        batch, length = self.batch, len(rows[0])
        batch.n_tokens = len(rows) * length
        for i in range(batch.n_tokens):
            row, at = divmod(i, length)
            batch.token[i], batch.pos[i], batch.logits[i] = rows[row][at], start + at, at == length - 1
            batch.n_seq_id[i], batch.seq_id[i][0] = 1, row
        began = time.perf_counter()
        if status := llama.llama_decode(self.context, batch):
            raise RuntimeError(f"llama_decode gave {status}")
        seconds = time.perf_counter() - began
        logits = np.ctypeslib.as_array(llama.llama_get_logits(self.context), (len(rows), self.vocabulary))
        return logits.argmax(axis=1, keepdims=True).tolist(), seconds

    def seconds(self) -> float:
        """Those of the further tokens, or of the prompt if there are none."""
        rows, prompt, tokens = self.case
        llama.llama_memory_clear(llama.llama_get_memory(self.context), False)
        chosen, reading = self.read((np.arange(rows * prompt) * 7919 % self.vocabulary).reshape(prompt, rows).T.tolist(), 0)
        decoding = 0.0
        for position in range(prompt, prompt + tokens):
            chosen, seconds = self.read(chosen, position)
            decoding += seconds
        return decoding or reading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a GGUF file")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--flash-attention", nargs="+", type=int, choices=(0, 1), default=(0, 1))
    parser.add_argument("--micro-batch", nargs="+", type=int, default=(128, 512))
    parser.add_argument("--rounds", type=int, default=3, help="each figure is the median of so many, after one that is not counted")
    args = parser.parse_args()
    llama.llama_backend_init()
    model = llama.llama_model_load_from_file(os.fsencode(args.model), llama.llama_model_default_params())
    if not model:
        parser.error(f"llama.cpp cannot load {args.model}")
    for case in map(CASES.get, args.cases):
        for flash_attention in args.flash_attention:
            for micro_batch in args.micro_batch[: 1 if case.tokens else None]:
                setting = Setting(bool(flash_attention), micro_batch)
                context = Context(model, case, setting)
                seconds = statistics.median([context.seconds() for _ in range(1 + args.rounds)][1:])
                context.close()
                figure = f"{case.rows * case.tokens / seconds:.1f} tokens/s" if case.tokens else f"{1e3 * seconds:.0f} prompt-ms"
                print(f"{case!s:10} {figure:>16}  {setting}", flush=True)


if __name__ == "__main__":
    main()
