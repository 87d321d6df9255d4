"""What the other folders share: progress, tables, HTML, plots and settings."""
