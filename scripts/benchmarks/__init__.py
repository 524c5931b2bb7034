"""One module an area. Each has `rows(bench)`, which yields that area's `Row`s."""
