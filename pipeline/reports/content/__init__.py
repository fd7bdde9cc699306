"""What the reports say, worded once for the page, the comment, the terminal and JUnit."""
