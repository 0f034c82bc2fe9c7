"""What the bot was told: finding the statement that answers a question, and responding to a new one."""
