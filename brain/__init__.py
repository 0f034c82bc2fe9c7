"""Text in, text out: learning, replying and forgetting. `brain.brain.Brain` is the way in."""
