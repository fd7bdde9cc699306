"""The set-up page. It works only through `killgate.api`."""
