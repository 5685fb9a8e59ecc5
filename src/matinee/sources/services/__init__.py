"""What is asked over the network: downloads and TMDB."""
