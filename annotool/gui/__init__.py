"""The desktop app. No other package knows Qt."""
