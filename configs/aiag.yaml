# yaml-language-server: $schema=killgate.schema.json
# A synthetic attribute study, written by examples/study/generate.py. Inspector C blocks it.
title: Attribute study, bracket line 2
labels: {path: examples/study/trials.csv, id: part, class: reference}
predictions: {path: examples/study/trials.csv, id: part, class: result}
classes: {good: [OK]}
study: {appraiser: appraiser, trial: trial}
gates:
  study:
    appraisers:
      "*":
        effectiveness: {min: 90%}
        miss_kill_rate: {max: 2%}  # the miss rate
        overkill_rate: {max: 5%}   # the false alarm rate
output: reports/aiag
