"""The few hot loops. Arrays in, arrays out."""
