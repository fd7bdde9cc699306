# yaml-language-server: $schema=killgate.schema.json
# A synthetic detector, written by examples/boxes/generate.py. Its gates block it.
title: Panel detector
labels: {path: examples/boxes/labels, format: yolo, names: examples/boxes/data.yaml}
predictions:
  path: examples/boxes/predictions
  format: yolo
  names: examples/boxes/data.yaml
  threshold: {by: class, values: {pit: 0.5, scratch: 0.4}}
inspected: examples/boxes/images
classes: {good: [OK]}
gates:
  overkill_rate: {max: 25%}
  boxes:
    missed: {max: 0}
output: reports/boxes
