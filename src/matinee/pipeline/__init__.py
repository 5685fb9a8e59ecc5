"""Candidates, blend, filters, variety and reasons, written once for every method."""
