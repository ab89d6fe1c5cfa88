# The second review, which follows up scorecard-q1.yaml. The loans are simulated; see
# scripts/scorecard.py.
title: Loan scorecard review
date: 2026-07-15
previous: data/scorecard_q1_review.json  # the first review's results.json; its PDF would do too
positive: default
columns: {truth: outcome, score: pd, grade: rating}
models:
  - name: Scorecard
    file: data/scorecard_q2.csv
    threshold: 0.08
    samples:
      development: data/scorecard_dev.csv
      first quarter: data/scorecard_q1.csv
      third quarter: {file: data/scorecard_q3.csv, columns: {truth: none}}
deployment:
  costs: {false_positive: 600, false_negative: exposure}
slices: [channel]
gates:
  - {metric: gini, min: 0.4}
responses:
  - {check: weak-slice, slice: channel, response: Add the channel to the scorecard, owner: Modelling, due: 2026-06-30}
  - {check: costly-threshold, response: The cut-off was lowered, owner: Credit risk, due: 2026-06-30}
review:
  owner: Credit risk
  version: 2026 Q2
  data_source: Simulated loans.
  signers: [Model owner, Validator]
