"""What several widgets are built from. Nothing here knows which widget uses it."""
