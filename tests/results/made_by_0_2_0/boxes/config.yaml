labels: {path: run.csv, box: [x1, y1, x2, y2]}
predictions: {path: found.csv, box: [x1, y1, x2, y2]}
inspected: images.txt
classes: {good: OK}
gates:
  boxes: {missed: {max: 0}}
