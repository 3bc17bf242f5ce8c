# The Python of .python-version if it is installed and starts, otherwise python3.
# To choose another: make test PYTHON=python3.15
ifndef PYTHON
PINNED_PYTHON := python$(shell cat .python-version)
PYTHON := $(shell $(PINNED_PYTHON) -c pass 2>/dev/null && echo $(PINNED_PYTHON) || echo python3)
endif
PYTHON_VERSION := $(shell $(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
ifeq ($(PYTHON_VERSION),)
$(error PYTHON=$(PYTHON) does not start; expected Python $(shell cat .python-version) or later)
endif

# PyMuPDF installs onnxruntime, whose telemetry is on by default.
export ORT_DISABLE_TELEMETRY = 1
# Without bytecode, every command and fork server compiles its imports again.
unexport PYTHONDONTWRITEBYTECODE

# Each Python version has its own virtual environments.
DEMO_VENV := .venv-$(PYTHON_VERSION)
DEV_VENV := .venv-dev-$(PYTHON_VERSION)
ADAPTERS_VENV := .venv-adapters-$(PYTHON_VERSION)
ADAPTERS := $(wildcard adapters/pdfprobe-*)

# mypy and import-linter need the source directories as one package tree. A strict editable install
# builds that tree from links, so it has to be repeated to pick up a new file.
STRICT_EDITABLE := -e . --reinstall-package pdfprobe \
	--config-settings-package pdfprobe:editable_mode=strict

# $(call create_venv,DIRECTORY,REQUIREMENTS)
# uv installs several times faster than pip, but does not read an index or proxy from pip.conf.
define create_venv
$(PYTHON) -m venv $(1)
$(1)/bin/pip install -q uv
$(1)/bin/uv pip install -q --compile-bytecode --python $(1) $(2) || $(1)/bin/pip install -q $(2)
endef

.PHONY: demo test pytest lint test-slow test-adapters schemas docs dev

# Exit code 1 is expected: the engines differ on some of the built-in files.
demo: $(DEMO_VENV)/ready
	rm -rf .demo
	$(DEMO_VENV)/bin/pdfprobe sweep --out .demo || test $$? = 1

test: lint pytest

pytest: dev
	$(DEV_VENV)/bin/pytest -q -n auto --dist loadscope -m "not slow"

test-slow: dev
	$(DEV_VENV)/bin/pytest -q -n auto --dist loadscope -m slow

lint: dev
	$(DEV_VENV)/bin/ruff check .
	$(DEV_VENV)/bin/ruff format --check .
	$(DEV_VENV)/bin/mypy -p pdfprobe
	$(DEV_VENV)/bin/mypy benchmarks docs
	$(DEV_VENV)/bin/lint-imports --no-cache

# Needs the programs of every package in adapters/, which .ci/run installs.
test-adapters: $(DEV_VENV)/ready
	$(PYTHON) -m venv --without-pip $(ADAPTERS_VENV)
	$(DEV_VENV)/bin/uv pip install -q --compile-bytecode --python $(ADAPTERS_VENV) \
		$(STRICT_EDITABLE) $(ADAPTERS:%=-e %) mypy pytest pytest-xdist
	$(ADAPTERS_VENV)/bin/mypy $(dir $(wildcard adapters/*/pdfprobe_*/adapter.py))
	$(ADAPTERS_VENV)/bin/pdfprobe-pdfjs-install
	$(ADAPTERS_VENV)/bin/pytest -q -n auto --dist worksteal $(ADAPTERS:%=%/tests)

schemas: dev
	$(DEV_VENV)/bin/python -m pdfprobe.commands.schemas schemas

docs: dev
	$(DEV_VENV)/bin/python docs/generate_cli_reference.py

dev: $(DEV_VENV)/ready
	$(DEV_VENV)/bin/pip install -q --no-deps -e . --config-settings editable_mode=strict

$(DEMO_VENV)/ready: pyproject.toml
	$(call create_venv,$(DEMO_VENV),-e .)
	touch $@

$(DEV_VENV)/ready: pyproject.toml
	$(call create_venv,$(DEV_VENV),-e '.[dev]')
	touch $@
