"""Files to a `Dataset`, and exports to a `Taste`."""
