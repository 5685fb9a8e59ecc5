"""The nouns: films, ratings, tastes, options and picks, and finding a film by title."""
