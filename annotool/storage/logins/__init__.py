"""PostgreSQL logins that the server limits to what one annotator's package would hold.

A login has no right on any table. Its search path leads to a schema of views that have the tables'
names, so the desk reads through them with its usual queries. It writes through one function.
"""
