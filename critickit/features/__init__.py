"""Which columns matter? Greedy steps on conditional mutual information."""
