"""Everyday chat: answering messages, learning them, and taking votes on replies."""
