"""Entropy and mutual information of the user's data, as labelled results with diagnostics."""
