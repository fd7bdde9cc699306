labels: {path: run.csv, missing: estimate}
predictions: {path: run.csv}
classes: {good: OK}
gates:
  miss_kill_rate: {max: 60%, confidence: 95%}
