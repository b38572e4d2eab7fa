"""Whether checking pays."""
