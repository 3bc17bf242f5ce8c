"""`read_graph`, on unusual implementations of `Objects` and on damaged page trees."""

from pdfprobe import Objects, read_graph
from pdfprobe.core.isolation.worker.warmup_pdf import WARMUP_PDF
from pdfprobe.core.plugins.contract import Options
from pdfprobe.engines.pymupdf.graph import graph as read_with_pymupdf


class HandleObjects(Objects):
    """Each node is an `int` handle: an index into `values`, and the object's number."""

    def __init__(self, *values):
        self._values = values

    def trailer(self):
        return 0

    def pages(self):
        return []

    def number(self, node):
        return node

    def value(self, node):
        return None if node is None else self._values[node]

    def text(self, node):
        return None

    def is_stream(self, node):
        return False


def test_integer_nodes_in_an_array_are_resolved():
    catalog, tree, page = {"Pages": 2}, {"Kids": 3}, {"UserData": 5}
    objects = HandleObjects({"Root": 1}, catalog, tree, [4], page, [6, 7, 6], "Draft", True)
    assert ["/Draft", True, "/Draft"] in read_graph(objects)["objects"]


def test_a_page_tree_without_pages_falls_back_to_the_page_list_of_the_library():
    pdf = WARMUP_PDF.replace(b"/Kids[3 0 R]/Count 1", b"/Kids[     ]/Count 0")
    assert read_with_pymupdf(pdf, Options())["page_count"] == 0
