"""The best view of many columns: the few columns or coordinates that hold their link."""
