# Ordered classes. Real diamonds and really trained models; see scripts/diamonds.py.
title: Grading the cut of diamonds
task: ordinal
classes: [Fair, Good, Very Good, Premium, Ideal]
columns: {truth: cut}
models:
  - {name: Classifier, file: data/diamonds.csv, columns: {prediction: classifier}}
  - {name: Rounded regression, file: data/diamonds.csv, columns: {prediction: regressor}}
features: [carat, depth, table, price, colour]
review:
  data_source: 3,000 diamonds from the R package ggplot2, held out at random.
