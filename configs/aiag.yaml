# yaml-language-server: $schema=killgate.schema.json
# The demo's synthetic line, held to the usual limits of an AIAG attribute study.
title: Attribute study
labels: {path: examples/line/labels.csv}
predictions: {path: examples/line/predictions.csv}
image_folder: examples/line/images
classes: {good: [OK]}
gates:
  miss_kill_rate: {max: 2%}  # the miss rate
  overkill_rate: {max: 5%}   # the false alarm rate
output: reports/aiag
