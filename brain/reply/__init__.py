"""From a prompt to a reply: keywords, associations, a neighbourhood, candidates, filters and ranking."""
