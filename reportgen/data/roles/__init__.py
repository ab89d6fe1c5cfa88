"""Decide what each column is, for `build` and `init` alike.

`assign` weighs the spec, the names and the first rows, and so chooses the columns to load.
`confirm` then tries on every row what the first rows cannot prove. Where two readings fit, the
error names both and favours neither.
"""
