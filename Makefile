VERSION := $(shell cat .python-version)
VENV := .venv
RUN := $(VENV)/bin/python
IS_THAT_VERSION := -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' 2> /dev/null

.PHONY: all test

all: $(VENV)/installed
	$(RUN) -m spacy project run all

test: $(VENV)/installed
	$(RUN) -m ruff check .
	$(RUN) -m ruff format --check .
	$(RUN) -m mypy
	OMP_NUM_THREADS=1 $(RUN) -m pytest --numprocesses 2 --dist loadfile

$(VENV)/installed: requirements.txt pyproject.toml $(VENV)/python-$(VERSION)
	$(RUN) -m pip install --quiet --requirement requirements.txt
	$(RUN) -m pip install --quiet --no-deps --no-build-isolation --editable .
	rm -rf nersmith.egg-info  # left by an earlier build, it would hide the installed entry points
	touch $@

# An environment of the right version is kept, since it may hold a CPU-only torch.
$(VENV)/python-$(VERSION):
	@if $(RUN) $(IS_THAT_VERSION); then :; \
	elif $(or $(PYTHON),python$(VERSION)) $(IS_THAT_VERSION); then \
		$(or $(PYTHON),python$(VERSION)) -m venv --clear $(VENV); \
	elif command -v uv > /dev/null; then uv venv --clear --seed --python $(VERSION) $(VENV); \
	else echo "Python $(VERSION) is needed: install it from python.org, or install uv (pipx install uv), with which make fetches it." >&2; exit 1; fi
	@touch $@
