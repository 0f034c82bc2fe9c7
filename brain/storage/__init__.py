"""What a brain keeps on disk: its messages, its snapshots, and the record of what was erased."""
