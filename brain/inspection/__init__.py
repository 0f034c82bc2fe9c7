"""Views of a brain's models as plain data, for the report and the shell. They are built on top of `Brain`."""
