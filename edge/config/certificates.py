"""What a `ca_file` means, for the broker and for cameras alike."""

import ssl
from pathlib import Path


def context_trusting(ca_file: Path | None) -> ssl.SSLContext:
    """None trusts the system's CAs. Raises OSError."""
    context = ssl.create_default_context(cafile=ca_file)
    # The strict profile refuses a CA without a key usage extension, as mosquitto-tls(7) makes them.
    # The chain, the dates and the host name are checked without it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
