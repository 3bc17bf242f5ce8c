"""An internal domain: a file's encryption and digital signatures, for the `save` round trip.

The adapter returns the fields of `engines/summary/encryption.py`.
"""

from pdfprobe.core.plugins.contract import Options, Signed
from pdfprobe.core.plugins.signing import Adapter
from pdfprobe.core.plugins.spool import Spool
from pdfprobe.probes.mapping.signature import normalize_summary, sign_summary
from pdfprobe.probes.security.digital_signatures import iter_revision_hashes

INPUT_MARKERS = "/ByteRange", "/Encrypt"
"""A file that contains neither is not signed or encrypted."""


def sign(adapter: Adapter, pdf: bytes, options: Options, spool: Spool) -> Signed:
    """Run `adapter`, and add the fields that need no library to its answer."""
    summary = normalize_summary(adapter(pdf, options))
    # A run gets the password only after a run without it has failed.
    summary["needs_password"] = options.password is not None
    summary["signed_revisions"] = list(iter_revision_hashes(pdf))
    return sign_summary(summary, spool)
