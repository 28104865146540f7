# The default curriculum. A recipe of your own replaces this one entirely;
# `jmix --print-recipe` prints it as a starting point.
version: 1
seed: 20261103

# A stage's size is share_of_pool (of all training targets) or targets (a count).
# Domain weights are relative. A domain that a stage does not list gets the fraction
# it has in the eligible text; a weight of 0 excludes it.
# Source names are patterns (* and ?), matched without regard to case or punctuation.
stages:
  - name: A512
    context_length: 512
    share_of_pool: 0.0941
    min_doc_tokens: 33
    max_doc_tokens: 2000000
    min_quality_score: 0.60
    max_exposures: 1
    tier_weights: {high_general: 1, high_specialized: 1, supplementary: 0.25}
    source_weights: {}
    source_max_exposures: &once {eurlex: 1, dziennik_ustaw: 1, plwiki_talk: 1, plwiki_user_talk: 1}
    domain_max_exposures: &satire {satire: 1}
    domain_weights: {encyclopedic: 39.84, literature: 21.45, parliamentary: 12.75, legal: 4.78, government: 6.37,
      discussion: 6.37, educational: 2.82, news: 2.61, satire: 1.59, scientific: 0.92, other: 0.49}

  - name: B1024
    context_length: 1024
    share_of_pool: 0.1351
    min_doc_tokens: 65
    max_doc_tokens: 2000000
    min_quality_score: 0.65
    max_exposures: 1
    tier_weights: {high_general: 1, high_specialized: 1, supplementary: 0.30}
    source_weights: {}
    source_max_exposures: *once
    domain_max_exposures: *satire
    domain_weights: {encyclopedic: 40.72, literature: 14.97, parliamentary: 14.81, legal: 9.26, government: 8.09,
      discussion: 5.55, educational: 1.95, news: 1.82, satire: 1.85, scientific: 0.64, other: 0.34}

  - name: C2048
    context_length: 2048
    share_of_pool: 0.2486
    min_doc_tokens: 129
    max_doc_tokens: 2000000
    min_quality_score: 0.65
    max_exposures: 2
    tier_weights: {high_general: 1, high_specialized: 1, supplementary: 0.25}
    source_weights: {}
    source_max_exposures: *once
    domain_max_exposures: *satire
    domain_weights: {encyclopedic: 36.20, literature: 16.25, parliamentary: 14.48, legal: 12.67, government: 8.74,
      discussion: 5.43, educational: 2.10, news: 1.96, satire: 1.10, scientific: 0.69, other: 0.36}

  - name: D2048
    context_length: 2048
    share_of_pool: 0.0979
    min_doc_tokens: 65
    max_doc_tokens: 2000000
    min_quality_score: 0.75
    max_exposures: 2
    tier_weights: {high_general: 1, high_specialized: 1, supplementary: 0.10}
    source_weights: {}
    source_max_exposures: *once
    domain_max_exposures: *satire
    domain_weights: {encyclopedic: 36.76, literature: 21.45, parliamentary: 9.19, legal: 6.13, government: 6.13,
      discussion: 6.13, educational: 5.11, news: 4.93, satire: 1.53, scientific: 1.71, other: 0.94}
