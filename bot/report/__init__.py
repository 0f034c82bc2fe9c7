"""`mynah report`: one self-contained page about a brain, which shows no author and no whole message."""
