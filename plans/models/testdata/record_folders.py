"""Records what transformers does with the tiny models, under the settings that real folders have."""

import json
import shutil
import tempfile
from pathlib import Path

import torch
import transformers
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

HERE = Path(__file__).parent
CORPUS = ["the cat sat  on 12 mats,  1 by 1.\nit's the hat", " a café <s>"]
TEXTS = ["the cat", " the  1 cafe\u0301", "<s>the</s>\nhat<|a|> <|b|> on<|endoftext|>12", "IT'S [pad] <bos>"]
PLAIN = {"lstrip": False, "rstrip": False, "single_word": False, "normalized": False, "special": True}


def tokenizer(byte_level):
    t = Tokenizer(models.BPE(byte_fallback=not byte_level, unk_token=None if byte_level else "<unk>"))
    special, alphabet = ["<unk>", "<s>", "</s>"], []
    if byte_level:
        words = pre_tokenizers.ByteLevel(add_prefix_space=False)
        t.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits(individual_digits=True), words])
        t.decoder = decoders.ByteLevel()
        alphabet = [letter for text in TEXTS for word, _ in words.pre_tokenize_str(text) for letter in word]
    else:
        t.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        t.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.Fuse(), decoders.Strip(" ", 1)])
        t.post_processor = processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)])
        alphabet = list("".join(TEXTS))
    t.train_from_iterator(CORPUS, trainers.BpeTrainer(vocab_size=64, special_tokens=special, initial_alphabet=alphabet))
    return json.loads(t.to_str())


def settings(**fields):
    return {"tokenizer_config": fields}


def generation(**fields):
    return {"generation_config": fields}


TOKENIZERS = {"bytes": tokenizer(byte_level=True), "pieces": tokenizer(byte_level=False)}
LLAMA = {"tokenizer_class": "LlamaTokenizerFast"}
MARKS = {"70": PLAIN | {"content": "<|b|>", "lstrip": True}, "64": PLAIN | {"content": "<|a|>", "special": False}}
ENCODINGS = [
    ("llama", "pieces", {}),
    ("llama", "pieces", settings(**LLAMA)),
    ("llama", "pieces", {"config": LLAMA}),
    ("llama", "pieces", settings(**LLAMA, legacy=True)),
    ("llama", "pieces", settings(**LLAMA, add_prefix_space=False)),
    ("llama", "pieces", settings(**LLAMA, add_bos_token=False, add_eos_token=True)),
    ("llama", "pieces", settings(**LLAMA, added_tokens_decoder=MARKS, pad_token="[pad]")),
    ("llama", "pieces", settings(added_tokens_decoder=MARKS)),
    ("llama", "pieces", settings(split_special_tokens=True)),
    ("llama", "pieces", settings(additional_special_tokens=["<|b|>", "<|a|>"], image_token="[pad]")),
    ("llama", "pieces", settings(extra_special_tokens={"image_token": "<|b|>"})),
    ("llama", "pieces", settings(tokenizer_class="GemmaTokenizer")),
    ("llama", "pieces", {"added_tokens": {"<|a|>": 64}, "special_tokens_map": {"pad_token": "[pad]"}}),
    ("llama", "bytes", {}),
    ("llama", "bytes", settings(tokenizer_class="GPT2Tokenizer")),
    ("gpt2", "bytes", settings(add_prefix_space=True)),
    ("gpt2", "bytes", settings(tokenizer_class="PreTrainedTokenizerFast")),
    ("qwen2", "bytes", settings(**LLAMA, added_tokens_decoder=MARKS)),
]


def generations(plain, text):
    """Settings that each change the plain continuation."""
    end = {"eos_token_id": plain[1]}
    return [
        ("qwen2", generation(repetition_penalty=1.7, do_sample=True, temperature=0.7, top_k=20, typical_p=0.5)),
        ("qwen2", {"config": {"repetition_penalty": 1.7}}),
        ("qwen2", generation(no_repeat_ngram_size=1)),
        ("qwen2", generation(no_repeat_ngram_size=2, repetition_penalty=0.2)),
        ("qwen2", generation(suppress_tokens=[plain[2], 999])),
        ("qwen2", generation(begin_suppress_tokens=plain[:3])),
        ("qwen2", generation(bad_words_ids=[plain[1:3], [plain[5]]])),
        ("qwen2", generation(sequence_bias=[[[plain[1], 9], 30.0], [[plain[0]], 0.1]])),
        ("qwen2", generation(**end)),
        ("qwen2", generation(**end, min_new_tokens=4)),
        ("qwen2", generation(**end, min_length=12)),
        ("qwen2", generation(forced_eos_token_id=3)),
        ("qwen2", generation(num_beams=1) | {"config": end}),
        ("qwen2", generation(stop_strings=["never", "b"], sequence_bias=[[[plain[1], text("b")], 30.0]])),
        ("qwen2", generation(stop_strings="tb", sequence_bias=[[[text("b")], 30.0]])),
        ("llama", {"config": {"rope_scaling": {}}}),
        ("llama", {"config": {"original_max_position_embeddings": 8}}),
        ("gpt2", {"config": {"num_attention_heads": 2}}),
    ]


def write(model, edits):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(HERE / model, folder, dirs_exist_ok=True)
    for name, changes in edits.items():
        path = folder / f"{name}.json"
        path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))
    return folder


def encoding(model, design, edits):
    t = transformers.AutoTokenizer.from_pretrained(write(model, edits | {"tokenizer": TOKENIZERS[design]}))
    ids = [t(text).input_ids for text in TEXTS]
    decoded = [t.decode(each, skip_special_tokens=True) for each in ids]
    return {"model": model, "tokenizer": design, "edits": edits, "ids": ids, "decoded": decoded}


def continuation(model, edits):
    ids = torch.tensor([prompt if model == "qwen2" else [id % 37 for id in prompt]])
    lm = transformers.AutoModelForCausalLM.from_pretrained(write(model, edits), dtype=torch.float32)
    out = lm.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=12, do_sample=False, tokenizer=letters)
    return {"model": model, "edits": edits, "prompt": ids[0].tolist(), "ids": out[0, ids.shape[1] :].tolist()}


with tempfile.TemporaryDirectory() as scratch:
    letters = transformers.AutoTokenizer.from_pretrained(HERE / "qwen2")
    prompt = letters("the cat").input_ids
    cases = generations(continuation("qwen2", {})["ids"], letters.convert_tokens_to_ids)
    recorded = {
        "tokenizers": TOKENIZERS,
        "texts": TEXTS,
        "encodings": [encoding(*case) for case in ENCODINGS],
        "continuations": [continuation(*case) for case in cases],
    }
(HERE / "folders.json").write_text(json.dumps(recorded) + "\n")
