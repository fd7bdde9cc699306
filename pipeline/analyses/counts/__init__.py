"""A table of counts, in which each row stands for many parts. A confusion matrix is one too."""
