"""The textbook methods, each exact to the formula in docs/methods.md."""
