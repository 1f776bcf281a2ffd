"""The methods that the two papers are compared with, and their closest successors."""
