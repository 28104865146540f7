# Gopher's quality rules, at the paper's values, as datamap-rs configures them.
text_field: text
pipeline:
  - {name: page_len_filter, kwargs: {length_type: word, lower_bound: 50, upper_bound: 100000, ignore_punctuation: true}}
  - {name: word_len_filter, kwargs: {lower_bound: 3, upper_bound: 10}}
  - {name: symbol_ratio_filter, kwargs: {max_symbol_to_word_ratio: 0.1}}
  - {name: bullet_filter, kwargs: {max_bullet_ratio: 0.9}}
  - {name: ellipsis_line_ratio_filter, kwargs: {max_ratio: 0.3}}
  - {name: alphabetic_word_ratio_filter, kwargs: {max_ratio: 0.2}}
  - {name: stop_word_filter, kwargs: {count_unique: true, min_stop_word: 2}}
