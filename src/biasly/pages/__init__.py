"""What our web pages share. A report is one file, with its pictures inside, and no script."""
