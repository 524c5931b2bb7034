"""One module per coefficient. Each turns coded `Ratings` into `ItemStatistics`."""
