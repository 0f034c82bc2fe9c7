"""What the bot keeps between events: control data, loaded brains, queues and rate limits."""
