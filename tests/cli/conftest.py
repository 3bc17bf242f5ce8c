import pytest

from support.stubs import make_stub_corpus, make_stub_engines, make_stub_pdf


@pytest.fixture
def corpus_directory(working_directory):
    """Create a corpus with one document, `corpus/first.pdf`, on which the stub engines agree."""
    return make_stub_corpus(working_directory / "corpus", first=make_stub_pdf())


@pytest.fixture
def engine_arguments(working_directory):
    """Create the stub engines `a` and `b`, and return the arguments that select them."""
    return make_stub_engines(working_directory, "a", "b")


@pytest.fixture
def sweep_arguments(corpus_directory, engine_arguments):
    """Return the arguments of a sweep that passes."""
    return ["sweep", corpus_directory, *engine_arguments]
