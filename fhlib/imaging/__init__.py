"""Images: reading, alignment, degradation, patches and scores."""
