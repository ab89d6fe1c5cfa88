"""The sections, in their usual order. Each is a module with `blocks(view)`."""

# id -> title. The id is also the module's name and what `sections` in a spec lists.
BODY = {
    "review": "Model card",
    "notes": "Notes",
    "champion": "What changed against the champion?",
    "previous": "What changed since the last review?",
    "answers": "Does it answer?",
    "confusion": "What it gets right and wrong",
    "imbalance": "When the class gets rarer",
    "performance": "Metrics and curves",
    "comparison": "Is one model really better?",
    "thresholds": "Where should the threshold be?",
    "calibration": "Can the probabilities be believed?",
    "grades": "Does each grade hold?",
    "slices": "Who does it fail?",
    "segments": "What the errors have in common",
    "simpson": "Simpson's paradox",
    "leakage": "Too good to be true?",
    "population": "Does the test set stand for the population?",
    "samples": "Does it hold on other samples?",
    "drift": "Is it changing?",
    "data": "Data",
    "signoff": "Sign-off",
}
APPENDICES = {
    "metrics": "All metrics",
    "checks": "Checks",
    "methods": "Methods",
    "glossary": "Glossary",
    "provenance": "Provenance",
}
TITLES = BODY | APPENDICES
TITLES_OF_LABELS = TITLES | {"imbalance": "When a label gets rarer"}
OF_EVIDENCE = BODY.keys() - {"review", "notes", "signoff"}  # those that a finding can point to
