"""Wiring: the live engine, file jobs, profiles and the command line."""
