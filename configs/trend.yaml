# yaml-language-server: $schema=killgate.schema.json
# A synthetic line over 30 days, written by examples/trend/generate.py. It had one bad day.
# The last day is inside its control limits, so the check passes.
title: Station check, housing line 1
labels: {path: examples/trend/parts.csv}
predictions: {path: examples/trend/parts.csv}
classes: {good: [OK], defects: [scratch, dent, stain]}
slices:
  day: {column: time, every: day}
  camera: camera
gates:
  miss_kill_rate: {max: 8%, confidence: 95%}
  overkill_rate: {max: 3%}
  trend: {day: {reject_rate: {latest: {max: 0}}}}
output: reports/trend
