"""Reports on whether human checks catch enough bugs to be worth their time."""
