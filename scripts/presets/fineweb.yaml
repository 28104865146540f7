# FineWeb, as in datatrove's examples/fineweb.py. docs/corpus.md lists what differs.

normalize: {enabled: false}

extract: {format: lines}   # the thresholds are calibrated on text without blank lines

spam:               # by URL only; `blocklist` adds a list of domains
  adult_lexicon: false
  max_spam_density: null
  max_stuffing_ratio: null

language: {targets: [en], min_language_score: 0.65}

repetition: {rules: datatrove}   # GopherRepetitionFilter

quality: {rules: datatrove}      # GopherQualityFilter

line_quality:
  rules: datatrove
  # C4QualityFilter, without its rule on terminal punctuation
  min_line_words: 3
  max_word_length: 1000
  cut_citations: true
  cut_policy_lines: true
  max_lorem_ipsum: 0
  max_curly_brackets: 0
  min_sentences: 5
  # FineWebQualityFilter
  min_punct_lines_ratio: 0.12
  max_short_lines_ratio: 0.67
  max_dup_line_char_ratio: 0.01
  max_newline_word_ratio: 0.3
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

exact_dedup: {enabled: false}
near_dedup: {bands: 14, rows: 8, ngrams: 5}
sentence_dedup: {enabled: false}

privacy: {kinds: [email, public-ip]}
