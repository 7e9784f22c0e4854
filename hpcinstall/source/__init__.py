"""Learn from a source tree what it can use and which switches it has, without running it."""
