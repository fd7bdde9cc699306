# yaml-language-server: $schema=killgate.schema.json
# A synthetic anomaly detector, written by examples/masks/generate.py. Its gates block it.
title: Disc anomaly maps
labels:
  path: examples/masks/ground_truth
  format: mask
  id: {column: id, pattern: '(.*)_mask'}
  class: label
  min_length: {pit: 0.7mm}
predictions: {path: examples/masks/maps, format: mask, threshold: 128}
inspected: examples/masks/test
mm_per_pixel: 0.05
classes: {good: [good], defects: [scratch, pit]}
gates:
  overkill_rate: {max: 40%}
  boxes:
    missed: {max: 0}
output: reports/masks
