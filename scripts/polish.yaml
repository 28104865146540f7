# The defaults of `make polish`. CONFIG= is merged into them, so it needs only what
# differs. A key is a flag of the section's command with underscores for dashes.
# Source names are patterns (* and ?); case and punctuation are ignored.

compression: none   # of 01_prepared and _rejects; zstd takes a third of the disk and a tenth more time

convert:            # jconvert
  join: [attribution, citations]
  # set: {upstream_dataset: OWNER/NAME, upstream_revision: COMMIT}
  # pin: {wikipedia/data.parquet: "BYTES:SHA256"}

normalize:          # jnorm
  form: nfc

privacy:            # jpii; `mask: true` keeps the documents and masks what it finds
  kinds: [email, phone, pesel, address]
  exempt_fields: [author, license, attribution, citations]   # credits are exported unchanged

tier:               # jtier
  lang: pl
  quarantine_sources: [biblioteka_nauki, ted_pl]
  domain:           # Polish DynaWord's sources; any other keeps the domain of its records
    wikipedia: encyclopedic
    wikivoyage: encyclopedic
    wolne_lektury: literature
    eltec_pol: literature
    parliamentary: parliamentary
    sejm_*: parliamentary
    eurlex: legal
    dziennik_ustaw: legal
    govpl: government
    plwiki_*talk: discussion
    wikibooks: educational
    edukacja_medialna_pl: educational
    open_agh_chemistry_pl: educational
    wikinews: news
    global_voices: news
    nonsa: satire
    biblioteka_nauki: scientific
    studia_bas: scientific
    wiadomosci_statystyczne_pl: scientific
    rock_pollub_pl: scientific
    open_icm_pl: scientific
    ted_pl: government
    nkjp1m: other
    wiktionary_examples: other

near_dedup:         # jdedup
  enabled: false
  near: true

exact_dedup:        # jdedup

split:              # jsplit
  seed: 20261103
  validation: 0.02
  test: 0.02
  group_by: [source, source_id]
  family:
    domain:parliamentary: created?:day   # ? marks a field that the input may lack
    nkjp1m: source_id:^(.+)_[^_]+$   # the parent: the id less its last part
  pin:
    open_agh_chemistry_pl: test

tokens:             # jtokens; without a tokenizer, a token is a byte of UTF-8
  tokenizer:

stats:              # jstats; a length above 0 adds that table to the report
  lang: pl
  group_by: [source, split, quality_tier, license_expression]
  top_k_words: 0
  top_k_ngrams: 0
  compute_keywords: false

shard:              # jshard
  max_shard_bytes: 500MB
  fields: [id, text, split, source, source_id, upstream_dataset, upstream_revision,
    upstream_file=source_file, upstream_row=source_row, domain, quality_tier, quality_score,
    author, license, license_expression, license_components, license_basis, license_urls,
    attribution_json=json:attribution, citations=json:citations, created, added,
    group_id, text_sha256, privacy_status, token_count, token_offset]

mix:                # jmix; `jmix --print-recipe` prints the stages, to edit and name here
  recipe:
  card_title: Polish pretraining mix
  card_languages: [pl]
  card_license: CC BY-SA 4.0   # of the selection, arrangement and metadata; the texts keep their own terms
  card_tokenizer:              # its name, such as a Hub repository; by default, its file name
  card_source_terms:           # conditions that a source's licence label does not state
    sejm*: The terms of the Sejm Information System apply to commercial services and products.
    eurlex: The EU reuse policy has exceptions; check the notice of each document.
    wiki*: &wikimedia Older revisions and imported content can be under other licences; see each page's history.
    wiktionary*: *wikimedia
    plwiki*: *wikimedia
