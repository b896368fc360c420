"""Templates, plots and server helpers that Biasly's web pages share."""
