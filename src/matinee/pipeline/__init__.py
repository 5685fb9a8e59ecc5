"""One file a stage: retrieve, features, rank, calibrate, rerank, explain, group; and similar, search and filters."""
