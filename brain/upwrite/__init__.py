"""The UpWrite (Hutchens, section 5): words, phrases and word classes that the brain finds by itself."""
