"""Dependencies, odd cells, doubtful labels and twins, as in docs/methods/audit.md."""
