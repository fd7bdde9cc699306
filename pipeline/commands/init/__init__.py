"""`killgate init`: asks about the user's files, and writes a config."""
