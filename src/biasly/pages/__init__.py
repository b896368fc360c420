"""What every HTML report shares: one file, with its pictures inside, that runs no script."""
