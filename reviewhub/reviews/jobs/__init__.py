"""What reviews write on a forge."""
