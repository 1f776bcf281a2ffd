"""Face sets: one loader each, all returning a FaceSet."""
