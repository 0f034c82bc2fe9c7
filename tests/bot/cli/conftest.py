from tests.irc_client import visit
from tests.irc_servers import miniircd, ngircd
from tests.shell import mynah

__all__ = ["miniircd", "mynah", "ngircd", "visit"]
