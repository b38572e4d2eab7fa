"""What people miss: a share of signed-off pulls is checked again, blind."""
