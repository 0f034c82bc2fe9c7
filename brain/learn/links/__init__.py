"""Who answers whom: infers the earlier message that each message in a channel replies to."""

from brain.learn.links.conversation import Conversation
from brain.learn.links.masks import WINDOW

__all__ = ["WINDOW", "Conversation"]
