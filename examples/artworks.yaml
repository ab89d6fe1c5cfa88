# Several labels a case. Real artworks and really trained models; see scripts/artworks.py.
title: Tagging artworks with their materials
task: multilabel
columns: {truth: materials}
models:
  - {name: Logistic regression, file: data/artworks.csv, columns: {prediction: logistic}}
  - {name: Nearest neighbours, file: data/artworks.csv, columns: {prediction: neighbours}}
slices: [works_by_artist]
bins: {works_by_artist: [10, 50]}
features: [year, works_by_artist]
gates:
  - {metric: precision_micro, min: 0.75, use: bound}
review:
  data_source: The Tate collection's metadata, from the R package modeldata. 40% were held out.
