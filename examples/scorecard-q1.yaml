# The first of two successive reviews of a scorecard. The loans are simulated; see
# scripts/scorecard.py.
title: Loan scorecard review
date: 2026-04-15
positive: default
columns: {truth: outcome, score: pd, grade: rating}
models:
  - name: Scorecard
    file: data/scorecard_q1.csv
    threshold: 0.3
    samples:
      development: data/scorecard_dev.csv
deployment:
  costs: {false_positive: 600, false_negative: exposure}
slices: [channel]
review:
  owner: Credit risk
  version: 2026 Q1
  data_source: Simulated loans.
