PYTHON ?= python3
DEV := .venv/bin
DEMO := .venv-demo/bin

.PHONY: demo test lint wheel floors sample snapshots docs site data coverage study trial bench

demo: .venv-demo/ready ## Build the fraud example into out/fraud/
	$(DEMO)/reportgen build examples/fraud.yaml

test: .venv/ready ## Run the tests
	@$(DEV)/python -c "$$NEEDS_PANGO"
	$(DEV)/python -m compileall -q reportgen
	OMP_NUM_THREADS=1 $(DEV)/pytest -q -n auto --dist worksteal

lint: .venv/ready ## Check style, types and layering
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/mypy
	$(DEV)/lint-imports

wheel: .venv/ready ## Install the wheel outside the checkout and build an example with it
	rm -rf dist && $(DEV)/python -m build --quiet
	scratch=$$(mktemp -d) && cp -r examples dist/*.whl "$$scratch" && cd "$$scratch" \
		&& $(PYTHON) -m venv env && env/bin/pip install --quiet ./*.whl \
		&& env/bin/reportgen build examples/fraud.yaml \
		&& env/bin/reportgen verify out/fraud/report.pdf --data examples && rm -rf "$$scratch"

floors: .venv/ready ## Build the examples with the oldest libraries allowed
	$(DEV)/python -m tests.floors

sample: .venv/ready ## Refresh out/sample/ and the README's picture (needs pdftoppm)
	$(DEV)/reportgen build examples/fraud.yaml --out out/sample --quiet
	pdftoppm -png -r 80 -singlefile out/sample/report.pdf out/sample/page-one

snapshots: .venv/ready ## Rewrite the text snapshots of the examples
	$(DEV)/python -m tests.snapshots

docs: .venv/ready ## Regenerate the reference pages and the results schema
	$(DEV)/python -m docs.generate

site: .venv/ready ## Build the manual and the examples' reports into out/site/
	$(DEV)/mkdocs build --strict

data: .venv/ready ## Remake the examples' data
	for script in examples/scripts/*.py; do $(DEV)/python $$script || exit; done

coverage: .venv/ready ## Measure the intervals' coverage into docs/coverage*.md
	OMP_NUM_THREADS=1 $(DEV)/python -m benchmarks.coverage

study: .venv/ready ## Measure false alarms and detection into docs/study.md
	OMP_NUM_THREADS=1 $(DEV)/python -m benchmarks.study

trial: .venv/ready ## Run the trial on real data into docs/trial*.md
	OMP_NUM_THREADS=1 $(DEV)/python -m benchmarks.trial
	OMP_NUM_THREADS=1 $(DEV)/python -m benchmarks.trial.changes

bench: .venv/ready ## Run the speed benchmark into docs/speed.md
	$(DEV)/python -m benchmarks.speed

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(DEV)/pip install --quiet --editable ".[dev]"
	touch $@

.venv-demo/ready: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	$(DEMO)/pip install --quiet --editable .
	touch $@

define NEEDS_PANGO
import sys
from reportgen import OutputError
from reportgen.render.engine import load_weasyprint
try:
    load_weasyprint()
except OutputError as error:
    sys.exit(str(error))
endef
export NEEDS_PANGO
