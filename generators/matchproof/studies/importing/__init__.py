"""Results that were played elsewhere: from a CSV or JSON Lines file to evidence."""
