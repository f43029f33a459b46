"""Trains a small tokenizer of each common design, and records what the tokenizers library does with it."""

import gzip
import json
import random
from pathlib import Path

from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, processors, trainers
from tokenizers import pre_tokenizers as pre

WORDS = [
    *"the The THE quick brown fox don't I'LL we've it's tile rank shard aaaa aaa naïve cafe\u0301 Straße".split(),
    *"日本語 🙂 Привет ١٢٣ ½ 1234567 3.14 !!! ... (a) $5 x_y <s> </s> <|end|> [pad] word".split(),
    *[" ", " ", " ", " ", "  ", "   ", "\n", "\r\n", "\n\n", "\t", "\u00a0", "\u2003", "▁"],
]
LLAMA3 = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
rng = random.Random(1)


def text(words: list[str]) -> str:
    return "".join(rng.choice(words) + rng.choice(["", " "]) for _ in range(rng.randrange(10)))


def design(model: models.BPE, **parts: object) -> Tokenizer:
    tokenizer = Tokenizer(model)
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    return tokenizer


def designs() -> dict[str, Tokenizer]:
    def fallback() -> models.BPE:
        return models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True)

    bos = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
    both = processors.TemplateProcessing(single="<s> $A </s>", special_tokens=[("<s>", 1), ("</s>", 2)])
    words, plain = pre.ByteLevel(add_prefix_space=False), pre.ByteLevel(add_prefix_space=False, use_regex=False)
    patterned = pre.Sequence([pre.Split(Regex(LLAMA3), "isolated"), plain])
    as_bytes = decoders.ByteLevel()
    spaces = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1)])
    marked = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    cleaned = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase(), normalizers.Replace(Regex(" {2,}"), " ")])
    return {
        "gpt2": design(models.BPE(), pre_tokenizer=words, decoder=as_bytes, post_processor=processors.ByteLevel()),
        "prefixed": design(models.BPE(), pre_tokenizer=pre.Sequence([pre.Punctuation("contiguous"), pre.ByteLevel()]), decoder=as_bytes),
        "smollm": design(models.BPE(), pre_tokenizer=pre.Sequence([pre.Digits(True), words]), decoder=as_bytes),
        "qwen2": design(models.BPE(), normalizer=normalizers.NFC(), pre_tokenizer=patterned, decoder=as_bytes),
        "llama3": design(
            models.BPE(ignore_merges=True), pre_tokenizer=patterned, decoder=as_bytes,
            post_processor=processors.Sequence([processors.ByteLevel(), bos]),
        ),
        "llama2": design(fallback(), normalizer=marked, decoder=spaces, post_processor=bos),
        "first_space": design(fallback(), pre_tokenizer=pre.Metaspace(prepend_scheme="first", split=False), decoder=spaces),
        "unknown": design(
            models.BPE(unk_token="<unk>", fuse_unk=True), normalizer=cleaned, pre_tokenizer=pre.Metaspace(),
            decoder=decoders.Metaspace(), post_processor=both,
        ),
    }


def record(name: str, tokenizer: Tokenizer) -> dict[str, object]:
    byte_level = isinstance(tokenizer.decoder, decoders.ByteLevel)
    special = ["<unk>", "<s>", "</s>"] + [f"<0x{b:02X}>" for b in range(256) if tokenizer.model.byte_fallback]
    alphabet = pre.ByteLevel.alphabet() if byte_level else []
    trainer = trainers.BpeTrainer(vocab_size=420, special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator([text(WORDS if byte_level else WORDS[:15]) for _ in range(500)], trainer)
    saved = json.loads(tokenizer.to_str())
    saved["added_tokens"] = saved["added_tokens"][:3]
    if name == "gpt2":
        saved["model"]["merges"] = [" ".join(pair) for pair in saved["model"]["merges"]]
    tokenizer = Tokenizer.from_str(json.dumps(saved))
    tokenizer.add_special_tokens([AddedToken("<|end|>", lstrip=True, rstrip=True)])
    tokenizer.add_tokens([AddedToken("[pad]", normalized=True), AddedToken("word", single_word=True, normalized=False)])
    texts = [text(WORDS) for _ in range(80)]
    encoded = [{"text": t, "ids": tokenizer.encode(t).ids} for t in texts]
    lists = [case["ids"] for case in encoded[:30]] + [rng.choices(range(tokenizer.get_vocab_size() + 2), k=8) for _ in range(30)]
    decoded = [{"text": tokenizer.decode(ids), "ids": ids} for ids in lists]
    return {"tokenizer": json.loads(tokenizer.to_str()), "encoded": encoded, "decoded": decoded}


if __name__ == "__main__":
    cases = {name: record(name, tokenizer) for name, tokenizer in designs().items()}
    Path(__file__).with_name("cases.json.gz").write_bytes(gzip.compress(json.dumps(cases).encode(), mtime=0))
