"""Work that takes long or comes round by the clock."""
