"""The floor: a script that only reads the two columns, sorts them and prints the ROC AUC."""

import sys

import polars as pl

cases = pl.read_csv(sys.argv[1], columns=["truth", "score"]).sort("score")
is_negative = 1 - pl.col("truth")
pairs_in_order = (is_negative.cum_sum() * pl.col("truth")).sum()
print(cases.select(pairs_in_order / (pl.col("truth").sum() * is_negative.sum())).item())
