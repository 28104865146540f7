#!/usr/bin/env python3
"""Cross-check the output of `make polish` without any of jsieve's code.

usage: polish.py OUT [--tokenizer tokenizer.json] [--records N] [--load]

Needs pyarrow and NumPy; `tokenizers` 1.0 or later for --tokenizer and `datasets` for --load.
It marks every target in an array, so it suits corpora that fit in memory;
`make verify` is the check for any size.
"""

import argparse
import collections
import fnmatch
import hashlib
import json
import os
import pathlib
import re
import sys

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

SPLITS = ("train", "validation", "test")
DOCUMENT_COLUMNS = [
    "id",
    "text",
    "split",
    "source",
    "source_id",
    "upstream_dataset",
    "upstream_revision",
    "upstream_file",
    "upstream_row",
    "domain",
    "quality_tier",
    "quality_score",
    "author",
    "license",
    "license_expression",
    "license_components",
    "license_basis",
    "license_urls",
    "attribution_json",
    "citations",
    "created",
    "added",
    "group_id",
    "text_sha256",
    "privacy_status",
    "token_count",
    "token_offset",
]
SEQUENCE_COLUMNS = ["sequence_index", "doc_id", "offset_in_document", "token_count", "target_count"]
ENCODE_OPTIONS = {"add_special_tokens": False, "encode_special_tokens": True, "padding": None, "truncation": None}


def require(condition, message):
    if not condition:
        sys.exit(f"FAILED: {message}")


def read_rows(directory, columns):
    found = []
    for path in sorted(directory.glob("*.parquet")):
        table = pq.read_table(path)
        require(table.column_names == columns, f"{path} has the columns {table.column_names}")
        found += table.to_pylist()
    return found


def look_up_pattern(table, name, fallback):
    def fold_name(s):
        return re.sub(r"[^\w*?]", "_", s.lower())

    matches = [p for p in table or {} if fnmatch.fnmatchcase(fold_name(name or ""), fold_name(p))]
    return table[max(matches, key=lambda p: (len(p.replace("*", "")), -p.count("*")))] if matches else fallback


def check_documents(docs, tokenizer, store):
    description = json.loads((store / "store.json").read_text())
    stored = np.fromfile(store / "tokens.bin", description["dtype"])
    all_docs = [d for split in SPLITS for d in docs[split]]
    for key in ("id", "text"):
        require(len({d[key] for d in all_docs}) == len(all_docs), f"two documents have the same {key}")
    split_of_group = {}
    for split in SPLITS:
        for d in docs[split]:
            text = d["text"].encode()
            require(d["split"] == split, f"{d['id']} is in the wrong directory")
            require(split_of_group.setdefault(d["group_id"], split) == split, f"group {d['group_id']} is in two splits")
            require(d["text_sha256"] == hashlib.sha256(text).hexdigest(), f"{d['id']} has the wrong hash")
            tokens = tokenizer.encode(d["text"], **ENCODE_OPTIONS).ids if tokenizer else text
            require(d["token_count"] == len(tokens) + 1, f"{d['id']} has {len(tokens)} tokens and an end marker")
            found = stored[d["token_offset"] :][: d["token_count"]].tolist()
            require(found == [*tokens, description["eos_id"]], f"the token store differs for {d['id']}")
    print(f"{len(all_docs)} documents in {len(split_of_group)} groups; no group or text in two splits")


def check_records(out, retained, records):
    reasons = [
        json.loads(line)["metadata"]["rejected"]
        for path in out.glob("_rejects/**/*.jsonl*")
        for line in pa.input_stream(str(path)).read().splitlines()
    ]
    bad = sum(r["rule"] == "bad-line" for r in reasons)
    duplicates = sum("duplicate_of" in r for r in reasons)
    quarantined = len(reasons) - bad - duplicates
    print(f"{records} records = {retained} retained + {quarantined} quarantined + {duplicates} duplicates + {bad} bad")
    require(records == retained + quarantined + duplicates + bad, "the records do not add up")


def count_exposures(sequences, docs, stage):
    """Returns, for each document, how often each of its tokens is a target."""
    uses = {d["id"]: np.zeros(d["token_count"], np.uint8) for d in docs}
    for index, q in enumerate(sequences):
        where = f"{stage['name']} sequence {index}"
        start, end = q["offset_in_document"], q["offset_in_document"] + q["token_count"]
        require(q["sequence_index"] == index, f"{where} is out of order")
        require(1 <= q["target_count"] == q["token_count"] - 1 <= stage["context_length"], f"{where} has the wrong length")
        require(q["doc_id"] in uses and 0 <= start and end <= len(uses[q["doc_id"]]), f"{where} is outside its document")
        uses[q["doc_id"]][start + 1 : end] += 1
    return uses


def get_exposure_cap(stage, d):
    """Returns how often the stage may use a document: 0 if it is not eligible."""
    eligible = (
        stage["min_doc_tokens"] <= d["token_count"] <= (stage["max_doc_tokens"] or d["token_count"])
        and d["quality_score"] >= stage["min_quality_score"]
        and (stage["tier_weights"] or {}).get(d["quality_tier"], 1) > 0
        and (stage["domain_weights"] or {}).get(d["domain"], 1) > 0
        and look_up_pattern(stage["source_weights"], d["source"], 1) > 0
    )
    most = stage["max_exposures"]
    by_domain = (stage["domain_max_exposures"] or {}).get(d["domain"], most)
    return eligible * min(most, by_domain, look_up_pattern(stage["source_max_exposures"], d["source"], most))


def allocate_by_weight(weights, available, capacity, total):
    """Divides total by weight, repeating until no domain's allocation exceeds its capacity."""
    unlisted = {d: n / sum(available.values()) for d, n in available.items() if d not in weights and n}
    rest = (1 - sum(unlisted.values())) / (sum(weights.values()) or 1)
    remaining = {d: w * rest for d, w in weights.items() if w * rest > 0} | unlisted
    allocations = {}
    while remaining:
        scale = (total - sum(allocations.values())) / sum(remaining.values())
        exhausted = [d for d, w in remaining.items() if w * scale > capacity[d]]
        for d in exhausted or list(remaining):
            allocations[d] = min(capacity[d], remaining.pop(d) * scale)
    return allocations


def check_stage(stage, reported, train, uses):
    actual, available, capacity = (collections.Counter() for _ in range(3))
    for d in train:
        allowed = get_exposure_cap(stage, d)
        require(uses[d["id"]].max() <= allowed, f"{stage['name']} uses {d['id']} more than {allowed} times")
        actual[d["domain"]] += int(uses[d["id"]].sum())
        available[d["domain"]] += (d["token_count"] - 1) * (allowed > 0)
        capacity[d["domain"]] += (d["token_count"] - 1) * allowed
    total = sum(actual.values())
    repeats = total - sum(np.count_nonzero(u) for u in uses.values())
    require((total, repeats) == (reported["exposures"], reported["repeated_targets"]), f"{stage['name']} is misreported")
    expected = allocate_by_weight(stage["domain_weights"] or {}, available, capacity, reported["requested_targets"])
    max_deviation = 0
    for domain, n in actual.items():
        require(n == reported["domains"].get(domain, {"exposures": 0})["exposures"], f"{domain} is misreported")
        deviation = abs(n / total - expected.get(domain, 0) / sum(expected.values())) if total else 0
        max_deviation = max(max_deviation, deviation)
        # A tiny stage can come no closer than one sequence.
        close = deviation <= 0.01 or abs(n - expected.get(domain, 0)) <= stage["context_length"]
        require(close, f"{stage['name']}: {domain} is {100 * deviation:.2f} points from its weight")
    print(f"{stage['name']}: {total} exposures, {repeats} repeated; domain shares within {100 * max_deviation:.2f} points")


def check_loading(out, counts):
    os.environ["HF_HUB_OFFLINE"] = os.environ["HF_DATASETS_OFFLINE"] = "1"
    import datasets

    for (name, split), n in counts.items():
        if n:
            stream = datasets.load_dataset(str(out), name=name, split=split, streaming=True)
            require(sum(1 for _ in stream) == n, f"{name}/{split} does not stream its {n} rows")
    print(f"load_dataset streams {sum(n > 0 for n in counts.values())} splits of {len(counts) // 3} configurations")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=pathlib.Path)
    parser.add_argument("--tokenizer", help="the build's tokenizer.json; without it, tokens are UTF-8 bytes")
    parser.add_argument("--records", type=int, help="the number of input records, by your own count")
    parser.add_argument("--load", action="store_true", help="also stream every split with Hugging Face Datasets")
    args = parser.parse_args()
    tokenizer = None
    if args.tokenizer:
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(args.tokenizer).compile()

    summary = json.loads((args.out / "mixtures" / "summary.json").read_text())
    docs = {split: read_rows(args.out / "data" / split, DOCUMENT_COLUMNS) for split in SPLITS}
    counts = {("default", split): len(docs[split]) for split in SPLITS}
    check_documents(docs, tokenizer, args.out / "tokens")
    if args.records is not None:
        check_records(args.out, sum(counts.values()), args.records)

    reached = {d["id"]: np.zeros(d["token_count"], bool) for d in docs["train"]}
    for stage, reported in zip(summary["recipe"]["stages"], summary["stages"], strict=True):
        for split in SPLITS:
            sequences = read_rows(args.out / "mixtures" / stage["name"] / split, SEQUENCE_COLUMNS)
            counts[stage["name"], split] = len(sequences)
            require(len(sequences) == reported["sequences"][split], f"{stage['name']}/{split} is misreported")
            uses = count_exposures(sequences, docs[split], stage)
            if split == "train":
                check_stage(stage, reported, docs[split], uses)
                for key, u in uses.items():
                    reached[key] |= u > 0
            else:
                require(all((u[1:] == 1).all() for u in uses.values()), f"{stage['name']}/{split} is not covered once")

    unique = collections.Counter()
    for d in docs["train"]:
        unique[d["domain"]] += int(reached[d["id"]].sum())
    require(dict(unique) == {d: c["unique_targets"] for d, c in summary["domain_coverage"].items()}, "coverage differs")
    require(sum(unique.values()) == summary["coverage"]["unique_targets"], "total coverage differs")
    print(f"{sum(unique.values())} unique targets, as reported")
    if args.load:
        check_loading(args.out, counts)


if __name__ == "__main__":
    main()
