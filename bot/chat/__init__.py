"""Everyday chat: when to answer a message, and when to learn it."""
