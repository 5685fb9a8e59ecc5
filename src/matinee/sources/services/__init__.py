"""What is asked over the network: downloads and TMDB."""

TMDB_SOURCE = "TMDB's API"  # among the sources of a library that was enriched
