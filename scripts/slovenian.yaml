# The defaults of `make slovenian` and `make slovenian-pipe`. CONFIG= is merged
# into them, so it needs only what differs. A key is a flag of the section's
# command with underscores for dashes; null switches a limit off.

compression: gzip   # between the stages; zstd is smaller. The final corpus is always gzip.
# memory: 16GB      # for the entire build; the default is half of the limit

convert:            # jconvert
  id_field: doc_id

shard:              # jshard
  max_shard_bytes: 200MB

language:           # jlang
  targets: [sl]
  candidates: [sl, hr, bs, sr, mk, bg, sk, cs, pl, ru, uk, be, en, de, nl, da, sv, nb, nn, is, fi, et, lv, lt,
               hu, ro, sq, el, it, fr, es, pt, ca, eu, ga, cy, tr]
  minimum_relative_distance: 0.1
  max_chars: 2048
  max_foreign_ratio: 0.2

spam:               # jspam
  languages: [sl, en]
  default_language: sl

quality:            # jquality
  default_language: sl   # for documents without a tag, as when the language stage is off
  min_doc_words: 20
  min_avg_word_length: 2
  max_avg_word_length: 12

repetition:         # jrepeat

custom_filter:      # command: python3 filter.py; see docs/recipes.md

exact_dedup:        # jdedup

near_dedup:         # jdedup --near
  enabled: false
  near: true

sentence_dedup:     # jsentdedup
  min_doc_words: 50
  min_num_sentences: 2

stats:              # jstats
  top_k_words: 5000
  top_k_ngrams: 5000
  compute_keywords: true
  top_k_keywords: 200

# overrides:        # for one dataset, in any stage from convert to repetition
#   news:
#     quality:
#       max_ellipsis_lines_ratio: 0.9

# slurm:            # for SLURM=1
#   partition: cpu
#   account: corpus
#   time: "04:00:00"
#   memory: 8G
#   cpus: 4
