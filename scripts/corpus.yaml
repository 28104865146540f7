# The defaults of `make corpus`. PRESET= and then CONFIG= are merged into them, so a
# config needs only what differs. A key is a flag of the section's command with
# underscores for dashes; null switches a limit off, and `enabled: false` a section.

compression: zstd   # of the intermediate stages and the rejects
# memory: 16GB      # for the entire build; the default is half of the limit

convert:            # jconvert
  dataset_from: input   # a directory of crawl files is one dataset

extract:            # jextract

normalize:          # jnorm
  fix_encoding: true

language:           # jlang; CORPUS_LANG= sets targets
  min_language_score: 0.5

spam:               # jspam

quality:            # jquality

repetition:         # jrepeat

classifier:         # jclassify; runs if it has a model, which CLASSIFIER= sets
  label: auto
  min_score: 0.5

custom_filter:      # command: python3 filter.py; see docs/recipes.md

privacy:            # jpii
  mask: true

shard:              # jshard, for the intermediate stages
  max_shard_bytes: 200MB

url_dedup:          # jdedup
  enabled: false
  key_field: url

exact_dedup:        # jdedup

near_dedup:         # jdedup
  near: true

sentence_dedup:     # jsentdedup; unit: line, paragraph or substring selects other passages

eval:               # jconvert; EVAL= sets inputs
  # text_field: question

decontamination:    # jdedup --overlap; runs if eval has inputs

shuffle:            # jshuf
  seed: 0

stats:              # jstats
  top_k_words: 1000
  top_k_ngrams: 0
  compute_keywords: false

data:               # jshard, for OUT/data; FORMAT= sets format
  max_shard_bytes: 500MB
  card: true

tokens:             # jtokens; runs if it has a tokenizer, which TOKENIZER= sets
  # store_format: megatron

# slurm:            # for SLURM=1
#   partition: cpu
#   time: "04:00:00"
#   memory: 8G
#   cpus: 4
