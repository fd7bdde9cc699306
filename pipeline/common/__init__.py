"""What every step shares: errors, names, limits and progress."""
