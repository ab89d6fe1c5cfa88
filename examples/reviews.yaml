# Answers that can be unusable. Real reviews and real models; see scripts/with_torch/reviews.py.
title: Finding food reviews that give under five stars
positive: not great
columns: {truth: rating}
# The models were asked for a number of stars. What they wrote is read as one of the two classes,
answers:
  5: great
  Five: great
  Five stars: great
  5 stars: great
  4: not great
  3: not great
  2: not great
  1: not great
  2 stars: not great
# and anything else, such as "0" or "a).", as no answer.
no_answer: other
models:
  - name: FLAN-T5 small
    file: data/reviews.csv
    columns: {prediction: small, confidence: small_confidence}
  - name: FLAN-T5 base
    file: data/reviews.csv
    columns: {prediction: base, confidence: base_confidence}
    abstain_below: 0.25
features: [letters]
deployment: {capacity: 15%}
gates:
  - {metric: recall, min: 0.7}
review:
  data_source: 1,000 Amazon food reviews (McAuley and Leskovec, 2013), from the R package modeldata.
