"""Administration from the shell, with or without a running bot: changing brains, health and backups."""
