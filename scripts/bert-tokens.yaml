# Merged into bert.yaml when `make bert` is given TOKENIZER=: chunks are measured
# in that tokenizer's tokens, as they will be after normalisation.
chunk:
  max_chars: null
  max_tokens: 128
  form: bert
