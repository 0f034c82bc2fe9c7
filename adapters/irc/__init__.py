"""IRC. Only `link` touches a socket: the protocol lives in `session` and its parts, which take and give lines."""
