"""Text in, text out. `brain.brain.Brain` is the public face; nothing here knows a platform."""
