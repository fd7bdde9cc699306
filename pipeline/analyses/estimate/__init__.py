"""An audit of a running line, in which only a share of the parts of each verdict has a label."""
