"""Tagged texts, and the scores that a language model gave to tokens."""
