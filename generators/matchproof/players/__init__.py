"""What a player is, and a folder for each kind of player."""
