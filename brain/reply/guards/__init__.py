"""What no reply may hold, in any style."""
