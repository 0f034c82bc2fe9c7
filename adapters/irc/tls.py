"""The TLS context: whom to trust, and the bot's own certificate."""

import ssl
from typing import NoReturn

from adapters.irc.line import Refused
from adapters.irc.settings import IrcSettings


def tls_context(settings: IrcSettings) -> ssl.SSLContext:
    """Reads files. Raises Refused if one of them is of no use."""
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError as error:
        raise Refused(f"{settings.ca_file} is not a readable PEM certificate. Check `ca_file`.") from error
    # From Python 3.13 this is on, and refuses the authority that a plain `openssl req -x509` makes, for extensions
    # that it lacks. The chain, the dates and the host name are checked all the same.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if settings.cert_file:
        _load_certificate(context, settings.cert_file, settings.key_file)
    return context


def _load_certificate(context: ssl.SSLContext, cert_file: str, key_file: str | None) -> None:
    def refuse_passphrase() -> NoReturn:  # OpenSSL would otherwise wait for one at the terminal
        raise Refused(f"the key in {key_file or cert_file} has a passphrase. Remove it with `openssl pkey`.")

    files = f"{cert_file} and {key_file}" if key_file else cert_file
    try:
        context.load_cert_chain(cert_file, key_file, refuse_passphrase)
    except ssl.SSLError as error:
        raise Refused(
            f"found no PEM certificate with its own private key in {files}. Check `cert_file` and `key_file`."
        ) from error
    except OSError as error:
        raise Refused(f"cannot read {files} ({error.strerror}). Check `cert_file` and `key_file`.") from error
