# A release with one broken class. The digits are real and the fault is planted; see
# scripts/release.py. The candidate meets the gate on accuracy and fails the one on each class,
# so this build exits 1.
title: Digit reader, release 2
models:
  - {name: Release 1, file: data/release.csv, columns: {prediction: v1}}
  - {name: Release 2, file: data/release.csv, columns: {prediction: v2}}
columns: {truth: label}
champion: Release 1
gates:
  - {metric: accuracy, against: champion, worse_by: 3%}
  - {metric: recall, class: every, against: champion, worse_by: 10%}
