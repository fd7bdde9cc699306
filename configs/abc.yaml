# yaml-language-server: $schema=killgate.schema.json
# The worked example of docs/metrics.md: 60 synthetic parts, of which class A is good.
title: Worked example
labels: {path: examples/abc/labels.csv}
predictions: {path: examples/abc/predictions.csv}
classes: {good: [A]}
output: reports/abc
