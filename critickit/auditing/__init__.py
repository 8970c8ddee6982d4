"""What is worth a look in a data set: typos, broken rules, odd values, labels and twins."""
