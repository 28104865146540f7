# DCLM-Baseline, as in its dclm_baseline_refinedweb.yaml and fasttext_filter.yaml.
# docs/corpus.md lists what differs.

spam:               # by URL only; `blocklist` adds a list of domains
  adult_lexicon: false
  max_spam_density: null
  max_stuffing_ratio: null

normalize: {fix_encoding: false}

language: {targets: [en], min_language_score: 0.65}

quality:            # the default definitions, as punctuation is not a word in DCLM
  min_doc_words: 50
  max_doc_words: 100000
  min_avg_word_length: 3
  max_avg_word_length: 10
  max_symbol_word_ratio: 0.1
  max_bullet_lines_ratio: 0.9
  max_ellipsis_lines_ratio: 0.3
  min_alpha_words_ratio: 0.8
  min_stop_words: 2
  # DCLM does not have these.
  max_damage_ratio: null
  max_markup_ratio: null
  max_fragment_text_ratio: null
  min_prose_score: null

repetition: {rules: datatrove}   # its defaults are the 13 Gopher limits that DCLM has

line_quality:
  rules: datatrove
  max_line_uppercase_ratio: 0.5
  cut_numeric_lines: true
  cut_counter_lines: true
  min_line_words: 2
  cut_prompts: true
  max_cut_words_ratio: 0.05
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

# In place of a Bloom filter of 13-grams, which drops documents and lines that are 80% seen.
exact_dedup: {enabled: false}
near_dedup: {threshold: 0.8}
sentence_dedup: {unit: line, min_words_to_remove_span: 13, min_doc_words: null, min_num_sentences: null}

classifier: {min_score: 0.018112}
