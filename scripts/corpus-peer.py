"""Run datatrove's FineWeb pipeline, to compare `make corpus PRESET=fineweb` with it.

    corpus-peer.py filter DOCUMENTS.jsonl [LID_MODEL]    print each document's id and the filter that drops it, or "kept"
    corpus-peer.py pipeline WARC_DIR LID_MODEL TOKENIZER  run from WARC files to tokens, and print the CPU seconds

`filter` needs datatrove and spacy. A model needs fasttext-numpy2-wheel, and `pipeline` also trafilatura, warcio,
faust-cchardet, python-magic, tldextract, fasteners, pyahocorasick and tokenizers<1.

It reads local files only. The CPU time excludes imports and loading the blocklist and models.
"""

import json
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from typing import Any

from datatrove.data import Document
from datatrove.pipeline import filters


def create_filters(model_path: str | None) -> list[Any]:
    """Return FineWeb's filters on extracted text, without the language filter if model_path is None."""
    steps = [
        filters.GopherRepetitionFilter(),
        filters.GopherQualityFilter(),
        filters.C4QualityFilter(filter_no_terminal_punct=False),
        filters.FineWebQualityFilter(),
    ]
    if model_path is None:
        return steps
    import fasttext

    language_filter = filters.LanguageFilter(languages=["en"])
    language_filter.model._model = fasttext.load_model(model_path)  # instead of a download
    return [language_filter, *steps]


def find_rejecting_filter(steps: list[Any], document: Document) -> str | None:
    for step in steps:
        result = step.filter(document)
        is_kept, reason = result if isinstance(result, tuple) else (result, "")
        if not is_kept:
            return f"{type(step).__name__}:{reason}"
    return None


def print_filter_results(documents_path: str, model_path: str | None = None) -> None:
    steps = create_filters(model_path)
    with open(documents_path, encoding="utf-8") as file:
        for line in file:
            fields = json.loads(line)
            document = Document(text=fields["text"], id=fields["id"])
            print(document.id, find_rejecting_filter(steps, document) or "kept", sep="\t")


def extract_text(extractor: Any, pages: Iterable[Document]) -> Iterator[Document]:
    """Extract in this process, where datatrove would start another, so that its CPU time is counted."""
    for page in pages:
        page.text = extractor.extract(page.text)
        if page.text:
            yield page


def run_steps(steps: list[Any], documents: Any = None, rank: int = 0, world_size: int = 1) -> None:
    for step in steps:
        documents = step(documents, rank, world_size)
    for _ in documents or ():
        pass


def time_pipeline(warc_dir: str, model_path: str, tokenizer_path: str) -> None:
    from datatrove.pipeline import dedup, extractors, readers, tokens, writers
    from datatrove.pipeline.formatters import PIIFormatter
    from tldextract import TLDExtract

    url_filter = filters.URLFilter()
    url_filter.tldextractor = TLDExtract(suffix_list_urls=(), cache_dir=None)  # its bundled list, with no request
    url_filter.download_data()  # unpacks the list that datatrove ships
    extractor = extractors.Trafilatura(favour_precision=True)
    steps = create_filters(model_path)
    warmup_text = extractor.extract("<html><body><p>This page loads the word tokenizer.</p></body></html>")
    for step in steps:
        step.filter(Document(text=warmup_text, id="warmup"))
    config = dedup.minhash.MinhashConfig(num_buckets=14, hashes_per_bucket=8, n_grams=5)

    with tempfile.TemporaryDirectory() as work_dir:
        filtered, signatures, buckets, clusters, unique, token_dir = (f"{work_dir}/{index}" for index in range(6))
        start = time.process_time()
        pages = url_filter(readers.WarcReader(warc_dir)())
        run_steps([*steps, writers.JsonlWriter(filtered)], extract_text(extractor, pages))
        run_steps([readers.JsonlReader(filtered), dedup.MinhashDedupSignature(signatures, config=config)])
        for rank in range(config.num_buckets):
            run_steps([dedup.MinhashDedupBuckets(signatures, buckets, config=config)], None, rank, config.num_buckets)
        run_steps([dedup.MinhashDedupCluster(buckets, clusters, config=config)])
        tokenizer = tokens.DocumentTokenizer(token_dir, tokenizer_path, eos_token="<|endoftext|>")
        final_steps = [dedup.MinhashDedupFilter(clusters), PIIFormatter(), writers.JsonlWriter(unique)]
        run_steps([readers.JsonlReader(filtered), *final_steps, tokenizer])
        seconds = time.process_time() - start
        document_count = sum(1 for _ in readers.JsonlReader(unique)())
    print(json.dumps({"cpu_seconds": round(seconds, 2), "documents": document_count}))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["filter", *arguments] if len(arguments) in (1, 2):
            print_filter_results(*arguments)
        case ["pipeline", warc_dir, model_path, tokenizer_path]:
            time_pipeline(warc_dir, model_path, tokenizer_path)
        case _:
            sys.exit(__doc__)
