"""The page and the HTTP API: parse, call the library, render."""
