"""Ways to propose a reply, each a query on the one index. `brain.generators.styles` names them."""
