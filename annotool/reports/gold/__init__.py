"""What building, deciding, freezing and exporting gold report."""
