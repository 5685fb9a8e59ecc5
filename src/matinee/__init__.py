"""Matinee: a movie recommender that runs on your own machine and says why."""
