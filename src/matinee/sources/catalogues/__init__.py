"""From tables of films, ratings and reviews to the parts of one catalogue."""
