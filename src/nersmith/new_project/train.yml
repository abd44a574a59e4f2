name: Train

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

env:
  MIN_F1: "0.75"

jobs:
  train:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - name: Install the pinned versions
        run: |
          pip install --index-url https://download.pytorch.org/whl/cpu "$(grep '^torch==' requirements.txt)"
          pip install --requirement requirements.txt
      # A message about a faulty annotation quotes it, so no step's output goes to the log.
      - name: Train, apply the F1 gate and package
        run: |
          for step in convert train evaluate package; do
            if ! python -m spacy project run "$step" . --vars.min_f1 "$MIN_F1" > /dev/null 2>&1; then
              echo "::error::The step $step failed (evaluate fails below an F1 of $MIN_F1). Run it on your machine to see why."
              exit 1
            fi
          done
      # report.html and the corpus quote the texts, and are not kept.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: model
          path: |
            packages/*.whl
            training/evaluation/metrics.json
            training/evaluation/labels.csv
