"""TLS towards the user's own servers."""

import ssl


def accept_plain_authorities(context: ssl.SSLContext) -> None:
    """From 3.13 on, Python refuses an authority with no key usage, as openssl and Elasticsearch make it."""
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
