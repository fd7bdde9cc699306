labels: {path: run.csv}
predictions: {path: run.csv}
classes: {good: OK}
baseline: {path: run.csv, class: old}
unit: board
production: {defect_rate: 1%}
gates:
  miss_kill_rate:
    max: 10%
    waiver: {max: 50%, by: Quality, reason: A synthetic example, until: '2999-12-31'}
  change: {newly_missed: {max: 1}}
