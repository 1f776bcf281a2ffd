"""The instructor's side: from a master notebook and a folder of hand-ins to marks."""
