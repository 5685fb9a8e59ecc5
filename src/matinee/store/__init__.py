"""What is kept on disk: the library folder and the database of profiles."""
