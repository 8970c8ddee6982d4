"""What is worth a look in a data set: odd values, doubtful labels, twins, caps and codes."""
