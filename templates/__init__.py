"""The reports' templates, styles, scripts and translations."""
