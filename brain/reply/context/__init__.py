"""What is known about a prompt: its keywords, the messages like it, and what answered those."""
