"""Writes the small tokenizers in this directory and the ids that Hugging Face gives for sample.txt.

    python generate.py train    with tokenizers 0.22: NAME.json and NAME.ids
    python generate.py convert  with tokenizers 1.0: the same in its format, NAME.v2.json and NAME.v2.ids
    python generate.py derive   with tokenizers 1.0: gpt4.json with other Split patterns
"""
import io
import json
import pathlib
import sys

from tokenizers import AddedToken, Regex, Tokenizer, models, processors
from tokenizers import normalizers as n
from tokenizers import pre_tokenizers as p

HERE = pathlib.Path(__file__).parent
TEXTS = [json.loads(line) for line in (HERE / "sample.txt").read_text().split("\n") if line]

CONTRACTIONS = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD, UPPER, LOWER = r"[^\r\n\p{L}\p{N}]?", r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
BLANKS = r"|\s*[\r\n]+|\s+(?!\S)|\s+"
PATTERNS = {
    "gpt4": CONTRACTIONS + "|" + LEAD + r"\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*" + BLANKS,
    "qwen": CONTRACTIONS + "|" + LEAD + r"\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*" + BLANKS,
    "gpt4o": f"{LEAD}{UPPER}*{LOWER}+{CONTRACTIONS}?|{LEAD}{UPPER}+{LOWER}*{CONTRACTIONS}?"
    + r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*" + BLANKS,
    "tekken": f"{LEAD}{UPPER}*{LOWER}+|{LEAD}{UPPER}+{LOWER}*" + r"|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*" + BLANKS,
}


def charsmap():
    """Compiles a few rules of our own with SentencePiece."""
    import tempfile

    import sentencepiece
    from sentencepiece import sentencepiece_model_pb2

    rules = {"\n": " ", "\t": " ", "\u00a0": " ", "▁": " ", "\u200b": "", "ﬁ": "fi", "e\u0301": "é", "…": "...", "²": "2"}
    to_hex = lambda text: " ".join(f"{ord(c):X}" for c in text)
    with tempfile.NamedTemporaryFile("w") as tsv:
        tsv.write("".join(f"{to_hex(old)}\t{to_hex(new)}\n" for old, new in rules.items()))
        tsv.flush()
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(["a b"]), model_writer=model, model_type="char",
                                                 normalization_rule_tsv=tsv.name, minloglevel=2)
    return sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap


def train():
    from tokenizers import trainers

    def learn(model, trainer, pre_tokenizer, normalizer=None):
        t = Tokenizer(model)
        t.pre_tokenizer, t.normalizer = pre_tokenizer, normalizer
        t.train_from_iterator(TEXTS[:-1], trainer)  # the last text keeps some characters unknown
        return t

    def save(name, base, normalizer=None, pre_tokenizer=None, added=(), post=None, **model):
        spec = json.loads(base.to_str())
        spec["model"].update(model)
        t = Tokenizer.from_str(json.dumps(spec))
        t.normalizer, t.pre_tokenizer = normalizer, pre_tokenizer
        t.add_tokens(list(added))
        if post:
            t.post_processor = processors.TemplateProcessing(
                single=post, pair="$A $B", special_tokens=[(s, t.token_to_id(s)) for s in post.split() if s != "$A"])
        t.save(str(HERE / f"{name}.json"), pretty=False)
        write_ids(HERE / f"{name}.ids", t)

    common = {"show_progress": False, "special_tokens": ["<unk>", "<s>", "</s>"]}
    raw_bytes = p.ByteLevel(add_prefix_space=False, use_regex=False)
    # Learnt without splitting, so that a wrong split changes the ids.
    bpe = learn(models.BPE(), trainers.BpeTrainer(vocab_size=460, initial_alphabet=p.ByteLevel.alphabet(), **common), raw_bytes)
    flagged = [AddedToken("<mask>", lstrip=True), AddedToken("<end>", rstrip=True, normalized=False), AddedToken("cat", single_word=True), "   "]
    save("gpt2", bpe, None, p.ByteLevel(add_prefix_space=False))
    save("prefix-space", bpe, n.NFKC(), p.ByteLevel(add_prefix_space=True), flagged)
    save("digits", bpe, None, p.Sequence([p.Punctuation("contiguous"), p.Digits(True), p.ByteLevel(add_prefix_space=False)]))
    for name, pattern in PATTERNS.items():
        split = p.Sequence([p.Split(Regex(pattern), "isolated"), raw_bytes])
        save(name, bpe, n.NFC() if name == "qwen" else None, split, ignore_merges=name != "qwen")

    common["special_tokens"] += [f"<0x{b:02X}>" for b in range(256)]
    chars = learn(models.BPE(unk_token="<unk>"), trainers.BpeTrainer(vocab_size=540, **common), p.Metaspace())
    spec = json.loads(chars.to_str())
    spec["added_tokens"] = spec["added_tokens"][:3]
    for left, right in [("▁", "▁"), (",", "▁")]:
        spec["model"]["vocab"][left + right] = len(spec["model"]["vocab"])
        spec["model"]["merges"].insert(0, [left, right])
    chars, fallback = Tokenizer.from_str(json.dumps(spec)), {"byte_fallback": True, "fuse_unk": True}
    save("llama2", chars, n.Sequence([n.Prepend("▁"), n.Replace(" ", "▁")]), post="<s> $A", **fallback)
    save("mistral", chars, None, p.Metaspace(prepend_scheme="first", split=False), **fallback)
    save("gemma", chars, n.Replace(" ", "▁"), p.Split(" ", "merged_with_previous"), ["\n\n"], **fallback)
    save("plain-bpe", chars, n.Sequence([n.NFD(), n.Lowercase(), n.StripAccents()]), p.Whitespace(), ["the cat"])

    del common["special_tokens"][3:]
    unigram = learn(models.Unigram(), trainers.UnigramTrainer(vocab_size=220, unk_token="<unk>", **common), p.Metaspace())
    compiled = n.Precompiled(charsmap())
    save("unigram", unigram, compiled, p.Sequence([p.WhitespaceSplit(), p.Metaspace()]), post="<s> $A </s>")
    save("unigram-strip", unigram, n.Sequence([compiled, n.Strip(False, True), n.Replace(Regex(" {2,}"), "▁")]), p.Metaspace(), flagged[:2])

    trainer = trainers.WordPieceTrainer(vocab_size=300, show_progress=False, special_tokens=["[UNK]", "[CLS]", "[SEP]"])
    pieces = learn(models.WordPiece(unk_token="[UNK]"), trainer, p.BertPreTokenizer(), n.BertNormalizer())
    save("wordpiece", pieces, n.BertNormalizer(), p.BertPreTokenizer(), post="[CLS] $A [SEP]")


def write_ids(path, t):
    path.write_text("".join(" ".join(map(str, t.encode(text, add_special_tokens=False).ids)) + "\n" for text in TEXTS))


def convert():
    for name in ["prefix-space", "gpt4", "llama2", "mistral", "unigram", "wordpiece"]:
        t = Tokenizer.from_file(str(HERE / f"{name}.json"))
        t.save(str(HERE / f"{name}.v2.json"), pretty=False)
        write_ids(HERE / f"{name}.v2.ids", t.compile())


def derive():
    qwen35 = CONTRACTIONS + "|" + LEAD + r"[\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*" + BLANKS
    deepseek = (r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*"""
                + BLANKS).replace(r"\r\n", "\r\n")  # The published file has the control characters themselves.
    for name, patterns in {"qwen35": [qwen35], "deepseek": [r"\p{N}{1,3}", "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+", deepseek]}.items():
        spec = json.loads((HERE / "gpt4.json").read_text())
        split, byte_level = spec["pre_tokenizer"]["pretokenizers"]
        spec["pre_tokenizer"]["pretokenizers"] = [{**split, "pattern": {"Regex": pattern}} for pattern in patterns] + [byte_level]
        (HERE / f"{name}.json").write_text(json.dumps(spec, ensure_ascii=False, separators=(",", ":")))
        write_ids(HERE / f"{name}.ids", Tokenizer.from_file(str(HERE / f"{name}.json")).compile())


{"train": train, "convert": convert, "derive": derive}[sys.argv[1]]()
