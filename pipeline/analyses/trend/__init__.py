"""Control charts of a slice of time, which show whether the station is still as it was."""
