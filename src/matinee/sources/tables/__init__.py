"""From bytes to rows, and from rows to the role of each column."""
