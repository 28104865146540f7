# FineWeb-2, as in its fineweb-2-pipeline.py. docs/corpus.md lists what differs.

fineweb2:           # required: its config for the language, which has the thresholds and stop words

extract: {format: lines}   # the thresholds are calibrated on text without blank lines

spam:               # by URL only; `blocklist` adds a list of domains
  adult_lexicon: false
  max_spam_density: null
  max_stuffing_ratio: null

exact_dedup: {enabled: false}
near_dedup: {bands: 14, rows: 8, ngrams: 5, cluster_size: true}
sentence_dedup: {enabled: false}

repetition:         # GopherRepetitionFilter
  rules: datatrove
  max_dup_paragraph_fraction: null
  max_dup_paragraph_char_fraction: null
  max_dup_line_char_fraction: null

line_quality:       # FineWebQualityFilter
  rules: datatrove
  max_dup_line_char_ratio: 0.1
  # The other rules are those of the quality section.
  min_doc_words: null
  max_doc_words: null
  min_avg_word_length: null
  max_avg_word_length: null
  max_symbol_word_ratio: null
  max_bullet_lines_ratio: null
  max_ellipsis_lines_ratio: null
  min_alpha_words_ratio: null
  min_stop_words: null

quality: {rules: datatrove}   # GopherQualityFilter

privacy: {kinds: [email, public-ip]}
