"""Changes to what a brain knows: taking messages in, writing them, and erasing them."""
