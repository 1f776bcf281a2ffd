"""Our own methods, which go beyond the two papers."""
