from pdfprobe import fingerprint_of
from support import write_file


def test_the_fingerprint_changes_with_a_file_in_a_directory(working_directory):
    write_file("tool/lib/a", "1")
    original_fingerprint = fingerprint_of("tool", "missing")
    assert fingerprint_of("tool", "missing") == original_fingerprint
    write_file("tool/lib/a", "22")
    assert fingerprint_of("tool", "missing") != original_fingerprint
