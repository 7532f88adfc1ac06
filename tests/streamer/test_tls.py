"""An authority with no key usage, under the checks that Python 3.13 turns on."""

import ssl
from contextlib import closing
from urllib.error import URLError
from urllib.request import urlopen

import pytest
import trustme
from cryptography import x509

from streamer.kafka.connection import client_options
from streamer.settings.kafka import KafkaSettings
from streamer.settings.store import StoreSettings
from streamer.stores.elastic.connection import Connection
from tests.scripted_server import scripted_server


@pytest.fixture
def strict_python(monkeypatch):
    def create_strict_context(create=ssl.create_default_context, **options):
        context = create(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", create_strict_context)


@pytest.fixture
def plain_authority(monkeypatch):
    def add_unless_key_usage(builder, value, critical, add=x509.CertificateBuilder.add_extension):
        return builder if isinstance(value, x509.KeyUsage) else add(builder, value, critical)

    monkeypatch.setattr(x509.CertificateBuilder, "add_extension", add_unless_key_usage)
    return trustme.CA()


def test_both_clients_trust_it(strict_python, plain_authority, tmp_path):
    tls, file = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), tmp_path / "ca.pem"
    plain_authority.issue_cert("127.0.0.1").configure_cert(tls)
    plain_authority.cert_pem.write_to_path(file)

    with scripted_server(lambda _: (200, {"content-type": "application/json"}, b"{}"), tls=tls) as url:
        with pytest.raises(URLError, match="key usage"):
            urlopen(url, context=ssl.create_default_context(cafile=file))
        kafkas = client_options(KafkaSettings(kafka_ca_file=file))["ssl_context"]
        assert urlopen(url, context=kafkas).status == 200
        with closing(Connection(StoreSettings(elasticsearch=url, elasticsearch_ca_file=file))) as connection:
            assert connection.request("GET", "/") == {}
