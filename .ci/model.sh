# shellcheck shell=bash

# need_model sets TROUPE_SMOLLM2 to a folder of SmolLM2-135M-Instruct (Apache 2.0), for the test of a real chat.
need_model() {
  local model=HuggingFaceTB/SmolLM2-135M-Instruct file
  [[ -z ${TROUPE_SMOLLM2:-} ]] || return 0
  export TROUPE_SMOLLM2=$tools_dir/$model
  for file in config.json generation_config.json tokenizer.json tokenizer_config.json model.safetensors; do
    [[ ! -e $TROUPE_SMOLLM2/$file ]] || continue
    curl --fail --silent --show-error --location --retry 3 --create-dirs --output "$TROUPE_SMOLLM2/$file.part" \
      "${HF_ENDPOINT:-https://huggingface.co}/$model/resolve/main/$file" || return
    mv "$TROUPE_SMOLLM2/$file.part" "$TROUPE_SMOLLM2/$file"
  done
}
