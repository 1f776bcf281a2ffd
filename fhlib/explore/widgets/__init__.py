"""The live explorers, and the canvas that they draw on."""
