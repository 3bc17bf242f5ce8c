from copy import replace

from pdfprobe.results.harm import get_cluster_sort_key
from support.stored_runs import STORED_RUN


def test_clusters_are_ordered_by_harm_then_count():
    expected = [("crash", 1), ("error", 2), ("changed", 9), ("missing", 3)]
    expected += [("slowdown", 4), ("colour", 50), ("glued_words", 99)]
    template = STORED_RUN.sweep.clusters[0]
    clusters = [replace(template, kind=kind, count=count) for kind, count in reversed(expected)]
    clusters.sort(key=get_cluster_sort_key)
    assert [(cluster.kind, cluster.count) for cluster in clusters] == expected
