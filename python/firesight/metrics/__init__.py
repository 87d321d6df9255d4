"""A detector's figures and reports."""
