"""From many votes on a question to one answer."""
