# Gopher's repetition rules, as datamap-rs configures them.
text_field: text
pipeline:
  - name: massive_web_repetition_filter
