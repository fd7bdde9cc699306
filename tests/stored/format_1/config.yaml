labels: {path: labels.csv}
predictions: {path: predictions.csv, score: score, threshold: 0.5}
classes: {good: [OK]}
slices: [lot]
gates:
  miss_kill_rate: {max: 50%}
