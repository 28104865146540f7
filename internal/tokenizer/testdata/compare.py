"""Compares `jtokens --ids --parse-special-tokens` output on stdin with Hugging Face: compare.py TOKENIZER.json"""
import json
import sys

from tokenizers import Tokenizer

tokenizer = Tokenizer.from_file(sys.argv[1])
if hasattr(tokenizer, "compile"):  # since tokenizers 1.0
    tokenizer = tokenizer.compile()
documents = different = 0
for line in sys.stdin.buffer:
    document = json.loads(line)
    documents += 1
    ids = tokenizer.encode(document["text"], add_special_tokens=False).ids
    if ids != document["metadata"]["token_ids"]:
        different += 1
        if different <= 3:
            print(ascii(document["text"][:100]), document["metadata"]["token_ids"][:20], ids[:20])
print(documents, "documents,", different, "differ")
sys.exit(different > 0 or documents == 0)
