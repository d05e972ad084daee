"""Statistics that several methods share."""

Z_95 = 1.959963984540054  # A 95% interval reaches this many standard errors each way.
