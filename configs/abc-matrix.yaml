# yaml-language-server: $schema=killgate.schema.json
# The same 60 synthetic parts as in abc.yaml, read from their confusion matrix.
title: Worked example
labels: {path: examples/abc/matrix.csv, format: matrix, rows: labels}
predictions: {path: examples/abc/matrix.csv, format: matrix}
classes: {good: [A]}
output: reports/abc-matrix
