labels: {path: run.csv}
predictions: {path: run.csv, class: verdict}
classes: {good: OK}
study: {appraiser: who, trial: trial}
gates:
  study: {appraisers: {'*': {effectiveness: {min: 80%}}}}
