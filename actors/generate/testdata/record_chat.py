"""Records transformers' ids for three turns with SmolLM2-135M-Instruct."""

import json
from pathlib import Path

import torch
import transformers

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
MESSAGES = [
    "What is the capital of France?",
    "Tell me three things about its history, in detail.",
    "Thanks! Now translate 'good morning' into French.",
]

if __name__ == "__main__":
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    model = transformers.AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
    chat, turns = [], []
    for message in MESSAGES:
        chat.append({"role": "user", "content": message})
        ids = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt").input_ids
        reply = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=80, do_sample=False)[0, ids.shape[1]:]
        chat.append({"role": "assistant", "content": tokenizer.decode(reply, skip_special_tokens=True)})
        turns.append({"message": message, "input_ids": ids[0].tolist(), "continuation_ids": reply.tolist()})
    (Path(__file__).parent / "chat.json").write_text(json.dumps(turns))
