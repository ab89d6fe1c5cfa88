title: Stars
positive: other
columns: {truth: rating}
answers: {5: great, Five: great, Five stars: great, 5 stars: great, 4: other, 3: other, 2: other, 1: other}
no_answer: other
models:
  - {name: FLAN-T5 small, file: data/reviews.csv, columns: {prediction: small, confidence: small_confidence}}
  - {name: FLAN-T5 base, file: data/reviews.csv, columns: {prediction: base, confidence: base_confidence}, abstain_below: 0.25}
deployment: {capacity: 15%}
