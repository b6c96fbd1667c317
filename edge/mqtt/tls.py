"""The TLS settings of a connection."""

import ssl

from edge.config.broker import Mqtt
from edge.config.certificates import context_trusting
from edge.model.errors import ConfigError


def tls_context(settings: Mqtt) -> ssl.SSLContext | None:
    if not settings.tls:
        return None
    key = "ca_file"
    try:
        context = context_trusting(settings.ca_file)
        if settings.cert_file:
            key = "cert_file or key_file"
            context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    except OSError as error:
        raise ConfigError(f"mqtt.{key}: this must be a readable PEM file ({error.strerror})") from None
    return context
