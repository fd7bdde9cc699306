"""`killgate init`: looks at two inputs and proposes a config."""
