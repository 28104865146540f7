# The order of DCLM's filters, for `make corpus PRESET=dclm`. dclm.yaml has their settings.
corpus.warning = $(if $(value CLASSIFIER)$(value CONFIG),,$(warning no CLASSIFIER: DCLM's model-based filter is skipped))

define corpus.before-dedup
- use: filter
  steps:
  - each: input
    run: |
      jconvert "${convert[@]}" --skip-bad --dataset "$dataset" -- "${sources[@]}" |
        jextract "${extract[@]}" |
        jspam "${spam[@]}" |
        jnorm "${normalize[@]}" |
        jlang "${language[@]}" |
        jquality "${quality[@]}" |
        jrepeat "${repetition[@]}" |
        jquality "${line_quality[@]}" |
        jshard "${shard[@]}" --compression "$compression" --dir "$out"
endef

corpus.after-dedup := - use: postfilter
