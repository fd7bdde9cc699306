"""Nothing leaves the count unnoticed."""
