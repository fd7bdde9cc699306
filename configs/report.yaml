# yaml-language-server: $schema=killgate.schema.json
# The demo: a synthetic line, written by examples/line/generate.py.
title: Bracket line 2, model 2.4
metadata:
  model: bracket-inspector 2.4
  replaces: bracket-inspector 2.3
  station: Line 2, after stamping
  data: synthetic

labels:
  path: examples/line/labels.csv
predictions:
  path: examples/line/predictions.csv
  score: score
  class: prediction
baseline:
  path: examples/line/baseline.csv
  score: score
# The threshold is chosen on two earlier lots, for a limit well under the gate's.
tune:
  max_miss_kill: 0.5%
  data:
    labels: {path: examples/line/tuning.csv}
    predictions: {path: examples/line/tuning.csv}
image_folder: examples/line/images
artifacts: [examples/line/model.txt]

classes:
  good: [OK]
  defects: [crack, hole, dent, scratch, stain]
  groups:
    critical: [crack, hole]
slices: [lot, camera]
production:
  defect_rate: 0.8%
  overkill_cost: 1.5
  miss_cost: 400

gates:
  miss_kill_rate: {max: 2.5%, confidence: 95%}
  overkill_rate: {max: 3%, confidence: 95%}
  groups:
    critical:
      missed: {max: 0}
  slices:
    camera:
      "*":
        overkill_rate: {max: 4%}
  change:
    miss_kill_rate: {max: 0.5%, confidence: 95%}

output: reports
