# The defaults of `make bert`. CONFIG= is merged into them, so it needs only what
# differs. A key is a flag of the section's command with underscores for dashes.

convert:            # jconvert
  dataset_from: input         # a directory of books is one dataset
  metadata_fields: [domain]   # only the text is published
  merge_rows: auto            # join the rows of a file with one sentence a row; or always, or never
  merge_below: 200            # for auto; keep it equal to normalize.min_chars

language:           # jlang
  targets: [en]

chunk:              # jchunk
  max_chars: 820

normalize:          # jnorm
  form: bert
  min_chars: 200

stats:              # jstats; true adds word counts and the word, n-gram and keyword tables to the report
  enabled: false

shuffle:            # jshuf
  seed: 0

shard:              # jshard
  format: jsonl
  compression: none
  max_shard_bytes: 500MB
  card: true
  manifest: false   # true adds manifest.json, for `jshard --verify OUT`
