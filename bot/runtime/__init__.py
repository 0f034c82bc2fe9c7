"""The process itself: signals, its log and contained failures."""
