"""Translation only: Discord, IRC, the console and log files become the same messages and events."""
