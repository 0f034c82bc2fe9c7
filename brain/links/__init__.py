"""Who answers whom: infers the earlier message that each message in a channel replies to."""

from brain.links.conversation import WINDOW, Conversation

__all__ = ["WINDOW", "Conversation"]
