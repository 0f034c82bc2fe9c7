"""What an operator must know before letting the bot learn on Discord."""

POLICY_NOTICE = (
    "Discord's Developer Policy restricts training models on message content, and scraping it. Learning from a "
    "channel and `backfill` may fall under those rules. Check the policy yourself: you may need Discord's permission. "
    "A server can also run with learning off, on a brain made from other text; docs/discord.md shows how."
)
