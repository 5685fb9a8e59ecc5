"""One module an idea: fitting gives named arrays, scoring gives numbers."""
