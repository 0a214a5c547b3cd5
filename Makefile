# Each target builds the virtual environment that it needs, so Python 3.11+ and make are the whole set-up.
# Choose the interpreter with `make test PYTHON=python3.12`, and pass arguments on with ARGS="...".
PYTHON ?= python3
RULESETS := ruins centennial

.PHONY: report reports notebooks test lint bench clean
.DELETE_ON_ERROR:

report: .venv-report/ready
	.venv-report/bin/simlab report --out build/report $(ARGS)

reports: .venv-pdf/ready
	for ruleset in $(RULESETS); do \
		.venv-pdf/bin/simlab report --ruleset $$ruleset --format md --format pdf --no-extras --out reports/$$ruleset || exit; \
	done
	.venv-pdf/bin/simlab book --paper 6x9 --no-extras --out reports/ruins-book

notebooks: .venv-test/ready
	.venv-test/bin/python -m tests.notebooks $(ARGS)

test: .venv-test/ready
	.venv-test/bin/python -m pytest -n auto $(ARGS)

lint: .venv-lint/ready
	@status=0; for check in "ruff check ." "ruff format --check ." mypy lint-imports; do \
		echo "$$check"; .venv-lint/bin/$$check || status=1; \
	done; exit $$status

bench: .venv-bench/ready
	.venv-bench/bin/python -m tests.benchmarks $(ARGS)

clean:
	rm -rf .venv-report .venv-pdf .venv-test .venv-lint .venv-bench build/report

# An environment is named after the extra that it holds. The HTML report needs none.
.venv-%/ready: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "simlab needs Python 3.11 or later; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv --clear .venv-$*
	.venv-$*/bin/python -m pip install --quiet --disable-pip-version-check --editable ".$(if $(filter report,$*),,[$*])"
	@touch $@
