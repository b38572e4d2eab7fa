"""Who a person or a token is."""
