vars:
  - configs/report.yaml

stages:
  # Exits 0 on a blocked release too: DVC keeps no outputs of a stage that fails.
  report:
    cmd: killgate run configs/report.yaml --exit-zero
    deps:
      - ${labels.path}
      - ${predictions.path}
      - ${baseline.path}
      - ${tune.data.labels.path}
      - ${image_folder}
      - ${artifacts[0]}
    params:
      - configs/report.yaml:
    # Without persist, DVC deletes the last report before a run that may not finish.
    outs:
      - ${output}/results.json: {persist: true}
      - ${output}/report.html: {persist: true}
      - ${output}/report.md: {persist: true}
      - ${output}/mistakes.csv: {persist: true}
      - ${output}/junit.xml: {persist: true}
      - ${output}/plots/confusion.vega.json: {persist: true}
    metrics:
      - ${output}/metrics.json: {persist: true}
    plots:
      - ${output}/plots/confusion.json:
          persist: true
          template: ${output}/plots/confusion.vega.json
          x: prediction
          y: label
      - ${output}/plots/kill_rates.json:
          persist: true
          template: bar_horizontal
          x: kill_rate
          y: class
      - ${output}/plots/tradeoff.json:
          persist: true
          template: scatter
          x: miss_kill_rate
          y: overkill_rate

  # Runs every time, since it checks files that DVC may not know of, and a waiver's last day.
  gate:
    cmd: killgate gate configs/report.yaml
    always_changed: true
    deps:
      - ${output}/results.json
    # Not cached, so that no checkout brings an approval back.
    outs:
      - ${output}/approved.json: {cache: false}

  # Verifies first, so that an approval left over from another branch releases nothing.
  release:
    cmd:
      - killgate verify ${output}/approved.json ${artifacts[0]}
      - python -m zipfile -c release.zip ${artifacts[0]} ${output}/approved.json ${output}/report.html
    deps:
      - ${output}/approved.json
      - ${artifacts[0]}
    outs:
      - release.zip: {cache: false}

  # A routine check of the running line, with its control charts. No release waits for it.
  station:
    cmd: killgate run configs/trend.yaml --exit-zero
    deps:
      - examples/trend/parts.csv
    params:
      - configs/trend.yaml:
    outs:
      - reports/trend/report.html: {persist: true}
      - reports/trend/plots/trend.vega.json: {persist: true}
    plots:
      - reports/trend/plots/trend.json:
          persist: true
          template: reports/trend/plots/trend.vega.json
          x: period
          y: value
