"""Brings in what a team already has, and writes everything out."""
