"""From what people type to what the brain learns: cleaning, tokens, languages and block lists."""
